use super::*;

const USES_VARIABLE: &str = "<xsl:template match='/'><xsl:value-of select='$v'/></xsl:template>";

fn sheet(content: &str) -> String {
    format!("<xsl:stylesheet version='1.0' xmlns:xsl='http://www.w3.org/1999/XSL/Transform'>{content}</xsl:stylesheet>")
}

fn including(href: &str) -> String {
    sheet(&format!("<xsl:include href='{href}'/>"))
}

fn declaring_for(href: &str) -> String {
    sheet(&format!("<xsl:import href='{href}'/><xsl:variable name='v'/>"))
}

#[test]
fn every_stylesheet_is_checked() {
    let folder = Folder::new("")
        .with("xsl/a.xsl", "<unclosed>")
        .with("xsl/deep/b.XSLT", sheet(USES_VARIABLE))
        .with("xsl/c.xsl", including("absent.xsl"))
        .with("xsl/good.xsl", sheet(""))
        .with("xsl/.hidden.xsl", "<unclosed>");
    assert_eq!(folder.files_with_errors(), ["xsl/a.xsl", "xsl/c.xsl", "xsl/deep/b.XSLT"]);
}

#[test]
fn a_module_is_checked_through_its_importer() {
    let folder = Folder::new("")
        .with("xsl/a.xsl", sheet(USES_VARIABLE))
        .with("lib/between.xsl", including("../xsl/a.xsl"))
        .with("xsl/z.xsl", declaring_for("../lib/between.xsl"));
    folder.app();
    assert_eq!(folder.with("xsl/a.xsl", sheet("<xsl:unknown/>")).files_with_errors(), ["xsl/a.xsl"]);
}

#[test]
fn a_broken_importer_causes_no_errors_in_its_modules() {
    let folder =
        Folder::new("").with("xsl/a.xsl", sheet(USES_VARIABLE)).with("xsl/z.xsl", declaring_for("a.xsl") + "<");
    assert_eq!(folder.files_with_errors(), ["xsl/z.xsl"]);
}

#[test]
fn stylesheets_that_only_include_each_other_are_refused() {
    let folder = Folder::new("").with("xsl/a.xsl", including("b.xsl")).with("xsl/b.xsl", including("a.xsl"));
    assert_eq!(folder.errors().len(), 1);
}

#[test]
fn a_stylesheet_elsewhere_is_a_stray_unless_it_is_used() {
    let folder = Folder::new("")
        .with("used.xsl", sheet(""))
        .with("unused.xsl", sheet(""))
        .with("xslt/b.xsl", sheet(""))
        .with("xsl/a.xsl", including("../used.xsl"));
    let (app, warnings) = load(&folder.path());
    assert!(app.is_some());
    assert_eq!(warnings.iter().map(|warning| &warning.place.file).collect::<Vec<_>>(), ["unused.xsl", "xslt/b.xsl"]);
}
