//! Compiling schema files, with every fault as a diagnostic.

use mediator_diagnostic::{Diagnostic, Place, suggest};
use xsd_schema::parser::{SourceLocation, SourceRef};
use xsd_schema::{SchemaError, SchemaSet, SchemaSetBuilder};

use super::extract::{Extraction, extract};
use super::notes::Texts;
use super::validators::Validator;
use super::{Model, SchemaFile, files};

const CORRECT_IT: &str = "correct this part of the schema";

/// A fault that the library would leave until a document runs into it.
pub(super) struct Problem {
    pub source: Option<SourceRef>,
    pub message: String,
}

/// The same files always give the same model.
pub(super) fn compile(files: &[SchemaFile]) -> Result<(Model, Validator), Vec<Diagnostic>> {
    let set = build(files, &files::roots(files)?).map_err(|error| vec![diagnose(files, &error)])?;
    let documents: Vec<_> = files.iter().filter_map(|file| crate::parse(&file.text).ok()).collect();
    let Extraction { types, globals, elements, keys } = extract(&set, &Texts::new(&set, files, &documents));
    let validator = Validator::new(set, keys);
    let set = validator.set();
    let failures = set.directive_failures().iter().filter(|failure| !failure.namespace_supplied());
    let mut errors: Vec<_> = failures
        .map(|failure| diagnostic(files, failure.location(), &failure.error().to_string()))
        .chain(set.parsing_errors.iter().map(|error| diagnose(files, error)))
        .collect();
    for problem in deferred_problems(set).chain(validator.problems()) {
        errors.push(diagnostic(files, set.locate(problem.source.as_ref()).as_ref(), &problem.message));
    }
    if !errors.is_empty() {
        errors.sort();
        errors.dedup();
        return Err(errors);
    }
    Ok((Model { files: files.to_vec(), types, globals, elements }, validator))
}

fn build(files: &[SchemaFile], roots: &[&SchemaFile]) -> Result<SchemaSet, SchemaError> {
    let mut builder = SchemaSetBuilder::xsd11_with_loader(Box::new(files::Loader(files.to_vec())));
    builder.set_location_rewriter(files::Loader(files.to_vec()));
    for root in roots {
        builder.try_add(&files::location_of(root))?;
    }
    Ok(builder.compile()?.into_schema_set())
}

fn deferred_problems(set: &SchemaSet) -> impl Iterator<Item = Problem> {
    let elements = set.arenas.elements.values().filter_map(|element| element.deferred_type_error.as_ref());
    let lists = set.arenas.simple_types.values().filter_map(|list| list.deferred_item_type_error.as_ref());
    elements.chain(lists).map(|error| Problem { source: error.source.clone(), message: error.message.clone() })
}

fn diagnose(files: &[SchemaFile], error: &SchemaError) -> Diagnostic {
    match error {
        SchemaError::XmlError { message, location }
        | SchemaError::StructuralError { message, location, .. }
        | SchemaError::NamespaceError { message, location }
        | SchemaError::FeatureError { message, location } => diagnostic(files, location.as_ref(), message),
        _ => diagnostic(files, error.location(), &error.to_string()),
    }
}

fn diagnostic(files: &[SchemaFile], location: Option<&SourceLocation>, message: &str) -> Diagnostic {
    let place = location.and_then(|location| {
        let file = &files[files::index_of(files, &location.base_uri)?];
        Some(Place::new(&file.path, location.line as u32, location.column as u32))
    });
    let place = place.unwrap_or_else(|| Place::new(&files[0].path, 1, 1));
    let (message, hint) = reworded(message).unwrap_or_else(|| (message.replace(files::BASE, ""), hint(files, message)));
    Diagnostic::error(place, message, hint)
}

/// A message and a hint for the faults that the library describes in the specification's terms.
fn reworded(message: &str) -> Option<(String, String)> {
    let name = message.split('\'').nth(1);
    if message.contains("UPA violation") {
        let subject = name.map_or_else(|| "an element".to_owned(), |name| format!("the element `{name}`"));
        let hint = "remove or rename the duplicate; to let a field repeat, declare it once with `maxOccurs`";
        return Some((format!("{subject} could match two declarations of this type"), hint.to_owned()));
    }
    let (namespace, _) = message.split_once(" to namespace ")?.1.split_once(" is not <xs:import>-ed")?;
    let local = name?.rsplit(['}', ':']).next()?;
    Some(match namespace.strip_prefix('\'').and_then(|quoted| quoted.strip_suffix('\'')) {
        Some(namespace) => (
            format!("`{local}` is looked for in the namespace `{namespace}`, which this schema does not import"),
            format!("check the name's prefix, or add `<xs:import namespace=\"{namespace}\"/>`"),
        ),
        None if COMMON_TYPES.contains(&local) => {
            (format!("`{local}` has no prefix"), format!("a built-in type needs XML Schema's, as in `xs:{local}`"))
        }
        None => (
            format!("`{local}` has no prefix, so it is not looked for in this schema's `targetNamespace`"),
            "add `xmlns=\"…\"` with the target namespace to `xs:schema`; for a name in no namespace, add `<xs:import/>`"
                .to_owned(),
        ),
    })
}

fn hint(files: &[SchemaFile], message: &str) -> String {
    let Some(unknown) = unknown_name(message) else { return CORRECT_IT.to_owned() };
    let documents: Vec<_> = files.iter().filter_map(|file| crate::parse(&file.text).ok()).collect();
    let declared = documents.iter().flat_map(|document| document.root_element().children());
    let names: Vec<_> = declared.filter_map(|node| node.attribute("name")).chain(COMMON_TYPES).collect();
    if names.contains(&unknown) {
        return "check the name's prefix, and that its namespace is imported".to_owned();
    }
    suggest(unknown, names, "declare it, or include the schema that does")
}

const COMMON_TYPES: [&str; 10] =
    ["string", "token", "boolean", "integer", "int", "long", "decimal", "double", "date", "dateTime"];

/// The local name in a message such as "Type '{urn:a}b' not found".
fn unknown_name(message: &str) -> Option<&str> {
    let is_about_unknown = message.contains("not found") || message.contains("does not resolve");
    let quoted = message.split('\'').nth(1).filter(|_| is_about_unknown);
    let group = message.split_once("unresolved group reference: ").map(|(_, name)| name);
    quoted.or(group)?.rsplit(['}', ':']).next()
}
