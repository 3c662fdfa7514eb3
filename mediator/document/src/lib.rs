//! Business documents, their differences, and the one merge.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum OnConflict {
    #[default]
    Merge,
    Fail,
    Overwrite,
}
