use super::*;

fn rows(occurs: &str) -> Case {
    Case::new(&format!(
        "<xs:element name='row' {occurs}><xs:complexType><xs:sequence>
           <xs:element name='n' type='xs:int'/><xs:element name='unit' type='xs:string' default='kg'/>
           <xs:any namespace='##other' processContents='skip' minOccurs='0'/>
         </xs:sequence><xs:attribute name='v' fixed='1' use='required'/></xs:complexType></xs:element>"
    ))
}

fn row(n: u32) -> String {
    format!("<row v='1'><n>{n}</n><unit>kg</unit></row>")
}

const ANY_NUMBER: &str = "minOccurs='0' maxOccurs='unbounded'";

#[test]
fn rows_are_added_and_removed_by_buttons() {
    let marked = "<row v='1'><n>2</n><unit>g</unit><x xmlns='urn:x'>kept</x></row>";
    let case = rows(ANY_NUMBER).showing(&(row(1) + marked));
    let form = case.submit(&[("m:remove", "d/row[1]"), ("d/row[2]/n", "x")]);
    assert!(form.result().is_none() && !form.has_faults());
    let form = case.type_into(&form, &[("m:add", "d/row")]);
    assert_eq!(xml(&form).attribute("focus"), node(&form, "d/row[3]/n").attribute("id"));
    assert_eq!(node(&form, "d/row[2]/n").attribute("value"), Some("x"));
    assert_eq!(node(&form, "d/row").child("blank").unwrap().attribute("next"), Some("4"));
    let form = case.type_into(&form, &[("m:add", "d/row")]);
    let form = case.type_into(&form, &[("d/row[2]/n", "5"), ("d/row[4]/n", "7")]);
    assert_eq!(case.outcome(&form), document(&(marked.replace('2', "5") + &row(7))));
}

#[test]
fn the_last_row_can_be_removed_or_emptied() {
    let case = rows(ANY_NUMBER).showing(&row(1));
    assert_eq!(case.outcome(&case.type_into(&case.submit(&[("m:remove", "d/row[1]")]), &[])), document(""));
    case.gives(&[("d/row[1]/n", ""), ("d/row[1]/unit", " ")], "");
}

#[test]
fn the_number_of_rows_is_kept_within_bounds() {
    let case = rows("minOccurs='2' maxOccurs='3'");
    assert_eq!(node(&case.form(), "d/row").attribute("rows"), Some("1 2"));
    assert_eq!(faults(&case.submit(&[("d/row[2]/n", "1")])), ["d/row: Fill in at least 2; this has 1"]);
    assert_eq!(node(&case.submit(&[("m:add", "d/row")]), "d/row").attribute("add"), None);
    let four = [("d/row[1]/n", "1"), ("d/row[2]/n", "1"), ("d/row[3]/n", "1"), ("d/row[9]/n", "1")];
    assert_eq!(faults(&case.submit(&four)), ["d/row: Keep at most 3; this has 4"]);
}

#[test]
fn later_faults_find_their_row_among_blank_ones() {
    let mut form = rows(ANY_NUMBER).submit(&[("d/row[1]/n", ""), ("d/row[2]/n", "1"), ("d/row[5]/n", "2")]);
    form.refuse("d/row[2]/n: this is taken");
    form.refuse("d/row[1]/x/y: no");
    form.refuse("the source refused: sold out");
    assert_eq!(faults(&form), ["d/row[2]: row[1]/x/y: no", "d/row[5]/n: This is taken"]);
    let summary = xml(&form).child("faults").unwrap().clone();
    assert_eq!(summary.elements().next().unwrap().text(), "The source refused: sold out");
    assert_eq!(summary.elements().last().unwrap().attribute("label"), Some("D, Row 3, N"));
}

#[test]
fn posts_that_no_form_sends_are_refused() {
    let case = rows(ANY_NUMBER);
    let refusal = |fields: &Fields| Form::posted(&case.schemas, &case.parameters(), fields).unwrap_err();
    for name in [
        "x",
        "d/row[1]/x",
        "d/row[1]/@v",
        "d/row[0]/n",
        "d/row[01]/n",
        "d/row[99999999999]/n",
        "d/row[",
        "d/row[1][1]/n",
    ] {
        let refusal = refusal(&fields(&[(name, "1")]));
        assert!(refusal.message.contains(name) && !refusal.over_limit, "{refusal}");
    }
    assert!(refusal(&fields(&[("d/row[1]/n", "1"), ("d/row[1]/n", "2")])).message.contains("twice"));
    assert!(refusal(&fields(&[("m:add", "d/nothing")])).message.contains("d/nothing"));
    assert!(refusal(&fields(&[(&"d/".repeat(100), "")])).over_limit);
    let many = |rows: u32| (1..=rows).map(|key| (format!("d/row[{key}]/n"), key.to_string())).collect::<Fields>();
    assert!(refusal(&many(10_001)).over_limit);
    assert_eq!(case.outcome(&case.post(&many(10_000))), document(&(1..=10_000).map(row).collect::<String>()));
}

