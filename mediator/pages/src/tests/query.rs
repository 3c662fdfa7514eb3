use mediator_sources::ErrorKind;

use super::*;

#[tokio::test]
async fn attributes_shape_the_rowset() {
    let cases = [
        (
            "",
            r#"select name, since, "Unit Price" from customers order by id;"#,
            concat!(
                r#"<ROWSET><ROW num="1"><name>Ada &lt;&amp;&gt;</name><since>2025-04-07</since>"#,
                r#"<Unit_x0020_Price>1.25</Unit_x0020_Price></ROW><ROW num="2"><name>O'Brian</name></ROW>"#,
                r#"<ROW num="3"><name></name></ROW></ROWSET>"#
            ),
        ),
        ("", "select id from customers where id = 0", "<ROWSET/>"),
        ("tag-case='lower'", r#"select 1 as "A""#, r#"<rowset><row num="1"><a>1</a></row></rowset>"#),
        (
            "tag-case='upper' rowset-element='all' row-element='one' id-attribute='' null-indicator='yes'",
            r#"select id as "a b", since from customers where id = 2"#,
            r#"<all><one><A_x0020_B>2</A_x0020_B><SINCE NULL="Y"/></one></all>"#,
        ),
        (
            "id-attribute='key' id-attribute-column='CODE'",
            r#"select code, name as "@name", null as "@none" from customers where id = 1"#,
            r#"<ROWSET><ROW key="007" name="Ada &lt;&amp;&gt;"><code>007</code></ROW></ROWSET>"#,
        ),
        ("rowset-element='' row-element='c' id-attribute=''", "select 1 as a", "<c><a>1</a></c>"),
    ];
    for shop in Shop::both().await {
        for (attributes, sql, expected) in cases {
            assert_eq!(shop.get(&query(attributes, sql), &[]).await.unwrap(), expected);
        }
    }
}

#[tokio::test]
async fn rows_are_skipped_and_capped() {
    let paging = "skip-rows='{@skip}' max-rows='{@max-rows}'";
    let second = r#"<ROWSET><ROW num="2"><id>2</id></ROW></ROWSET>"#;
    for shop in Shop::both().await {
        for sql in ["select id from customers order by id -- all", "select id from customers order by id limit 9"] {
            let alone = query(paging, sql);
            assert_eq!(shop.get(&alone, &[("skip", "1"), ("max-rows", "1")]).await.unwrap(), second);
            assert_eq!(shop.get(&alone, &[("max-rows", "0")]).await.unwrap(), "<ROWSET/>");
            assert_eq!(shop.get(&alone, &[]).await.unwrap().matches("<id>").count(), 3);
            let error = shop.get(&alone, &[("skip", "x")]).await.unwrap_err();
            assert!(matches!(&error, PageError::Invalid(why) if why.contains("skip-rows")), "{error:?}");

            let twice = page(&format!("<xsql:query skip-rows='1' max-rows='1'>{sql}</xsql:query>").repeat(2));
            assert_eq!(shop.get(&twice, &[]).await.unwrap(), format!("<p>{second}{second}</p>"));
        }
    }
}

#[tokio::test]
async fn the_usual_conditions_work_on_both_databases() {
    let cases: [(&str, Option<&str>, &[u8]); 21] = [
        ("id = {@p}", Some("2"), &[2]),
        ("id = '{@p}'", Some("2"), &[2]),
        ("id = {@p}", None, &[]),
        ("{@p} = 0 or id = {@p}", Some("0"), &[1, 2, 3]),
        ("{@p} = 0 or id = {@p}", Some("2"), &[2]),
        ("0 < {@p}", Some("9999999999.5"), &[1, 2, 3]),
        ("{@p} is null or code = {@p}", None, &[1, 2, 3]),
        ("{@p} is null or code = {@p}", Some("007"), &[1]),
        ("{@p} is not null and code = {@p}", Some("7"), &[2]),
        ("'{@p}' = '' or name = '{@p}'", None, &[1, 2, 3]),
        ("name = '{@p}'", Some("O'Brian"), &[2]),
        ("name = 'O''{@p}'", Some("Brian"), &[2]),
        ("name like'%{@p}%'", Some("Bri"), &[2]),
        ("name like '%' || {@p} || '%'", Some("Bri"), &[2]),
        ("code like '%' || {@p}", Some("7"), &[1, 2]),
        ("name = {@p}", Some("x' or '1' = '1"), &[]),
        ("name = '{@p}'", Some("{@p}"), &[]),
        ("since >= {@p}", Some("2025-01-01"), &[1]),
        ("\"Unit Price\" * 2 > {@p}", Some("2.40"), &[1]),
        ("id = coalesce({@p}, 3)", None, &[3]),
        ("id = 1 /* or id = {@p} ' */ -- {@p} '\n", Some("2"), &[1]),
    ];
    for shop in Shop::both().await {
        for (condition, value, ids) in cases {
            let sql = format!("select id from customers where {condition} order by id");
            let expected: String = ids.iter().map(|id| format!("<id>{id}</id>")).collect();
            assert_eq!(shop.cells(&sql, value.map(|value| ("p", value)).as_slice()).await, expected, "{sql} {value:?}");
        }
    }
}

#[tokio::test]
async fn postgres_quoting_and_functions_take_parameters() {
    let shop = Shop::postgres().await;
    let sql = r#"select $q$it's {@p}$q$ as a, E'\'' as b, '{"k":1}'::jsonb ? '{@p}' as c, concat({@p}, {@n}) as d"#;
    assert_eq!(shop.cells(sql, &[("p", "k"), ("n", "5")]).await, "<a>it's k</a><b>'</b><c>true</c><d>k5</d>");
    let error = shop.get(&query("", "select 1 from customers where id = {@p}"), &[("p", "x")]).await.unwrap_err();
    assert!(matches!(&error, PageError::Source(error) if error.kind == ErrorKind::InvalidValue), "{error:?}");
}

#[tokio::test]
async fn parameters_come_from_the_request_then_from_defaults_and_the_agent_from_neither() {
    let text = r#"<p NS connection="shop" a="root" b="root" c="root"><xsql:query rowset-element="" row-element=""
        b="own" c="own" bind-params="c m:agent">select '{@a} {@b} {@m:agent}' as v, ? as c, ? as who</xsql:query></p>"#;
    for shop in Shop::both().await {
        assert_eq!(
            shop.get(&compile(text).unwrap(), &[("c", "first"), ("c", "second"), ("m:agent", "eve")]).await.unwrap(),
            r#"<p a="root" b="root" c="root"><v>root own ada</v><c>first</c><who>ada</who></p>"#
        );
    }
}

#[tokio::test]
async fn output_that_would_not_be_well_formed_is_refused() {
    for shop in Shop::both().await {
        let one = query("rowset-element=''", "select id from customers where id > {@id}");
        for (id, found) in [("3", "no row"), ("1", "several rows")] {
            let error = shop.get(&one, &[("id", id)]).await.unwrap_err();
            assert!(matches!(&error, PageError::Invalid(why) if why.ends_with(found)), "{error:?}");
        }
        for (attributes, sql, message) in [
            ("", r#"select 1 as "@num""#, "attribute `num` twice"),
            ("row-element=''", r#"select 1 as "@a""#, "needs a row element"),
            ("id-attribute-column='b'", "select 1 as a", "no column `b`"),
        ] {
            let error = shop.get(&query(attributes, sql), &[]).await.unwrap_err();
            assert!(error.to_string().contains(message), "{error:?}");
        }
        assert_eq!(shop.cells("select {@p} as a", &[("p", "a\u{1a}")]).await, "<a>a\u{fffd}</a>");
    }
}

fn counting_to(last: u64) -> String {
    format!("with recursive n(i) as (select 1 union all select i + 1 from n where i < {last}) select i from n")
}

#[tokio::test]
async fn a_large_result_comes_in_chunks() {
    for shop in Shop::both().await {
        let out = chunks(&query("", &counting_to(100_000)), Request::default(), Some(&shop.source)).await.unwrap();
        assert!(out.iter().all(|chunk| chunk.len() < 65 << 10));
        let rows: String = (1..=100_000).map(|i| format!(r#"<ROW num="{i}"><i>{i}</i></ROW>"#)).collect();
        let output = out.concat();
        assert!(body(&output) == format!("<ROWSET>{rows}</ROWSET>"));
    }
}

/// PostgreSQL's result is too long ever to be collected, so the test ends only if rows flow through as they come.
/// SQLite's plugin spools a result to a file before it gives the first row, so there it must have an end.
#[tokio::test]
async fn a_query_stops_when_its_output_takes_no_more() {
    struct Gone;
    impl Output for Gone {
        fn send(&mut self, _: Vec<u8>) -> Pin<Box<dyn Future<Output = Result<(), Closed>> + Send + '_>> {
            Box::pin(async { Err(Closed) })
        }
    }
    for (shop, rows) in Shop::both().await.into_iter().zip([20_000, 2_000_000_000]) {
        let long = counting_to(rows);
        let stopped = query("", &long).read(&Request::default(), &Some(&shop.source), &mut Gone).await;
        assert!(matches!(stopped, Err(PageError::Closed)), "{stopped:?}");
        assert_eq!(shop.get(&query("max-rows='2'", &long), &[]).await.unwrap().matches("<i>").count(), 2);
        let limited = query("max-rows='2'", &format!("{long} limit 1000000000"));
        assert_eq!(shop.get(&limited, &[]).await.unwrap().matches("<i>").count(), 2);

        let wide = long.replace("select i from", &format!("select '{}' as a from", "x".repeat(1000)));
        let error = shop.post(&query("", &wide), "<activity/>").await.unwrap_err();
        assert!(matches!(&error, PageError::Invalid(why) if why.contains("16 MiB")), "{error:?}");
    }
}

#[test]
fn a_page_can_run_on_any_thread() {
    fn is_send(_: impl Send) {}
    let (page, request) = (page(""), Request::default());
    is_send(page.read(&request, &None, &mut Recorder::default()));
    is_send(page.write(&request, &None, None));
}

#[tokio::test]
async fn sqlite_compares_a_printed_time_through_datetime() {
    let shop = Shop::open("sqlite", "shop.db".to_owned(), None).await;
    shop.run(
        "create table visits (at datetime); insert into visits values ('2020-12-31 23:59:59'), ('2021-01-01 00:00:00')",
    )
    .await;
    for from in ["2021-01-01T00:00:00", "2021-01-01", "2020-12-31T19:00:00-05:00"] {
        let found = shop.cells("select at from visits where at >= datetime({@from})", &[("from", from)]).await;
        assert_eq!(found, "<at>2021-01-01T00:00:00</at>", "{from}");
    }
}

#[tokio::test]
async fn no_arrangement_of_cursors_and_lists_panics() {
    let pieces: Vec<&str> =
        "cursor(select|cursor(select id) c|cursor(select * from orders) as d|select|with|distinct|on|(|)|[|]|\
        ,|,|*|id|as|\"x\"|from|from customers|where|union|order by|not|in ({@p[]})|{@p}|;"
            .split('|')
            .collect();
    let (shop, mut answered) = (Shop::open("sqlite", "shop.db".to_owned(), None).await, 0);
    for seed in 0..10_000 {
        let mut random = fastrand::Rng::with_seed(seed);
        let sql: Vec<_> = (0..random.usize(..9)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        let text = format!("<xsql:query NS connection='shop'>select {} from customers</xsql:query>", sql.join(" "));
        if let Ok(page) = super::compile(&text) {
            answered += usize::from(shop.get(&page, &[]).await.is_ok());
        }
    }
    assert!(answered > 100, "only {answered} were valid");
}
