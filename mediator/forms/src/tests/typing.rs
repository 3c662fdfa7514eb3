use super::*;
use crate::label;

fn restricted(base: &str, facets: &str) -> Case {
    Case::new(&format!(
        "<xs:element name='v'><xs:simpleType><xs:restriction base='xs:{base}'>{facets}</xs:restriction></xs:simpleType></xs:element>"
    ))
}

#[track_caller]
fn reads(base: &str, spellings: &[&str], clean: &str) {
    let case = restricted(base, "");
    spellings.iter().for_each(|typed| case.gives(&[("d/v", typed)], &format!("<v>{clean}</v>")));
}

#[track_caller]
fn refuses(case: &Case, typed: &str, fault: &str) {
    let form = case.submit(&[("d/v", typed)]);
    assert_eq!(faults(&form), [format!("d/v: {fault}")], "{typed}");
    assert_eq!((form.result(), node(&form, "d/v").attribute("value")), (None, Some(typed)));
    assert_eq!(faults(&case.type_into(&form, &[])), faults(&form), "{typed} is sent again");
}

#[test]
fn names_become_labels() {
    let names = ["NewOrder", "customer_id", "parseXMLFile", "CREDIT_LIMIT", "Unit_x0020_Price", "größeÄnderung", "_"];
    let labels = ["New order", "Customer ID", "Parse XML file", "Credit limit", "Unit price", "Größe änderung", "_"];
    assert_eq!(names.map(label), labels);
}

#[test]
fn other_spellings_give_the_clean_value() {
    reads(
        "decimal",
        &[" 1234.50 ", "1234,50", "1,234.50", "1.234,50", "1 234,50", "1\u{202f}234,50", "+1'234.50"],
        "1234.50",
    );
    reads("decimal", &["0,125", ",125", "0.125"], "0.125");
    reads("decimal", &["1.234"], "1.234");
    reads("int", &["-1,234,567", "−1.234.567", "- 1 234 567", "-12,34,567", "-1234567.00"], "-1234567");
    reads("double", &["1,5e3"], "1.5e3");
    reads("boolean", &["yes", " Yes", "Y", "1", "TRUE"], "true");
    reads("boolean", &["no", "N", "0", "false"], "false");
    reads(
        "date",
        &[
            "2027-3-4",
            "2027/03/04",
            "4.3.2027",
            "4. 3. 2027",
            "4 March 2027",
            "Mar 4th, 2027",
            "04-mar-2027",
            "20270304",
        ],
        "2027-03-04",
    );
    reads("date", &["13/04/2027", "4/13/2027"], "2027-04-13");
    reads("time", &["14:30", "2:30 PM", "14.30", "14:30:00"], "14:30:00");
    reads("time", &["12am", "0:00"], "00:00:00");
    reads("dateTime", &["2027-08-04T14:30", "4.8.2027 14:30", "4 August 2027 at 2:30pm"], "2027-08-04T14:30:00");
    reads("dateTime", &["2027-08-04 14:30:01.25 +02:00"], "2027-08-04T14:30:01.25+02:00");
    reads("dateTimeStamp", &["2027-08-04T14:30", "2027-08-04 14:30 UTC"], "2027-08-04T14:30:00Z");
    reads("string", &["  a b\u{a0}"], "a b");
}

#[test]
fn what_is_ambiguous_or_wrong_names_its_cause() {
    let [decimal, int, date, text] = ["decimal", "positiveInteger", "date", "string"].map(|base| restricted(base, ""));
    refuses(&decimal, "1,234", "The comma could mark thousands or decimals. Write 1234 or 1.234");
    for typed in ["1,2,3", "12 5", "1e3", "1.2.3", "-", ".", "12 €"] {
        refuses(&decimal, typed, "Enter a number, such as 12.50");
    }
    refuses(&int, "1.500", "The point could mark thousands or decimals. Enter a whole number without it, such as 1500");
    refuses(&int, "1,5", "Enter a whole number");
    refuses(&int, "", "Enter a whole number");
    refuses(&int, "0", "Must be at least 1");
    refuses(&date, "03/04/2027", "Day and month could be either way round. Write 3 April 2027 or 4 March 2027");
    refuses(&date, "3.4.27", "Write the year with four digits, as in 2030-12-31");
    refuses(&date, "0027-04-03", "Write the year with four digits, as in 2030-12-31");
    let amount = restricted("decimal", "<xs:fractionDigits value='2'/>");
    refuses(&amount, "1.500", "The point could mark thousands or decimals. Write 1500, or fewer decimal places");
    refuses(&date, "2027-02-29", "There is no such day in the calendar");
    refuses(&date, "soon", "Enter a date, such as 2030-12-31");
    assert_eq!(
        faults(&text.submit(&[("d/v", "a\u{1}")])),
        ["d/v: Remove the invisible control character from this text"]
    );
}

