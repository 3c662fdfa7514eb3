use super::{Folder, attempt, check_body, compile, rule, sheet};
use crate::{Failure, Input, Limits, Options, Results, Stylesheet, TransformError};

fn document(attributes: &str, body: &str) -> String {
    format!("<exsl:document x:extension-element-prefixes='exsl' {attributes}>{body}</exsl:document>")
}

fn transform(declarations: &str, output_bytes: usize) -> Result<Results, TransformError> {
    let folder = Folder::with(&[("main.xsl", &sheet(declarations))]);
    let options = Options { parameters: &[], limits: Limits { output_bytes, ..Limits::default() }, messages: &|_| {} };
    Stylesheet::compile_with_secondary_results("main.xsl", folder).unwrap().transform(Input::Text("<r/>"), &options)
}

#[test]
fn all_results_share_the_limit() {
    let file = |name: &str, encoding: &str| {
        document(&format!("href='{name}' method='text' encoding='{encoding}'"), "0123456789")
    };
    let declarations = |encoding| {
        format!("<x:output method='text'/>{}", rule(&format!("01234{}{}", file("a", ""), file("b", encoding))))
    };
    assert_eq!(transform(&declarations(""), 25).unwrap().secondary.len(), 2);
    assert_eq!(transform(&declarations(""), 24).err().unwrap().kind, Failure::Limit);
    assert_eq!(transform(&declarations("UTF-16"), 25).err().unwrap().kind, Failure::Limit);
}

#[test]
fn the_number_of_results_is_limited() {
    let endless = format!(
        "<x:template match='/' name='t'>{}<x:call-template name='t'/></x:template>",
        document("href='a' method='text'", "")
    );
    assert!(transform(&endless, 100).err().unwrap().message.contains("more files to write than the limit of 100000"));
}

#[test]
fn a_global_variable_is_outside_of_the_result_that_first_uses_it() {
    let global = format!("<x:variable name='v'>{}</x:variable>", document("href='global'", ""));
    let results = transform(&(global + &rule(&document("href='sub/a'", "<x:value-of select='$v'/>"))), 1000).unwrap();
    assert_eq!(
        results.secondary.iter().map(|result| result.path.to_str().unwrap()).collect::<Vec<_>>(),
        ["global", "sub/a"]
    );
}

#[test]
fn pages_have_none() {
    check_body("<x:value-of select=\"element-available('exsl:document')\"/>", "<r/>", "false");
    check_body(&document("href='a'", "no<x:fallback>instead</x:fallback>"), "<r/>", "instead");
    let error = attempt(&compile(&rule(&document("href='a'", ""))), "<r/>", Limits::default()).unwrap_err();
    assert!(error.message.contains("`exsl:document` is not available in pages"), "{error}");
}

#[test]
fn a_result_declares_the_namespaces_of_the_elements_around_it() {
    let body = format!("<a xmlns:p='urn:p'>{}</a>", document("href='b' omit-xml-declaration='yes'", "<b t='p:x'/>"));
    let results = transform(&rule(&body), 1000).unwrap();
    assert_eq!(results.secondary[0].bytes, b"<b xmlns:p=\"urn:p\" t=\"p:x\"/>");
}
