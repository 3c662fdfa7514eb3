use std::collections::BTreeSet;

use mediator_xml::{Element, SchemaFile, Schemas, Shape};

use super::*;

fn xml(text: &str) -> Element {
    Element::parse(text).unwrap()
}

fn shape() -> Shape {
    let text = r#"<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema"><xs:complexType name="T"><xs:sequence>
        <xs:element name="city" type="xs:string" minOccurs="0"/>
        <xs:element name="limit" type="xs:decimal" minOccurs="0"/>
        <xs:element name="tag" type="xs:string" minOccurs="0" maxOccurs="unbounded"/>
      </xs:sequence></xs:complexType></xs:schema>"#;
    Schemas::compile(&[SchemaFile { path: "schemas/t.xsd".into(), text: text.into() }]).unwrap().shape("T").unwrap()
}

fn names(fields: &[&str]) -> BTreeSet<String> {
    fields.iter().map(|name| name.to_string()).collect()
}

#[test]
fn an_overlay_keeps_clears_and_replaces() {
    let shown = xml("<d><city>Oslo</city><limit>5</limit><tag>a</tag><tag>b</tag></d>");
    let nil = r#"<d xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"><city xsi:nil="true"/></d>"#;
    for (posted, expected) in [
        ("<d>\n</d>", "<d><city>Oslo</city><limit>5</limit><tag>a</tag><tag>b</tag></d>"),
        (nil, "<d><limit>5</limit><tag>a</tag><tag>b</tag></d>"),
        ("<d><city/><limit/></d>", "<d><city/><tag>a</tag><tag>b</tag></d>"),
        ("<d><tag>c</tag><limit> 6 </limit></d>", "<d><city>Oslo</city><limit>6</limit><tag>c</tag></d>"),
    ] {
        assert_eq!(overlay(&shown, &xml(posted), &Default::default(), Some(&shape())).to_xml(), expected);
    }
}

#[test]
fn without_a_schema_order_is_kept() {
    for (shown, posted, expected) in [
        ("<d/>", "<d><a>1</a><b>2</b><a>3</a></d>", "<d><a>1</a><b>2</b><a>3</a></d>"),
        ("<d><a/><b/><c/></d>", "<d><a>1</a><c>3</c></d>", "<d><a>1</a><b/><c>3</c></d>"),
        (
            "<d><a/><b/><z/></d>",
            "<d><a>1</a><b>2</b><a>3</a><b>4</b></d>",
            "<d><a>1</a><b>2</b><a>3</a><b>4</b><z/></d>",
        ),
    ] {
        assert_eq!(overlay(&xml(shown), &xml(posted), &Default::default(), None).to_xml(), expected);
    }
}

#[test]
fn values_compare_in_their_type() {
    let (a, b) = (xml("<d><city>1.0</city><limit>5.0</limit></d>"), xml("<d><city>1</city><limit>5.00</limit></d>"));
    assert_eq!(changed_fields(&a, &b, Some(&shape())), names(&["city"]));
}

#[test]
fn equal_changes_on_both_sides_conflict() {
    let (base, sold) = (xml("<d><n>5</n></d>"), xml("<d><n>4</n></d>"));
    let found = merge(&base, &sold, &sold, OnConflict::Merge, None).unwrap_err();
    assert_eq!(found, [Conflict { field: "n".into(), mine: vec![xml("<n>4</n>")], theirs: vec![xml("<n>4</n>")] }]);
}

#[test]
fn a_merge_loses_no_change() {
    let row = |values: &[u8]| {
        let fields = values.iter().enumerate().filter(|(_, value)| **value > 0);
        xml(&format!("<d>{}</d>", fields.map(|(i, value)| format!("<f{i}>{value}</f{i}>")).collect::<String>()))
    };
    for seed in 0..500 {
        let mut random = fastrand::Rng::with_seed(seed);
        let base: Vec<u8> = (0..5).map(|_| random.u8(0..3)).collect();
        let mut vary =
            || base.iter().map(|v| if random.u8(0..4) == 0 { random.u8(0..3) } else { *v }).collect::<Vec<_>>();
        let (mine, theirs) = (vary(), vary());
        let contested = (0..5).any(|i| mine[i] != base[i] && theirs[i] != base[i]);
        let both: Vec<u8> = (0..5).map(|i| if mine[i] == base[i] { theirs[i] } else { mine[i] }).collect();
        for (rule, expected) in [
            (OnConflict::Merge, (!contested).then_some(&both)),
            (OnConflict::Fail, (theirs == base).then_some(&mine)),
            (OnConflict::Overwrite, Some(&mine)),
        ] {
            let lost = merge(&row(&base), &row(&mine), &row(&theirs), rule, None).ok().map(|fields| {
                let mut written = row(&theirs);
                copy_fields(&mut written, &row(&mine), &fields, None);
                changed_fields(&written, &row(expected.expect("a conflict was missed")), None)
            });
            assert_eq!(lost, expected.map(|_| names(&[])), "seed {seed}, {rule:?}");
        }
    }
}

#[test]
fn nil_items_that_were_shown_come_back() {
    let tags = |items: &str| {
        let item = |item| if item == '-' { "<tag xsi:nil='true'/>".to_owned() } else { format!("<tag>{item}</tag>") };
        let items: String = items.chars().map(item).collect();
        xml(&format!("<d xmlns:xsi='http://www.w3.org/2001/XMLSchema-instance'>{items}</d>"))
    };
    for (shown, posted, expected) in [("a-", "a-", "a-"), ("a-", "b-c", "b-c"), ("a-", "-", ""), ("ab", "a-", "a")] {
        assert_eq!(overlay(&tags(shown), &tags(posted), &Default::default(), None), tags(expected), "{shown} {posted}");
    }
}
