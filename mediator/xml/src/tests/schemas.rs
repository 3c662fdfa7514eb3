use super::{IN_A, element, schema_file, schemas};
use crate::*;

fn errors(files: &[SchemaFile]) -> Vec<String> {
    let errors = Schemas::compile(files).unwrap_err();
    errors.iter().map(|error| format!("{}: {} / {}", error.place, error.message, error.hint)).collect()
}

fn holding(name: &str, field: &str) -> String {
    format!("<xs:complexType name='{name}'><xs:sequence><xs:element name='{field}'/></xs:sequence></xs:complexType>")
}

fn first_field(schemas: &Schemas, name: &str) -> String {
    schemas.shape(name).unwrap().fields().next().unwrap().name.to_string()
}

#[test]
fn no_files_give_no_names() {
    assert_eq!(Schemas::compile(&[]).unwrap().names().count(), 0);
}

#[test]
fn an_included_file_takes_the_includers_namespace() {
    let files = [
        schema_file("common/blå part.xsd", "elementFormDefault='qualified'", &holding("part", "id")),
        schema_file("main/a.xsd", IN_A, "<xs:include schemaLocation='../common/blå%20part.xsd'/>"),
    ];
    assert_eq!(first_field(&Schemas::compile(&files).unwrap(), "part"), "{urn:a}id");
}

#[test]
fn files_may_include_each_other() {
    let files = [
        schema_file("a.xsd", "", &format!("<xs:include schemaLocation='b b.xsd'/>{}", holding("a", "x"))),
        schema_file("b b.xsd", "", &format!("<xs:include schemaLocation='./a.xsd'/>{}", holding("b", "x"))),
    ];
    assert_eq!(Schemas::compile(&files).unwrap().names().collect::<Vec<_>>(), ["a", "b"]);
}

#[test]
fn an_import_finds_the_apps_file_for_its_namespace() {
    for location in ["", "schemaLocation='b å.xsd'", "schemaLocation='b%20%C3%A5.xsd'", "schemaLocation='gone.xsd'"] {
        let body = format!(
            "<xs:import namespace='urn:a' {location}/><xs:import namespace='{XML}' schemaLocation='xml.xsd'/>
             <xs:element name='e' type='a:t'/>
             <xs:complexType name='note'><xs:attribute ref='xml:lang'/></xs:complexType>"
        );
        let files = [schema_file("a.xsd", "xmlns:a='urn:a'", &body), schema_file("b å.xsd", IN_A, &holding("t", "x"))];
        let schemas = Schemas::compile(&files).unwrap();
        assert_eq!(schemas.shape("e"), schemas.shape("t"));
        assert_eq!(schemas.shape("note").unwrap().validate(&element("<n xml:lang='no'/>")), Ok(()));
    }
}

#[test]
fn a_file_on_disk_is_not_loaded() {
    let manifest = std::fs::canonicalize("Cargo.toml").unwrap().display().to_string();
    let found = errors(&[schema_file("a.xsd", "", &format!("<xs:include schemaLocation='{manifest}'/>"))]);
    assert!(found[0].starts_with(&format!("schemas/a.xsd:2:1: `{manifest}` is not one of the app's schemas")));
}

#[test]
fn a_misspelt_include_is_reported_before_what_follows_from_it() {
    let body = "<xs:include schemaLocation='comon.xsd'/><xs:element name='e' type='t'/>";
    let found = errors(&[schema_file("a.xsd", "", body), schema_file("common.xsd", "", &holding("t", "x"))]);
    assert_eq!(found, ["schemas/a.xsd:2:1: `comon.xsd` is not one of the app's schemas / did you mean `common.xsd`?"]);
}

#[test]
fn every_file_that_is_no_schema_is_reported() {
    let other = SchemaFile { path: "schemas/b.xsd".into(), text: "\n<html/>".into() };
    let found = errors(&[schema_file("a.xsd", "", "<xs:element>"), other]);
    assert!(found[0].starts_with("schemas/a.xsd:2:13: expected `</xs:element>`"), "{found:?}");
    assert!(found[1].starts_with("schemas/b.xsd:2:1: this is not an XML Schema"), "{found:?}");
}