#[test]
fn facets_are_explained_in_plain_words() {
    refuses(&restricted("decimal", "<xs:fractionDigits value='2'/>"), "0.125", "Use at most 2 decimal places");
    refuses(&restricted("decimal", "<xs:maxExclusive value='10'/>"), "10,0", "Must be less than 10");
    refuses(&restricted("byte", ""), "128", "Must be at most 127");
    refuses(&restricted("string", "<xs:maxLength value='2'/>"), "äöü", "Use at most 2 characters; this has 3");
    refuses(
        &restricted("date", "<xs:minInclusive value='2027-01-01'/>"),
        "2026-12-31",
        "Must be no earlier than 2027-01-01",
    );
    refuses(&restricted("string", "<xs:pattern value='[A-Z]{3}'/>"), "euro", "This is not in the expected format");
    refuses(&restricted("string", "<xs:enumeration value='a'/>"), "b", "Choose one of the options");
    refuses(
        &Case::new("<xs:element name='v' type='xs:string' m:control='email'/>"),
        "ada",
        "Enter an e-mail address, such as name@example.com",
    );
}

#[test]
fn types_and_annotations_choose_label_help_and_control() {
    let case = Case::with_types(
        "<xs:element name='size' type='Size' m:label='Shirt'/>
         <xs:element name='home_page' type='xs:anyURI'><xs:annotation><xs:documentation>Your\n own</xs:documentation></xs:annotation></xs:element>
         <xs:element ref='note' m:help='Here'/><xs:element name='ok' type='xs:boolean' default='true'/>",
        "<xs:element name='note' type='xs:string' m:control='textarea' m:help='Anywhere'/>
         <xs:simpleType name='Size' m:help='As worn'><xs:restriction base='xs:token'>
           <xs:enumeration value='S' m:label='Small'/><xs:enumeration value='M'/><xs:enumeration value='L' m:label='Large'/>
         </xs:restriction></xs:simpleType>",
    );
    let describe = |name| {
        let node = node(&case.form(), name);
        let parts = ["label", "control", "value"].map(|name| node.attribute(name).unwrap().to_owned());
        parts.into_iter().chain(node.elements().map(|child| child.text().into())).collect::<Vec<_>>().join("|")
    };
    assert_eq!(describe("d/size"), "Shirt|select||Choose…|Small|M|Large|As worn");
    assert_eq!(describe("d/home_page"), "Home page|url||Your own");
    assert_eq!(describe("d/note"), "Note|textarea||Here");
    assert_eq!(describe("d/ok"), "OK|radio||Yes|No");
    assert_eq!(
        faults(&case.submit(&[("d/size", "large")])),
        ["d/home_page: Fill this in", "d/note: Fill this in", "d/ok: Choose Yes or No"]
    );
}

#[test]
fn a_changed_time_stays_in_its_zone() {
    let case = restricted("dateTime", "").showing("<v>2027-01-02T03:04:00.5+01:00</v>");
    assert_eq!(node(&case.form(), "d/v").attribute("zone"), Some("UTC+01:00"));
    case.gives(&[("d/v", "2027-01-02T03:04:00")], "<v>2027-01-02T03:04:00.5+01:00</v>");
    case.gives(&[("d/v", "2027-01-03T10:00")], "<v>2027-01-03T10:00:00+01:00</v>");
}

#[test]
fn no_text_makes_reading_panic() {
    let pieces = [
        "0", "1", "12", "31", "2027", "999", "-", "+", ":", ".", ",", "/", " ", "T", "Z", "am", "mar", "é", "İ", "’",
        "e",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for base in ["int", "decimal", "double", "date", "time", "dateTime", "boolean"] {
        let case = restricted(base, "");
        for _ in 0..500 {
            let typed: String = (0..random.usize(1..8)).map(|_| random.choice(pieces).unwrap()).collect();
            let form = case.post(&fields(&[("d/v", &typed)]));
            assert!(form.has_faults() || case.outcome(&form).child("v").is_some(), "{typed}");
        }
    }
}

#[test]
fn an_invalid_value_can_be_mended_by_respelling_it() {
    Case::new("<xs:element name='day' type='xs:date'/><xs:element name='sum' type='xs:decimal'/>")
        .showing("<day>14.03.2021</day><sum>1,5</sum>")
        .gives(&[("d/day", "2021-03-14"), ("d/sum", "1.5")], "<day>2021-03-14</day><sum>1.5</sum>");
}
