//! Writing the result of a transformation with the xml, html and text methods of XSLT 1.0, section 16.

mod charset;
mod content;
mod html;
mod indent;
mod markup;
mod raw_text;
mod serializer;
mod settings;

pub use serializer::Serializer;
pub use settings::{Method, Settings};

/// The prefix and the namespace are empty if there is none.
#[derive(Clone, Copy, Debug)]
pub struct QName<'a> {
    pub prefix: &'a str,
    pub local: &'a str,
    pub namespace: &'a str,
}

impl QName<'_> {
    fn write(self, out: &mut String) {
        if !self.prefix.is_empty() {
            out.push_str(self.prefix);
            out.push(':');
        }
        out.push_str(self.local);
    }
}

#[derive(Clone, Debug)]
pub struct Serialized {
    pub bytes: Vec<u8>,
    /// With the charset, and safe in a header.
    pub content_type: String,
    pub method: Method,
}
