use mediator_xml::ScalarType;

use super::*;

const CUSTOMER: &str = "<xs:element name='id' type='xs:int'/><xs:element name='city' type='xs:string'/><xs:element name='note' type='xs:string' minOccurs='0'/>";

fn post(case: &Case, mode: Mode, optional: bool, value: Value, typed: &[(&str, &str)]) -> Result<Form, crate::BadPost> {
    Form::posted(&case.schemas, &[Parameter { name: "d", mode, optional, value }], &fields(typed))
}

#[test]
fn inputs_keys_and_unlisted_fields_are_read_only() {
    let case = Case::new(CUSTOMER).showing("<id>7</id><city>Oslo</city>");
    let allowed = ["id".to_owned(), "note".to_owned()];
    let value =
        Value::Document(DocumentValue { allowed: Some(&allowed), key: Some("ID"), has_original: true, ..case.value() });
    for (mode, name) in [(Mode::In, "d/note"), (Mode::InOut, "d/id"), (Mode::InOut, "d/city")] {
        assert!(post(&case, mode, false, value.clone(), &[(name, "1")]).is_err(), "{name}");
    }
    let form = post(&case, Mode::InOut, false, value.clone(), &[("d/note", "n")]).unwrap();
    assert_eq!(node(&form, "d/city").attribute("text"), Some("Oslo"));
    assert_eq!(case.outcome(&form), document("<id>7</id><city>Oslo</city><note>n</note>"));
    assert_eq!(post(&case, Mode::In, false, value, &[]).unwrap().result().unwrap().documents, []);
}

#[test]
fn a_key_may_be_left_to_the_source() {
    let case = Case::new(CUSTOMER);
    let value = Value::Document(DocumentValue { key: Some("id"), ..case.value() });
    let form = post(&case, Mode::Out, false, value, &[("d/id", ""), ("d/city", "Oslo")]).unwrap();
    assert_eq!(form.result().unwrap().documents, [document("<city>Oslo</city>")]);
}

#[test]
fn an_out_document_replaces_the_old_one_unseen() {
    let case = Case::new(CUSTOMER).showing("<id>7</id><city>Oslo</city><note>stale</note>");
    let form =
        post(&case, Mode::Out, false, Value::Document(case.value()), &[("d/id", "8"), ("d/city", "Rome")]).unwrap();
    assert!(!xml(&form).to_xml().contains("stale"));
    assert_eq!(case.outcome(&form), document("<id>8</id><city>Rome</city>"));
    let optional = |typed| post(&case, Mode::Out, true, Value::Document(case.value()), typed).unwrap();
    assert_eq!(optional(&[("d/id", " ")]).result().unwrap().documents, []);
    assert_eq!(faults(&optional(&[("d/id", "1")])), ["d/city: Fill this in"]);
}

#[test]
fn variables_are_required_unless_optional_or_an_emptied_text() {
    let case = Case::new("");
    let outcome = |mode, optional, scalar, current, typed| {
        let form = post(&case, mode, optional, Value::Variable(scalar, current), &[("d", typed)]).unwrap();
        form.result().map(|result| result.variables.clone()).ok_or_else(|| faults(&form).concat())
    };
    assert_eq!(outcome(Mode::Out, false, ScalarType::Boolean, Some("true"), ""), Err("d: Choose Yes or No".into()));
    assert_eq!(outcome(Mode::Out, false, ScalarType::Decimal, None, "1,5"), Ok(fields(&[("d", "1.5")])));
    assert_eq!(outcome(Mode::Out, true, ScalarType::Date, None, ""), Ok(Vec::new()));
    assert_eq!(outcome(Mode::InOut, false, ScalarType::String, Some("a"), ""), Ok(fields(&[("d", "")])));
    assert_eq!(outcome(Mode::InOut, false, ScalarType::String, Some(" a\n"), " a\r\n"), Ok(fields(&[("d", " a\n")])));
    assert_eq!(outcome(Mode::InOut, false, ScalarType::Integer, Some("1"), ""), Err("d: Enter a whole number".into()));
    let mut form = post(&case, Mode::Out, false, Value::Variable(ScalarType::Integer, None), &[("d", "1")]).unwrap();
    form.refuse("variable `d`: too large");
    assert_eq!(faults(&form), ["d: Too large"]);
}

