use super::schemas;
use crate::*;

/// The fields with the marks of a DTD.
fn outline(shape: &Shape) -> String {
    let mark = |field: &Field| [["?", "*"], ["", "+"]][usize::from(field.required)][usize::from(field.repeats)];
    shape.fields().map(|field| format!("{}{}", field.name, mark(&field))).collect::<Vec<_>>().join(" ")
}

#[test]
fn content_models_flatten_into_fields() {
    let globals = "<xs:element name='pet' abstract='true'/><xs:element name='dog' substitutionGroup='pet'/>
        <xs:element name='cat' substitutionGroup='pet'/><xs:element name='note'/>
        <xs:group name='g'><xs:sequence><xs:element name='x'/><xs:element name='y'/></xs:sequence></xs:group>";
    for (model, fields, sortable) in [
        ("<xs:sequence>[a'/>[b' minOccurs='0'/>[c' maxOccurs='3'/></xs:sequence>", "a b? c+", true),
        ("<xs:all>[b'/>[a'/></xs:all>", "b a", true),
        ("<xs:choice>[a'/><xs:group ref='g'/></xs:choice>", "a? x? y?", true),
        ("<xs:choice maxOccurs='unbounded'>[a'/>[b'/></xs:choice>", "a* b*", false),
        ("<xs:choice>[a'/><xs:sequence>[b'/>[a'/></xs:sequence></xs:choice>", "a b?", false),
        ("<xs:sequence>[a'/>[b'/>[a'/></xs:sequence>", "a+ b", false),
        (
            "<xs:sequence><xs:group ref='g' minOccurs='0'/>[a' minOccurs='0' maxOccurs='0'/>[b'/></xs:sequence>",
            "x? y? b",
            true,
        ),
        ("<xs:group ref='g' maxOccurs='2'/>", "x+ y+", false),
        ("<xs:sequence><xs:element ref='note'/><xs:element ref='pet'/></xs:sequence>", "note cat? dog?", true),
        ("<xs:sequence>[a'/><xs:any/></xs:sequence>", "a", false),
        ("<xs:openContent><xs:any/></xs:openContent><xs:sequence>[a'/></xs:sequence>", "a", false),
        (
            "<xs:sequence><xs:element ref='note'/><xs:choice>[a'/>[b'/></xs:choice>[c'/></xs:sequence>",
            "note a? b? c",
            true,
        ),
        ("", "", true),
    ] {
        let model = model.replace('[', "<xs:element name='");
        let shape = schemas(&format!("{globals}<xs:complexType name='t'>{model}</xs:complexType>")).shape("t").unwrap();
        let expected = (fields, sortable, model.contains("xs:any"));
        assert_eq!((&*outline(&shape), shape.is_sortable(), shape.is_open()), expected, "{model}");
    }
}

#[test]
fn derived_types_inherit() {
    let schemas = schemas(
        "<xs:attributeGroup name='audit'><xs:attribute name='on' type='xs:date'/></xs:attributeGroup>
         <xs:complexType name='base'>
           <xs:sequence><xs:element name='a' type='xs:int'/><xs:element name='b' minOccurs='0'/></xs:sequence>
           <xs:attribute name='id' type='xs:long' use='required'/><xs:attribute name='note'/>
         </xs:complexType>
         <xs:complexType name='more'><xs:complexContent><xs:extension base='base'>
           <xs:sequence><xs:element name='c' type='xs:boolean'/></xs:sequence><xs:attributeGroup ref='audit'/>
         </xs:extension></xs:complexContent></xs:complexType>
         <xs:complexType name='less'><xs:complexContent><xs:restriction base='base'>
           <xs:sequence><xs:element name='a' type='xs:int'/></xs:sequence><xs:attribute name='note' use='prohibited'/>
         </xs:restriction></xs:complexContent></xs:complexType>",
    );
    let (more, less) = (schemas.shape("more").unwrap(), schemas.shape("less").unwrap());
    assert_eq!([outline(&more), outline(&less)], ["a b? c", "a"]);
    let added = more.field("c").unwrap();
    assert_eq!((added.position, added.shape.scalar()), (2, Some(ScalarType::Boolean)));
    let attribute = |shape: &Shape, name| shape.attribute(name).map(|found| (found.required, found.shape.scalar()));
    assert_eq!(attribute(&more, "on"), Some((false, Some(ScalarType::Date))));
    assert_eq!(attribute(&more, "note"), Some((false, Some(ScalarType::String))));
    assert_eq!(attribute(&less, "id"), Some((true, Some(ScalarType::Integer))));
    assert_eq!(attribute(&less, "note"), None);
}

#[test]
fn simple_content_has_a_scalar_type() {
    let named = "<xs:simpleType name='small'><xs:restriction base='xs:byte'/></xs:simpleType>
        <xs:simpleType name='many'><xs:list itemType='xs:int'/></xs:simpleType>
        <xs:simpleType name='either'><xs:union memberTypes='xs:int xs:date'/></xs:simpleType>
        <xs:complexType name='money'><xs:simpleContent><xs:extension base='xs:decimal'/></xs:simpleContent></xs:complexType>";
    for (name, scalar) in [
        ("small", "integer"),
        ("many", "string"),
        ("either", "string"),
        ("money", "decimal"),
        ("xs:double", "decimal"),
        ("xs:dateTime", "dateTime"),
        ("xs:time", "string"),
        ("xs:anySimpleType", "string"),
    ] {
        let shape = schemas(&format!("{named}<xs:element name='e' type='{name}'/>")).shape("e").unwrap();
        assert_eq!((shape.scalar().unwrap().to_string(), shape.is_open()), (scalar.to_owned(), false), "{name}");
    }
}

#[test]
fn types_may_be_recursive_anonymous_mixed_or_absent() {
    let schemas = schemas(
        "<xs:complexType name='node'><xs:sequence>
           <xs:element name='node' type='node' minOccurs='0'/>
           <xs:element name='text'><xs:complexType mixed='true'><xs:choice>
             <xs:element name='b' type='xs:int'/></xs:choice></xs:complexType></xs:element>
           <xs:element name='anything'/>
         </xs:sequence></xs:complexType>",
    );
    let node = schemas.shape("node").unwrap();
    let [inner, text, anything] = ["node", "text", "anything"].map(|name| node.field(name).unwrap().shape);
    assert!(inner == node && text != node);
    assert_eq!((&*outline(&text), text.is_sortable(), text.scalar()), ("b", false, None));
    assert_eq!((anything.is_open(), anything.is_sortable(), anything.scalar()), (true, false, None));
}
