//! The actions that copy something into the output.

mod page;
mod request;
mod xml;

pub(crate) use page::IncludePage;
pub(crate) use request::{IncludeParam, IncludePosted};
pub(crate) use xml::IncludeXml;
