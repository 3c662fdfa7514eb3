use mediator_xml::output::QName;
use mediator_xml::{Element, Files, Flattened, Node};

use super::{Variables, document, label};
use crate::{Builder, Dialect, Edge, Expression, NodeKind, NodeRef, Pattern, Tree, Value};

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
    shareable::<(Tree, Expression, Pattern, Value<'_>)>();
}

/// The tree as markup, with each element's namespaces in braces and unescaped text in brackets.
fn outline(tree: &Tree) -> String {
    let written = |edge| match edge {
        Edge::Close(_) => ">".to_owned(),
        Edge::Open(node) => match node.kind() {
            NodeKind::Element => {
                let namespaces = node.namespaces().map(|(prefix, namespace)| format!("{{{prefix}={namespace}}}"));
                format!("<{}{}", label(node), namespaces.chain(node.attributes().map(label)).collect::<String>())
            }
            NodeKind::Text => node
                .text_parts()
                .map(|(text, raw)| if raw { format!("[{text}]") } else { format!("'{text}'") })
                .collect(),
            _ => label(node),
        },
    };
    tree.root().traverse().map(written).collect()
}

#[test]
fn a_builder_joins_text_and_inherits_namespaces() {
    let name = |prefix, local, namespace| QName { prefix, local, namespace };
    let mut builder = Builder::new();
    builder.set_base("a.xsl");
    builder.text("1");
    builder.raw("<");
    builder.text("2");
    builder.start_element(name("", "a", "urn:d"));
    builder.namespace("", "urn:d");
    builder.namespace("p", "urn:p");
    builder.attribute(name("p", "k", "urn:p"), "v");
    builder.text("");
    builder.start_element(name("", "b", ""));
    builder.namespace("", "");
    builder.raw("&");
    builder.end_element();
    builder.end_element();
    builder.comment("c");
    builder.instruction("t", "d");
    let tree = builder.finish();
    assert_eq!(outline(&tree), "/'1'[<]'2'<a{=urn:d}{p=urn:p}@p:k<b{p=urn:p}[&]>>!c?t");
    assert_eq!((tree.root().children().count(), tree.root().text()), (4, "1<2&"));
    assert!(tree.nodes().all(|node| node.base() == "a.xsl"));
    assert_eq!(outline(&Builder::new().finish()), "/");
}

#[test]
fn white_space_is_stripped_while_loading() {
    let text = "<a xmlns='urn:d'> <b xmlns=''> </b> <a xml:space='preserve'> <a> </a><a xml:space='default'> </a></a>\
        <a> x <!--c--> </a><a xml:id='last'> <![CDATA[y]]></a></a>";
    let strip = |namespace: &str, local: &str| (namespace, local) == ("urn:d", "a");
    let tree = Tree::parse_stripped(text, Some(&strip)).unwrap();
    let expected = "/<a<b' '><a@xml:space' '<a' '><a@xml:space>><a' x '!c><a@xml:id' y'>>";
    assert_eq!(outline(&tree), expected.replace("<a", "<a{=urn:d}"));
    assert_eq!(tree.element_with_id("last").map(NodeRef::text), Some(" y"));
}

struct OneEntity;

impl Files for OneEntity {
    fn locate(&self, reference: &str, _: &str) -> Result<String, String> {
        Ok(reference.to_owned())
    }

    fn read(&self, _: &str) -> Result<Vec<u8>, String> {
        Ok(b" <e k='2'/>".to_vec())
    }

    fn modified(&self, _: &str) -> Option<std::time::SystemTime> {
        None
    }
}

#[test]
fn a_dtd_gives_ids_bases_and_unparsed_entities() {
    let text = "<!DOCTYPE r [<!ATTLIST e k ID #IMPLIED><!ENTITY part SYSTEM 'part.xml'>\
        <!NOTATION gif SYSTEM 'gif'><!ENTITY logo SYSTEM 'logo.gif' NDATA gif>]><r k='0'> <e k='1'/>&part; <f/></r>";
    let source = Flattened::from_bytes("main.xml", text.into(), &OneEntity).unwrap();
    let tree = Tree::from_flattened(&source, None).unwrap();
    for tree in [Tree::from_flattened(&source, Some(&|_, _| true)).unwrap(), tree] {
        let bases = ["0", "1", "2"].map(|id| tree.element_with_id(id).map(NodeRef::base));
        assert_eq!(bases, [None, Some("main.xml"), Some("part.xml")]);
        assert_eq!([tree.root(), tree.nodes().last().unwrap()].map(NodeRef::base), ["main.xml"; 2]);
        assert_eq!(tree.unparsed_entity("logo"), Some("logo.gif"));
    }
}
