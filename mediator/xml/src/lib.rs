//! XML for the rest of Mediator: decoding, parsing within limits, DTDs, a tree of data, writing and XML Schema.

mod decode;
mod dtd;
mod element;
mod error;
mod escape;
mod files;
mod limits;
mod names;
pub mod output;
mod parse;
mod scalar;
mod schema;
pub mod stream;
#[cfg(test)]
mod tests;
mod writer;

pub use decode::{decode, decode_text};
pub use dtd::Flattened;
pub use element::{Attribute, Element, Node};
pub use error::XmlError;
pub use escape::{escape_attribute, escape_text, legal_text};
pub use files::{AppFiles, Files, LocalFiles};
pub use limits::{MAX_ATTRIBUTES, MAX_DEPTH, MAX_FILE_DEPTH, MAX_NAMESPACE_BYTES, MAX_PREFIXES};
pub use names::{
    MEDIATOR, Name, XML, XMLNS, XSI, escape_name, is_name, is_name_char, is_name_start, is_space, unescape_name,
};
pub use parse::parse;
pub use roxmltree;
pub use scalar::ScalarType;
pub use schema::{Details, Facets, Field, Invalid, Notes, Particle, SchemaFile, Schemas, Shape, Term, XS};
pub use writer::Writer;
