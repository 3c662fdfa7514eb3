use std::sync::Arc;

use std::collections::BTreeSet;

use mediator_xpath::{
    Environment, EvalError, Expression, Focus, HostFunction, NodeRef, Scope, Slot, Tree, Value, parse_double,
};
use typed_arena::Arena;

use super::{Function, Host, find};

const DOCUMENT: &str = "<r><n>3</n><n>1</n><n>3</n><s>a</s><s>ab</s><s>c</s><t>X</t><t>Y</t>\
    <d>P1D</d><d>PT36H</d></r>";

#[derive(Default)]
struct Calls(Vec<&'static Function>);

impl Scope for Calls {
    fn namespace(&self, prefix: &str) -> Option<&str> {
        Some(match prefix {
            "exsl" => "http://exslt.org/common",
            "date" => "http://exslt.org/dates-and-times",
            "math" => "http://exslt.org/math",
            "set" => "http://exslt.org/sets",
            _ => "http://exslt.org/strings",
        })
    }

    fn variable(&mut self, _: &str, name: &str) -> Result<Slot, String> {
        Err(name.to_owned())
    }

    fn function(
        &mut self,
        namespace: &str,
        name: &str,
        given: &[Option<&str>],
    ) -> Result<Option<HostFunction>, String> {
        let function = find(namespace, name).filter(|function| function.arity.contains(&given.len())).ok_or(name)?;
        self.0.push(function);
        Ok(Some(HostFunction { id: self.0.len() - 1, returns: function.returns, reads: function.reads }))
    }
}

struct Run<'t>(Calls, &'t Arena<Arc<Tree>>);

impl<'t> Host<'t> for Run<'t> {
    fn keep(&self, tree: Arc<Tree>) -> Result<&'t Tree, String> {
        Ok(self.1.alloc(tree))
    }

    fn now_milliseconds(&self) -> i64 {
        1_709_249_415_250
    }
}

