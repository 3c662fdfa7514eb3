mod dynamic;
mod errors;
mod limits;
mod modules;
mod namespaces;
mod random;
mod results;
mod secondary;

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use mediator_diagnostic::Diagnostic;
use mediator_xml::Files;

use crate::{Input, Limits, Options, Stylesheet, TransformError};

/// A flat folder in memory. A file's time is the number of the write that made it.
#[derive(Default)]
struct Folder {
    files: Mutex<HashMap<String, (String, u64)>>,
    writes: AtomicUsize,
    reads: AtomicUsize,
}

impl Folder {
    fn with(files: &[(&str, &str)]) -> Arc<Self> {
        let folder = Arc::new(Self::default());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    fn write(&self, name: &str, text: &str) {
        let time = self.writes.fetch_add(1, Ordering::Relaxed) as u64;
        self.files.lock().unwrap().insert(name.into(), (text.into(), time));
    }
}

impl Files for Folder {
    fn locate(&self, reference: &str, _base: &str) -> Result<String, String> {
        if reference.contains('/') { Err("it is outside the folder".into()) } else { Ok(reference.into()) }
    }

    fn read(&self, location: &str) -> Result<Vec<u8>, String> {
        self.reads.fetch_add(1, Ordering::Relaxed);
        self.files.lock().unwrap().get(location).map(|(text, _)| text.clone().into()).ok_or("no such file".into())
    }

    fn modified(&self, location: &str) -> Option<SystemTime> {
        self.files.lock().unwrap().get(location).map(|(_, time)| SystemTime::UNIX_EPOCH + Duration::from_secs(*time))
    }
}

/// A stylesheet whose declarations begin on line 2, column 1. XSLT has the prefix `x`.
fn sheet(declarations: &str) -> String {
    format!(
        "<x:stylesheet version='1.0' xmlns:x='http://www.w3.org/1999/XSL/Transform' \
         xmlns:exsl='http://exslt.org/common' xmlns:func='http://exslt.org/functions' xmlns:my='urn:my' \
         exclude-result-prefixes='exsl func my'>\n{declarations}</x:stylesheet>"
    )
}

fn rule(body: &str) -> String {
    format!("<x:template match='/'>{body}</x:template>")
}

fn try_compile(declarations: &str) -> Result<Stylesheet, Vec<Diagnostic>> {
    Stylesheet::compile("main.xsl", Folder::with(&[("main.xsl", &sheet(declarations))]))
}

fn compile(declarations: &str) -> Stylesheet {
    try_compile(declarations).unwrap()
}

/// The result as XML, and the messages.
fn attempt(stylesheet: &Stylesheet, document: &str, limits: Limits) -> Result<(String, Vec<String>), TransformError> {
    let messages = Mutex::new(Vec::new());
    let options = Options { parameters: &[], limits, messages: &|text| messages.lock().unwrap().push(text.to_owned()) };
    let result = stylesheet.transform_to_xml(Input::Text(document), &options, true)?;
    Ok((result.trim_end_matches('\n').to_owned(), messages.into_inner().unwrap()))
}

/// The result of a transformation that has nothing to say.
fn apply(stylesheet: &Stylesheet, document: &str) -> String {
    let (result, messages) = attempt(stylesheet, document, Limits::default()).unwrap();
    assert_eq!(messages, [""; 0]);
    result
}

#[track_caller]
fn check(declarations: &str, document: &str, expected: &str) {
    assert_eq!(apply(&compile(declarations), document), expected);
}

#[track_caller]
fn check_body(body: &str, document: &str, expected: &str) {
    check(&rule(body), document, expected);
}
