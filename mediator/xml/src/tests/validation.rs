use super::{IN_A, WITH_XSI, element, schema_file, schemas};
use crate::*;

const ORDER: &str = "
<xs:element name='order'>
  <xs:complexType><xs:sequence>
    <xs:element name='city'><xs:simpleType><xs:restriction base='xs:string'>
      <xs:maxLength value='4'/><xs:pattern value='[\\p{L}-[x]]*'/></xs:restriction></xs:simpleType></xs:element>
    <xs:element name='due' type='xs:date' minOccurs='0' nillable='true'/>
    <xs:element name='line' minOccurs='0' maxOccurs='unbounded'><xs:complexType>
      <xs:choice>
        <xs:element name='price'><xs:simpleType><xs:restriction base='xs:decimal'>
          <xs:minInclusive value='0'/><xs:fractionDigits value='2'/></xs:restriction></xs:simpleType></xs:element>
        <xs:element name='gift'><xs:simpleType><xs:restriction base='xs:token'>
          <xs:enumeration value='yes'/><xs:enumeration value='no'/></xs:restriction></xs:simpleType></xs:element>
      </xs:choice>
      <xs:attribute name='n' type='xs:positiveInteger' use='required'/>
    </xs:complexType></xs:element>
    <xs:element name='extra' minOccurs='0'/>
  </xs:sequence></xs:complexType>
  <xs:unique name='numbers'><xs:selector xpath='line'/><xs:field xpath='@n'/></xs:unique>
</xs:element>";

const CITY: &str = "<city>Oslo</city>";

fn verdict(shape: &Shape, xml: &str) -> String {
    shape.validate(&element(xml)).map_or_else(|invalid| invalid.to_string(), |()| "valid".to_owned())
}

fn check_orders(cases: &[(&str, &str)]) {
    let order = schemas(ORDER).shape("order").unwrap();
    for (content, expected) in cases {
        assert_eq!(verdict(&order, &format!("<o {WITH_XSI}>{}</o>", content.replace("CITY", CITY))), *expected);
    }
}

#[test]
fn valid_content_passes_under_any_name() {
    check_orders(&[
        ("<city>Bodø</city>", "valid"),
        ("CITY<due xsi:nil='true'/><line n='1'><gift> no </gift></line><extra a='1'>x<y/></extra>", "valid"),
    ]);
}

#[test]
fn a_wrong_value_is_shown_with_what_was_expected() {
    check_orders(&[
        ("<city>x</city>", "o/city: `x` is not valid; expected text, of length 4 or less, matching `[\\p{L}-[x]]*`"),
        ("CITY<due>31.12.</due>", "o/due: `31.12.` is not valid; expected a date such as 2030-12-31"),
        ("CITY<due/>", "o/due: this is empty; expected a date such as 2030-12-31"),
        ("CITY<line n='0'/>", "o/line/@n: `0` is not valid; expected a whole number above 0"),
        ("CITY<line n='1'><gift>ja</gift></line>", "o/line/gift: `ja` is not valid; expected `no` or `yes`"),
        (
            "CITY<line n='1'><price>1</price></line><line n='2'><price>1.005</price></line>",
            "o/line[2]/price: `1.005` is not valid; \
             expected a number such as 12.50, at least 0, with at most 2 digits after the point",
        ),
    ]);
}

#[test]
fn a_wrong_structure_names_the_field() {
    check_orders(&[
        ("", "o/city: this is required but missing"),
        ("<extra/>", "o/city: this is required but missing"),
        ("<ctiy/>", "o/ctiy: there is no such field; did you mean `city`?"),
        ("CITY<zzz/>", "o/zzz: there is no such field; the fields are `city`, `due`, `line` and `extra`"),
        ("CITYCITY", "o/city[2]: this may appear only once"),
        (
            "<extra/>CITY",
            "o/extra: this is not expected here; the fields are, in order, `city`, `due`, `line` and `extra`",
        ),
        ("<city xmlns='urn:x'/>", "o/city: this must be in no namespace"),
        ("<city xsi:nil='true'/>", "o/city: this cannot be nil"),
        ("<city a='1'/>", "o/city/@a: there is no such attribute"),
        ("CITY text", "o: text is not allowed here, only fields"),
        ("CITY<due><a/></due>", "o/due/a: no field is allowed here; expected a date such as 2030-12-31"),
        ("CITY<line/>", "o/line/@n: this is required but missing"),
        ("CITY<line n='1'/>", "o/line: this is incomplete; expected `price` or `gift`"),
    ]);
}