impl<'t> Environment<'t> for Run<'t> {
    fn call(&self, id: usize, arguments: &[Value<'t>], _: NodeRef<'t>, _: &Focus<'t>) -> Result<Value<'t>, EvalError> {
        (self.0.0[id].run)(self, arguments).map_err(EvalError::new)
    }
}

/// The texts of a node-set are joined by `|`.
fn evaluate_on(document: &str, text: &str) -> Result<String, String> {
    let trees = Arena::new();
    let mut calls = Calls::default();
    let expression = Expression::compile(text, &mut calls).unwrap();
    let focus = Focus::new(trees.alloc(Arc::new(Tree::parse(document).unwrap())).document_element(), 1, 1);
    Ok(match expression.value(&focus, &Run(calls, &trees)).map_err(|error| error.message)? {
        Value::Nodes(nodes) => nodes.iter().map(|node| node.text()).collect::<Vec<_>>().join("|"),
        other => other.to_text().into_owned(),
    })
}

fn evaluate(text: &str) -> String {
    evaluate_on(DOCUMENT, text).unwrap()
}

/// Each line is an expression, `=>` and its value.
#[track_caller]
fn check(cases: &str) {
    for case in cases.lines() {
        let (expression, expected) = case.split_once("=>").unwrap();
        assert_eq!(evaluate(expression), expected.trim(), "{expression}");
    }
}

#[test]
fn common() {
    check(
        "exsl:node-set(n) => 3|1|3
        exsl:node-set(1 + 1)/self::text() => 2
        concat(exsl:object-type(n), exsl:object-type(''), exsl:object-type(1)) => node-setstringnumber
        exsl:object-type(true()) => boolean",
    );
}

#[test]
fn strings() {
    check(
        "str:tokenize('a,b;;c,', ',;') => a|b|c
        str:tokenize(' a\tb ')/self::token => a|b
        str:tokenize('aé', '') => a|é
        str:split('a, b, , c,d', ', ') => a|b|c,d
        str:split('aé', '') => a|é
        str:split('aXb x', 'x')[1] = 'aXb ' => true
        str:replace('banana', 'an', 'é') => bééa
        str:replace('abcaab.', s, t) => YXY.
        str:replace('abc', '', '-') => a-b-c
        str:replace('abc', none, '-') => abc
        str:concat(s | n) => 313aabc
        str:padding(5.9, 'aé') => aéaéa
        string-length(str:padding(3)) => 3
        concat(str:padding(-1), str:padding('x'), str:padding(3, '')) =>
        str:align('é', '1234') => é234
        str:align('é', '1234', 'center') => 1é34
        str:align('é', '1234', 'right') => 123é
        str:align('abcdef', '123', 'right') => abc",
    );
}

#[test]
fn uris() {
    check(
        "str:encode-uri('a b/é?@#%41%~', true()) => a%20b%2F%C3%A9%3F%40%23%2541%25~
        str:encode-uri('a b/é?@#%41%~', false()) => a%20b/%C3%A9?@%23%41%25~
        str:encode-uri('éж', true(), 'ISO-8859-1') => %E9%3F
        str:decode-uri('%C3%A9+%zz%') => é+%zz%
        str:decode-uri('ж%E9', 'ISO-8859-1') => жé
        str:decode-uri('%00%E9') => \u{FFFD}\u{FFFD}",
    );
}

#[test]
fn sets_and_math() {
    check(
        "set:distinct(n) => 3|1
        set:leading(s, s[3] | t) => a|ab
        set:trailing(s, s[1]) => ab|c
        set:leading(s, none) => a|ab|c
        set:trailing(s, n) =>
        concat(math:min(n), math:max(n), math:max(n | s), math:min(none)) => 13NaNNaN
        math:highest(n) => 3|3
        math:lowest(n | s) =>
        math:power(2, 10) + math:abs(-1) + math:sqrt(9) + math:log(math:exp(0)) => 1028
        math:power(1, 'x') => NaN
        math:atan2(0, -1) = math:constant('PI', 50) => true
        math:constant('SQRRT2', 5) => 1.414
        math:random() < 1 and math:random() != math:random() => true",
    );
}

#[test]
fn fields_of_dates() {
    check(
        "date:date-time() => 2024-02-29T23:30:15Z
        concat(date:date(), ' ', date:time(), ' ', date:day-name()) => 2024-02-29Z 23:30:15Z Thursday
        date:date('2024-02-29T23:30:00-05:00') => 2024-02-29-05:00
        date:time('2024-02-29T23:30:00.50-05:00') => 23:30:00.5-05:00
        concat(date:date('2024-02'), date:date('2023-02-29'), date:time('2024-02-29'), date:month-name('x')) =>
        concat(date:year('2024-05:00'), date:month-in-year('2024-05:00')) => 2024NaN
        concat(date:leap-year('2000'), date:leap-year('1900-01'), date:leap-year('x')) => truefalseNaN
        concat(date:month-name('--03--'), date:month-abbreviation('--04Z'), date:month-in-year('2024-05')) => MarchApr5
        concat(date:day-in-month('---04'), date:day-in-month('--02-29'), date:day-in-month('--02-30')) => 429NaN
        concat(date:week-in-year('2021-01-03'), ' ', date:week-in-year('2024-12-30')) => 53 1
        concat(date:week-in-month('2021-08-01'), date:week-in-month('2021-08-02')) => 12
        concat(date:day-of-week-in-month('2021-08-07'), date:day-of-week-in-month('2021-08-08')) => 12
        concat(date:day-in-week('2021-08-08'), date:day-abbreviation('2021-08-08')) => 1Sun
        date:day-in-year('2024-12-31') => 366
        concat(date:hour-in-day('10:11:12'), date:minute-in-hour('10:11:12Z')) => 1011
        date:second-in-minute('10:11:12.1') => 12.1",
    );
}

#[test]
fn formatted_dates() {
    check(
        "date:format-date('2024-02-29T23:30:05.25-05:30', 'EEE, d MMM yyyy h:mm:ss.SSS a Z') => Thu, 29 Feb 2024 11:30:05.250 PM -0530
        date:format-date('2024-02-29T23:30:00-05:00', 'dd.MM.yy HH:mm') => 29.02.24 23:30
        date:format-date('2024', 'yyyy-MM-dd HH:mm z') => 2024-01-01 00:00 UTC
        date:format-date('08:15:00', '[yyyy MMM d E] H:mm') => [   ] 8:15
        date:format-date('--02-29', '[yyyy E] MMMM d') => [ ] February 29
        date:format-date('---07', '[MM] dd') => [] 07
        string-length(date:format-date('2023-02-29', 'yyyy')) => 0",
    );
    let refusal = evaluate_on(DOCUMENT, "date:format-date('2024', 'qq')").unwrap_err();
    assert!(refusal.contains("`qq` means nothing in the pattern of format-date()"), "{refusal}");
}

#[test]
fn arithmetic_on_dates() {
    check(
        "date:add('2024-01-31', 'P1M1D') => 2024-03-01
        date:add('2024-01-31', 'PT1H') => 2024-01-31T01:00:00
        date:add('2024-01-31T10:00:00+02:00', '-P1YT0.5S') => 2023-01-31T09:59:59.5+02:00
        concat(date:add('2024', 'P1Y'), ' ', date:add('2024', 'P1M'), ' ', date:add('2024Z', 'P1D')) => 2025 2024-02 2024-01-02Z
        concat(date:add('10:00:00', 'PT1H'), date:add('2024', '1d'), date:add('2024', 'P')) =>
        date:add-duration('P1Y', 'P13MT1M') => P2Y1MT1M
        date:add-duration('P1D', '-PT36H') => -PT12H
        date:add-duration('P1D', '-P1D') => P0D
        concat(date:add-duration('P1M', '-P1D'), date:sum(none), date:sum(d | s)) =>
        date:sum(d) => P2DT12H
        date:difference('2024-01-01', '2025-03-01') => P425D
        date:difference('2025-03-05', '2024-01') => -P1Y2M
        date:difference('2024-01-01T12:00:00Z', '2024-01-03') => P2D
        date:difference('2024-01-01T12:00:00Z', '2024-01-01T00:00:00.5+02:00') => -PT13H59M59.5S
        concat(date:duration(90061.1), date:duration(-60), date:duration('x'), date:duration(1 div 0)) => P1DT1H1M1.1S-PT1M
        date:seconds('1970-01-01T01:00:00+02:00') => -3600
        concat(date:seconds('P1DT1.5S'), date:seconds('P1M'), date:seconds('1971')) => 86401.5NaN31536000
        date:seconds(date:duration()) = date:seconds() => true",
    );
}

#[test]
fn what_is_too_large_or_unknown_is_refused() {
    for (expression, fault) in [
        ("str:padding(1000000000000)", "longer than"),
        ("str:padding(1 div 0, 'x')", "longer than"),
        ("str:replace(str:padding(100000), ' ', str:padding(100000))", "longer than"),
        ("str:replace(str:padding(100000), '', str:padding(100000))", "longer than"),
        ("str:tokenize(str:padding(1000001), '')", "tokens"),
        ("str:encode-uri('a', true(), 'UTF-16')", "`UTF-16`"),
        ("date:add('9999', 'P1Y')", "years 1 to 9999"),
        ("date:add('2000', 'P4000000000Y')", "years 1 to 9999"),
        ("math:constant('TAU', 3)", "`TAU`"),
        ("set:distinct('a')", "node-set"),
    ] {
        let error = evaluate_on(DOCUMENT, expression).unwrap_err();
        assert!(error.contains(fault), "{expression}: {error}");
    }
}

#[test]
fn set_operations_agree_with_those_on_numbers() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..100 {
        let [a, b] = [(); 2].map(|()| (0..random.u8(..12)).map(|_| random.u8(..12)).collect::<BTreeSet<_>>());
        let items = (0..12).map(|n| format!("<n a='{}' b='{}'>{n}</n>", a.contains(&n), b.contains(&n)));
        let document = format!("<r>{}</r>", items.collect::<String>());
        let apply = |name| evaluate_on(&document, &format!("set:{name}(n[@a = 'true'], n[@b = 'true'])")).unwrap();
        let joined = |set: BTreeSet<u8>| set.iter().map(u8::to_string).collect::<Vec<_>>().join("|");
        assert_eq!(apply("difference"), joined(&a - &b));
        assert_eq!(apply("intersection"), joined(&a & &b));
        assert_eq!(apply("has-same-node"), (!a.is_disjoint(&b)).to_string());
    }
}

