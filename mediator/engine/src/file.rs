//! The built-in type `file`: a reference to content that is stored outside the instance.

use std::sync::LazyLock;

use mediator_xml::{Element, SchemaFile, Schemas, Shape};

use crate::activity::OpenActivity;
use crate::graph::{Mode, Process};
use crate::instance::Instance;
use crate::state::ROOT;

const SCHEMA: &str = r#"<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema">
  <xs:complexType name="file"><xs:sequence>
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
}

impl<'i> OpenActivity<'i> {
    pub fn takes_file(&self, name: &str) -> bool {
        self.file_argument(name).is_some_and(|(_, mode)| mode.writes())
    }

    pub fn file_shown(&self, name: &str) -> Option<&'i Element> {
        let (argument, _) = self.file_argument(name).filter(|(_, mode)| mode.reads())?;
        let seen = self.offer.views[0].documents.iter().find(|seen| seen.argument == argument)?;
        Some(seen.shown.as_ref()?.root())
    }

    fn file_argument(&self, name: &str) -> Option<(usize, Mode)> {
        let (index, (argument, _)) = self.argument_names().enumerate().find(|(_, (_, known))| *known == name)?;
        let process = self.instance.process(&self.instance.definition, self.branch);
        process.documents[argument.slot.document()?].is_file.then_some((index, argument.mode))
    }
}
