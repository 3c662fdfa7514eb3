//! The schema files and how they refer to each other. Nothing else is ever loaded.

use std::collections::HashSet;

use mediator_diagnostic::{Diagnostic, Place, suggest};
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use roxmltree::{Document, Node};
use xsd_schema::{
    EmbeddedLoader, LocationRequest, LocationRewriter, SchemaError, SchemaLoader, SchemaResolver, SchemaResult,
    has_embedded_schema,
};

use super::SchemaFile;

pub const XS: &str = "http://www.w3.org/2001/XMLSchema";

/// The library takes a location without a scheme for a path on disk.
pub(super) const BASE: &str = "app:/";

const RESERVED: &AsciiSet = &CONTROLS.add(b' ').add(b'#').add(b'%').add(b'?');

pub(super) fn location_of(file: &SchemaFile) -> String {
    format!("{BASE}{}", utf8_percent_encode(&file.path, RESERVED))
}

pub(super) fn index_of(files: &[SchemaFile], location: &str) -> Option<usize> {
    let path = percent_decode_str(location.strip_prefix(BASE)?).decode_utf8_lossy();
    files.iter().position(|file| file.path == path)
}

fn resolve(files: &[SchemaFile], location: &str, base: &str) -> Option<usize> {
    index_of(files, &SchemaResolver::new().resolve_location(location.trim_ascii(), base).ok()?)
}

#[derive(Debug)]
pub(super) struct Loader(pub Vec<SchemaFile>);

impl SchemaLoader for Loader {
    fn load(&self, location: &str) -> SchemaResult<String> {
        match index_of(&self.0, location) {
            Some(index) => Ok(self.0[index].text.clone()),
            None if EmbeddedLoader.can_load(location) => EmbeddedLoader.load(location),
            None => Err(SchemaError::resolution(format!("`{location}` is not one of the app's schemas"))),
        }
    }

    fn can_load(&self, _location: &str) -> bool {
        true
    }
}

/// Gives each file one location, however it is spelt, so that it is loaded once.
impl LocationRewriter for Loader {
    fn rewrite(&self, request: &LocationRequest, _resolver: &SchemaResolver) -> Option<String> {
        resolve(&self.0, request.location, request.base_uri).map(|index| location_of(&self.0[index]))
    }
}

/// The files to start compiling from. An included file is not one: it may take its namespace from the includer.
pub(super) fn roots(files: &[SchemaFile]) -> Result<Vec<&SchemaFile>, Vec<Diagnostic>> {
    let documents = all(files.iter().map(|file| parse(file).map_err(|error| vec![error])))?;
    let includes = all((0..files.len()).map(|index| includes(files, &documents, index)))?;
    let included: HashSet<usize> = includes.iter().flatten().copied().collect();
    let mut order: Vec<usize> = (0..files.len()).collect();
    // Included files come last and not never, since files may include each other.
    order.sort_by_key(|index| included.contains(index));
    let mut reached = HashSet::new();
    let mut roots = Vec::new();
    for root in order {
        if !reached.contains(&root) {
            roots.push(&files[root]);
        }
        let mut pending = vec![root];
        while let Some(index) = pending.pop() {
            if reached.insert(index) {
                pending.extend(&includes[index]);
            }
        }
    }
    Ok(roots)
}

fn all<T>(results: impl Iterator<Item = Result<T, Vec<Diagnostic>>>) -> Result<Vec<T>, Vec<Diagnostic>> {
    let mut errors = Vec::new();
    let values = results.filter_map(|result| result.map_err(|found| errors.extend(found)).ok()).collect();
    if errors.is_empty() { Ok(values) } else { Err(errors) }
}

fn parse(file: &SchemaFile) -> Result<Document<'_>, Diagnostic> {
    let document = crate::parse(&file.text)
        .map_err(|error| Diagnostic::error(error.place(&file.path), error.message, "correct the XML here"))?;
    if !document.root_element().has_tag_name((XS, "schema")) {
        let place = Place::at(&file.path, &file.text, document.root_element().range().start);
        let hint = format!("make the root element `<xs:schema xmlns:xs=\"{XS}\">`");
        return Err(Diagnostic::error(place, "this is not an XML Schema", hint));
    }
    Ok(document)
}

/// The files that one includes. The library would pass over a missing file and report only what follows from it.
fn includes(files: &[SchemaFile], documents: &[Document], index: usize) -> Result<Vec<usize>, Vec<Diagnostic>> {
    let file = &files[index];
    let directives = documents[index].root_element().children();
    all(directives.filter_map(|directive| {
        let location = directive.attribute("schemaLocation")?;
        let is_import = directive.has_tag_name((XS, "import"));
        match resolve(files, location, &location_of(file)) {
            Some(target) => (!is_import).then_some(Ok(target)),
            None if is_import && is_supplied(directive.attribute("namespace"), documents) => None,
            None => Some(Err(vec![missing(files, file, directive, location)])),
        }
    }))
}

/// An import may name a web address if the app has a copy of that schema.
fn is_supplied(namespace: Option<&str>, documents: &[Document]) -> bool {
    namespace.is_some_and(|namespace| {
        has_embedded_schema(namespace)
            || documents.iter().any(|document| document.root_element().attribute("targetNamespace") == Some(namespace))
    })
}

fn missing(files: &[SchemaFile], file: &SchemaFile, directive: Node, location: &str) -> Diagnostic {
    let folder = &file.path[..file.path.rfind('/').map_or(0, |slash| slash + 1)];
    let neighbours = files.iter().filter_map(|other| other.path.strip_prefix(folder));
    Diagnostic::error(
        Place::at(&file.path, &file.text, directive.range().start),
        format!("`{location}` is not one of the app's schemas"),
        suggest(location, neighbours, "copy the file into `schemas/` and give its relative path; nothing is fetched"),
    )
}