#[test]
fn faults_have_a_place_and_a_hint() {
    let within =
        |particle| format!("<xs:complexType name='c'><xs:sequence>\n{particle}</xs:sequence></xs:complexType>");
    let facet = |facet| {
        format!("\n<xs:simpleType name='s'><xs:restriction base='xs:string'>{facet}</xs:restriction></xs:simpleType>")
    };
    let mut wrong = Vec::new();
    for (body, hint) in [
        ("\n<xs:element name='e' type='adress'/>".to_owned(), "did you mean `address`?"),
        ("\n<xs:element name='e' type='xs:datetime'/>".to_owned(), "did you mean `dateTime`?"),
        ("\n<xs:element name='e' type='string'/>".to_owned(), "check the name's prefix"),
        ("\n<xs:simpleType name='s'><xs:list itemType='zzz'/></xs:simpleType>".to_owned(), "declare it"),
        (within("<xs:element name='e' type='adress'/>"), "did you mean `address`?"),
        (within("<xs:element ref='zzz'/>"), "declare it"),
        (within("<xs:group ref='zzz'/>"), "declare it"),
        (within("<xs:element name='e' minOccurs='2' maxOccurs='1'/>"), "correct this"),
        (within("<xs:element name='e' minoccurs='0'/>"), "correct this"),
        (within("<xs:elephant name='e'/>"), "correct this"),
        (facet("<xs:pattern value='['/>"), "correct this"),
        (format!("\n{}", holding("address", "y")), "correct this"),
    ] {
        let found =
            errors(&[schema_file("a.xsd", "", ""), schema_file("b.xsd", "", &(holding("address", "x") + &body))]);
        if !(found.len() == 1 && found[0].starts_with("schemas/b.xsd:3:") && found[0].contains(hint)) {
            wrong.push(found);
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn faults_are_told_in_plain_words() {
    let twice = "<xs:element name='x' minOccurs='0'/>".repeat(2);
    let ambiguous = format!("<xs:complexType name='c'><xs:sequence>{twice}</xs:sequence></xs:complexType>");
    for (body, expected) in [
        (&*ambiguous, "the element `x` could match two declarations of this type / remove or rename"),
        ("<xs:element name='e' type='t'/>", "`t` has no prefix, so it is not looked for in this schema's `target"),
        ("<xs:element name='e' type='date'/>", "as in `xs:date`"),
        ("<xs:element name='e' type='b:t'/>", "add `<xs:import namespace=\"urn:b\"/>`"),
    ] {
        let body = holding("t", "x") + body;
        let found = errors(&[schema_file("a.xsd", "targetNamespace='urn:a' xmlns:b='urn:b'", &body)]);
        assert!(found.len() == 1 && found[0].contains(expected), "{found:?}");
    }
}

#[test]
fn a_shared_local_name_follows_the_stated_order() {
    let in_b = "targetNamespace='urn:b' elementFormDefault='qualified'";
    let files = [
        schema_file("1.xsd", in_b, &(holding("t", "x") + &holding("u", "x"))),
        schema_file("2.xsd", IN_A, &(holding("t", "x") + &holding("u", "x"))),
        schema_file("3.xsd", "", &(holding("t", "x") + "<xs:element name='t' type='xs:date'/>")),
    ];
    let schemas = Schemas::compile(&files).unwrap();
    assert_eq!([first_field(&schemas, "t"), first_field(&schemas, "u")], ["x", "{urn:a}x"]);
}

#[test]
fn a_redefined_group_builds_on_the_original() {
    let group = |particles| format!("<xs:group name='g'><xs:sequence>{particles}</xs:sequence></xs:group>");
    let redefined = group("<xs:group ref='g'/><xs:element name='y'/>");
    let user = "<xs:complexType name='t'><xs:group ref='g'/></xs:complexType>";
    let files = [
        schema_file("a.xsd", "", &group("<xs:element name='x'/>")),
        schema_file("b.xsd", "", &format!("<xs:redefine schemaLocation='a.xsd'>{redefined}</xs:redefine>{user}")),
    ];
    let shape = Schemas::compile(&files).unwrap().shape("t").unwrap();
    assert_eq!(shape.fields().map(|field| field.name.local).collect::<Vec<_>>(), ["x", "y"]);
}

#[test]
fn circular_definitions_are_errors() {
    for body in [
        "<xs:group name='g'><xs:sequence><xs:group ref='g'/></xs:sequence></xs:group>
         <xs:complexType name='t'><xs:group ref='g'/></xs:complexType>",
        "<xs:complexType name='t'><xs:complexContent><xs:extension base='t'/></xs:complexContent></xs:complexType>",
        "<xs:simpleType name='s'><xs:union memberTypes='s xs:int'/></xs:simpleType><xs:element name='e' type='s'/>",
        "<xs:simpleType name='s'><xs:list itemType='s'/></xs:simpleType><xs:element name='e' type='s'/>",
        "<xs:simpleType name='s'><xs:restriction base='s'/></xs:simpleType><xs:element name='e' type='s'/>",
    ] {
        assert!(errors(&[schema_file("a.xsd", "", body)])[0].starts_with("schemas/a.xsd:"));
    }
}

#[test]
fn simple_types_are_not_names() {
    let found = schemas("<xs:simpleType name='s'><xs:list itemType='xs:int'/></xs:simpleType><xs:element name='e'/>");
    assert_eq!(found.names().collect::<Vec<_>>(), ["e"]);
}
