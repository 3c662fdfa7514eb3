use super::*;

#[test]
fn mistakes_in_setters_and_conditions_are_refused() {
    for (content, message) in [
        ("<xsql:set-page-param value='1'/>", "either `name` or `names`"),
        ("<xsql:set-page-param name='a' names='b' value='1'/>", "either `name` or `names`"),
        ("<xsql:set-page-param name='a'/>", "exactly one place"),
        ("<xsql:set-page-param name='a' value='1'>select 1</xsql:set-page-param>", "exactly one place"),
        ("<xsql:set-page-param name='a' xpath='$v'/>", "no variable"),
        ("<xsql:set-page-param name='a' xpath='//{@p}'/>", "listed values"),
        ("<xsql:set-page-param name='a' value='1' only-if-unset='yes'/>", "no attribute `only-if-unset`"),
        ("<xsql:set-session-param name='m:agent' value='1'/>", "reserved"),
        ("<xsql:query error-param='m:agent'>select 1</xsql:query>", "reserved"),
        ("<xsql:set-cookie name='Mediator-Session' value='1'/>", "holds the session"),
        ("<xsql:set-cookie name='a[]' value='1'/>", "one value"),
        ("<xsql:set-cookie name='a' value='1' path='/; Domain=b'/>", "cookie's path"),
        ("<xsql:set-cookie name='a' value='1' max-age='long'/>", "seconds"),
        ("<xsql:if-param name='a'/>", "exactly one test"),
        ("<xsql:if-param name='a' exists='yes' equals='1'/>", "exactly one test"),
        ("<xsql:if-param name='a' exists='yes'><xsql:mlite-ctrl-put/></xsql:if-param>", "depend on a condition"),
        ("<xsql:include-xml/>", "either `href` or a query"),
        ("<xsql:include-xsql/>", "needs an `href`"),
        ("<m:parameter name='a' values=' , '/>", "at least one value"),
        ("<m:parameter name='a' values='1'/><m:parameter name='a' values='2'/>", "twice"),
        ("<m:parameter name='a' values='1'/><xsql:include-param name='a' a='2'/>", "not among its listed values"),
        ("<a><m:parameter name='a' values='1'/></a>", "no element `m:parameter`"),
        ("<?xml-stylesheet href='a.xsl'?>", "cannot be named here"),
    ] {
        let errors = compile(&format!("<p NS connection='shop'>{content}</p>")).expect_err(content);
        assert!(matches!(&errors[..], [error] if error.message.contains(message)), "{content}: {errors:?}");
    }
}

#[tokio::test]
async fn each_combination_of_listed_values_finds_its_own_file() {
    let combinations: Vec<_> = ["1", "2", "3"].into_iter().flat_map(|a| ["x", "y"].map(|b| (a, b))).collect();
    let files: Vec<_> = combinations.iter().map(|(a, b)| (format!("{a}{b}{a}"), format!("<{b}{a}/>"))).collect();
    let files: Vec<_> = files.iter().map(|(path, text)| (path.as_str(), text.as_str())).collect();
    let text = "<xsql:include-xml NS href='{@a}{@b}{@a}'>
        <m:parameter name='a' values='1, 2, 3'/><m:parameter name='b' values='x, y'/></xsql:include-xml>";
    let page = compile_among(text, &files).unwrap();
    for (a, b) in combinations {
        let parameters = pairs(&[("a", a), ("b", b)]);
        let output = read(&page, Request { parameters: &parameters, ..Request::default() }, None).await.unwrap();
        assert_eq!(output, format!("<{b}{a}/>"));
    }
}

#[tokio::test]
async fn the_content_of_a_condition_keeps_the_namespaces_declared_on_it() {
    let text = "<p NS><xsql:if-param xmlns:h='urn:h' name='a' exists='no'><h:b/></xsql:if-param></p>";
    let output = read(&compile(text).unwrap(), Request::default(), None).await.unwrap();
    assert_eq!(output, r#"<p><h:b xmlns:h="urn:h"/></p>"#);
}

#[tokio::test]
async fn outside_http_there_is_no_session_and_no_cookie() {
    let text = "<p NS><xsql:set-session-param name='a' value='1'/><xsql:set-cookie name='a' value='1' immediate='yes'/>\
        <xsql:include-param name='a'/><xsql:include-request-params/></p>";
    let output = read(&compile(text).unwrap(), Request::default(), None).await.unwrap();
    assert_eq!(output, "<p><a/><request><parameters/></request></p>");
}