#[test]
fn a_file_is_sent_when_one_was_uploaded() {
    let (case, file) = (Case::new(""), document("<id>1</id>"));
    let form = |mode, shown, upload| {
        post(&case, mode, false, Value::File(crate::FileValue { shown, upload, latest: None }), &[]).unwrap()
    };
    assert_eq!(faults(&form(Mode::Out, Some(&file), None)), ["d: Choose a file"]);
    assert_eq!(form(Mode::InOut, Some(&file), None).result().unwrap().documents, []);
    assert_eq!(form(Mode::Out, None, Some(&file)).result().unwrap().documents, std::slice::from_ref(&file));
}

#[test]
fn a_root_attribute_can_be_emptied() {
    let schemas = schemas("", "<xs:complexType name='D'><xs:attribute name='a'/></xs:complexType>");
    let case = Case { schemas, shown: Some(Element::parse("<d a='1'/>").unwrap()), latest: None };
    assert_eq!(case.outcome(&case.submit(&[("d/@a", "")])), Element::new("d"));
    assert_eq!(case.outcome(&case.submit(&[("d/@a", "2")])).attribute("a"), Some("2"));
}

#[test]
fn any_document_can_be_displayed() {
    let mut writer = Writer::new();
    crate::display(&mut writer, "d", &document("<a unit='kg'>1</a><b>&lt;2</b><b>3</b>"), None);
    let shown = Element::parse(&writer.finish()).unwrap();
    let text = |node: &Element| Some(format!("{}={}", node.attribute("label")?, node.attribute("text")?));
    assert_eq!(
        descendants(&shown).into_iter().filter_map(text).collect::<Vec<_>>(),
        ["Value=1", "Unit=kg", "B 1=<2", "B 2=3"]
    );
    assert_eq!(browser_fields(&shown), []);
}

#[test]
fn a_choice_offers_only_the_branches_that_may_change() {
    let branches = ["a", "b", "c"].map(|name| format!("<xs:element name='{name}' type='xs:int'/>")).concat();
    let allowed = ["b".to_owned(), "c".to_owned()];
    let switch = |shown| {
        let case = Case::new(&format!("<xs:choice>{branches}</xs:choice>")).showing(shown);
        let value = Value::Document(DocumentValue { allowed: Some(&allowed), ..case.value() });
        post(&case, Mode::InOut, false, value, &[("d/c", "2")]).ok().map(|form| case.outcome(&form))
    };
    assert_eq!(switch("<b>1</b>"), Some(document("<c>2</c>")));
    assert_eq!(switch("<a>1</a>"), None);
}

#[test]
fn an_edited_list_keeps_its_nil_items() {
    let case = Case::new("<xs:element name='n' type='xs:int' nillable='true' minOccurs='0' maxOccurs='9'/>")
        .showing("<n> 1 </n><n xsi:nil='true'/><n>3</n>");
    case.gives(&[("d/n[3]", "4")], "<n> 1 </n><n xsi:nil='true'/><n>4</n>");
    case.gives(&[("d/n[1]", ""), ("d/n[3]", "")], "<n xsi:nil='true'/>");
    let case = case.showing("<n xsi:nil='true'/>");
    assert_eq!(case.outcome(&case.post(&fields(&[("m:rows:d/n", "")]))), document(""));
}

#[test]
fn an_out_document_leaves_the_fields_that_may_not_change() {
    let (case, allowed) = (Case::new(CUSTOMER).showing("<id>7</id><city>Oslo</city>"), ["note".to_owned()]);
    let value = Value::Document(DocumentValue { allowed: Some(&allowed), ..case.value() });
    let form = post(&case, Mode::Out, false, value, &[("d/note", "n")]).unwrap();
    assert_eq!(case.outcome(&form), document("<id>7</id><city>Oslo</city><note>n</note>"));
}
