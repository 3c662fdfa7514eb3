use super::*;
use crate::Failure;

/// `faulty` has a `^` before the place of the fault, and `expected` is part of the message or the hint.
#[track_caller]
fn refuses(faulty: &str, expected: &str) {
    let errors = try_compile(&faulty.replace('^', "")).err().expect("an error");
    let [error] = &errors[..] else { panic!("{errors:?}") };
    assert_eq!(error.place.to_string(), format!("main.xsl:2:{}", faulty.find('^').unwrap() + 1), "{error}");
    assert!(error.to_string().contains(expected), "{error}");
}

#[track_caller]
fn fails(faulty: &str, expected: &str) -> Failure {
    let error = attempt(&compile(&faulty.replace('^', "")), "<r/>", Limits::default()).unwrap_err();
    assert_eq!(error.place.to_string(), format!("main.xsl:2:{}", faulty.find('^').unwrap() + 1), "{error}");
    assert!(error.message.contains(expected), "{error}");
    error.kind
}

#[test]
fn misspellings_get_a_suggestion() {
    refuses(&rule("^<x:value-off select='.'/>"), "did you mean `value-of`?");
    refuses(&rule("<x:apply-templates ^selct='.'/>"), "did you mean `select`?");
    refuses("<x:template name='row'><x:call-template ^name='rows'/></x:template>", "did you mean `row`?");
    refuses("<x:param name='total'/><x:variable name='v' select='1 + $^totl'/>", "did you mean `$total`?");
    refuses("^<x:function name='my:f'/>", "not an element of XSLT 1.0");
}

#[test]
fn faults_of_structure_are_refused() {
    refuses(&rule("^<x:value-of/>"), "lacks the attribute `select`");
    refuses(&rule("<a/>^<x:param name='p'/>"), "first in xsl:template");
    refuses(&rule("^<x:template name='t'/>"), "directly in xsl:stylesheet");
    refuses(&rule("<x:choose>^<x:otherwise/><x:when test='1'/></x:choose>"), "last in xsl:choose");
    refuses(&rule("<x:apply-templates>^text</x:apply-templates>"), "cannot hold text");
    refuses(&rule("^<x:variable name='v' select='1'>2</x:variable>"), "both `select` and content");
    refuses(&rule("<x:text>^<b/></x:text>"), "only text");
    refuses("^<x:template/>", "lacks the attribute `match`");
    refuses("^<table/>", "in the body of a template");
    refuses("<x:template name='t'/>^<x:template name='t'/>", "already declared at main.xsl:2:1");
    refuses("<x:attribute-set name='s' ^use-attribute-sets='s'/>", "uses itself");
}

#[test]
fn faults_in_values_are_refused() {
    refuses(&rule("<a b='x{1 + ^]}'/>"), "error");
    refuses(&rule("<a b='x^{1'/>"), "write `{{`");
    refuses(&rule("<x:value-of select='^key(1)'/>"), "takes 2 arguments, not 1");
    refuses(&rule("<x:for-each ^select='\"a\"'/>"), "needs nodes");
    refuses(&rule("<x:for-each select='*'>^<x:sort order='up'/></x:for-each>"), "`ascending` or `descending`");
    refuses("<x:output ^method='xhtml'/>", "xml, html, text");
    refuses("^<x:output encoding='klingon'/>", "klingon");
    refuses("<x:template ^name='p:t'/>", "the prefix `p` is not declared");
}

#[test]
fn all_errors_are_reported_at_once() {
    let errors =
        try_compile("<x:template match='['>\n<x:if><x:copy-of/></x:if></x:template>\n<x:keys/>").err().unwrap();
    assert_eq!(errors.iter().map(|error| error.place.line).collect::<Vec<_>>(), [2, 3, 3, 4]);
}

#[test]
fn what_will_surely_fail_is_a_warning() {
    let stylesheet = compile(&rule("<x:value-of select='my:f()'/><x:if test='0'><x:value-of select='my:g()'/></x:if>"));
    let [warning] = stylesheet.warnings() else { panic!("{:?}", stylesheet.warnings()) };
    assert_eq!(warning.message, "the extension function `f` of `urn:my` is not supported");
}

