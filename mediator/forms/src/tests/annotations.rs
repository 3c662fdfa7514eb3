use super::*;
use crate::{PageUse, check_annotations};

const TYPES: &str = "
    <xs:complexType name='Group'><xs:sequence><xs:element name='a' type='xs:int'/></xs:sequence></xs:complexType>
    <xs:complexType name='Price'><xs:simpleContent><xs:extension base='xs:int'/></xs:simpleContent></xs:complexType>
    <xs:simpleType name='Size'><xs:restriction base='xs:string'><xs:enumeration value='S'/></xs:restriction></xs:simpleType>
    <xs:simpleType name='Small'><xs:restriction base='Size'/></xs:simpleType>
    <xs:simpleType name='Listed' m:options='p.xsql'><xs:restriction base='xs:int'/></xs:simpleType>";

fn mistakes(body: &str) -> Vec<String> {
    let text = format!(
        "<xs:schema xmlns:xs='http://www.w3.org/2001/XMLSchema' xmlns:m='urn:mediator'>{TYPES}{body}</xs:schema>"
    );
    let (files, pages) = ([SchemaFile { path: "schemas/a.xsd".into(), text }], [("p.xsql".into(), PageUse::Reads)]);
    check_annotations(&files, &pages.into(), [].into()).into_iter().map(|found| found.message).collect()
}

#[test]
fn a_group_has_no_look_up() {
    for body in [
        "<xs:element name='e' type='Group' m:options='p.xsql'/>",
        "<xs:element name='e' m:options='p.xsql'><xs:complexType/></xs:element>",
        "<xs:complexType name='T' m:options='p.xsql'><xs:sequence/></xs:complexType>",
    ] {
        assert_eq!(mistakes(body), ["`options` has no meaning on a group"], "{body}");
    }
    assert_eq!(mistakes("<xs:element name='e' type='Price' m:options='p.xsql'/>"), [""; 0]);
}

#[test]
fn a_control_for_choosing_needs_something_to_choose_from() {
    let element = |kind, control| mistakes(&format!("<xs:element name='e' type='{kind}' m:control='{control}'/>"));
    assert_eq!(element("xs:string", "select"), ["this `select` has nothing to choose from"]);
    assert_eq!(element("Price", "radio"), ["this `radio` has nothing to choose from"]);
    for kind in ["xs:boolean", "Size", "Small", "Listed"] {
        assert_eq!(element(kind, "radio"), [""; 0], "{kind}");
    }
    let radio = "<xs:simpleType name='T' m:control='radio'><xs:restriction base='xs:string'/></xs:simpleType>";
    assert_eq!(mistakes(radio), ["this `radio` has nothing to choose from"]);
    assert_eq!(mistakes(&format!("{radio}<xs:element name='e' type='T' m:options='p.xsql'/>")), [""; 0]);
}
