use super::schema_file;
use crate::{Schemas, Term};

#[test]
fn notes_are_found_across_files_references_and_line_ends() {
    let ours = "xmlns:m='urn:mediator'";
    let main = "<!-- größer -->\r\n<xs:include schemaLocation='b.xsd'/>\r\n
        <xs:complexType name='T'><xs:group ref='g'/><xs:attribute ref='unit' m:label='Here' default='kg'/></xs:complexType>";
    let included = "\r\n<!-- € -->\r\n<xs:attribute name='unit' m:label='Anywhere' m:help='Of weight'><xs:simpleType>\r\n
          <xs:restriction base='xs:token'><xs:enumeration value='kg' m:label='Kilo'/><xs:enumeration value='g'/></xs:restriction>
        </xs:simpleType></xs:attribute>
        <xs:group name='g'><xs:choice m:label='Pick'><xs:element name='a' type='xs:byte' fixed='1' maxOccurs='3'/><xs:any namespace='urn:x'/></xs:choice></xs:group>";
    let mut files = [schema_file("a.xsd", ours, main), schema_file("b.xsd", ours, included)];
    files[1].text.insert_str(0, "\u{feff}<?xml version='1.0'?>\r\n<!DOCTYPE xs:schema>");
    let shape = Schemas::compile(&files).unwrap().shape("T").unwrap();

    let unit = shape.attribute("unit").unwrap();
    let notes = &unit.details.notes;
    assert_eq!(
        [notes.get("label"), notes.get("help"), unit.details.default.as_deref()],
        ["Here", "Of weight", "kg"].map(Some)
    );
    let values =
        unit.shape.facets().unwrap().enumeration.iter().map(|(value, notes)| (value.as_str(), notes.get("label")));
    assert_eq!(values.collect::<Vec<_>>(), [("kg", Some("Kilo")), ("g", None)]);

    let Term::Sequence(steps, _) = shape.particles().remove(0).term else { panic!() };
    let Term::Choice(branches, notes) = &steps[0].term else { panic!() };
    let (Term::Element(a), Term::Wildcard) = (&branches[0].term, &branches[1].term) else { panic!() };
    assert_eq!((notes.get("label"), branches[0].max, a.details.fixed.as_deref()), (Some("Pick"), Some(3), Some("1")));
    assert_eq!(a.shape.facets().unwrap().max_inclusive.as_deref(), Some("127"));
}
