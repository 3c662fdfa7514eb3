use super::*;

#[test]
fn literal_elements_declare_each_namespace_once() {
    let body =
        "<a xmlns='urn:d' xmlns:p='urn:p' xmlns:q='urn:q' x:exclude-result-prefixes='q'><b><q:c/><d xmlns=''/></b></a>";
    check_body(body, "<r/>", r#"<a xmlns="urn:d" xmlns:p="urn:p"><b><q:c xmlns:q="urn:q"/><d xmlns=""/></b></a>"#);
}

#[test]
fn an_element_in_a_variable_keeps_the_namespaces_around_it() {
    let body = "<a xmlns:p='urn:p'><x:variable name='v'><b/></x:variable>
        <x:value-of select='exsl:node-set($v)/b/namespace::p'/></a>";
    check_body(body, "<r/>", r#"<a xmlns:p="urn:p">urn:p</a>"#);
}

#[test]
fn attributes_get_a_prefix_that_means_their_namespace() {
    let body =
        "<p:a xmlns:p='urn:p'><x:attribute name='p:b' namespace='urn:other'/><x:attribute name='c' namespace='urn:p'/>
        <x:attribute name='p:d' namespace=''/><x:attribute name='xml:lang'>en</x:attribute></p:a>";
    check_body(body, "<r/>", r#"<p:a xmlns:p="urn:p" xmlns:ns1="urn:other" ns1:b="" p:c="" d="" xml:lang="en"/>"#);
}

#[test]
fn computed_elements_take_the_default_namespace_and_attributes_do_not() {
    let body = "<x:element name='{name(*)}' xmlns='urn:d'><x:attribute name='{name(*)}'/>
        <x:element name='p:b' namespace=''/></x:element>";
    check_body(body, "<r/>", r#"<r xmlns="urn:d" r=""><b xmlns=""/></r>"#);
}

#[test]
fn copies_keep_their_namespaces() {
    let document = "<r xmlns:p='urn:p'><a p:k='v'><b xmlns='urn:d'/></a></r>";
    check_body("<x:copy-of select='r/a'/>", document, r#"<a xmlns:p="urn:p" p:k="v"><b xmlns="urn:d"/></a>"#);
    check_body("<e><x:copy-of select='r/namespace::*'/></e>", document, r#"<e xmlns:p="urn:p"/>"#);
}

#[test]
fn an_alias_lets_a_stylesheet_write_a_stylesheet() {
    let declarations = "<x:namespace-alias stylesheet-prefix='out' result-prefix='x' xmlns:out='urn:out'/>
        <x:template match='/' xmlns:out='urn:out'><out:if test='1' out:a=''/></x:template>";
    check(declarations, "<r/>", r#"<x:if xmlns:x="http://www.w3.org/1999/XSL/Transform" test="1" x:a=""/>"#);
}
