use super::*;

#[tokio::test]
async fn ctrl_get_shows_all_variables_or_one() {
    let flow = pairs(&[("a", "1"), ("b", "\"x\"")]);
    let page = compile("<p NS><xsql:mlite-ctrl-get/><xsql:mlite-ctrl-get name='a'/></p>").unwrap();
    assert_eq!(
        read(&page, Request { flow: &flow, ..Request::default() }, None).await.unwrap(),
        concat!(
            r#"<p><workflow-ctrl><variable name="a" value="1"/><variable name="b" value="&quot;x&quot;"/>"#,
            r#"</workflow-ctrl><workflow-ctrl><variable name="a" value="1"/></workflow-ctrl></p>"#
        )
    );
}

#[tokio::test]
async fn a_page_parameter_hides_the_requests_even_when_its_variable_is_unset() {
    let select = r#"<xsql:query rowset-element="" row-element="">select '{@a}/{@b}/{@c}' as v</xsql:query>"#;
    let page = page(&format!(
        "{select}<xsql:mlite-set-page-param name='a'/><xsql:mlite-set-page-param name='b' variable='other'/>\
         <xsql:mlite-set-page-param name='c'/>{select}"
    ));
    let parameters = pairs(&[("a", "x"), ("b", "y"), ("c", "z")]);
    let flow = pairs(&[("a", "1"), ("other", "2")]);
    for shop in Shop::both().await {
        let request = Request { parameters: &parameters, flow: &flow, ..Request::default() };
        assert_eq!(read(&page, request, Some(&shop.source)).await.unwrap(), "<p><v>x/y/z</v><v>1/2/</v></p>");
    }
}
