use crate::{Dialect, Expression};

fn exact(text: &str) -> Expression {
    Expression::parse(text, Dialect::Exact).unwrap()
}

#[test]
fn errors_have_a_place_and_a_hint() {
    for (text, offset, message, hint) in [
        ("$a == 1", 3, "`==` is not an operator", "write `=`"),
        ("$a && $b", 3, "`&&` is not an operator", "write `and`"),
        ("$a || $b", 3, "`||` is not an operator", "write `or`"),
        ("$a <> 1", 3, "`<>` is not an operator", "write `!=`"),
        ("$a AND $b", 3, "`AND` is not an operator", "write `and`"),
        ("$a/b-$c", 4, "this `-` is read as part of the name before it", "spaces"),
        ("!$a", 0, "`!` is not an operator", "write `not(…)`"),
        ("$a / 2", 3, "expected a name after `/`, found `2`", "write `div`"),
        ("1 / $b", 2, "expected a name after `/`, found `$`", "write `div`"),
        ("sum($a) / count($a)", 8, "expected a name after `/`, found `count`", "write `div`"),
        ("$a[b = true]", 7, "`true` needs parentheses", "write `true()`"),
        ("1 + cuont($a)", 4, "there is no function `cuont`", "did you mean `count`?"),
        ("substring('a')", 0, "`substring` does not take 1 argument", "substring(text, start, length?)"),
        ("true(1, 2)", 0, "`true` does not take 2 arguments", "true()"),
        ("$a/chlid::b", 3, "there is no axis `chlid`", "did you mean `child`?"),
        ("$a/p:b", 3, "the prefix `p` is not declared", "leave it out"),
        ("1e3", 0, "a number cannot have an exponent", "digits"),
        ("'abc", 0, "this string never ends", "close it"),
        ("(1", 2, "expected `)`, found the end", "close"),
        ("$a[1;", 4, "expected `]`, found `;`", "close"),
        ("concat(1,)", 9, "expected a value, found `)`", "$variable"),
        ("$ a", 1, "expected a name after `$`", "$amount"),
        ("", 0, "expected a value, found the end", "$variable"),
    ] {
        for error in
            [Expression::parse(text, Dialect::Exact).err(), Expression::parse_prefix(text, Dialect::Exact).err()]
        {
            let error = error.unwrap_or_else(|| panic!("{text} parsed"));
            assert_eq!((error.offset, &*error.message), (offset, message), "{text}");
            assert!(error.hint.contains(hint), "{text}: {}", error.hint);
        }
    }
}

#[test]
fn the_standard_dialect_has_no_extras() {
    for text in ["today()", "round(1, 2)", "1 # comment", "1 2", ".[1]", "a divide b"] {
        assert!(Expression::parse(text, Dialect::Standard).is_err(), "{text}");
    }
    assert!(Expression::parse("true", Dialect::Standard).is_ok());
}

#[test]
fn a_prefix_ends_where_the_expression_does() {
    for (expression, rest) in [
        ("$a > 1", " { 'unfinished"),
        ("$a/b[c = ';']", ";"),
        ("concat($a, 1)", ", x"),
        ("($a)", ");"),
        ("$a", " order"),
        ("$a/b", ""),
        ("$a # why\n and '#'", " # more\n;"),
    ] {
        let (_, length) = Expression::parse_prefix(&format!("{expression}{rest}"), Dialect::Exact).unwrap();
        assert_eq!(length, expression.len(), "{expression}");
    }
}

#[test]
fn variables_and_their_fields_are_listed_with_offsets() {
    let expression = exact("$a-1 + $o/line[n = abs($i)]/price/@x + count($o//z | $p[1]/q)");
    assert_eq!(expression.variables(), [("a-1", 0), ("o", 7), ("i", 23), ("o", 45), ("p", 53)]);
    assert_eq!(
        expression.child_paths(),
        [("o", vec![("line", 10), ("n", 15)]), ("o", vec![("line", 10), ("price", 28)]), ("p", vec![("q", 59)])]
    );
}

#[test]
fn only_predicates_supply_a_context() {
    for text in ["amount > 1", "$a + b", "/a", "not(.)", "string()", "position()", "id('a')", "(a)[1]/b"] {
        assert!(exact(text).needs_context(), "{text}");
    }
    for text in ["$a[b = position()]/c[string()]", "string($a)", "today()"] {
        assert!(!exact(text).needs_context(), "{text}");
    }
}
