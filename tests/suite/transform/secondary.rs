//! Files written by `exsl:document`.

use std::fs;

use super::{Folder, TEXT, assert_mentions, value_of};

/// The body starts on line 3.
fn writing(body: &str) -> Folder {
    let directives = r#"xmlns:exsl="http://exslt.org/common" xsl:extension-element-prefixes="exsl""#;
    Folder::new(
        &format!("{TEXT}<xsl:template match='/'><all {directives}>\n{body}</all></xsl:template>"),
        "<a name='one'/>",
    )
}

fn text_file(href: &str, body: &str) -> String {
    format!("<exsl:document href='{href}' method='text'>{body}</exsl:document>")
}

impl Folder {
    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.0.path().join(path)).unwrap()
    }

    fn has(&self, path: &str) -> bool {
        self.0.path().join(path).exists()
    }
}

#[test]
fn an_inner_file_lies_relative_to_the_outer_one() {
    let inner = text_file("b.txt", "b") + &text_file("../File::Copy.3", "c");
    let body = text_file("sub/{a/@name}.txt", &format!("1{inner}2<xsl:fallback>no</xsl:fallback>"));
    let folder = writing(&(body + &value_of("element-available('exsl:document')"))).with("sub/b.txt", "older");
    assert_eq!(folder.result(), "true");
    assert_eq!(["sub/one.txt", "sub/b.txt", "File::Copy.3"].map(|path| folder.read(path)), ["12", "b", "c"]);
    folder.run(&["--output-dir", "new/deep"]).expect(0);
    assert_eq!(folder.read("new/deep/sub/one.txt"), "12");
}

#[test]
fn each_file_has_its_own_output_settings() {
    let attributes = "encoding=\"{'US-ASCII'}\" standalone='yes' doctype-system='{a/@name}.dtd' media-type='' cdata-section-elements='{name(*)}'";
    let folder = writing(&format!("<exsl:document href='a.xml' {attributes}><r>é<a>&lt;</a></r></exsl:document>"));
    assert_eq!(folder.result(), "");
    let prolog = "<?xml version=\"1.0\" encoding=\"US-ASCII\" standalone=\"yes\"?>\n<!DOCTYPE r SYSTEM \"one.dtd\">\n";
    assert_eq!(folder.read("a.xml").trim_end(), format!("{prolog}<r>&#233;<a><![CDATA[<]]></a></r>"));
}

#[test]
fn after_an_error_no_file_is_written() {
    for (second, reason) in [
        (text_file("../escaped", ""), "outside of the output folder"),
        (text_file("new/../../escaped", ""), "outside of the output folder"),
        (text_file("file:a", ""), "is a URL"),
        (text_file("", ""), "names no file"),
        (text_file("./first", ""), "written twice"),
        (text_file("first/a", ""), "both a file and a folder"),
        (text_file("folder", ""), "not a regular file"),
        ("<exsl:document href='a' method='pdf'/>".to_owned(), "not `pdf`"),
        ("<exsl:document href='a' idnent='yes'/>".to_owned(), "no attribute `idnent`"),
        ("<exsl:document/>".to_owned(), "lacks the attribute `href`"),
        ("<xsl:message terminate='yes'>enough</xsl:message>".to_owned(), "enough"),
    ] {
        let folder = writing(&format!("{}\n{second}", text_file("first", ""))).with("out/folder/a", "");
        assert_mentions(&folder.run(&["--output-dir", "out"]).expect(1).stderr, &["main.xsl:4:1: error", reason]);
        assert!(!folder.has("out/first") && !folder.has("escaped"), "{second}");
    }
}

#[test]
fn the_inputs_are_never_overwritten() {
    for input in ["main.xsl", "in.xml"] {
        assert_mentions(&writing(&text_file(input, "")).failure(), &["it is the stylesheet or the document"]);
    }
    let folder = writing(&text_file("twin", "new"));
    fs::hard_link(folder.0.path().join("in.xml"), folder.0.path().join("twin")).unwrap();
    folder.result();
    assert_eq!([folder.read("in.xml"), folder.read("twin")], ["<a name='one'/>", "new"]);
}

#[cfg(unix)]
#[test]
fn links_do_not_lead_out() {
    for (href, target, reason) in
        [("link/a", "..", "outside"), ("link", "../in.xml", "outside"), ("link", "../a", "broken link")]
    {
        let folder = writing(&text_file(href, "")).with("out/other", "");
        std::os::unix::fs::symlink(target, folder.0.path().join("out/link")).unwrap();
        assert_mentions(&folder.run(&["--output-dir", "out"]).expect(1).stderr, &["main.xsl:3:1: error", reason]);
        assert!(!folder.has("a"));
    }
}
