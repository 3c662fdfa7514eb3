use super::{WITH_XSI, element};
use crate::*;

#[test]
fn text_and_attributes_are_escaped() {
    let text = "<&>\"'\t\n\r\0\u{FFFE}\u{FFFF}\u{FB01}é";
    let xml = Writer::new().start("a").attribute("x", text).text(text).finish();
    assert_eq!(
        xml,
        "<a x=\"&lt;&amp;&gt;&quot;'&#9;&#10;&#13;���\u{FB01}é\">&lt;&amp;&gt;\"'\t\n&#13;���\u{FB01}é</a>"
    );
    assert_eq!(legal_text(text), "<&>\"'\t\n\r���\u{FB01}é");
}

#[test]
fn pieces_join_into_one_document() {
    let mut writer = Writer::new();
    let mut xml = writer.start("rows").start("row").take();
    assert!(writer.is_empty());
    xml += &writer.attribute("n", "1").text("").end().start("row").raw("<b/>").take();
    xml += &writer.finish();
    assert_eq!(xml, "<rows><row n=\"1\"/><row><b/></row></rows>");
}

#[test]
fn namespaces_are_declared_only_where_they_change() {
    let found = element("<p:a xmlns:p='urn:a' xml:lang='no' p:x='1'><p:b p:x='2'/><c><p:d/></c></p:a>");
    let expected = "<a xmlns='urn:a' xml:lang='no' xmlns:ns2='urn:a' ns2:x='1'><b ns2:x='2'/>\
                    <c xmlns=''><d xmlns='urn:a'/></c></a>";
    assert_eq!(found.to_xml(), expected.replace('\'', "\""));
}

#[test]
fn an_embedded_element_keeps_its_names() {
    let inner = element(&format!("<a {WITH_XSI} xmlns:p='urn:p' p:x='1' xsi:nil='true'/>"));
    let mut writer = Writer::new();
    writer
        .start("outer")
        .attribute("xmlns", "urn:outer")
        .attribute("xmlns:xsi", "urn:x")
        .attribute("xmlns:ns5", "urn:y");
    let outer = element(&writer.element(&inner).element_as("b", &inner).finish());
    assert_eq!(outer.child("a"), Some(&inner));
    assert_eq!(outer.child("b"), Some(&Element { name: "b".into(), ..inner }));
}

#[test]
fn xsi_type_keeps_its_meaning() {
    for (rest, meaning) in
        [("xsi:type='p:t'", "{urn:p}t"), ("xmlns='urn:d' xsi:type='t'", "{urn:d}t"), ("xsi:type='t'", "t")]
    {
        let inner = element(&format!("<p:a {WITH_XSI} xmlns:p='urn:p' {rest}/>"));
        assert_eq!(inner.attributes[0].value, meaning);
        let xml = Writer::new().start("outer").attribute("xmlns", "urn:outer").element(&inner).finish();
        assert_eq!(element(&xml).child("a"), Some(&inner), "{xml}");
    }
}

#[test]
fn sql_names_map_to_xml_names_and_back() {
    for (sql, xml) in [
        ("Unit Price", "Unit_x0020_Price"),
        ("2024", "_x0032_024"),
        ("count(*)", "count_x0028__x002A__x0029_"),
        ("a:b", "a_x003A_b"),
        ("_x0020_", "_x005F_x0020_"),
        ("\u{F0000}", "_x0F0000_"),
        ("xmlns", "_x0078_mlns"),
        ("", "_x0000_"),
        ("pos_x", "pos_x"),
        ("blåbær", "blåbær"),
    ] {
        assert_eq!((&*escape_name(sql), &*unescape_name(xml)), (xml, sql));
    }
    assert_eq!(unescape_name("_xD800_"), "_xD800_");
}
