//! The parameters of activities and processes, as whoever builds a form needs to know them.

use mediator_xml::{ScalarType, Shape, escape_name};

use crate::activity::OpenActivity;
use crate::copy::Declared;
use crate::definition::Definition;
use crate::graph::{Argument, Binding, Mode, Parameter, Slot};
use crate::state::Transfers;

#[derive(Clone, Debug)]
pub struct ParameterDescription {
    pub name: String,
    pub mode: Mode,
    pub optional: bool,
    /// The only fields that a result may change.
    pub fields: Option<Vec<String>>,
    pub kind: ParameterKind,
}

#[derive(Clone, Debug)]
pub enum ParameterKind {
    Variable(ScalarType),
    File,
    Document(DocumentDescription),
}

#[derive(Clone, Debug, Default)]
pub struct DocumentDescription {
    /// `None` takes any XML.
    pub shape: Option<Shape>,
    pub binding: Option<Binding>,
    /// The collection's key, as the document names it.
    pub key_field: Option<String>,
    /// It has been pulled or pushed, so its key cannot change.
    pub has_original: bool,
    /// The last pull that changed the copy; one that finds no change stores nothing.
    pub pulled_at: Option<i64>,
    pub pushed_at: Option<i64>,
}

fn describe(declared: Declared, has_original: bool, Transfers { pulled_at, pushed_at }: Transfers) -> ParameterKind {
    if declared.is_file {
        return ParameterKind::File;
    }
    let key_field = declared.binding.map(|binding| {
        let mut names = declared.shape.into_iter().flat_map(Shape::fields).map(|field| field.name.local);
        names.find(|name| declared.is_key(name)).unwrap_or_else(|| escape_name(&binding.key).to_string())
    });
    let (shape, binding) = (declared.shape.cloned(), declared.binding.cloned());
    ParameterKind::Document(DocumentDescription { shape, binding, key_field, has_original, pulled_at, pushed_at })
}

impl Definition {
    pub fn parameters(&self, process: usize) -> Vec<ParameterDescription> {
        let declarations = &self.graph().processes[process];
        let description = |&Parameter { mode, slot, .. }: &Parameter| {
            let kind = match slot {
                Slot::Variable(variable) => ParameterKind::Variable(declarations.variables[variable].scalar_type),
                Slot::Document(document) => describe(self.declared(process, document), false, Transfers::default()),
                Slot::Item(_) => return None,
            };
            let name = declarations.name_of(slot).to_owned();
            Some(ParameterDescription { name, mode, optional: false, fields: None, kind })
        };
        declarations.parameters.iter().filter_map(description).collect()
    }
}

impl OpenActivity<'_> {
    pub fn arguments(&self) -> Vec<ParameterDescription> {
        let description = |(argument, name): (&Argument, &str)| ParameterDescription {
            name: name.to_owned(),
            mode: argument.mode,
            optional: argument.optional,
            fields: argument.fields.clone(),
            kind: self.kind_of(argument.slot),
        };
        self.argument_names().map(description).collect()
    }

    fn kind_of(&self, slot: Slot) -> ParameterKind {
        let (instance, definition) = (self.instance, self.instance.definition());
        match slot {
            Slot::Variable(variable) => {
                ParameterKind::Variable(instance.process(definition, self.branch).variables[variable].scalar_type)
            }
            Slot::Document(document) => {
                let (address, declared) = instance.locate(definition, self.branch, document);
                describe(declared, instance.copy(address).base.is_some(), instance.transfers(address))
            }
            Slot::Item(_) => {
                let shape = instance.peek(self.branch, slot).ok().and_then(|item| item.shape);
                ParameterKind::Document(DocumentDescription { shape, ..DocumentDescription::default() })
            }
        }
    }
}
