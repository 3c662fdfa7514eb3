//! The shortcuts give what plain evaluation gives, and keep what is done for every row linear.

use fastrand::Rng;

use super::host::{Host, compile, pattern};
use super::{pick, plain};
use crate::{Axis, Dialect, Expression, Focus, Fragment, NodeRef, NodeSet, Tree, Value};

fn random_element(rng: &mut Rng, widths: &[usize]) -> String {
    let attributes = pick(rng, &["", " k='1'", " k='2'", " k='2.0' n='1'", " k='x'", " k='3' xmlns:p='urn:p'"]);
    let (name, children) =
        (pick(rng, &["a", "a", "b"]), widths.first().map_or(0, |&width| rng.usize(width / 2..=width)));
    let mut content = pick(rng, &["", "1", "2", "x"]).to_owned();
    for _ in 0..children {
        let below = if rng.bool() { &widths[1..] } else { &[] };
        content += &random_element(rng, below);
    }
    format!("<{name}{attributes}>{content}</{name}>")
}

/// Each word in capitals is replaced by one of its choices. The deeper it lies, the earlier in the list that is.
const GRAMMAR: &[(&str, &str)] = &[
    (
        "TOP",
        "NODES; NODES; NODES; count(NODES); count(NODES | NODES); sum(NODES); name(NODES); NODES OP NODES; NODES OP ATOM; ATOM OP ATOM; KEY = ALONG NAME/STEP; START NAME[KEY = $v] WHERE",
    ),
    (
        "NODES",
        "STEP; START STEP; START STEP; STEP/STEP; START STEP/STEP; START STEP/STEP/STEP; SET WHERE; SET WHERE WHERE; SET WHERE/STEP; (NODES) WHERE; (NODES | NODES)",
    ),
    ("START", "/; //; ../; /*/; .//; ancestor::*/; SET/"),
    ("SET", "$all; $some; $all[position() > 2]; current()"),
    (
        "STEP",
        "NAME; @k; ..; ALONG NAME; ALONG NAME WHERE; ALONG NAME WHERE WHERE; NAME WHERE; NAME WHERE WHERE; @* WHERE",
    ),
    (
        "ALONG",
        "following-sibling::; preceding-sibling::; descendant::; following::; preceding::; self::; parent::; ancestor-or-self::; descendant-or-self::; namespace::",
    ),
    ("NAME", "a; b; *; node()"),
    (
        "WHERE",
        "[AT]; [KEY]; [KEY = ATOM]; [ATOM = KEY]; [CONDITION]; [CONDITION]; [CONDITION and CONDITION]; [CONDITION or AT]",
    ),
    (
        "CONDITION",
        "KEY OP ATOM; position() OP AT; AT OP position(); position() mod 2 = 0; KEY = $v; AT; not(STEP); KEY = SET/@k; count(START STEP) OP 2",
    ),
    ("AT", "1; 2; last(); last() - 1; $v; $fixed; 2.5; 0; last() div 2; 0 div 0; number(current()/@k); position()"),
    ("KEY", "@k; .; a; @*; string(@k); name(); number(@k); ../@k"),
    ("ATOM", "$v; $v; '2'; 2; $fixed; current()/@k; $some; not(0); current()/*"),
    ("OP", "=; =; !=; <; <=; >; >="),
    ("PATTERN", "PART; /PART; //PART; PART/PART; PART//PART; /PART//PART/PART; PART//PART//PART; /; PATTERN | PATTERN"),
    ("PART", "NAME; NAME; NAME WHERE; NAME WHERE WHERE; @k; @* WHERE; text()"),
];

fn expand(rng: &mut Rng, template: &str, depth: usize) -> String {
    let Some(start) = template.find(|c: char| c.is_ascii_uppercase()) else { return template.to_owned() };
    let (before, rest) = template.split_at(start);
    let (word, after) = rest.split_at(rest.find(|c: char| !c.is_ascii_uppercase()).unwrap_or(rest.len()));
    let choices: Vec<_> = GRAMMAR.iter().find(|(known, _)| *known == word).unwrap().1.split("; ").collect();
    let choice = pick(rng, if depth > 5 { &choices[..2] } else { &choices });
    format!("{before}{}{}", expand(rng, choice, depth + 1), expand(rng, after, depth))
}

