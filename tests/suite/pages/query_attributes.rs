//! What shapes a query's output from outside its SQL.

use mediator_tests::{App, Kind, Setup, on_each_database};

use super::{bare, cells, content, query};

on_each_database!(
    attributes_take_parameters,
    the_first_query_that_finds_rows_answers,
    a_source_can_fold_names_as_oracle_does,
    dates_follow_the_pattern
);

fn attributes_take_parameters(setup: Setup) {
    let action = "<m:parameter name='tag' values='item, thing'/>
        <xsql:query rowset-element='{@tag}s' row-element='{@tag}' id-attribute='{@tag}-id' id-attribute-column='{@tag}'
            tag-case='{@case}' null-indicator='{@nulls}' fetch-size='{@size}'>
            select 5 as item, 6 as thing, null as n
        </xsql:query>";
    let server = App::new(setup).page("shaped", "", action).serve();
    assert_eq!(
        content(&server, "/shaped.xsql").trim(),
        r#"<items><item item-id="5"><item>5</item><thing>6</thing></item></items>"#
    );
    assert_eq!(
        content(&server, "/shaped.xsql?tag=thing&case=upper&nulls=yes&size=1").trim(),
        r#"<things><thing thing-id="6"><ITEM>5</ITEM><THING>6</THING><N NULL="Y"/></thing></things>"#
    );
    server.admin().get("/shaped.xsql?case=camel").expect(422).mentions("tag-case");
    server.admin().get("/shaped.xsql?tag=script").expect(422).mentions("`tag`");
}

fn the_first_query_that_finds_rows_answers(setup: Setup) {
    let sql = "select 'a' as v where {@n} = 1
        <xsql:no-rows-query rowset-element='' row-element='second' bind-params='n'>select 'b' as v where ? = 2
            <xsql:no-rows-query rowset-element='third'>select 'c' as v where {@n} = 3</xsql:no-rows-query>
        </xsql:no-rows-query>";
    let server =
        App::new(setup).file("pages/first.xsql", bare("query", "tag-case='upper' id-attribute=''", sql)).serve();
    let answer = |n| {
        server.admin().get(&format!("/first.xsql?n={n}")).expect(200).body.split_once("?>").unwrap().1.trim().to_owned()
    };
    assert_eq!(answer(1), "<ROWSET><ROW><V>a</V></ROW></ROWSET>");
    assert_eq!(answer(2), r#"<second num="1"><v>b</v></second>"#);
    assert_eq!(answer(3), r#"<third><ROW num="1"><v>c</v></ROW></third>"#);
    assert_eq!(answer(4), "<third/>");
}

fn a_source_can_fold_names_as_oracle_does(setup: Setup) {
    let sql = r#"select t.*, id as Mixed, id as "Kept", id "too", id as "@key", cursor(select id, id as "Inner") as c
        from (select 1 as id) t where "id" = 1"#;
    let app = App::new(setup).set("sources.db.names", "upper").page("folded", "", &query(sql));
    let server = app.page("lower", "", &cells("tag-case='lower'", r#"select 1 as "Kept""#)).serve();
    assert_eq!(
        content(&server, "/folded.xsql"),
        concat!(
            r#"<ROWSET><ROW num="1" key="1"><ID>1</ID><MIXED>1</MIXED><Kept>1</Kept><too>1</too>"#,
            r#"<C><C_ROW num="1"><ID>1</ID><Inner>1</Inner></C_ROW></C></ROW></ROWSET>"#
        )
    );
    assert_eq!(content(&server, "/lower.xsql"), "<kept>1</kept>");
}

fn dates_follow_the_pattern(setup: Setup) {
    let endless = if setup.source == Kind::Postgres { "infinity" } else { "never" };
    let app = App::new(setup).sql(&format!(
        "create table times (d date, s timestamp, z timestamptz, t time, x text, e date);
         insert into times values ('2004-03-09', '2004-03-09 14:05:00', '2004-03-09 23:30:00-02:00',
            '10:30', '2004-03-09', '{endless}')"
    ));
    let server = app.page("times", "", &cells("date-format='{@f}'", "select * from times")).serve();
    let texts = server.admin().get("/times.xsql?f=M/d/yyyy+H:m:s+%3C").expect(200).texts("*");
    assert_eq!(
        texts,
        ["3/9/2004 0:0:0 <", "3/9/2004 14:5:0 <", "3/10/2004 1:30:0 <", "10:30:00", "2004-03-09", endless]
    );
    assert_eq!(server.admin().get("/times.xsql").expect(200).text("s"), "2004-03-09T14:05:00");
    server.admin().get("/times.xsql?f=qq").expect(422).mentions("date-format");
}
