use super::{Variables, document};
use crate::{Dialect, Expression, MAX_NESTING, MAX_TERMS, Tree, Value};

const ROWS: usize = 5000;

fn rows() -> Tree {
    let rows: String = (0..ROWS).map(|n| format!("<x><a>{n}</a><b>{}</b></x>", n + ROWS)).collect();
    Tree::parse(&format!("<r>{rows}</r>")).unwrap()
}

fn refusal(text: &str) -> String {
    Expression::parse(text, Dialect::Exact).unwrap_err().message
}

#[test]
fn nesting_is_bounded_and_the_bound_fits_the_stack() {
    let tree = Tree::parse("<r/>").unwrap();
    for (open, close) in [("(", ")"), ("-", ""), ("abs(", ")"), ("self::*[0 or 1 and 1 = 1 < 1 + 1 * .|", "]")] {
        let nested = |depth| format!("{}.{}", open.repeat(depth), close.repeat(depth));
        let shown = Variables::new([]).show(&nested(MAX_NESTING), Dialect::Exact, Some(tree.document_element()));
        assert!(shown == "r" || shown.contains("'' is not a number"), "{shown}");
        assert_eq!(refusal(&nested(20_000)), "the expression nests more than 64 deep");
    }
}

#[test]
fn chains_are_bounded_and_do_not_recurse() {
    let sum = vec!["1"; MAX_TERMS].join("+");
    assert_eq!(Variables::new([]).show(&sum, Dialect::Exact, None), MAX_TERMS.to_string());
    for link in ["+1", " or 1", "=1", "|/", "/a", "[1]"] {
        let long = format!("$a{}", link.repeat(MAX_TERMS));
        assert_eq!(refusal(&long), "the expression has more than 10000 operands and steps");
    }
}

#[test]
fn strings_and_numbers_are_bounded() {
    let half = "x".repeat(8 << 20);
    let big = Value::parse(mediator_xml::ScalarType::Decimal, &"9".repeat(500)).unwrap();
    Variables::new([("half", Value::String(half.as_str().into())), ("big", big)]).check(
        Dialect::Exact,
        None,
        "boolean(concat($half, $half)) => true
        concat($half, $half, 'x') => error: `concat($half, $half, 'x')`: a string may be at most 16 MiB long
        string-length($big * $big) => 1000
        $big * $big * 10 => error: `$big * $big * 10`: a number may have at most 1000 digits
        round(1, 999999999) => error: `round(1, 999999999)`: a number may have at most 1000 digits
        '1e999999999' + 1 => error: `'1e999999999'`: a number may have at most 1000 digits",
    );
    assert_eq!(refusal(&"1".repeat(1001)), "a number may have at most 1000 digits");
}

/// The work limit is far below the square of the rows, so it also proves which expressions are linear.
#[test]
fn work_is_bounded_and_common_patterns_are_linear() {
    let tree = rows();
    let variables = Variables {
        work_limit: 200 * ROWS as u64,
        ..Variables::new([("r", document(&tree)), ("two", Value::Double(2.0))])
    };
    for dialect in [Dialect::Standard, Dialect::Exact] {
        variables.check(
            dialect,
            Some(tree.document_element()),
            "count(x/following-sibling::x[1]) => 4999
            count(x/preceding-sibling::x[a][$two]) => 4998
            count(x/following::a[position() < 3]) => 4999
            count(x[a = preceding::a[1]]) => 0
            count(x[not(following-sibling::x)]) => 1
            count(x/following-sibling::x) + count(x/preceding-sibling::x) => 9998
            count(//a/following::b) + count(//b/preceding::a) + count(//*//a) => 15000
            x/a = x/b or x/a > x/b => false
            count(x[a = count($r/x) - 1]) => 1
            x[count(../x) = 0] => error: `x[count(../x) = 0]`: the evaluation takes more than 1000000 units of work",
        );
    }
}
