use super::*;
use crate::Failure;

const DECLARATIONS: &str = "<x:param name='g' select='10'/><x:param name='my:g' select='20'/>\
    <x:key name='k' match='a' use='@n'/>\
    <func:function name='my:twice'><x:param name='n'/><func:result select='2 * $n'/></func:function>";

/// The value of `select` at the second of three `a`, where `$e` holds `text`.
fn evaluate(select: &str, text: &str) -> Result<(String, Vec<String>), TransformError> {
    let body = format!(
        "<x:variable name='e' select='string(r/@e)'/><x:for-each select='r/a' xmlns:d='http://exslt.org/dynamic'>\
         <x:if test='@n = 2'><x:variable name='l' select='3'/><x:value-of select=\"{select}\"/></x:if></x:for-each>"
    );
    let document = format!("<r e=\"{text}\"><a n='1'>p</a><a n='2'>q</a><a n='3'>s</a></r>");
    attempt(&compile(&format!("{DECLARATIONS}{}", rule(&body))), &document, Limits { depth: 100, ..Limits::default() })
}

#[test]
fn a_computed_expression_means_what_it_would_in_place_of_the_call() {
    for (text, expected) in [
        ("$g + $my:g + $l", "33"),
        ("concat(., position(), last())", "q23"),
        ("../a[@n > current()/@n]", "s"),
        ("key('k', 1)", "p"),
        ("my:twice(@n)", "4"),
        ("exsl:object-type(1)", "number"),
        ("format-number($l, '0.0')", "3.0"),
        ("count(document('')/*/x:key)", "1"),
        ("d:evaluate('$l')", "3"),
        ("function-available('d:evaluate')", "true"),
        (" ", ""),
    ] {
        assert_eq!(evaluate("d:evaluate($e)", text).unwrap(), (expected.into(), vec![]), "{text}");
    }
}

#[test]
fn a_computed_predicate_sees_each_node_and_its_position() {
    for (text, expected) in [("@n = $l", "s"), ("2", "q"), ("position() = last()", "s"), ("last() - 1", "q")] {
        assert_eq!(evaluate("//a[d:evaluate($e)]", text).unwrap().0, expected, "{text}");
        assert_eq!(evaluate("../a[boolean(d:evaluate($e) = true())][last()]", text).unwrap().0, "s", "{text}");
    }
}

#[test]
fn text_that_is_no_expression_gives_no_nodes_and_a_warning() {
    for text in ["1 +", "$unknown", "nope()", "key(1)"] {
        let (count, warnings) = evaluate("count(d:evaluate($e))", text).unwrap();
        assert_eq!(count, "0");
        assert!(warnings[0].contains(&format!("gives no nodes for `{text}`")), "{warnings:?}");
    }
}

#[test]
fn an_expression_that_evaluates_itself_meets_the_limit() {
    assert_eq!(evaluate("d:evaluate($e)", "d:evaluate($e)").unwrap_err().kind, Failure::Limit);
}
