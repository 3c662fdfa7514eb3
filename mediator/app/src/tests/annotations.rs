use super::{BASE_CONFIG, Folder, load};

fn folder(declarations: &str) -> Folder {
    let schema = format!(
        "<xs:schema xmlns:xs='http://www.w3.org/2001/XMLSchema' xmlns:m='urn:mediator'>\n{declarations}</xs:schema>"
    );
    let page = |action| {
        format!("<p xmlns:xsql='urn:oracle-xsql' xmlns:m='urn:mediator' connection='shop' m:roles='Clerk'>{action}</p>")
    };
    Folder::new(BASE_CONFIG)
        .with("schemas/a.xsd", schema)
        .with("pages/products.xsql", page("<xsql:query>select 1</xsql:query>"))
        .with("pages/wipe.xsql", page("<xsql:dml>delete from t</xsql:dml>"))
}

#[test]
fn right_annotations_pass() {
    folder("<xs:element name='a' m:label='A' m:options='products.xsql?x={b}&amp;y=1' m:value='id' m:text='name'/><xs:element name='b'/>")
        .app();
}

#[test]
fn wrong_annotations_are_reported_at_their_place() {
    let folder = folder(
        "<xs:element name='a' m:lable='A'/>
<xs:element name='b' m:options='product.xsql'/>
<xs:element name='c' m:check='wipe.xsql?id={.}'/>
<xs:element name='d' m:control='textara'/>
<xs:element name='e' m:value='id'/>
<xs:element name='f' m:check='products.xsql'/>
<xs:element name='g' m:options='products.xsql?a={b'/>
<xs:group name='h' m:help='H'><xs:sequence/></xs:group>
<xs:annotation><xs:appinfo><m:label/></xs:appinfo></xs:annotation>
<xs:element name='i' m:options='products.xsql?a={@a}'/>",
    );
    let expected = [
        "2:22 there is no annotation `lable`",
        "3:22 there is no page `product.xsql`",
        "4:22 `wipe.xsql` writes or belongs to an activity, so it cannot be a look-up",
        "5:22 there is no control `textara`",
        "6:22 `value` needs `options`",
        "7:22 this check does not pass the field's value",
        "8:22 `products.xsql?a={b` is not the address of a look-up",
        "9:20 `help` has no meaning on `group`",
        "10:28 there is no annotation element `label`",
        "11:22 there is no field or parameter `@a`",
    ];
    assert_eq!(folder.messages(), expected);
    let errors = folder.errors();
    assert!(errors[0].hint.contains("`label`") && errors[1].hint.contains("`products.xsql`"), "{errors:?}");
}

#[test]
fn a_namespace_that_is_nearly_ours_gives_a_warning() {
    let folder = folder("<xs:element name='a' xmlns:n='urn:Mediator' n:label='A' n:help='H'/>");
    let (app, warnings) = load(&folder.path());
    assert!(app.is_some());
    let messages: Vec<_> = warnings.into_iter().map(|warning| warning.message).collect();
    assert_eq!(messages, ["forms ignore annotations in `urn:Mediator`"]);
}
