//! Seeded tests against simple models.

use fastrand::Rng;

use super::{Variables, document, pick};
use crate::tree::Axis;
use crate::{Dialect, Expression, NodeKind, NodeRef, Tree, Value};

fn random_element(rng: &mut Rng, depth: usize) -> String {
    let (name, attributes) = (pick(rng, &["a", "b"]), pick(rng, &["", " a='1'", " a='2' b='3'", " xmlns:p='urn:p'"]));
    let content: String = (0..rng.usize(..=depth))
        .map(|_| if rng.bool() { random_element(rng, depth - 1) } else { pick(rng, &["1", "<!--c-->", "<a/>"]).into() })
        .collect();
    format!("<{name}{attributes}>{content}</{name}>")
}

/// The axes as the specification defines them, from parents and document order alone.
fn on_axis(axis: Axis, origin: NodeRef<'_>, node: NodeRef<'_>) -> bool {
    let above = |upper, lower: NodeRef<'_>| std::iter::successors(lower.parent(), |n| n.parent()).any(|n| n == upper);
    let content = |node: NodeRef<'_>| !matches!(node.kind(), NodeKind::Attribute | NodeKind::Namespace);
    let sibling = content(origin) && content(node) && origin.parent() == node.parent();
    match axis {
        Axis::Itself => node == origin,
        Axis::Parent => origin.parent() == Some(node),
        Axis::Child => content(node) && node.parent() == Some(origin),
        Axis::Attribute | Axis::Namespace => node.kind() == axis.principal_kind() && node.parent() == Some(origin),
        Axis::Ancestor => above(node, origin),
        Axis::AncestorOrSelf => node == origin || above(node, origin),
        Axis::Descendant => content(node) && above(origin, node),
        Axis::DescendantOrSelf => node == origin || content(node) && above(origin, node),
        Axis::FollowingSibling => sibling && node > origin,
        Axis::PrecedingSibling => sibling && node < origin,
        Axis::Following => content(node) && node > origin && !above(origin, node),
        Axis::Preceding => content(node) && node < origin && !above(node, origin),
    }
}

