//! A page's `xsql:action`.

use mediator_plugin_abi as abi;

use crate::call::{Call, Lent};
use crate::reply::{Outcome, Reply};
use crate::request::{Scope, pairs, text};
use crate::{Error, ErrorKind, Result};

/// What a page gives a handler.
#[non_exhaustive]
pub struct Action<'a> {
    pub handler: &'a str,
    /// The page declares that the handler writes. Without this it must not, even in a transaction that could.
    pub may_write: bool,
    /// The element as an XML document. Parameters have been put into its attributes and text, escaped.
    pub element: &'a str,
    /// The element's attributes that have no namespace.
    pub attributes: Vec<(&'a str, &'a str)>,
    /// The text inside the element.
    pub text: &'a str,
    /// The page's parameters. The name of an array is repeated. A client may have chosen any of them.
    pub parameters: Vec<(&'a str, &'a str)>,
    pub agent: Option<&'a str>,
    /// The posted XML document.
    pub posted: Option<&'a str>,
}

impl<'a> Action<'a> {
    pub fn attribute(&self, name: &str) -> Option<&'a str> {
        self.attributes.iter().find(|pair| pair.0 == name).map(|pair| pair.1)
    }

    /// Each value of one parameter.
    pub fn values(&self, name: &str) -> impl Iterator<Item = &'a str> {
        self.parameters.iter().filter(move |pair| pair.0 == name).map(|pair| pair.1)
    }

    pub(crate) fn unserved(&self) -> Error {
        Error::new(ErrorKind::Other, format!("its plugin does not serve the handler {}", self.handler))
    }
}

/// `text` as it must be written in an element, or in an attribute between either kind of quote. A character
/// that XML cannot hold becomes U+FFFD.
pub fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '<' | '>' | '&' | '"' | '\'' | '\t' | '\n' | '\r' => escaped += &format!("&#{};", u32::from(character)),
            '\0'..='\u{1F}' | '\u{FFFE}' | '\u{FFFF}' => escaped.push(char::REPLACEMENT_CHARACTER),
            _ => escaped.push(character),
        }
    }
    escaped
}

/// A call to a handler. One that is dropped unfinished tells the host that the connection is lost.
pub struct ActionCall {
    lent: *const abi::Action,
    /// Only its completion is used.
    call: Call,
}

// SAFETY: by the header, any thread may read what the host lent.
unsafe impl Send for ActionCall {}
// SAFETY: a shared reference only reads what the host lent.
unsafe impl Sync for ActionCall {}

impl ActionCall {
    /// # Safety
    /// `done` must be the host's completion of a call that is not complete, and `lent` must be valid until then.
    pub(crate) unsafe fn new(lent: *const abi::Action, done: abi::Completion) -> ActionCall {
        // SAFETY: the caller's promise.
        ActionCall { lent, call: unsafe { Call::new(Lent::Connect, done) } }
    }

    pub fn scope(&self) -> Scope {
        // SAFETY: it is lent until the call completes, which cannot happen while `self` is borrowed.
        Scope::from_code(unsafe { (*self.lent).scope })
    }

    pub fn action(&self) -> Action<'_> {
        // SAFETY: as above, with all that it points at.
        unsafe {
            let raw = &*self.lent;
            let filled = |raw| Some(text(raw)).filter(|text| !text.is_empty());
            Action {
                handler: text(raw.handler),
                may_write: raw.may_write,
                element: text(raw.element),
                attributes: pairs(raw.attributes, raw.attribute_count),
                text: text(raw.text),
                parameters: pairs(raw.parameters, raw.parameter_count),
                agent: filled(raw.agent),
                posted: filled(raw.posted),
            }
        }
    }

    /// Gives the XML that takes the element's place: any number of elements and text, without a declaration.
    pub fn finish(self, xml: Result<String>) {
        self.call.finish(xml.map(|xml| {
            let mut outcome = Outcome::default();
            outcome.rows.values.text = xml;
            Reply::Outcomes { outcomes: vec![outcome], more: false }
        }));
    }
}
