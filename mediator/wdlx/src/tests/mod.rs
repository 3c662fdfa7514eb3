//! In the tables, `»` marks the place of each expected diagnostic, in order.

mod errors;
mod graphs;
mod manual;
mod people;
mod robustness;
mod syntax;
mod warnings;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use mediator_diagnostic::{Diagnostic, Place, Severity};
use mediator_engine::graph::Graph;
use mediator_xml::{SchemaFile, Schemas};

use crate::{CollectionFacts, PageFacts, Script, Surroundings, compile};

const SCHEMA: &str = r#"<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema">
  <xs:complexType name="Customer"><xs:sequence>
    <xs:element name="id" type="xs:integer"/>
    <xs:element name="city" type="xs:string"/>
    <xs:element name="phone" type="xs:string" minOccurs="0"/>
    <xs:element name="refund_limit" type="xs:decimal"/>
    <xs:element name="born" type="xs:date" minOccurs="0"/>
  </xs:sequence><xs:attribute name="active" type="xs:boolean"/></xs:complexType>
  <xs:element name="client" type="Customer"/>
  <xs:complexType name="Claim"><xs:sequence>
    <xs:element name="customer_id" type="xs:integer"/>
    <xs:element name="amount" type="xs:decimal"/>
    <xs:element name="line" maxOccurs="unbounded"><xs:complexType><xs:sequence>
      <xs:element name="qty" type="xs:integer"/>
    </xs:sequence><xs:attribute name="unit" type="xs:string"/></xs:complexType></xs:element>
  </xs:sequence><xs:attribute name="currency" type="xs:string"/></xs:complexType>
  <xs:complexType name="Loose"><xs:sequence>
    <xs:any processContents="skip" maxOccurs="unbounded"/>
  </xs:sequence></xs:complexType>
</xs:schema>"#;

const REFUND: &str = "# Comments start with #.
process Refund(in claim : Claim, out paid : boolean) startedBy role Clerk {
  documents customer : Customer accessedBy customers refresh immediatePush;
  variables approved : boolean, note : string = '';

  openDocument(customer, $claim/customer_id);
  if $claim/amount > $customer/refund_limit {
    activity Review(in claim, inout customer(city, phone), out approved) by role Manager;
  } else {
    set $approved = true();
  }
  set $paid = $approved;
}
";

static SCHEMAS: LazyLock<Schemas> =
    LazyLock::new(|| Schemas::compile(&[SchemaFile { path: "schemas/a.xsd".into(), text: SCHEMA.into() }]).unwrap());

fn compile_with(schemas: Option<&Schemas>, texts: &[&str]) -> (Option<Graph>, Vec<Diagnostic>) {
    let collection = |source: &str, key: &str| CollectionFacts { source: source.into(), key: key.into() };
    let page = |source: Option<&str>| PageFacts { writes_to: source.map(Into::into) };
    let surroundings = Surroundings {
        schemas,
        collections: &BTreeMap::from([
            ("customers".into(), collection("shop", "id")),
            ("contacts".into(), collection("crm", "ID")),
        ]),
        pages: &BTreeMap::from([("Save.xsql".into(), page(Some("shop"))), ("View.xsql".into(), page(None))]),
        stylesheets: &BTreeSet::from(["Review.xsl".into()]),
        agents: &BTreeSet::from(["ada".into(), "bo@example.com".into()]),
        roles: &BTreeSet::from(["Clerk".into(), "Manager".into()]),
    };
    let script = |(index, text): (usize, &&str)| Script { path: format!("{index}.wdlx"), text: text.to_string() };
    compile(&texts.iter().enumerate().map(script).collect::<Vec<_>>(), &surroundings)
}

fn compile_one(text: &str) -> (Option<Graph>, Vec<Diagnostic>) {
    compile_with(Some(&SCHEMAS), &[text])
}

/// A script, and for each mark a part of the message, then perhaps ` | ` and a part of the hint.
type Case<'a> = (&'a str, &'a [&'a str]);

/// Puts each case at the `…` of `frame`, and expects exactly its diagnostics.
#[track_caller]
fn expect(severity: Severity, frame: &str, cases: &[Case]) {
    let mismatch = |(case, expected): &Case| {
        let marked = frame.replace('…', case);
        let text = marked.replace('»', "");
        let marks = marked.match_indices('»').enumerate();
        let places = marks.map(|(before, (offset, mark))| Place::at("0.wdlx", &text, offset - before * mark.len()));
        let (graph, found) = compile_one(&text);
        let agrees = |(found, expected): (&Diagnostic, &&str)| {
            let (message, hint) = expected.split_once(" | ").unwrap_or((expected, ""));
            found.severity == severity && found.message.contains(message) && found.hint.contains(hint)
        };
        let is_right = places.eq(found.iter().map(|found| found.place.clone()))
            && found.len() == expected.len()
            && found.iter().zip(*expected).all(agrees)
            && graph.is_none() == found.iter().any(Diagnostic::is_error);
        let found: String = found.iter().map(|found| format!("{found}\n")).collect();
        (!is_right).then(|| format!("{marked}\nexpected {expected:?}, found\n{found}\n"))
    };
    let mismatches: String = cases.iter().filter_map(mismatch).collect();
    assert!(mismatches.is_empty(), "{mismatches}");
}
