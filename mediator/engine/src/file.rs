//! The built-in type `file`: a reference to content that is stored outside the instance.

use std::sync::LazyLock;

use mediator_document::Document;
use mediator_xml::{Element, SchemaFile, Schemas, Shape};

use crate::activity::OpenActivity;
use crate::copy::Copy;
use crate::graph::{Argument, Process};
use crate::instance::Instance;
use crate::state::{Address, ROOT};

/// One that has been left out or removed has no fields, so that reading it raises nothing.
const SCHEMA: &str = r#"<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema">
  <xs:complexType name="file"><xs:sequence minOccurs="0">
    <xs:element name="id" type="xs:string"/>
    <xs:element name="name" type="xs:string"/>
    <xs:element name="type" type="xs:string"/>
    <xs:element name="size" type="xs:nonNegativeInteger"/>
  </xs:sequence></xs:complexType>
</xs:schema>"#;

pub fn file_shape() -> Shape {
    static SHAPE: LazyLock<Shape> = LazyLock::new(|| {
        let schemas = Schemas::compile(&[SchemaFile { path: "file.xsd".into(), text: SCHEMA.into() }]);
        schemas.ok().and_then(|schemas| schemas.shape("file")).expect("the built-in schema defines it")
    });
    SHAPE.clone()
}

impl Process {
    pub fn has_file(&self, name: &str) -> bool {
        self.documents.iter().any(|document| document.is_file && document.name == name)
    }
}

impl Instance {
    /// Whether the started process declares a file of this name.
    pub fn has_file(&self, name: &str) -> bool {
        self.process(&self.definition, ROOT).has_file(name)
    }

    /// What an unbound file becomes if a result leaves it out. `None` for any other document.
    pub(crate) fn file_left_out(&self, address: Address) -> Option<Copy> {
        let declared = self.declared(&self.definition, address);
        let is_unbound_file = declared.is_file && self.copy(address).current.is_none();
        is_unbound_file.then(|| Copy { current: Some(Document::new(declared.empty())), ..Copy::default() })
    }
}

impl<'i> OpenActivity<'i> {
    pub fn takes_file(&self, name: &str) -> bool {
        self.file_argument(name).is_some_and(|(_, argument)| argument.mode.writes())
    }

    pub fn may_remove_file(&self, name: &str) -> bool {
        self.file_argument(name).is_some_and(|(_, argument)| argument.optional)
    }

    pub fn file_shown(&self, name: &str) -> Option<&'i Element> {
        let (argument, _) = self.file_argument(name).filter(|(_, argument)| argument.mode.reads())?;
        let seen = self.offer.views[0].documents.iter().find(|seen| seen.argument == argument)?;
        Some(seen.shown.as_ref()?.root())
    }

    /// The file with this id as a performer has been told of it: by the invocation, or by a conflict.
    pub fn file_known(&self, name: &str, id: &str) -> Option<&'i Element> {
        let (argument, _) = self.file_argument(name)?;
        let seen = self.offer.views.iter().flat_map(|view| &view.documents).filter(|seen| seen.argument == argument);
        let mut files = seen.filter_map(|seen| Some(seen.shown.as_ref()?.root()));
        files.find(|file| file.child("id").is_some_and(|known| known.text() == id))
    }

    fn file_argument(&self, name: &str) -> Option<(usize, &'i Argument)> {
        let (index, (argument, _)) = self.argument_names().enumerate().find(|(_, (_, known))| *known == name)?;
        let process = self.instance.process(&self.instance.definition, self.branch);
        process.documents[argument.slot.document()?].is_file.then_some((index, argument))
    }
}