#[test]
fn only_the_selected_branch_counts() {
    let case = Case::new(
        "<xs:choice><xs:sequence m:label='By card'><xs:element name='card' type='xs:int'/><xs:element name='until' type='xs:date'/></xs:sequence>
           <xs:element name='iban' type='xs:string'/><xs:element name='cash'><xs:complexType/></xs:element></xs:choice>
         <xs:element name='last' type='xs:int' minOccurs='0'/>",
    );
    assert_eq!(faults(&case.submit(&[])), ["m:choice:d:1: Choose one"]);
    assert_eq!(faults(&case.submit(&[("m:choice:d:1", "2")])), ["d/iban: Fill this in"]);
    assert_eq!(faults(&case.submit(&[("d/iban", "a"), ("d/card", "1")]))[0], "m:choice:d:1: Fill in only one of these");
    assert_eq!(node(&case.form(), "m:choice:d:1").child("branch").unwrap().attribute("label"), Some("By card"));
    case.gives(&[("d/iban", "a")], "<iban>a</iban>");
    let case = case.showing("<card>1</card><until>2030-01-01</until><last>1</last>");
    case.gives(&[("m:choice:d:1", "3"), ("d/card", "nonsense")], "<cash/><last>1</last>");
}

#[test]
fn branches_may_share_a_field() {
    let phone = |occurs| format!("<xs:element name='phone' type='xs:string' {occurs}/>");
    let mail = "<xs:element name='mail' type='xs:string'/>";
    let case = Case::new(&format!(
        "<xs:choice><xs:sequence>{mail}{}</xs:sequence>{}</xs:choice>",
        phone("minOccurs='0'"),
        phone("")
    ));
    case.gives(&[("d/phone", "1")], "<phone>1</phone>");
    case.showing("<phone>1</phone>").gives(&[("d/mail", "a")], "<mail>a</mail><phone>1</phone>");
}

#[test]
fn an_optional_sequence_is_all_or_nothing() {
    let case = Case::new(
        "<xs:sequence minOccurs='0'><xs:element name='a' type='xs:int'/><xs:element name='b' type='xs:int'/></xs:sequence>",
    );
    case.gives(&[], "");
    assert_eq!(faults(&case.submit(&[("d/a", "1")])), ["d/b: Enter a whole number"]);
    case.showing("<a>1</a><b>2</b>").gives(&[("d/a", ""), ("d/b", "")], "");
}

#[test]
fn an_emptied_field_is_cleared_in_the_way_that_its_type_allows() {
    let case = Case::new(
        "<xs:element name='top' type='xs:string' nillable='true'/>
         <xs:element name='g'><xs:complexType><xs:sequence>
           <xs:element name='a' type='xs:string' minOccurs='0'/><xs:element name='b' type='xs:int' nillable='true'/>
           <xs:element name='price' minOccurs='0'><xs:complexType><xs:simpleContent><xs:extension base='xs:decimal'>
             <xs:attribute name='currency' type='xs:string' use='required'/></xs:extension></xs:simpleContent></xs:complexType></xs:element>
         </xs:sequence></xs:complexType></xs:element>",
    )
    .showing("<top>t</top><g><a>a</a><b>1</b><price currency='EUR'>1.50</price></g>");
    let emptied = ["d/top", "d/g/a", "d/g/b", "d/g/price", "d/g/price/@currency"].map(|name| (name, ""));
    case.gives(&emptied, "<g><b xsi:nil='true'/></g>");
    assert_eq!(faults(&case.submit(&[("d/g/price", "")])), ["d/g/price: Enter a number, such as 12.50"]);
    assert_eq!(faults(&case.submit(&[("d/g/price", "x"), ("d/g/price/@currency", "")])).len(), 2);
    case.showing("<g><b xsi:nil='true'/></g>").gives(&[("d/g/b", "2")], "<g><b>2</b></g>");
}

#[test]
fn a_recursive_type_opens_one_level_at_a_time() {
    let case =
        Case::new("<xs:choice><xs:element name='n' type='xs:int'/><xs:element name='not' type='D'/></xs:choice>");
    assert_eq!(node(&case.form(), "d/not").attribute("rows"), Some(""));
    let form = case.submit(&[("m:choice:d:1", "2"), ("m:add", "d/not")]);
    assert_eq!(case.outcome(&case.type_into(&form, &[("d/not[1]/n", "1")])), document("<not><n>1</n></not>"));
    let deep = format!("{}<n>1</n>{}", "<not>".repeat(90), "</not>".repeat(90));
    let case = case.showing(&deep);
    case.gives(&[], &deep);
}

#[test]
fn a_new_field_goes_before_what_a_wildcard_holds() {
    let case = Case::new(
        "<xs:element name='a' type='xs:int' minOccurs='0'/><xs:element name='b' type='xs:int'/><xs:element name='c' type='xs:int' minOccurs='0'/>
         <xs:any namespace='##other' processContents='skip'/>",
    );
    let case = case.showing("<b>2</b><x xmlns='urn:x'/>");
    case.gives(&[("d/a", "1"), ("d/c", "3")], "<a>1</a><b>2</b><c>3</c><x xmlns='urn:x'/>");
}

#[test]
fn content_without_a_type_is_xml_text() {
    let case =
        Case { schemas: Schemas::default(), shown: Some(document("<a><b>1</b></a><c>2&#13;</c>")), latest: None };
    assert_eq!(
        node(&case.form(), "d").attribute("value"),
        Some("<d>\n  <a>\n    <b>1</b>\n  </a>\n  <c>2&#13;</c>\n</d>")
    );
    case.gives(&[], "<a><b>1</b></a><c>2&#13;</c>");
    case.gives(&[("d", "<d>\r\n<c>3</c></d>")], "<c>3</c>");
    case.gives(&[("d", "<c>3</c><e/>")], "<c>3</c><e/>");
    assert!(faults(&case.submit(&[("d", "<d>\n<c></d>")]))[0].starts_with("d: Correct the XML in line 2"));
}
