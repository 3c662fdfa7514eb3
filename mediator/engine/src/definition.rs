use mediator_document::Version;
use mediator_xml::{SchemaFile, Schemas, Shape};
use mediator_xpath::{Dialect, Expression};
use serde::{Deserialize, Serialize};

use crate::copy::Declared;
use crate::file::file_shape;
use crate::graph::{DocumentVariable, ExpressionId, Graph, Process};

/// One version of an app's scripts and schemas, ready to run. An instance keeps the one that it started with.
pub struct Definition {
    graph: Graph,
    schemas: Schemas,
    expressions: Vec<Expression>,
    /// By process and document.
    shapes: Vec<Vec<Option<Shape>>>,
    encoded: Vec<u8>,
    version: Version,
}

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct DefinitionError(String);

/// The compiled graph is stored, and not the script, so that a later compiler cannot move a node under an instance.
#[derive(Serialize, Deserialize)]
struct Stored {
    graph: Graph,
    schema_files: Vec<SchemaFile>,
}

impl Definition {
    pub fn new(graph: Graph, schema_files: Vec<SchemaFile>, schemas: Schemas) -> Result<Self, DefinitionError> {
        let parse = |text: &String| {
            Expression::parse(text, Dialect::Exact)
                .map_err(|error| DefinitionError(format!("{text}: {}", error.message)))
        };
        let shape = |name: &str| schemas.shape(name).ok_or_else(|| DefinitionError(format!("no type `{name}`")));
        let shape_of = |document: &DocumentVariable| match &document.type_name {
            Some(name) => shape(name).map(Some),
            None => Ok(document.is_file.then(file_shape)),
        };
        let shapes_of = |process: &Process| process.documents.iter().map(shape_of).collect();
        let expressions = graph.expressions.iter().map(parse).collect::<Result<_, _>>()?;
        let shapes = graph.processes.iter().map(shapes_of).collect::<Result<_, _>>()?;
        let stored = Stored { graph, schema_files };
        let encoded = crate::storage::encode(&stored);
        Ok(Self { graph: stored.graph, schemas, expressions, shapes, version: Version::of(&encoded), encoded })
    }

    pub fn decode(encoded: &[u8]) -> Result<Self, DefinitionError> {
        let stored: Stored = rmp_serde::from_slice(encoded).map_err(|error| DefinitionError(error.to_string()))?;
        let schemas = Schemas::compile(&stored.schema_files)
            .map_err(|problems| DefinitionError(problems.iter().map(|problem| format!("{problem}\n")).collect()))?;
        Self::new(stored.graph, stored.schema_files, schemas)
    }

    pub fn encoded(&self) -> &[u8] {
        &self.encoded
    }

    pub fn version(&self) -> &str {
        self.version.as_str()
    }

    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    pub fn schemas(&self) -> &Schemas {
        &self.schemas
    }

    /// The index of the process with this wftype.
    pub fn find(&self, wftype: &str) -> Option<usize> {
        self.graph.processes.iter().position(|process| process.wftype == wftype)
    }

    pub(crate) fn expression(&self, id: ExpressionId) -> &Expression {
        &self.expressions[id]
    }

    pub(crate) fn declared(&self, process: usize, document: usize) -> Declared<'_> {
        let declaration = &self.graph.processes[process].documents[document];
        Declared {
            name: &declaration.name,
            type_name: declaration.type_name.as_deref(),
            is_file: declaration.is_file,
            shape: self.shapes[process][document].as_ref(),
            binding: declaration.binding.as_ref(),
        }
    }

    pub(crate) fn shape_named(&self, name: &str) -> Option<Shape> {
        self.schemas.shape(name)
    }
}

impl std::fmt::Debug for Definition {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Definition({})", self.version)
    }
}
