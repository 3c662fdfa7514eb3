use fastrand::Rng;

use crate::*;

const NAMESPACES: [Option<&str>; 6] = [None, None, Some("urn:a"), Some("urn:b"), Some("u&\"}"), Some(XSI)];
const TEXT: [&str; 14] = ["a", " ", "\t", "\n", "\r", "\r\n", "<", "&", "]]>", "\"", "'", "é", "😀", "\u{FFFD}"];

fn joined(rng: &mut Rng, pieces: &[&str], most: usize) -> String {
    (0..rng.usize(..=most)).map(|_| pieces[rng.usize(..pieces.len())]).collect()
}

fn name(rng: &mut Rng) -> Name {
    Name::new(rng.choice(["a", "b", "ns1", "å.1"]).unwrap(), rng.choice(NAMESPACES).unwrap())
}

fn tree(rng: &mut Rng, depth: usize) -> Element {
    let mut element = Element::with_text(name(rng), joined(rng, &TEXT, 4));
    let names: std::collections::BTreeSet<Name> = (0..rng.usize(..4)).map(|_| name(rng)).collect();
    element.attributes = names.into_iter().map(|name| Attribute { name, value: joined(rng, &TEXT, 4) }).collect();
    if rng.u8(..4) == 0 {
        element.attributes.push(Attribute { name: Name::new("lang", Some(XML)), value: "no".to_owned() });
    }
    if rng.u8(..4) == 0 {
        element.attributes.push(Attribute { name: Name::new("type", Some(XSI)), value: name(rng).to_string() });
    }
    let mixed = !element.children.is_empty();
    for _ in 0..rng.usize(..=depth) {
        element.children.push(Node::Element(tree(rng, depth - 1)));
        if mixed {
            element.children.push(Node::Text(joined(rng, &TEXT, 2) + "x"));
        }
    }
    element
}

#[test]
fn parsing_gives_back_what_was_written() {
    for seed in 0..2000 {
        let written = tree(&mut Rng::with_seed(seed), 3);
        let xml = written.to_xml();
        assert_eq!(Element::parse(&xml), Ok(written), "seed {seed}: {xml}");
    }
}

#[test]
fn any_sql_name_comes_back() {
    for seed in 0..5000 {
        let sql =
            joined(&mut Rng::with_seed(seed), &["_", "_x", "00", "20", "5F", " ", "x", ":", "é", "\u{10FFFF}"], 8);
        let xml = escape_name(&sql);
        assert!(is_name(&xml), "{xml}");
        assert_eq!(unescape_name(&xml), sql);
    }
}

#[test]
fn broken_markup_never_panics() {
    let markup = ["<", ">", "/", "<a", "</a>", "<!", "--", "<?", "?>", "[", "]]>", "'", "=", " ", "é", "&", "DOCTYPE"];
    for seed in 0..20_000 {
        let text = joined(&mut Rng::with_seed(seed), &markup, 10);
        if let Ok(parsed) = Element::parse(&text) {
            assert_eq!(Element::parse(&parsed.to_xml()), Ok(parsed));
        }
    }
}
