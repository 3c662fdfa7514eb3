use roxmltree::{Document, Node, NodeType};

use crate::output::{Method, QName, Serialized, Serializer, Settings};
use crate::{Flattened, LocalFiles};

pub(super) fn name(local: &str) -> QName<'_> {
    QName { prefix: "", local, namespace: "" }
}

/// Writes the nodes of `fragment`. Text goes a character at a time, since no boundary between events may matter.
pub(super) fn serialize(settings: &Settings, fragment: &str) -> Result<Serialized, String> {
    let mut serializer = Serializer::new(settings);
    let text = format!("<all>{fragment}</all>");
    Document::parse(&text).unwrap().root_element().children().for_each(|node| replay(node, &mut serializer));
    serializer.finish()
}

pub(super) fn written(settings: &Settings, fragment: &str) -> String {
    String::from_utf8(serialize(settings, fragment).unwrap().bytes).unwrap()
}

fn replay(node: Node, out: &mut Serializer) {
    let qualified = |namespace: Option<_>, local| QName {
        prefix: namespace.and_then(|uri| node.lookup_prefix(uri)).unwrap_or_default(),
        local,
        namespace: namespace.unwrap_or_default(),
    };
    match (node.node_type(), node.pi()) {
        (_, Some(instruction)) => out.instruction(instruction.target, instruction.value.unwrap_or_default()),
        (NodeType::Comment, _) => out.comment(node.text().unwrap()),
        (NodeType::Text, _) => node.text().unwrap().split_inclusive(|_| true).for_each(|piece| out.text(piece)),
        _ => {
            out.start_element(qualified(node.tag_name().namespace(), node.tag_name().name()));
            let own = node.namespaces().filter(|own| !node.parent().unwrap().namespaces().any(|outer| outer == *own));
            own.for_each(|binding| out.namespace(binding.name().unwrap_or_default(), binding.uri()));
            node.attributes().for_each(|it| out.attribute(qualified(it.namespace(), it.name()), it.value()));
            node.children().for_each(|child| replay(child, out));
            out.end_element();
        }
    }
}

fn bare() -> Settings {
    Settings { method: Some(Method::Xml), omit_declaration: true, ..Settings::default() }
}

fn encoded(encoding: &str) -> Settings {
    Settings { encoding: Some(encoding.into()), ..bare() }
}

#[test]
fn the_first_element_chooses_the_method() {
    let declared = |rest| format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n{rest}");
    for (fragment, text, media_type) in [
        (" <?p?><HTML/>", " <?p><HTML></HTML>\n".to_owned(), "text/html"),
        ("x<html/>", declared("x<html/>"), "application/xml"),
        ("<html xmlns='urn:a'/>", declared("<html xmlns=\"urn:a\"/>"), "application/xml"),
        ("<!--c--><?p d?>", declared("<!--c--><?p d?>"), "application/xml"),
    ] {
        let result = serialize(&Settings::default(), fragment).unwrap();
        assert_eq!((result.bytes, result.content_type), (text.into(), format!("{media_type}; charset=utf-8")));
    }
    let text = Settings { method: Some(Method::Text), ..Settings::default() };
    assert_eq!(written(&text, "<a x='1'>&lt;<!--c--><?p?>&amp;</a>"), "<&");
}

#[test]
fn the_doctype_comes_right_before_the_first_element() {
    let mut settings = Settings { standalone: Some(true), doctype_public: Some("-//A".into()), ..Settings::default() };
    assert_eq!(written(&settings, "<a/>"), "<?xml version=\"1.0\" encoding=\"UTF-8\" standalone=\"yes\"?>\n<a/>");
    assert_eq!(written(&settings, "<html/>"), "<!DOCTYPE html PUBLIC \"-//A\">\n<html></html>\n");
    (settings.omit_declaration, settings.doctype_system) = (true, Some("a\".dtd".into()));
    let expected = "<!--c--><!DOCTYPE p:a PUBLIC \"-//A\" 'a\".dtd'>\n<p:a xmlns:p=\"u\"><b/></p:a>";
    assert_eq!(written(&settings, "<!--c--><p:a xmlns:p='u'><b/></p:a>"), expected);
    let five = Settings { version: Some("5".into()), ..Settings::default() };
    assert_eq!(written(&five, "<html/>"), "<!DOCTYPE html>\n<html></html>\n");
}

#[test]
fn xhtml_can_be_read_as_html() {
    let settings = Settings { doctype_public: Some("-//W3C//DTD XHTML 1.0 Strict//EN".into()), ..bare() };
    assert_eq!(written(&settings, "<p><script/><br/><br>x</br></p>"), "<p><script></script><br /><br>x</br></p>");
}

#[test]
fn settings_that_would_break_a_header_or_the_doctype_are_refused() {
    let typed = |media_type: &str| Settings { media_type: Some(media_type.into()), ..encoded("latin1") };
    let content_type = serialize(&typed("text/csv;Charset=x; header=\"a b\""), "").unwrap().content_type;
    assert_eq!(content_type, "text/csv; header=\"a b\"; charset=iso-8859-1");
    for settings in [
        typed("text/html\r\nSet-Cookie: a=b"),
        typed("html"),
        typed("text/html; a=\"\n\""),
        encoded("ebcdic"),
        Settings { doctype_public: Some("\">".into()), ..bare() },
        Settings { doctype_system: Some("\"'".into()), ..bare() },
    ] {
        assert_eq!(serialize(&settings, "<a/>").unwrap_err(), settings.check().unwrap_err());
    }
}

