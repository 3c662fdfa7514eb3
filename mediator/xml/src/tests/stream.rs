//! The stream takes what the parser takes, and sees the same nodes.

use fastrand::Rng;
use roxmltree::{Node, NodeType};

use crate::names::is_space;
use crate::output::QName;
use crate::stream::{Handler, read};
use crate::{is_name, parse};

#[derive(Default)]
struct Log(Vec<String>);

impl Handler for Log {
    fn advance(&mut self, _: usize) {}

    fn start_element(&mut self, name: QName<'_>) {
        self.0.push(format!("<{{{}}}{}", name.namespace, name.local));
    }

    fn namespace(&mut self, _: &str, _: &str) {}

    fn attribute(&mut self, name: QName<'_>, value: &str, _: (&str, &str)) {
        self.0.push(format!("@{{{}}}{}={value}", name.namespace, name.local));
    }

    fn start_content(&mut self) {}

    fn end_element(&mut self) {
        self.0.push(">".into());
    }

    fn text(&mut self, text: &str) {
        self.0.extend((!text.is_empty()).then(|| format!("'{text}")));
    }

    fn comment(&mut self, text: &str) {
        self.0.push(format!("!{}", text.replace('\r', "\n").replace('\n', "")));
    }

    fn instruction(&mut self, target: &str, text: &str) {
        self.0.push(format!("?{target} {}", text.replace(['\r', '\n'], "")));
    }
}

fn walk(parent: Node, log: &mut Log) {
    let name = |local, namespace: Option<_>| QName { prefix: "", local, namespace: namespace.unwrap_or_default() };
    for node in parent.children() {
        match (node.node_type(), node.pi(), node.text().unwrap_or_default()) {
            (NodeType::Element, ..) => {
                log.start_element(name(node.tag_name().name(), node.tag_name().namespace()));
                node.attributes().for_each(|it| log.attribute(name(it.name(), it.namespace()), it.value(), ("", "")));
                walk(node, log);
                log.end_element();
            }
            (_, Some(found), _) => log.instruction(found.target, found.value.unwrap_or_default()),
            (NodeType::Comment, _, text) => log.comment(text),
            (.., text) => log.text(text),
        }
    }
}

fn streamed(text: &str) -> Option<Vec<String>> {
    let mut log = Log::default();
    read(text, &mut log).ok().map(|()| log.0)
}

const SAMPLE: &str = "<!-- a --><r xmlns='d' xmlns:p=\"u\" a='1 &lt;\t2' p:b=\"&#10;\">x &amp; ü<![CDATA[<y>]]>&#x41;\
    <p:c xml:lang='de'/>\n<?go now?><e xmlns=''>z</e></r>";

const SLIPS: [&str; 32] = [
    "<",
    ">",
    "&",
    "'",
    "\"",
    "/",
    " ",
    "=",
    ":",
    "--",
    "]]>",
    "\u{1}",
    "\u{FFFE}",
    "\u{FFFD}",
    "&#1;",
    "&x;",
    "&#xD800;",
    "1",
    "ü",
    "×",
    "p:",
    "q:",
    " a='2'",
    "b='2'",
    " p:b='2'",
    " xmlns:q='u' q:b='2'",
    "<e/>",
    "</e>",
    "<!-- -->",
    "<?xml ?>",
    "<![CDATA[]]>",
    "\r\n",
];

#[test]
fn line_ends_references_and_sections_give_one_text() {
    let events = streamed(
        "\u{FEFF}<?xml version='1.0'?><!DOCTYPE a>\n<a b='1\r\n2&#9;'>x\r\ny\r&#13;&lt;<![CDATA[&\r\n]]></a>\n",
    );
    assert_eq!(events.unwrap(), ["<{}a", "@{}b=1 2\t", "'x\ny\n\r<&\n", ">"]);
}

#[test]
fn an_error_has_the_parsers_words_and_place() {
    let error = read("<a>\n<b></a>", &mut Log::default()).unwrap_err();
    assert_eq!(error.to_string(), "line 2, column 4: expected `</b>`, found `</a>`");
}

#[test]
fn damaged_documents_read_as_the_parser_reads_them() {
    let mut taken = 0;
    for seed in 0..20_000 {
        let mut rng = Rng::with_seed(seed);
        let mut text = SAMPLE.to_owned();
        for _ in 0..rng.usize(1..3) {
            let at = text.floor_char_boundary(rng.usize(..=text.len()));
            let end = if rng.bool() { at } else { text.floor_char_boundary(at + rng.usize(..6)) };
            text.replace_range(at..end, if rng.u8(..4) == 0 { "" } else { rng.choice(SLIPS).unwrap() });
        }
        // The parser wrongly takes this for `xmlns`.
        if text.contains(":xmlns") {
            continue;
        }
        let parsed = parse(&text).ok().map(|document| {
            let mut log = Log::default();
            walk(document.root(), &mut log);
            log.0
        });
        match streamed(&text) {
            Some(events) => {
                assert_eq!(Some(events), parsed, "seed {seed}: {text:?}");
                taken += 1;
            }
            None => assert!(parsed.is_none() || escapes_the_parser(&text), "seed {seed}: {text:?}"),
        }
    }
    assert!(taken > 2_000);
}

/// It lets an instruction's target, an empty prefix and an empty namespace pass, which XML does not.
fn escapes_the_parser(text: &str) -> bool {
    let has_bad_target = |instruction: &str| {
        let target = instruction.split("?>").next().and_then(|inside| inside.split(is_space).next());
        target.is_none_or(|target| !is_name(target) || target == "xml")
    };
    text.split("<?").skip(1).any(has_bad_target)
        || ["<:", "</:", " :", "\n:", "xmlns:=", "xmlns:p=\"\""].iter().any(|slip| text.contains(slip))
}
