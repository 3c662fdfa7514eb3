use super::{WITH_XSI, element};
use crate::*;

fn refusal(text: &str) -> XmlError {
    Element::parse(text).unwrap_err()
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

#[test]
fn the_mark_outranks_the_charset_which_outranks_the_declaration() {
    let latin = b"<?xml version='1.0' encoding = 'ISO-8859-1'?><a>\xE6</a>";
    assert_eq!(element(&decode(latin, None).unwrap()).text(), "æ");
    assert_eq!(element(&decode(latin, Some("windows-1251")).unwrap()).text(), "ж");
    assert_eq!(decode("\u{FEFF}<a>æ</a>".as_bytes(), Some("latin1")).unwrap(), "<a>æ</a>");
    assert_eq!(decode("<a>æ</a>".as_bytes(), None).unwrap(), "<a>æ</a>");
}

#[test]
fn utf16_is_read_in_both_orders_with_or_without_a_mark() {
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        assert_eq!(decode(&utf16("\u{FEFF}<a>😀</a>", order), None).unwrap(), "<a>😀</a>");
        assert_eq!(decode(&utf16("<a>😀</a>", order), Some("utf-16")).unwrap(), "<a>😀</a>");
        assert_eq!(decode_text(&utf16("\u{FEFF}x = 1", order)).unwrap(), "x = 1");
    }
    let mislabelled = "<?xml version='1.0' encoding='utf-16'?><a>æ</a>";
    assert_eq!(decode(mislabelled.as_bytes(), None).unwrap(), mislabelled);
}

#[test]
fn bad_bytes_and_unknown_encodings_are_errors() {
    let error = decode(b"<a>\n\xC3\xA6b\xFF</a>", None).unwrap_err();
    assert_eq!(error.to_string(), "line 2, column 3: the bytes here are not valid UTF-8; save the text as UTF-8");
    assert_eq!(decode_text(b"ab\xC3").unwrap_err().column, 3);
    assert!(decode(b"<a/>", Some("ebcdic")).unwrap_err().message.contains("`ebcdic`"));
}

#[test]
fn only_white_space_between_elements_is_dropped() {
    for (text, kept) in [
        ("<a>\n <b> </b>\n <!-- c -->\n <c/>\n</a>", "<a><b> </b><c/></a>"),
        ("<p>x <b>y</b> <i>z</i></p>", "<p>x <b>y</b> <i>z</i></p>"),
        ("<a>\u{A0}<b/></a>", "<a>\u{A0}<b/></a>"),
        ("<a xml:space='preserve'><b> <c/></b></a>", "<a xml:space=\"preserve\"><b> <c/></b></a>"),
    ] {
        assert_eq!(element(text).to_xml(), kept);
    }
    assert_eq!(element("<a>x<!-- c -->y<![CDATA[<]]><?p?>z</a>"), Element::with_text("a", "xy<z"));
    assert_eq!(element("<a><![CDATA[]]></a>"), Element::with_text("a", ""));
}

#[test]
fn accessors_read_the_data() {
    let found = element(&format!("<a {WITH_XSI} xmlns:p='urn:p' p:id='1' id='2'>x<p:b xsi:nil=' 1 '/><c>y</c></a>"));
    assert_eq!((found.attribute("id"), &*found.text(), found.depth()), (Some("2"), "xy", 2));
    assert!(found.child("b").unwrap().is_nil() && !found.is_nil());
}

#[test]
fn malformed_documents_are_refused_with_their_place() {
    assert_eq!(refusal("<a>\n <b></a>").to_string(), "line 2, column 5: expected `</b>`, found `</a>`");
    assert_eq!(refusal("<a>\n<b/>").to_string(), "line 2, column 5: the root node was opened but never closed");
    assert_eq!(refusal("<a x='1' x='2'/>").to_string(), "line 1, column 10: attribute 'x' is already defined");
    assert!(refusal(&format!("<a {WITH_XSI} xsi:type='p:t'/>")).message.contains("prefix must be declared"));
    assert!(!refusal("").over_limit);
}

#[test]
fn common_slips_are_told_how_to_mend() {
    for (text, advice) in [
        ("<a>&nbsp;</a>", "`&nbsp;` is not declared; write the character"),
        ("<p:a/>", "the prefix `p` is not declared; add an xmlns"),
        ("<a>1 < 2</a>", "write `&lt;`"),
        ("<a test='1 < 2'/>", "an attribute cannot hold `<`"),
        ("<a b=\"1><c/></a>", "close the quote"),
        ("\n<?xml version='1.0'?><a/>", "nothing may come before `<?xml`"),
    ] {
        assert!(refusal(text).message.contains(advice), "{text}: {}", refusal(text));
    }
}

#[test]
fn a_dtd_that_would_change_the_document_is_refused() {
    for (doctype, column, cause) in [
        ("<!DOCTYPE a SYSTEM 'a.dtd'>", 1, "external DTD"),
        ("<!DOCTYPE a PUBLIC \"[>\" 'a.dtd'>", 1, "external DTD"),
        ("<!DOCTYPE a [<!ENTITY e 'x'>]>", 14, "declares an entity"),
        ("<!DOCTYPE a [<!-- ' --><!ENTITY % e SYSTEM 'e.dtd'>]>", 24, "declares an entity"),
        ("<!DOCTYPE a [<!ATTLIST a x CDATA '1'>]>", 14, "default for an attribute"),
    ] {
        let error = refusal(&format!("<!-- first -->\n{doctype}<a/>"));
        assert_eq!((error.line, error.column), (2, column), "{doctype}");
        assert!(error.message.contains(cause), "{error}");
    }
    for harmless in ["<!DOCTYPE a>", "<!DOCTYPE a [<!ELEMENT a EMPTY><!-- <!ENTITY e 'x'> -->]>"] {
        assert_eq!(element(&format!("{harmless}<a/>")), Element::new("a"));
    }
    assert_eq!(element("<a><![CDATA[<!ENTITY e 'x'>]]></a>").text(), "<!ENTITY e 'x'>");
}

#[test]
fn each_limit_is_exact() {
    fn numbered(count: usize, item: fn(usize) -> String) -> String {
        (0..count).map(item).collect()
    }
    let check = |limit: usize, document: fn(usize) -> String| {
        let within = element(&document(limit));
        assert_eq!(element(&within.to_xml()), within);
        for beyond in [limit + 1, 100_000] {
            let error = refusal(&document(beyond));
            assert!(error.over_limit && error.message.contains(&limit.to_string()), "{error}");
        }
    };
    check(MAX_DEPTH, |n| "<a x='/>'>".repeat(n) + &"</a>".repeat(n));
    check(MAX_DEPTH, |n| "<a>".repeat(n - 1) + "<b/><b/>" + &"</a>".repeat(n - 1));
    check(MAX_ATTRIBUTES, |n| format!("<a xmlns='urn:a'{}/>", numbered(n, |i| format!(" a{i}='>'"))));
    check(MAX_PREFIXES, |n| format!("<a xmlns:p='p'><b{}/></a>", numbered(n - 1, |i| format!(" xmlns:p{i} = 'u'"))));
    check(MAX_NAMESPACE_BYTES, |n| format!("<a xmlns='{}'/>", "u".repeat(n)));
}

#[test]
fn siblings_do_not_add_up_to_a_limit() {
    let rows = "<r xmlns:p='urn:p' p:a='1'><!-- <a> --><?p <a>?></r>".repeat(1000);
    assert_eq!(element(&format!("<a>{rows}</a>")).children.len(), 1000);
}
