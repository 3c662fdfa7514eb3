//! Failures name their place, and leave no partial result.

use std::process::Command;

use mediator_tests::run;

use super::{Folder, assert_mentions, on_root, stylesheet, value_of};

#[test]
fn missing_files_are_named() {
    let folder = Folder::new("", "<a/>");
    assert_mentions(&run(&mut folder.command(&["none.xsl", "in.xml"])).expect(1).stderr, &["none.xsl", "error"]);
    assert_mentions(&run(&mut folder.command(&["main.xsl", "none.xml"])).expect(1).stderr, &["none.xml", "error"]);
    assert_mentions(&Folder::new(r#"<xsl:import href="none.xsl"/>"#, "<a/>").failure(), &["main.xsl:2:", "none.xsl"]);
}

#[test]
fn a_named_pipe_is_refused_without_waiting_for_its_writer() {
    let folder = Folder::new("", "<a/>");
    run(Command::new("mkfifo").arg(folder.0.path().join("pipe"))).expect(0);
    assert_mentions(&run(&mut folder.command(&["main.xsl", "pipe"])).expect(1).stderr, &["not a regular file"]);
}

#[test]
fn every_fault_of_a_stylesheet_is_shown_with_its_line() {
    let main = format!("<xsl:import href='lib/a.xsl'/>\n{}", on_root("\n<xsl:valueof select='.'/>"));
    let folder = Folder::new(&main, "<a/>").with("lib/a.xsl", stylesheet(&on_root(&value_of("1 +"))));
    assert_mentions(
        &folder.failure(),
        &["main.xsl:4:1: error", "4 | <xsl:valueof select='.'/></xsl:template>\n", "lib/a.xsl:2:"],
    );
}

#[test]
fn a_fault_in_a_document_is_placed_in_the_file_that_has_it() {
    assert_mentions(&Folder::new("", "<a>\n<b></a>").failure(), &["in.xml:2:4: error", "2 | <b></a>\n"]);
    let folder = Folder::new("", "<!DOCTYPE a [<!ENTITY e SYSTEM 'e.xml'>]><a>&e;</a>").with("e.xml", "\n\n<b c=1/>");
    assert_mentions(&folder.failure(), &["e.xml:3:"]);
    assert_mentions(&Folder::new("", b"<a>\n\xe9</a>").failure(), &["in.xml:2:1: error", "UTF-8"]);
}

#[test]
fn a_failure_on_the_way_leaves_no_result() {
    let failing = |instruction: &str| Folder::new(&on_root(&format!("<p>begun</p>\n{instruction}")), "<a>0.0.0</a>");
    let terminated = failing("<xsl:message terminate='yes'>no stock</xsl:message>");
    assert_mentions(&terminated.failure(), &["main.xsl:3:1: error", "no stock"]);
    assert_mentions(&failing(&value_of("format-number(1, a)")).failure(), &["main.xsl:3:", "`0.0.0`"]);
}

#[test]
fn endless_recursion_is_stopped() {
    let folder = Folder::new(&on_root("<p><xsl:apply-templates select='.'/></p>"), "<a/>");
    assert_mentions(&folder.failure(), &["main.xsl:2:", "deep"]);
    assert_mentions(&Folder::new("<xsl:include href='main.xsl'/>", "<a/>").failure(), &["main.xsl:2:", "itself"]);
}

#[test]
fn a_string_cannot_grow_without_bound() {
    let call = r#"<xsl:value-of xmlns:str="http://exslt.org/strings" select="str:padding(1000000000000)"/>"#;
    assert_mentions(&Folder::new(&on_root(call), "<a/>").failure(), &["main.xsl:2:", "longer than"]);
}

#[test]
fn entities_cannot_grow_without_bound() {
    let level = |n: usize| format!("<!ENTITY e{n} '{}'>", format!("&e{};", n - 1).repeat(10));
    let document = format!(
        "<!DOCTYPE a [<!ENTITY e0 '{}'>{}]><a>&e9;</a>",
        "x".repeat(1000),
        (1..10).map(level).collect::<String>()
    );
    assert_mentions(&Folder::new("", document).failure(), &["in.xml:1:", "entit"]);
}