fn random_atom<'t>(rng: &mut Rng, nodes: &[NodeRef<'t>]) -> Value<'t> {
    let text = pick(rng, &["1", "2", "2.0", "x", ""]).into();
    match rng.u8(..8) {
        0 | 1 => Value::String(text),
        2 => Value::Fragment(Fragment::Text(text)),
        3 => Value::Boolean(rng.bool()),
        4 | 5 => Value::Double(pick(rng, &[1.0, 2.0, 3.0, 1.5, -0.0, f64::NAN, f64::INFINITY])),
        _ => Value::Nodes((0..rng.u8(..4)).map(|_| pick(rng, nodes)).collect()),
    }
}

/// Calls `check` with many nodes of two random trees, with one cache and with changing variables.
fn for_random_nodes(rng: &mut Rng, mut check: impl for<'t> FnMut(NodeRef<'t>, &Host<'t>)) {
    let trees = [[8, 4], [3, 3]].map(|widths| Tree::parse(&random_element(rng, &widths)).unwrap());
    let nodes: Vec<_> = trees
        .iter()
        .flat_map(Tree::nodes)
        .flat_map(|node| node.axis(Axis::Namespace).skip(1).take(1).chain([node]))
        .collect();
    let all: NodeSet<'_> = nodes.iter().copied().filter(|_| rng.u8(..4) == 0).collect();
    let host = Host { globals: vec![Value::Nodes(all.clone()), random_atom(rng, &nodes)], ..Host::default() };
    for _ in 0..24 {
        let some = match rng.u8(..3) {
            0 => all.slice(rng.usize(..=all.len() / 2)..rng.usize(all.len() / 2..=all.len())),
            1 => trees[0].document_element().into(),
            _ => (0..5).map(|_| pick(rng, &nodes)).collect(),
        };
        host.locals.replace(vec![Value::Nodes(some), random_atom(rng, &nodes)]);
        host.current.set(Some(pick(rng, &nodes)));
        check(pick(rng, &nodes), &host);
    }
}

fn unplanned(text: &str) -> Expression {
    let text = text.replace("current()", "$current").replace("//", "/descendant-or-self::node()/");
    Expression::parse(&text, Dialect::Standard).unwrap()
}

#[test]
fn expressions_agree_with_plain_evaluation() {
    for seed in 0..800 {
        let mut rng = Rng::with_seed(seed);
        let text = expand(&mut rng, "TOP", 0);
        let (quick, slow) = (compile(&text), unplanned(&text));
        for_random_nodes(&mut rng, |node, host| {
            let focus = Focus::new(node, 1, 1);
            let expected = plain::value(&slow.root, &focus, host);
            let place = format!("seed {seed}: {text} at {node:?}");
            assert_eq!(quick.boolean(&focus, host), Ok(expected.to_boolean()), "{place}");
            assert_eq!(*quick.string(&focus, host).unwrap(), *expected.to_text(), "{place}");
            assert_eq!(format!("{:?}", quick.value(&focus, host).unwrap()), format!("{expected:?}"), "{place}");
        });
    }
}

#[test]
fn a_pattern_matches_what_it_selects_from_some_ancestor() {
    for seed in 0..400 {
        let mut rng = Rng::with_seed(seed);
        let text = expand(&mut rng, "PATTERN", 1).replace("current()", "$all");
        let (quick, slow) = (pattern(&text).unwrap(), unplanned(&text));
        for_random_nodes(&mut rng, |node, host| {
            let selects =
                |above| plain::value(&slow.root, &Focus::new(above, 1, 1), host).as_nodes().unwrap().contains(&node);
            let expected = node.axis(Axis::AncestorOrSelf).any(selects);
            assert_eq!(quick.matches(node, host), Ok(expected), "seed {seed}: {text} at {node:?}");
        });
    }
}