#[test]
fn adding_and_subtracting_seconds_undo_each_other() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..200 {
        let seconds = random.i64(-50_000_000_000_000..50_000_000_000_000) as f64 / 1000.0;
        let start = "'2000-02-29T12:00:00+05:30'";
        let found =
            evaluate(&format!("date:seconds(date:difference({start}, date:add({start}, date:duration({seconds}))))"));
        assert_eq!(parse_double(&found), seconds);
    }
}

#[test]
fn no_text_makes_a_function_panic() {
    const PIECES: [&str; 14] = ["2024", "-", "02", "31", "T", ":", "Z", "+", "P", "M", "é", "%", "9999999999", "."];
    let mut random = fastrand::Rng::with_seed(3);
    let trees = Arena::new();
    let run = Run(Calls::default(), &trees);
    for function in super::dates::FUNCTIONS.iter().chain(super::strings::FUNCTIONS).filter(|f| f.name != "padding") {
        for _ in 0..200 {
            let count = random.usize(function.arity.clone());
            let mut text = || (0..random.u8(..7)).map(|_| PIECES[random.usize(..PIECES.len())]).collect::<String>();
            let arguments: Vec<_> = (0..count).map(|_| Value::String(text().into())).collect();
            let _ = (function.run)(&run, &arguments);
        }
    }
}
