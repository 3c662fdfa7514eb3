use mediator_sources::ErrorKind;

use super::*;

const INSERT: &str = "<xsql:insert-request table='ORDERS' tag-case='lower'/>";

fn result(business_data: &str) -> String {
    format!(
        "<activity><business-data>{business_data}</business-data>\
         <workflow-ctrl><variable name='a' value='1'/><variable name='b' value='0'/></workflow-ctrl></activity>"
    )
}

#[tokio::test]
async fn a_result_is_inserted_and_seen_by_the_rest_of_the_page() {
    let count = "<xsql:query rowset-element='' row-element=''>select count(*) as n from orders</xsql:query>";
    let page = page(&format!("{INSERT}<xsql:mlite-ctrl-put/>{count}"));
    let posted = result(
        r#"<order xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">
             <row><id>1</id><paid>1</paid><due>2024-02-29</due><Unit_x0020_Price>0.72</Unit_x0020_Price></row>
             <ROW num="2"><NOTE/><ID> 2 </ID><due/></ROW>
             <row><id>3</id><note xsi:nil="true"/></row>
             <row><id>4</id><note NULL="Y"/></row>
           </order>
           <row><id>5</id><note>'); drop table orders; --</note></row>
           <customer><id>9</id></customer>"#,
    );
    for shop in Shop::both().await {
        assert_eq!(
            shop.post(&page, &posted).await.unwrap(),
            concat!(
                r#"<p><xsql-status action="xsql:insert-request" rows="5"/>"#,
                r#"<xsql-status action="xsql:mlite-ctrl-put" result="2 variables inserted"/><n>5</n></p>"#
            )
        );
        assert_eq!(
            shop.cells(r#"select id, note, due, paid, "Unit Price" as price from orders order by id"#, &[]).await,
            concat!(
                "<id>1</id><note>none</note><due>2024-02-29</due><paid>true</paid><price>0.72</price>",
                "<id>2</id><note></note><id>3</id><id>4</id><id>5</id><note>'); drop table orders; --</note>"
            )
        );
    }
}

#[tokio::test]
async fn a_bad_row_is_named_and_nothing_is_written() {
    for shop in Shop::both().await {
        for (cells, kind, message) in [
            ("<id>2</id><colour>red</colour>", ErrorKind::InvalidValue, "no column for <colour>"),
            ("<id>2</id><ID>3</ID>", ErrorKind::InvalidValue, "<ID> is given more than once"),
            ("<id>2</id><note><b/></note>", ErrorKind::InvalidValue, "<note> holds elements"),
            ("<id>2</id>stray", ErrorKind::InvalidValue, "`stray`"),
            ("<id>two</id>", ErrorKind::InvalidValue, "column id takes an integer"),
            ("<id>2</id><due>2025-02-29</due>", ErrorKind::InvalidValue, "column due takes a date"),
            ("<id>2</id><paid>maybe</paid>", ErrorKind::InvalidValue, "column paid takes true or false"),
            ("<id>2</id><twice>5</twice>", ErrorKind::InvalidValue, "column twice is generated"),
            ("<id>2</id><count>0</count>", ErrorKind::Constraint, "count"),
            ("<id>1</id>", ErrorKind::Duplicate, "orders"),
        ] {
            let posted = format!("<ROWSET><ROW><id>1</id></ROW><ROW>{cells}</ROW></ROWSET>");
            let Err(PageError::Source(error)) = shop.post(&page(INSERT), &posted).await else { panic!("{cells}") };
            let is_named = error.message.starts_with("row 2: ") && error.message.contains(message);
            assert!(error.kind == kind && is_named, "{error:?}");
        }
        assert_eq!(shop.cells("select id from orders", &[]).await, "");
    }
}

#[tokio::test]
async fn a_value_that_only_postgres_refuses_is_traced_to_its_column() {
    let shop = Shop::postgres().await;
    let error = shop.post(&page(INSERT), "<ROW><id>1</id><count>70000</count></ROW>").await.unwrap_err();
    assert!(error.to_string().starts_with("row 1, column count: "), "{error:?}");
}

#[tokio::test]
async fn rows_and_columns_can_be_restricted() {
    let page = page(
        "<xsql:insert-request table='orders' m:from='lines' columns='ID, count'/>\
         <xsql:insert-request table='customers' m:from='people'/>",
    );
    let posted = result("<lines><row><id>1</id><note>x</note></row></lines><people><row><id>4</id></row></people>");
    for shop in Shop::both().await {
        shop.post(&page, &posted).await.unwrap();
        assert_eq!(shop.cells("select id, note from orders", &[]).await, "<id>1</id><note>none</note>");
        assert_eq!(shop.cells("select id from customers where id > 3", &[]).await, "<id>4</id>");
    }
}

#[tokio::test]
async fn a_column_that_differs_from_a_listed_one_in_case_is_not_dropped() {
    let shop = Shop::postgres().await;
    shop.run(r#"alter table orders add "NOTE" text"#).await;
    let page = page("<xsql:insert-request table='orders' columns='id note'/>");
    let error = shop.post(&page, "<row><id>1</id><NOTE>a</NOTE></row>").await.unwrap_err();
    assert!(error.to_string().contains("column NOTE is not among"), "{error}");
}

#[test]
fn what_pages_would_leave_of_their_rows_is_named() {
    let lines = page("<xsql:insert-request table='orders' m:from='lines' columns='ID, count'/>");
    let notes = page("<xsql:insert-request table='orders' columns='note'/>");
    for (pages, element, expected) in [
        (&[&lines][..], "<lines><row><id/></row><ROW/></lines>", Ok(true)),
        (&[&lines], "<lines/>", Ok(true)),
        (&[&lines], "<other><row/></other>", Ok(false)),
        (&[&lines], "<row/>", Ok(false)),
        (&[&lines], "<lines><row/><total/></lines>", Err("<lines> holds <total>")),
        (&[&lines], "<lines>text</lines>", Err("the text `text`")),
        (&[&lines], "<lines><row/><row><id/><note/></row></lines>", Err("holds <note>")),
        (&[&lines, &notes], "<lines><row><id/><note/></row></lines>", Ok(true)),
        (&[&notes], "<row><id/></row>", Err("holds <id>")),
        (&[&notes], "<lines><line><note/></line></lines>", Err("<lines> holds <line>")),
        (&[&notes], "<customer><city>Oslo</city></customer>", Ok(false)),
    ] {
        let mut uptake = crate::Uptake::default();
        pages.iter().for_each(|page| uptake.add(page.uptake()));
        match (uptake.takes(&Element::parse(element).unwrap()), expected) {
            (Ok(found), Ok(expected)) => assert_eq!(found, expected, "{element}"),
            (Err(error), Err(named)) => assert!(error.to_string().contains(named), "{error}"),
            (found, _) => panic!("{element}: {found:?}"),
        }
    }
}

#[tokio::test]
async fn only_rows_are_taken_and_only_when_writing() {
    let page = page(INSERT);
    for shop in Shop::both().await {
        for posted in ["<ROWSET><ROW><id>1</id></ROW><total/></ROWSET>", "<order><id>1</id></order>"] {
            assert!(matches!(shop.post(&page, posted).await, Err(PageError::Invalid(_))), "{posted}");
        }
        let posted = Element::parse("<ROW><id>1</id></ROW>").unwrap();
        let request = Request { posted: Posted::Xml { root: &posted, text: None }, ..Request::default() };
        assert!(matches!(read(&page, request, Some(&shop.source)).await, Err(PageError::NeedsPost)));
        assert_eq!(
            shop.get(&page, &[]).await.unwrap(),
            r#"<p><xsql-status action="xsql:insert-request" result="No posted document to process"/></p>"#
        );
        assert_eq!(shop.cells("select id from orders", &[]).await, "");
    }
}

#[tokio::test]
async fn an_altered_table_is_noticed() {
    let page = page(INSERT);
    for shop in Shop::both().await {
        shop.post(&page, "<ROW><id>1</id></ROW>").await.unwrap();
        shop.run("alter table orders add column colour text").await;
        shop.post(&page, "<ROW><id>2</id><colour>red</colour></ROW>").await.unwrap();

        shop.run(r#"alter table orders drop column colour"#).await;
        for kind in [ErrorKind::Retry, ErrorKind::InvalidValue] {
            let error = shop.post(&page, "<ROW><id>3</id><colour>red</colour></ROW>").await.unwrap_err();
            assert!(matches!(&error, PageError::Source(error) if error.kind == kind), "{error:?}");
        }
    }
}
