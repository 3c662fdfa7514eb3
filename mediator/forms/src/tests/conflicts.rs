use super::*;

fn answer(form: &Form, side: &str) -> String {
    node(form, "m:keep:d/a").child(side).unwrap().attribute("value").unwrap().to_owned()
}

#[test]
fn each_contested_field_needs_a_choice_for_the_value_that_was_seen() {
    let field = |name| format!("<xs:element name='{name}' type='xs:int' minOccurs='0'/>");
    let mut case = Case::new(&["a", "b", "c"].map(field).concat()).showing("<a>1</a><b>1</b><c>1</c>");
    let first = case.submit(&[("d/a", "2"), ("d/c", "2")]);
    case.latest = Some(document("<a>3</a><b>3</b><c>1</c>"));
    let form = case.type_into(&first, &[]);
    assert_eq!(faults(&form), ["m:keep:d/a: Somebody else changed this meanwhile. Choose which to keep"]);
    assert_eq!(
        ["m:mine:d/a", "m:theirs:d/a", "m:theirs:d/b"]
            .map(|name| node(&form, name).attribute("text").unwrap().to_owned()),
        ["2", "3", "3"]
    );

    let (mine, theirs) = (answer(&form, "mine"), answer(&form, "theirs"));
    let outcome = |typed: &[(&str, &str)]| case.outcome(&case.type_into(&form, typed));
    assert_eq!(outcome(&[("m:keep:d/a", &mine)]), document("<a>2</a><b>3</b><c>2</c>"));
    assert_eq!(outcome(&[("m:keep:d/a", &theirs)]), document("<a>3</a><b>3</b><c>2</c>"));
    assert_eq!(outcome(&[("m:keep:d/a", &mine), ("d/a", "1")]), document("<a>1</a><b>3</b><c>2</c>"));
    assert_eq!(outcome(&[("m:keep:d/a", &mine), ("d/a", "")]), document("<b>3</b><c>2</c>"));

    case.latest = Some(document("<a>4</a><b>3</b><c>1</c>"));
    assert_eq!(faults(&case.type_into(&form, &[("m:keep:d/a", &mine)])), faults(&form));
    // The other change was undone, so the answer has no question any more.
    case.latest = case.shown.clone();
    assert_eq!(case.outcome(&case.type_into(&form, &[("m:keep:d/a", &mine)])), document("<a>2</a><b>1</b><c>2</c>"));
}