#[test]
fn indentation_leaves_mixed_content_alone() {
    let settings = Settings { indent: Some(true), ..bare() };
    let expected = "<!--c-->\n<a>\n  <b>\n    <c/>\n  </b>\n  <d>x</d>\n  <?p?>\n</a>\n";
    assert_eq!(written(&settings, "<!--c--><a><b><c/></b><d>x</d><?p?></a>"), expected);
    for kept in ["<a><b><c/></b>x<b><c/></b></a>", "<a xml:space=\"preserve\"><b><c/></b></a>", "<pre><b/></pre>"] {
        assert_eq!(written(&settings, &format!("<r>{kept}</r>")), format!("<r>\n  {kept}\n</r>\n"));
    }
    assert_eq!(written(&settings, "<a/><b/>x"), "<a/><b/>x");
    let deep = written(&settings, &("<a>".repeat(100) + &"</a>".repeat(100)));
    assert_eq!(deep.lines().map(str::len).max(), Some(60 + "</a>".len()));
}

#[test]
fn cdata_sections_are_split_only_where_they_must_be() {
    let settings = Settings { cdata_elements: vec![(String::new(), "c".into())], ..encoded("US-ASCII") };
    let expected = "<c><![CDATA[<]]]]><![CDATA[>]]>&#230;&#13;<![CDATA[&]]><b>&lt;</b><![CDATA[>]]></c>";
    assert_eq!(written(&settings, "<c>&lt;]]&gt;æ&#13;&amp;<b>&lt;</b>></c>"), expected);
    assert_eq!(written(&settings, "<c xmlns='u'>x</c>"), "<c xmlns=\"u\">x</c>");
}

#[test]
fn comments_and_instructions_cannot_be_ended_by_their_text() {
    let settings = encoded("ascii");
    let mut serializer = Serializer::new(&settings);
    serializer.comment("a--->b-");
    serializer.instruction("p", "?>");
    serializer.raw("<b>æ");
    assert_eq!(serializer.finish().unwrap().bytes, b"<!--a- - ->b- --><?p ? >?><b>&#230;");
}

#[test]
fn the_bytes_are_those_of_the_declared_encoding() {
    let bytes = |encoding, fragment| serialize(&encoded(encoding), fragment).unwrap().bytes;
    assert_eq!(bytes("ISO-8859-1", "<æ x='€'>\u{80}€</æ>"), b"<\xE6 x=\"&#8364;\">\x80&#8364;</\xE6>");
    assert_eq!(bytes("windows-1252", "€😀"), b"\x80&#128512;");
    assert_eq!(bytes("us-ascii", "æ"), b"&#230;");
    assert_eq!(bytes("Shift_JIS", "あ¥"), b"\x82\xA0&#165;");
    assert_eq!(bytes("UTF-16", "æ"), b"\xFF\xFE\xE6\0");
    assert_eq!(bytes("UTF-16BE", "æ"), b"\0\xE6");
    for fragment in ["<€/>", "<a €=''/>", "<!--€-->", "<?p €?>"] {
        assert!(serialize(&encoded("latin1"), fragment).unwrap_err().contains("ISO-8859-1 lacks U+20AC"));
    }
    assert!(serialize(&Settings { method: Some(Method::Text), ..encoded("ascii") }, "æ").is_err());
}

#[test]
fn any_text_comes_back_from_any_encoding() {
    let mut random = fastrand::Rng::with_seed(11);
    let scraps = [
        "<", "&", ">", "]", "]]", "\"", "'", "\r", "\n", "\t", " ", "\\", "~", "æ", "\u{85}", "¥", "€", "あ", "ｱ", "😀",
    ];
    let encodings = ["UTF-8", "UTF-16", "UTF-16BE", "ascii", "latin1", "iso-8859-9", "sjis", "ISO-2022-JP", "gb18030"];
    for _ in 0..2000 {
        let text: String = (0..random.usize(1..12)).map(|_| random.choice(scraps).unwrap()).collect();
        let settings = Settings {
            encoding: random.choice(encodings).map(str::to_owned),
            cdata_elements: random.bool().then(|| (String::new(), "a".into())).into_iter().collect(),
            indent: Some(random.bool()),
            ..Settings::default()
        };
        let mut serializer = Serializer::new(&settings);
        serializer.start_element(name("a"));
        serializer.attribute(name("x"), &text);
        let (first, second) = text.split_at(text.floor_char_boundary(random.usize(..text.len())));
        serializer.text(first);
        serializer.text(second);
        serializer.end_element();
        let xml = serializer.finish().unwrap().bytes;
        let flattened = Flattened::from_bytes("a.xml", xml, &LocalFiles::new(Vec::new())).unwrap();
        let document = flattened.parse().unwrap();
        let root = document.root_element();
        assert_eq!((root.attribute("x"), root.text()), (Some(&*text), Some(&*text)), "{settings:?}");
    }
}