#[test]
fn patterns_can_start_at_ids_and_keys() {
    let tree = Tree::parse("<r><a xml:id='i'><b><c/></b></a><d k='1'><c/></d></r>").unwrap();
    for (text, expected) in
        [("id('i')", "a"), ("id('i')/*", "b"), ("id('i')//*", "bc"), ("key('k', '1')//c | /r", "rc")]
    {
        let (pattern, host) = (pattern(text).unwrap(), Host::default());
        let matching = tree.nodes().filter(|&node| pattern.matches(node, &host).unwrap());
        assert_eq!(matching.map(NodeRef::local_name).collect::<String>(), expected, "{text}");
    }
}

const ROWS: usize = 2000;

/// Runs `job` for each row, with `$v` as its position, and gives what it gave for the last.
fn for_every_row(text: &str, job: impl for<'t> Fn(NodeRef<'t>, &Host<'t>) -> String) -> String {
    let rows: String = (1..=ROWS).map(|n| format!("<x id='{n}' ref='{}'><n>{n}</n></x>\n", ROWS + 1 - n)).collect();
    let tree = Tree::parse(&format!("<r><h>head</h>{rows}</r>")).unwrap();
    let rows: NodeSet<'_> = tree.nodes().filter(|node| node.local_name() == "x").collect();
    let host = Host { globals: vec![Value::Nodes(rows.clone())], ..Host::default() };
    let mut last = String::new();
    for (row, position) in rows.iter().zip(1..) {
        host.locals.replace(vec![Value::Nodes(rows.clone()), Value::Double(position.into())]);
        host.current.set(Some(*row));
        last = job(*row, &host);
    }
    assert!(host.work.get() < 150 * ROWS as u64, "{text} takes {} units for each row", host.work.get() / ROWS as u64);
    last
}

#[test]
fn what_is_evaluated_for_every_row_stays_linear() {
    let table = "preceding-sibling::x[1] => 1999
        following-sibling::x[1] =>
        preceding-sibling::h[1] => head
        preceding-sibling::x[last()] => 1
        count(preceding-sibling::x) => 1999
        count(preceding-sibling::x[n mod 2 = 0]) => 999
        count(preceding::n) + count(following::n) => 1999
        not(following-sibling::h) => true
        preceding-sibling::x[@id = current()/@ref] => 1
        . = preceding-sibling::x => false
        @id = preceding-sibling::x/@id => false
        not(n = following::x/n) => true
        not(@id = preceding::x/@id) => true
        ../x[last()] => 2000
        ../x[$v - 1] => 1999
        ../x[position() = current()/@ref] => 1
        count(../x) => 2000
        sum(../x/n) => 2001000
        sum(//n) => 2001000
        sum($some/n) => 2001000
        /r/x[1] => 1
        count(//x | //n) => 4000
        $some[1] + $some[$v] + $some[last()] => 4001
        count($some[position() > 1]) => 1999
        count($some[position() >= $v and position() < $v + 5]) => 1
        count(. | $some) = count($some) => true
        @ref = $some/@id => true
        $some = n | @ref => true
        /r/x[@id = current()/@ref] => 1
        //x[n = $v]/@ref => 1
        //n[. = current()/@ref][1] => 1
        /r/x/n[. = current()/@ref] => 1
        /r/x/n[. = current()/@ref][1] => 1
        $some[n > 0 and @id = string($v)] => 2000
        $all[n = current()/@*][2] => 2000";
    for (text, expected) in table.lines().map(|line| line.split_once(" =>").unwrap()) {
        let expression = compile(text);
        let last =
            for_every_row(text, |row, host| expression.string(&Focus::new(row, 1, 1), host).unwrap().to_string());
        assert_eq!(last, expected.trim(), "{text}");
    }
}

#[test]
fn positional_patterns_stay_linear() {
    for (text, expected) in [
        ("x[1]", "false"),
        ("x[last()]", "true"),
        ("r/x[position() mod 2 = 0]", "true"),
        ("x[n > 5][last()]", "true"),
        ("x[position() mod 2 = 1][last()]", "false"),
    ] {
        let pattern = pattern(text).unwrap();
        assert_eq!(
            for_every_row(text, |row, host| pattern.matches(row, host).unwrap().to_string()),
            expected,
            "{text}"
        );
    }
}
