//! A small host in the manner of XSLT, and what it can expect.

use std::cell::{Cell, RefCell};

use super::label;
use crate::{
    Cache, Environment, EvalError, Expression, Focus, Fragment, HostFunction, NodeRef, Pattern, Reads, Scope, Slot,
    Tree, Type, Value,
};

pub const GLOBALS: [&str; 2] = ["all", "fixed"];
pub const LOCALS: [&str; 2] = ["some", "v"];

const FUNCTIONS: [(&str, Type, Reads); 3] = [
    ("current", Type::Nodes, Reads::Current),
    ("key", Type::Nodes, Reads::Document),
    ("next", Type::Number, Reads::Anything),
];

pub struct Names {
    forwards_compatible: bool,
}

impl Scope for Names {
    fn namespace(&self, prefix: &str) -> Option<&str> {
        (prefix == "p").then_some("urn:p")
    }

    fn variable(&mut self, _: &str, local: &str) -> Result<Slot, String> {
        let among = |names: [&str; 2]| names.iter().position(|name| *name == local);
        among(GLOBALS).map(Slot::Global).or(among(LOCALS).map(Slot::Local)).ok_or(format!("there is no ${local}"))
    }

    fn function(&mut self, _: &str, local: &str, arguments: &[Option<&str>]) -> Result<Option<HostFunction>, String> {
        if let ("key", [Some("unknown"), _]) = (local, arguments) {
            return Err("there is no such key".into());
        }
        let found = FUNCTIONS.into_iter().enumerate().find(|(_, (name, ..))| *name == local);
        Ok(found.map(|(id, (_, returns, reads))| HostFunction { id, returns, reads }))
    }

    fn forwards_compatible(&self) -> bool {
        self.forwards_compatible
    }
}

pub fn compile(text: &str) -> Expression {
    Expression::compile(text, &mut Names { forwards_compatible: false })
        .unwrap_or_else(|error| panic!("{text}: {error}"))
}

pub fn pattern(text: &str) -> Result<Pattern, String> {
    Pattern::compile(text, &mut Names { forwards_compatible: false }).map_err(|error| error.message)
}

#[derive(Default)]
pub struct Host<'t> {
    pub globals: Vec<Value<'t>>,
    pub locals: RefCell<Vec<Value<'t>>>,
    pub current: Cell<Option<NodeRef<'t>>>,
    pub cache: Cache<'t>,
    pub work: Cell<u64>,
    pub is_late: bool,
    pub calls: Cell<u32>,
}

impl<'t> Environment<'t> for Host<'t> {
    fn slot(&self, slot: Slot) -> Result<Value<'t>, EvalError> {
        Ok(match slot {
            Slot::Global(index) => self.globals[index].clone(),
            Slot::Local(index) => self.locals.borrow()[index].clone(),
        })
    }

    /// `key(name, value)` finds the elements whose attribute of that name has the value.
    fn call(
        &self,
        id: usize,
        arguments: &[Value<'t>],
        context: NodeRef<'t>,
        _: &Focus<'t>,
    ) -> Result<Value<'t>, EvalError> {
        self.calls.set(self.calls.get() + 1);
        let is_key =
            |node: &NodeRef| node.local_name() == arguments[0].to_text() && node.text() == arguments[1].to_text();
        Ok(match FUNCTIONS[id].0 {
            "current" => Value::Nodes(self.current.get().into()),
            "key" => Value::Nodes(context.tree().nodes().filter(is_key).filter_map(NodeRef::parent).collect()),
            _ => Value::Double(self.calls.get().into()),
        })
    }

    fn cache(&self) -> Option<&Cache<'t>> {
        Some(&self.cache)
    }

    fn work_limit(&self) -> u64 {
        u64::MAX
    }

    fn check_progress(&self) -> Result<(), EvalError> {
        if self.is_late { Err(EvalError::new("out of time")) } else { Ok(()) }
    }

    fn charge(&self, work: u64) {
        self.work.set(self.work.get() + work);
    }
}

impl<'t> Host<'t> {
    fn show(&self, expression: &Expression, context: NodeRef<'t>) -> String {
        match expression.value(&Focus::new(context, 2, 3), self) {
            Ok(Value::Nodes(nodes)) => nodes.into_iter().map(label).collect::<Vec<_>>().join(" "),
            Ok(atom) => atom.to_text().into(),
            Err(error) => format!("error: {error}"),
        }
    }
}

#[test]
fn faults_are_reported_when_compiled_or_when_reached() {
    let tree = Tree::parse("<r/>").unwrap();
    let outcome = |text, forwards_compatible| match Expression::compile(text, &mut Names { forwards_compatible }) {
        Ok(expression) => Host::default().show(&expression, tree.root()),
        Err(error) => format!("at {}: {error}", error.offset),
    };
    for (text, forwards_compatible, expected) in [
        ("position() * 10 + last()", false, "23"),
        ("1 + $nope", false, "at 5: there is no $nope"),
        ("1 + key('unknown', .)", false, "at 4: there is no such key"),
        ("true() or nope()", false, "at 10: there is no function `nope`"),
        ("true() or q:nope()", false, "at 10: the prefix `q` is not declared"),
        ("true() or p:nope()", false, "true"),
        ("p:count(.)", false, "error: `p:count(.)`: there is no function `count` in `urn:p`"),
        ("true() or nope() or count()", true, "true"),
        ("1 + nope()", true, "error: `nope()`: there is no function `nope`"),
        ("1 to 3", true, "error: `1 to 3`: expected an operator, found `to`"),
    ] {
        assert_eq!(outcome(text, forwards_compatible), expected, "{text}");
    }
}

