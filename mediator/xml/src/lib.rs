//! Decoding, parsing within limits, writing and XML Schema.

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum ScalarType {
    Boolean,
    Integer,
    Decimal,
    String,
    Date,
    DateTime,
}
