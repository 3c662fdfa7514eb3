//! Declaring names and finding them again.

use mediator_engine::file_shape;
use mediator_engine::graph::{Binding, DocumentVariable, Mode, Op, Parameter, Slot, Variable};
use mediator_xml::{ScalarType, Shape, escape_name};

use super::{Lowering, Symbol, slips};
use crate::facts::DocumentFacts;
use crate::syntax::{self, Name};

/// The flow of each document is checked by itself, so their number is bounded.
const MAX_DOCUMENTS: usize = 256;

pub const ANY: &str = "any";
pub const FILE: &str = "file";

const SCALARS: [(&str, ScalarType); 6] = [
    ("boolean", ScalarType::Boolean),
    ("integer", ScalarType::Integer),
    ("decimal", ScalarType::Decimal),
    ("string", ScalarType::String),
    ("date", ScalarType::Date),
    ("dateTime", ScalarType::DateTime),
];

pub fn scalar_type(keyword: &str) -> Option<ScalarType> {
    SCALARS.iter().find(|(name, _)| *name == keyword).map(|(_, scalar)| *scalar)
}

impl<'s> Lowering<'s, '_> {
    pub(super) fn parameter(&mut self, parameter: &syntax::Parameter<'s>) {
        let &syntax::Parameter { mode, name, type_name } = parameter;
        let symbol = match scalar_type(type_name.text) {
            Some(_) => self.new_variable(name, type_name),
            None => self.new_document(name, type_name, Some(mode)),
        };
        self.process.parameters.push(Parameter { mode, slot: symbol.slot, private_copy: false });
        self.declare(name, symbol);
    }

    pub(super) fn variable(&mut self, variable: &syntax::Variable<'s>) {
        let symbol = self.new_variable(variable.name, variable.type_name);
        self.start_afresh(&symbol);
        if let Some(value) = &variable.initial {
            self.assign(variable.name.at, &symbol, value);
        }
        self.declare(variable.name, symbol);
    }

    pub(super) fn document(&mut self, document: &syntax::Document<'s>) {
        let index = self.process.documents.len();
        let symbol = self.new_document(document.name, document.type_name, None);
        self.start_afresh(&symbol);
        if let Some(syntax::Binding { collection, policies, on_conflict }) = document.binding {
            if self.is_file(symbol.slot) {
                let advice = "remove it; files are kept with the repository";
                self.report.error(collection.at, "a file cannot have `accessedBy`", advice);
                return self.declare(document.name, symbol);
            }
            let key = self.collection_key(collection, document.type_name, symbol.shape.as_ref()).unwrap_or_default();
            let collection = collection.text.to_owned();
            self.process.documents[index].binding = Some(Binding { collection, key, policies, on_conflict });
        }
        self.declare(document.name, symbol);
    }

    /// A declaration in a nested block may be reached again, and must not keep its value from the time before.
    fn start_afresh(&mut self, symbol: &Symbol) {
        if self.nesting > 1 {
            self.emit(symbol.declared_at, Op::Reset(vec![symbol.slot]));
        }
    }

    pub(super) fn item(&mut self, name: Name<'s>, shape: Option<Shape>) -> usize {
        let item = self.process.items.len();
        self.process.items.push(name.text.to_owned());
        self.declare(name, Symbol { slot: Slot::Item(item), declared_at: name.at, shape, is_broken: false });
        item
    }

    fn new_variable(&mut self, name: Name, type_name: Name) -> Symbol {
        let scalar = scalar_type(type_name.text);
        if scalar.is_none() {
            let advice = "use boolean, integer, decimal, string, date or dateTime, or declare it under `documents`";
            let message = format!("`{}` is not a type for a variable", type_name.text);
            self.report.unknown(type_name, message, SCALARS.map(|(name, _)| name), advice);
        }
        let slot = Slot::Variable(self.process.variables.len());
        let scalar_type = scalar.unwrap_or(ScalarType::String);
        self.process.variables.push(Variable { name: name.text.to_owned(), scalar_type, depth: self.context.depth() });
        Symbol { slot, declared_at: name.at, shape: None, is_broken: scalar.is_none() }
    }

    fn new_document(&mut self, name: Name, type_name: Name, mode: Option<Mode>) -> Symbol {
        let index = self.process.documents.len();
        if index == MAX_DOCUMENTS {
            let message = format!("a process has more than {MAX_DOCUMENTS} documents");
            self.report.error(name.at, message, "move a part of it into another process, and call that");
        }
        let is_typed = type_name.text != ANY;
        let shape = if is_typed { self.document_type(type_name, mode.is_some()) } else { None };
        let is_file = type_name.text == FILE && shape == Some(file_shape());
        self.process.documents.push(DocumentVariable {
            name: name.text.to_owned(),
            type_name: (is_typed && !is_file).then(|| type_name.text.to_owned()),
            is_file,
            binding: None,
            depth: self.context.depth(),
        });
        self.facts.documents.push(DocumentFacts { declared_at: name.at, mode, accesses: Vec::new() });
        Symbol { slot: Slot::Document(index), declared_at: name.at, is_broken: is_typed && shape.is_none(), shape }
    }

    fn document_type(&mut self, name: Name, is_parameter: bool) -> Option<Shape> {
        if scalar_type(name.text).is_some() {
            let message = format!("`{}` is not a type for a document", name.text);
            self.report.error(name.at, message, "declare it under `variables`");
            return None;
        }
        let schemas = self.globals.surroundings.schemas?;
        let shape = self.shape_named(name.text);
        if shape.is_none() {
            let scalars = SCALARS.iter().map(|&(name, _)| name).filter(|_| is_parameter);
            let advice = "define it under schemas/ as a complex type or global element, or use `any` or `file`";
            let message = format!("unknown type `{}`", name.text);
            self.report.unknown(name, message, schemas.names().chain([ANY, FILE]).chain(scalars), advice);
        }
        shape
    }

    /// An app's own type called `file` comes before the built-in one.
    pub(super) fn shape_named(&self, name: &str) -> Option<Shape> {
        self.globals.surroundings.schemas?.shape(name).or_else(|| (name == FILE).then(file_shape))
    }

    pub(super) fn is_file(&self, slot: Slot) -> bool {
        slot.document().is_some_and(|document| self.process.documents[document].is_file)
    }

    fn collection_key(&mut self, name: Name, type_name: Name, shape: Option<&Shape>) -> Option<String> {
        let collections = self.globals.surroundings.collections;
        let Some(collection) = collections.get(name.text) else {
            let advice = format!("add `[collections.{}]` to mediator.toml", name.text);
            let message = format!("unknown collection `{}`", name.text);
            self.report.unknown(name, message, collections.keys().map(String::as_str), &advice);
            return None;
        };
        // As columns are matched to fields: by their XML name, in any case.
        let key = escape_name(&collection.key);
        let has_key = |shape: &Shape| shape.fields().any(|field| field.name.local.to_lowercase() == key.to_lowercase());
        if shape.is_some_and(|shape| !shape.is_open() && !has_key(shape)) {
            let message = format!("`{}` has no field `{key}`, the key of collection `{}`", type_name.text, name.text);
            self.report.error(
                name.at,
                message,
                "add the field to the type, or correct `key` in mediator.toml, which names one column",
            );
        }
        Some(collection.key.clone())
    }

    fn declare(&mut self, name: Name<'s>, symbol: Symbol) {
        if let Some(first) = self.visible.get(name.text) {
            self.report.duplicate("the name", name, first.declared_at);
        } else {
            self.visible.insert(name.text, symbol);
            self.declared.push(name.text);
        }
    }

    /// What `lower` declares is visible only to itself.
    pub(super) fn with_own_names<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.declared.len();
        self.nesting += 1;
        let result = lower(self);
        self.nesting -= 1;
        for name in self.declared.drain(outer..) {
            self.visible.remove(name);
        }
        result
    }

    pub(super) fn resolve(&mut self, name: Name) -> Option<Symbol> {
        let symbol = self.visible.get(name.text).cloned();
        if symbol.is_none() {
            let message = format!("`{}` is not declared", name.text);
            let advice = "declare it earlier in this block or one around it, under `variables` or `documents`";
            let is_known = |part: &str| self.visible.contains_key(part.trim_start_matches('$'));
            match slips::run_together(&format!("${}", name.text), is_known) {
                Some(hint) => self.report.error(name.at, message, hint),
                None => self.report.unknown(name, message, self.declared.iter().copied(), advice),
            }
        }
        symbol
    }

    /// Resolves a name that the next node writes.
    pub(super) fn resolve_written(&mut self, name: Name) -> Option<Symbol> {
        let symbol = self.resolve(name)?;
        if let Slot::Item(_) = symbol.slot {
            let advice = "change the document that the list came from, or copy the item into a document";
            self.report.error(name.at, format!("`{}` is a loop's item, which is read-only", name.text), advice);
            return None;
        }
        self.written.insert(symbol.slot);
        Some(symbol)
    }
}