#[test]
fn a_fragment_converts_like_its_root_but_is_no_node_set() {
    let tree = std::sync::Arc::new(Tree::parse("<r>1<a>2</a></r>").unwrap());
    let globals = vec![Value::Fragment(Fragment::Tree(tree.clone())), Value::Fragment(Fragment::Text("".into()))];
    let host = Host { globals, ..Host::default() };
    for (text, expected) in [
        ("$all + 1", "13"),
        ("$all = '12' and $all = 12.0 and $all = r and $all != $fixed", "true"),
        ("boolean($fixed) and $fixed = true() and $fixed = ''", "true"),
        ("r/node()[$fixed]", "'1' a"),
        ("$all/r", "error: `$all`: expected a node-set, found a result tree fragment; convert it with exsl:node-set()"),
    ] {
        assert_eq!(host.show(&compile(text), tree.root()), expected, "{text}");
    }
}

#[test]
fn a_result_is_reused_as_far_as_its_function_allows() {
    let trees = ["<r><a k='1'/><b/></r>", "<r><a/><b k='1'/></r>"].map(|text| Tree::parse(text).unwrap());
    let (host, key) = (Host::default(), compile("key('k', 1)"));
    assert_eq!([0, 1, 0, 1].map(|index| host.show(&key, trees[index].root())), ["a", "b", "a", "b"]);
    assert_eq!(host.calls.take(), 2);
    let changing = compile("/r/*[number(next()) > 3]");
    assert_eq!([(); 3].map(|()| host.show(&changing, trees[0].root())), ["", "b", "a b"]);
}

#[test]
fn a_long_evaluation_notices_the_deadline() {
    let tree = Tree::parse(&format!("<r>{}</r>", "<a/>".repeat(1000))).unwrap();
    let host = Host { is_late: true, ..Host::default() };
    for text in ["//*[../*[../*[next() = 0]]]", "//*[count(//*[count(//*[. = next()])])]"] {
        assert_eq!(host.show(&compile(text), tree.root()), "error: out of time", "{text}");
    }
}

#[test]
fn an_error_that_only_a_shortcut_would_meet_is_not_raised() {
    let tree = Tree::parse(&format!("<r><a bad=''/>{}</r>", "<a/>".repeat(100))).unwrap();
    let (host, expression) = (Host::default(), compile("count(following-sibling::a[not(@bad and p:nope())])"));
    for (row, left) in tree.document_element().children().zip((0..=100).rev()) {
        assert_eq!(host.show(&expression, row), left.to_string());
    }
}

#[test]
fn patterns_have_priorities_and_say_what_they_can_match() {
    for (text, expected) in [
        ("a", "0 Some(Element) Some(\"a\")"),
        ("attribute::p:a", "0 Some(Attribute) Some(\"a\")"),
        ("processing-instruction('a')", "0 Some(ProcessingInstruction) Some(\"a\")"),
        ("p:*", "-0.25 Some(Element) None"),
        ("*", "-0.5 Some(Element) None"),
        ("@node()", "-0.5 Some(Attribute) None"),
        ("node()", "-0.5 None None"),
        ("/", "0.5 Some(Root) None"),
        ("//text()", "0.5 Some(Text) None"),
        ("*[1]", "0.5 Some(Element) None"),
        ("id('a')", "0.5 None None"),
    ] {
        let only = pattern(text).unwrap().into_alternatives().remove(0);
        let (priority, kind) = (only.default_priority(), only.kind());
        assert_eq!(format!("{priority} {kind:?} {:?}", only.local_name()), expected, "{text}");
    }
    for text in
        ["", ".", "a/..", "ancestor::a", "a/", "//", "/ /a", "a|", "(a)", "$all", "count(a)", "id('a')[1]", "a = 1"]
    {
        assert!(pattern(text).is_err(), "{text}");
    }
}

#[test]
fn a_join_keeps_no_index_of_very_long_keys() {
    let rows: String = (0..40).map(|n| format!("<a n='{n}'/>")).collect();
    let tree = Tree::parse(&format!("<r>{rows}</r>")).unwrap();
    let join = compile("count(/r/a[substring-before(concat(@n, ' ', $fixed), ' ') = $v])");
    let later_work = |length| {
        let host = Host { globals: vec![Value::String("-".repeat(length).into()); 2], ..Host::default() };
        host.locals.replace(vec![Value::String("7".into()); 2]);
        let work = [(); 8].map(|()| {
            assert_eq!(host.show(&join, tree.root()), "1");
            host.work.take()
        });
        work[7]
    };
    assert!(later_work(1000) < 100 && later_work(100_000) > 100_000);
}