type Keeps = fn(NodeRef<'_>, usize, usize) -> bool;

const PREDICATES: [(&str, Keeps); 6] = [
    ("", |_, _, _| true),
    ("", |_, _, _| true),
    ("[2]", |_, position, _| position == 2),
    ("[position() < 3]", |_, position, _| position < 3),
    ("[last()]", |_, position, size| position == size),
    ("[name() = 'a']", |node, _, _| node.local_name() == "a"),
];

#[test]
fn steps_agree_with_the_definitions_of_the_axes() {
    for seed in 0..2000 {
        let mut rng = Rng::with_seed(seed);
        let xml = random_element(&mut rng, 4);
        let tree = Tree::parse(&xml).unwrap();
        let everything =
            Variables::new([]).evaluate("/ | //. | //@* | //namespace::*", Dialect::Standard, Some(tree.root()));
        let Ok(Value::Nodes(all)) = everything else { panic!("{xml}") };
        let origins: Vec<_> = all.iter().copied().filter(|_| rng.u8(..3) == 0).collect();
        let ((name, axis), predicates) = (pick(&mut rng, &Axis::NAMED), [(); 2].map(|()| pick(&mut rng, &PREDICATES)));

        let mut expected = Vec::new();
        for &origin in &origins {
            let mut nodes: Vec<_> = all.iter().copied().filter(|&node| on_axis(axis, origin, node)).collect();
            if name.starts_with("ancestor") || name.starts_with("preceding") {
                nodes.reverse();
            }
            for (_, keeps) in predicates {
                let size = nodes.len();
                nodes = nodes.into_iter().zip(1..).filter(|&(node, at)| keeps(node, at, size)).map(|x| x.0).collect();
            }
            expected.extend(nodes);
        }
        let expected = Value::Nodes(all.into_iter().filter(|node| expected.contains(node)).collect());

        let path = format!("$from/{name}::node(){}{}", predicates[0].0, predicates[1].0);
        let variables = Variables::new([("from", Value::Nodes(origins.into()))]);
        let evaluate = |text: &str| variables.evaluate(text, Dialect::Standard, None).unwrap();
        assert_eq!(evaluate(&format!("boolean({path})")), Value::Boolean(expected.to_boolean()), "seed {seed}: {path}");
        assert_eq!(evaluate(&path), expected, "seed {seed}: {path} in {xml}");
    }
}

#[test]
fn money_adds_up_as_cents_do() {
    let written = |units: i128, places: u32| {
        let (sign, one) = (if units < 0 { "-" } else { "" }, 10_i128.pow(places));
        format!("{sign}{}.{:02$}", units.abs() / one, units.abs() % one, places as usize)
    };
    let mut rng = Rng::with_seed(1);
    for _ in 0..1000 {
        let [a, b] = [(); 2].map(|()| {
            let bound = pick(&mut rng, &[2, 200, 1 << 50]);
            rng.i128(-bound..=bound)
        });
        let (x, y) = (written(a, 2), written(b, 2));
        let show = |text: String| Variables::new([]).show(&text, Dialect::Exact, None);
        assert_eq!(show(format!("{x} + {y}")), written(a + b, 2));
        assert_eq!(show(format!("{x} * {y}")), written(a * b, 4));
        assert_eq!(show(format!("round({x} * {y}, 2)")), written((a * b + 50).div_euclid(100), 2));
        assert_eq!(show(format!("{x} < {y}")), (a < b).to_string());
        if b != 0 {
            assert_eq!(show(format!("{x} * {y} div {y}")), x);
            assert_eq!(show(format!("{x} mod {y}")), written(a % b, 2));
        }
    }
}

#[test]
fn token_soup_never_panics() {
    let tokens: Vec<&str> =
        "( ) [ ] , / // . .. @ * :: : | - + = != < >= div mod and or $r $ a b é 0 1 2.50 .5 ' \" # \n \
        '' 'é' '9999-12-31T23:59:59' '-1d' 99999999999999999999999999999999999999999 text() node() following:: \
        namespace:: xml:* last() now() substring( round( add-months( duration( max( id( lang( translate( sum( date("
            .split(' ')
            .collect();
    let tree = Tree::parse("<a xml:lang='é'><b>1</b><a b='2027-01-01'/></a>").unwrap();
    let variables = Variables::new([("r", document(&tree))]);
    let mut rng = Rng::with_seed(2);
    let mut evaluated = 0;
    for _ in 0..100_000 {
        let mut text: String =
            (0..rng.usize(1..8)).flat_map(|_| [pick(&mut rng, &tokens), pick(&mut rng, &["", " "])]).collect();
        text.push_str("))");
        match Expression::parse_prefix(&text, pick(&mut rng, &[Dialect::Standard, Dialect::Exact])) {
            Ok((expression, _)) => evaluated += usize::from(expression.evaluate(Some(tree.root()), &variables).is_ok()),
            Err(error) => assert!(text.is_char_boundary(error.offset), "{text}"),
        }
    }
    assert!(evaluated > 10_000, "{evaluated}");
}

#[test]
fn doubles_are_written_and_divided_as_the_standard_library_does() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..20_000 {
        let [a, b] = [(); 2].map(|()| match rng.u8(..3) {
            0 => f64::from_bits(rng.u64(..)),
            1 => f64::from(rng.i32(-20..20)),
            _ => f64::from(rng.i32(..)) * 10_f64.powi(rng.i32(-16..10)),
        });
        // Where two last digits are equally near, either identifies the number.
        let written = Value::Double(a).to_text().into_owned();
        assert_eq!(written.len(), a.to_string().len(), "{a}");
        assert_eq!(format!("{:?}", crate::parse_double(&written)), format!("{a:?}"));
        assert_eq!(format!("{:?}", crate::value::remainder(a, b)), format!("{:?}", a % b), "{a} mod {b}");
    }
}

#[test]
fn string_functions_agree_with_their_definitions() {
    let mut rng = Rng::with_seed(4);
    for _ in 0..3000 {
        let [a, b, c] = [9, 4, 3].map(|most| {
            (0..rng.u8(..most)).map(|_| pick(&mut rng, &['a', 'b', 'a', ' ', ' ', '\n', 'é'])).collect::<String>()
        });
        let (start, length) = (rng.i32(-2..9), rng.i32(-1..9));
        let replace = |old| b.chars().position(|from| from == old).map_or(Some(old), |at| c.chars().nth(at));
        let (before, after) = a.split_once(&b).unwrap_or_default();
        let part = a.chars().zip(1..).filter(|(_, at)| (start..start + length).contains(at));
        // A part of a longer string, as functions give them.
        let text = format!("substring(concat('é', '{a}'), 2)");
        for (call, expected) in [
            (format!("substring({text}, {start}, {length})"), part.map(|(kept, _)| kept).collect()),
            (format!("normalize-space({text})"), a.split_whitespace().collect::<Vec<_>>().join(" ")),
            (format!("translate({text}, '{b}', '{c}')"), a.chars().filter_map(replace).collect()),
            (format!("substring-before({text}, '{b}')"), before.to_owned()),
            (format!("substring-after({text}, '{b}')"), after.to_owned()),
        ] {
            assert_eq!(Variables::new([]).show(&call, Dialect::Standard, None), expected, "{call}");
        }
    }
}