#[test]
fn keys_and_assertions_hold() {
    let line = "<line n='1'><gift>no</gift></line>";
    let found = verdict(&schemas(ORDER).shape("order").unwrap(), &format!("<o>{CITY}{line}{line}</o>"));
    assert!(found.contains("numbers"), "{found}");
    let range = "<xs:complexType name='range'><xs:attribute name='from' type='xs:int'/>
        <xs:attribute name='to' type='xs:int'/><xs:assert test='@from le @to'/></xs:complexType>";
    let range = schemas(range).shape("range").unwrap();
    assert_eq!(verdict(&range, "<r from='9' to='10'/>"), "valid");
    assert!(verdict(&range, "<r from='10' to='9'/>").contains("@from le @to"));
}

#[test]
fn anonymous_and_simple_shapes_validate_on_any_thread() {
    let order = schemas(ORDER).shape("order").unwrap();
    let check = || {
        let [line, due, extra] = ["line", "due", "extra"].map(|name| order.field(name).unwrap().shape);
        assert_eq!(verdict(&line, "<x n='1'><price>0.50</price></x>"), "valid");
        assert_eq!(verdict(&line, "<x/>"), "x/@n: this is required but missing");
        assert_eq!(verdict(&due, "<x>2028-02-29</x>"), "valid");
        assert_eq!(
            verdict(&due, "<x>2027-02-29</x>"),
            "x: `2027-02-29` is not valid; expected a date such as 2030-12-31"
        );
        assert_eq!(verdict(&extra, "<x a='1'>t<y/></x>"), "valid");
    };
    std::thread::scope(|scope| (0..8).for_each(|_| drop(scope.spawn(check))));
}

#[test]
fn xsi_type_selects_a_derived_type() {
    let body = "<xs:complexType name='pet'><xs:sequence><xs:element name='name'/></xs:sequence></xs:complexType>
        <xs:complexType name='dog'><xs:complexContent><xs:extension base='pet'><xs:sequence>
          <xs:element name='breed'/></xs:sequence></xs:extension></xs:complexContent></xs:complexType>";
    let pet = Schemas::compile(&[schema_file("a.xsd", IN_A, body)]).unwrap().shape("pet").unwrap();
    let of_type = |name| format!("<x {WITH_XSI} xmlns:p='urn:a' xsi:type='{name}'><p:name/><p:breed/></x>");
    assert_eq!(verdict(&pet, &element(&of_type("p:dog")).to_xml()), "valid");
    assert!(verdict(&pet, &of_type("dog")).contains("not declared"));
    assert!(verdict(&pet, &of_type("p:pet")).starts_with("x/breed: "));
    assert_eq!(verdict(&pet, "<x><name/></x>"), "x/name: this must be in the namespace `urn:a`");
}

#[test]
fn large_documents_give_short_messages() {
    let order = schemas(ORDER).shape("order").unwrap();
    let lines: String = (1..=20_000).map(|n| format!("<line n='{n}'><gift>no</gift></line>")).collect();
    assert_eq!(verdict(&order, &format!("<o>{CITY}{lines}</o>")), "valid");
    let long = "é".repeat(1 << 20);
    for content in [format!("<city>{long}</city>"), format!("<{long}/>"), format!("<city {long}='1'/>")] {
        assert!(verdict(&order, &format!("<o>{content}</o>")).len() < 400);
    }
    assert_eq!(verdict(&order, &format!("<o>{CITY}</o>")), "valid");
}

#[test]
fn a_pattern_copes_with_a_long_value() {
    let words = "<xs:element name='e'><xs:simpleType><xs:restriction base='xs:string'>
        <xs:pattern value='([a-z]+ ?)*'/></xs:restriction></xs:simpleType></xs:element>";
    let words = schemas(words).shape("e").unwrap();
    let text = "abc ".repeat(50_000);
    assert_eq!(verdict(&words, &format!("<e>{text}</e>")), "valid");
    assert!(verdict(&words, &format!("<e>{text}!</e>")).contains("is not valid"));
}
