//! XML Schema 1.1: compiling an app's schemas, the shapes of their types, and validation.

mod compile;
mod content;
mod explain;
mod extract;
mod facets;
mod files;
mod notes;
mod particle;
mod shape;
mod validate;
mod validators;
mod values;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use mediator_diagnostic::Diagnostic;
use serde::{Deserialize, Serialize};

pub use facets::Facets;
pub use files::XS;
pub use notes::Notes;
pub use particle::{Particle, Term};
pub use shape::{Details, Field, Shape};
pub use validate::Invalid;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SchemaFile {
    /// Relative to the app's folder, as `schemas/order.xsd`.
    pub path: String,
    pub text: String,
}

/// Compiled schemas. Cheap to clone.
#[derive(Clone, Default)]
pub struct Schemas(Arc<Model>);

#[derive(Default)]
struct Model {
    files: Vec<SchemaFile>,
    types: Vec<shape::Type>,
    globals: BTreeMap<String, Global>,
    elements: BTreeMap<String, shape::Member>,
}

/// What a name stands for, as indices into [`Model::types`] and [`extract::Keys::elements`].
#[derive(Clone, Copy)]
struct Global {
    type_index: usize,
    element_index: Option<usize>,
}

impl Schemas {
    /// Includes and imports resolve among `files` alone. The schemas of `xml:` and XLink are built in.
    pub fn compile(files: &[SchemaFile]) -> Result<Schemas, Vec<Diagnostic>> {
        if files.is_empty() {
            return Ok(Self::default());
        }
        let (model, validator) = compile::compile(files)?;
        let model = Arc::new(model);
        validators::keep(&model, validator);
        Ok(Self(model))
    }

    /// The complex type or global element with this local name.
    ///
    /// Of several, one in no namespace comes first, then the namespaces in alphabetical order. Within a namespace the
    /// type comes first, unless the element is of that very type.
    pub fn shape(&self, name: &str) -> Option<Shape> {
        self.0.globals.get(name).map(|global| Shape::new(&self.0, global.type_index, global.element_index))
    }

    /// The global element with this local name.
    pub fn element(&self, name: &str) -> Option<Field> {
        self.0.elements.get(name).map(|member| member.field(&self.0, 0))
    }

    /// The names that [`Self::shape`] knows, in alphabetical order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.globals.keys().map(String::as_str)
    }
}

impl fmt::Debug for Schemas {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.names()).finish()
    }
}