#[test]
fn an_expression_of_a_later_version_is_a_warning_and_fails_when_reached() {
    let stylesheet = compile(&rule("<a x:version='2.0'><x:value-of select='upper-case(.)'/></a>"));
    assert_eq!(stylesheet.warnings()[0].place.to_string(), "main.xsl:2:62");
    assert!(attempt(&stylesheet, "<r/>", Limits::default()).unwrap_err().message.contains("upper-case"));
}

#[test]
fn slips_with_one_clear_meaning_are_warnings() {
    let stylesheet = compile(
        "<x:template name='t' mode='m'/>
         <x:template match='/'><x:variable name='v' select='1'/><a x:use-attribute-set=''>
         <x:variable name='v' select='$v + 1'/><x:value-of select='$v'/></a><x:value-of select='$v'/></x:template>",
    );
    assert_eq!(stylesheet.warnings().iter().map(|warning| warning.place.line).collect::<Vec<_>>(), [2, 3, 4]);
    assert_eq!(stylesheet.warnings()[1].hint, "did you mean `use-attribute-sets`?");
    assert_eq!(apply(&stylesheet, "<r/>"), "<a>2</a>1");
}

#[test]
fn errors_of_a_run_name_their_instruction() {
    fails(&rule("<x:variable name='v'><a/></x:variable>^<x:for-each select='$v'/>"), "node-set");
    fails(&rule("<x:for-each select='*'>^<x:apply-imports/></x:for-each>"), "current template rule");
    fails(&rule("^<my:do x:extension-element-prefixes='my'/>"), "`my:do` is not supported");
    fails(&rule("^<x:copy-of select='key(\"k\", 1)'/>"), "no key named `k`");
    let uses_a = rule("<x:copy-of select='$a'/>");
    fails(
        &format!("^<x:variable name='a' select='$b'/><x:variable name='b' select='$a'/>{uses_a}"),
        "`$a` depends on itself",
    );
    fails(
        &format!(
            "^<x:key name='k' match='*' use='key(\"k\", 1)'/><x:variable name='a' select='key(\"k\", 1)'/>{uses_a}"
        ),
        "itself",
    );
}

#[test]
fn a_message_can_end_the_run_from_inside_an_expression() {
    let declarations = "<x:variable name='v'>^<x:message terminate='yes'>no <b>way</b></x:message></x:variable>";
    assert_eq!(fails(&(declarations.to_owned() + &rule("<x:copy-of select='$v'/>")), "no way"), Failure::Terminated);
}

#[test]
fn a_recovery_that_loses_a_node_is_told_once() {
    let body = "<x:for-each select='//*'>
<a>t<x:attribute name='late'/></a>
<b><x:attribute name='c'>1<i>2</i></x:attribute></b>
<x:element name='{1}'><x:attribute name='d'/>e</x:element>
<x:message>m</x:message></x:for-each>";
    let (result, messages) = attempt(&compile(&rule(body)), "<r><s/></r>", Limits::default()).unwrap();
    assert_eq!(result, "<a>t</a><b c=\"1\"/>e".repeat(2));
    let places: Vec<&str> = messages.iter().map(|message| message.split(": warning").next().unwrap()).collect();
    assert_eq!(places, ["main.xsl:3:5", "main.xsl:4:27", "main.xsl:5:1", "main.xsl:5:23", "m", "m"]);
}

#[test]
fn functions_of_a_later_xpath_name_their_substitute() {
    refuses(&rule("<x:value-of select='^upper-case(.)'/>"), "only 1.0 is supported; use translate()");
    refuses(&rule("<x:value-of select='^if (a) then 1 else 2'/>"), "use xsl:choose");
}

#[test]
fn an_error_does_not_repeat_all_of_a_long_input() {
    let document = format!("<r>0{}0<a/></r>", "x".repeat(10_000));
    for body in [
        "<x:value-of select='format-number(1, r)'/>",
        "<x:number value='1' letter-value='{r}'/>",
        "<x:for-each select='//*'><x:sort lang='{r}'/></x:for-each>",
        "<x:value-of select=\"key(concat('p', r, ':k'), 1)\"/>",
        "<x:value-of select='m:constant(r, 1)' xmlns:m='http://exslt.org/math'/>",
        "<x:value-of select='s:decode-uri(1, r)' xmlns:s='http://exslt.org/strings'/>",
    ] {
        let error = attempt(&compile(&rule(body)), &document, Limits::default()).unwrap_err();
        assert!(error.message.len() < 300, "{body}");
    }
}
