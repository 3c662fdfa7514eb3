//! Arguments and the standard streams.

use std::fs::File;
use std::io;

use mediator_tests::run;

use super::{Folder, TEXT, assert_mentions, on_root, value_of};

fn greeting() -> Folder {
    let body = value_of("concat($greeting, ', ', $name)");
    let parameters = r#"<xsl:param name="greeting" select="'Hello'"/><xsl:param name="name" select="/name"/>"#;
    Folder::new(&format!("{TEXT}{parameters}{}", on_root(&body)), "<name>Zoë</name>")
}

#[test]
fn parameters_are_strings_whatever_they_hold() {
    assert_eq!(greeting().result(), "Hello, Zoë");
    assert_eq!(greeting().run(&["name=1 + 'a\" = <b>", "greeting="]).expect(0).stdout, ", 1 + 'a\" = <b>");
}

#[test]
fn an_undeclared_parameter_gets_a_warning() {
    let finished = greeting().run(&["nmae=x"]).expect(0);
    assert_eq!(finished.stdout, "Hello, Zoë");
    assert_eq!(finished.stderr, "warning: main.xsl has no top-level parameter `nmae`\n");
}

#[test]
fn malformed_arguments_are_refused() {
    assert_mentions(&greeting().run(&["name"]).expect(2).stderr, &["NAME=VALUE"]);
    assert_mentions(&greeting().run(&["--map", "urn:a:=missing"]).expect(2).stderr, &["`missing` is not a folder"]);
}

#[test]
fn the_document_may_come_from_standard_input() {
    let document = b"<?xml version='1.0' encoding='ISO-8859-1'?>\
        <!DOCTYPE name [<!ENTITY family SYSTEM 'family.txt'>]><name>Ren\xe9 &family;</name>";
    let folder = greeting().with("other/piped.xml", document).with("family.txt", "Char");
    let input = File::open(folder.0.path().join("other/piped.xml")).unwrap();
    assert_eq!(folder.command(&["main.xsl", "-"]).stdin(input).output().unwrap().stdout, "Hello, René Char".as_bytes());
    assert_mentions(&run(&mut folder.command(&["main.xsl", "-"])).expect(1).stderr, &["<stdin>:1:1: error"]);
}

#[test]
fn the_result_is_in_the_declared_encoding() {
    let output = r#"<xsl:output encoding="ISO-8859-1" omit-xml-declaration="yes"/>"#;
    let folder = Folder::new(&format!("{output}{}", on_root("<p>é€</p>")), "<a/>");
    let result = folder.command(&["main.xsl", "in.xml"]).output().unwrap().stdout;
    assert_eq!(result.trim_ascii_end(), b"<p>\xe9&#8364;</p>");
}

#[test]
fn messages_go_to_standard_error() {
    let folder = Folder::new(&format!("{TEXT}{}", on_root("a<xsl:message>halfway</xsl:message>b")), "<a/>");
    let finished = folder.run(&[]).expect(0);
    assert_eq!((&*finished.stdout, &*finished.stderr), ("ab", "halfway\n"));
}

#[test]
fn a_closed_pipe_is_no_error() {
    let (reader, writer) = io::pipe().unwrap();
    drop(reader);
    let finished = greeting().command(&["main.xsl", "in.xml"]).stdout(writer).output().unwrap();
    assert_eq!((finished.status.code(), finished.stderr), (Some(0), Vec::new()));
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error() {
    let full = File::options().write(true).open("/dev/full").unwrap();
    let finished = greeting().command(&["main.xsl", "in.xml"]).stdout(full).output().unwrap();
    assert_eq!(finished.status.code(), Some(1));
    assert_mentions(&String::from_utf8_lossy(&finished.stderr), &["cannot write the result"]);
}
