//! The built-in type `file`: a reference to content that is stored outside the instance.

use std::sync::LazyLock;

use mediator_xml::{SchemaFile, Schemas, Shape};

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
