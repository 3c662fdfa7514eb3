use mediator_xml::{Element, Node};

use super::{Variables, document};
use crate::{Dialect, Expression, Tree, Value};

#[test]
fn paths_lead_back_into_the_element() {
    let mut element = Element::parse(r#"<r><a/><b k="1">x<c/>y</b></r>"#).unwrap();
    element.children.splice(0..0, ["", "one", "two"].map(|text| Node::Text(text.into())));
    let tree = Tree::from_element(&element, None);
    let variables = Variables::new([("r", document(&tree))]);
    for (text, path) in [
        ("$r", &[][..]),
        ("$r/text()[. = 'onetwo']", &[1]),
        ("$r/b/@k", &[4]),
        ("$r/b/c", &[4, 1]),
        ("$r/b/text()[2]", &[4, 2]),
    ] {
        let Ok(Value::Nodes(nodes)) = variables.evaluate(text, Dialect::Exact, None) else { panic!("{text}") };
        assert_eq!(nodes.iter().map(|node| node.path()).collect::<Vec<_>>(), [path], "{text}");
    }
}

#[test]
fn trees_and_expressions_can_be_shared_between_threads() {
    fn shareable<T: Send + Sync>() {}
    shareable::<(Tree, Expression, Value<'_>)>();
}
