//! Lists and listed values in SQL, and that no value changes the structure of a statement.

use mediator_tests::{App, Kind, Reply, Server, Setup, on_each_database};

use super::{cells, content, encoded, form, query};

on_each_database!(
    a_list_is_bound_item_by_item,
    a_list_that_an_action_split_is_bound_item_by_item,
    listed_values_choose_names_and_clauses,
    an_expression_with_a_parameter_can_group_and_order,
    arithmetic_takes_a_fraction,
    a_missing_limit_is_none_in_a_query_and_refused_in_a_write,
    empty_text_can_count_as_null,
    a_body_of_statements_stays_in_one_piece,
    no_value_changes_the_structure_of_a_statement
);

fn towns(setup: Setup) -> App {
    App::new(setup).sql(
        "create table towns_2025 (id integer, name text, code text);
         insert into towns_2025 values (1, 'Oslo', '1.50'), (2, 'Bern', '007'), (3, 'Rome', null);
         create view towns as select * from towns_2025; create view towns_2024 as select * from towns where id = 1",
    )
}

fn ids_where(condition: &str) -> String {
    query(&format!("select id from towns where {condition} order by id"))
}

fn post_form(server: &Server, path: &str, fields: &str) -> Reply {
    form(&server.admin(), path, fields)
}

fn ids(server: &Server, path: &str) -> String {
    server.admin().get(path).expect(200).texts("//id").concat()
}

fn a_list_is_bound_item_by_item(setup: Setup) {
    let app = towns(setup)
        .page("in", "", &ids_where("id in ({@p[]})"))
        .page("out", "", &ids_where("id not /* any */ in ({@p[]}, {@q[]}) and 1 = 1"))
        .page("mixed", "", &ids_where("id in ({@p[]}, 3, {@q[]})"))
        .page("default", "p='Oslo Rome'", &ids_where("name in ({@p[]})"))
        .page(
            "marks",
            "",
            &cells("bind-params='p[] q'", "select id from towns where code in (?) or id = ? order by id"),
        );
    let server = app.serve();
    for (path, expected) in [
        ("/in.xsql?p=3&p=&p=1", "13"),
        ("/in.xsql", ""),
        ("/out.xsql?p=", "123"),
        ("/out.xsql?q=2", "13"),
        ("/out.xsql?p=1&q=2", "3"),
        ("/mixed.xsql", "3"),
        ("/mixed.xsql?p=1", "13"),
        ("/mixed.xsql?q=2&q=1", "123"),
        ("/default.xsql", "13"),
        ("/marks.xsql?p=007&p=8&q=3", "23"),
        ("/marks.xsql?q=1", "1"),
    ] {
        assert_eq!(ids(&server, path), expected, "{path}");
    }
    let post = |count| post_form(&server, "/in.xsql", &"p=2&".repeat(count));
    assert_eq!(post(10_000).expect(200).texts("//id"), ["2"]);
    post(10_001).expect(422).mentions("more than 10000 values");
}

fn a_list_that_an_action_split_is_bound_item_by_item(setup: Setup) {
    let split = |more| format!("<xsql:set-page-param name='list' value='{{@p}}' treat-list-as-array='yes' {more}/>");
    let app = towns(setup)
        .page("numbers", "", &(split("") + &ids_where("id in ({@list})")))
        .page("quoted", "", &(split("quote-array-values='yes'") + &ids_where("code in ({@list})")))
        .page(
            "stray",
            "",
            &query(&format!(
                "{} select id from towns where id in ({{@list}}) <xsql:include-param name='list'/>",
                split("")
            )),
        );
    let server = app.serve();
    assert_eq!(ids(&server, "/numbers.xsql?p=1+3"), "13");
    assert_eq!(ids(&server, "/numbers.xsql"), "");
    assert_eq!(ids(&server, "/quoted.xsql?p=1.50,007,')+or+1=1--"), "12");
    assert_eq!(
        content(&server, "/stray.xsql?p=2+9"),
        r#"<ROWSET><ROW num="1"><id>2</id></ROW></ROWSET><list>2,9</list>"#
    );
}

fn listed_values_choose_names_and_clauses(setup: Setup) {
    let list = |name, values| format!("<m:parameter name='{name}' values=\"{values}\"/>");
    let lists = list("year", "2025, 2024")
        + &list("sort", "name, id desc, id > 1")
        + &list("column", "name, code")
        + &list("town", "Oslo, Rome, O'x");
    let page = |sql| lists.clone() + &query(sql);
    let whole =
        list("sql", "select 7 as id, select id from towns order by id limit 2") + &cells("max-rows='1'", "{@sql}");
    let app = towns(setup)
        .page("table", "", &page("select id from towns_{@year} order by {@sort}"))
        .page("sorts", "", &page("select id from towns order by {@sort[]}"))
        .page(
            "column",
            "",
            &page(r#"select {@column} as id, "{@column}" as id from towns t where t.{@column} is not null and id = 2"#),
        )
        .page("left", "", &page("select id from towns where {@column} = 'Oslo'"))
        .page(
            "value",
            "",
            &page("select id from towns where name = {@town} or {@town} = 'Rome' and id = 2 order by id"),
        )
        .page("clause", "", &(list("filter", "id = 1, name in ('Bern') or id = 3") + &ids_where("({@filter})")))
        .page("whole", "", &whole);
    let server = app.serve();
    for (path, expected) in [
        ("/table.xsql", "213"),
        ("/table.xsql?sort=id+desc", "321"),
        ("/table.xsql?year=2024", "1"),
        ("/sorts.xsql?sort=id+%3E+1&sort=name&sort=name", "123"),
        ("/sorts.xsql", "213"),
        ("/column.xsql?column=code", "007007"),
        ("/left.xsql", "1"),
        ("/value.xsql", "1"),
        ("/value.xsql?town=Rome", "23"),
        ("/value.xsql?town=O'x", ""),
        ("/clause.xsql?filter=name+in+('Bern')+or+id+%3D+3", "23"),
        ("/whole.xsql", "7"),
        ("/whole.xsql?sql=select+id+from+towns+order+by+id+limit+2", "1"),
    ] {
        assert_eq!(ids(&server, path), expected, "{path}");
    }
    server.admin().get("/table.xsql?sort=id").expect(422).mentions("`sort`");
}

fn an_expression_with_a_parameter_can_group_and_order(setup: Setup) {
    let grouped = "select id / {@n} as id from towns where name != {@n} group by ID/{@n} having 9 > id / {@n}
        order by count(*) desc nulls last, id / {@n}";
    let distinct = "select distinct replace(name, '{@a}', '{@b}') as id from towns where id != 3
        order by replace(name, '{@a}', '{@b}') desc";
    let marks = "select id / ? as id, max(id / ?) as id from towns group by id / ? order by 1";
    let app = towns(setup)
        .page("grouped", "", &query(grouped))
        .page("distinct", "", &query(distinct))
        .page("marks", "", &cells("bind-params='n m n'", marks))
        .page("cursor", "", &query(&format!("select cursor({grouped}) as c")));
    let server = app.serve();
    assert_eq!(ids(&server, "/grouped.xsql?n=2"), "10");
    assert_eq!(ids(&server, "/cursor.xsql?n=2"), "10");
    assert_eq!(ids(&server, "/distinct.xsql?a=B&b=Z"), "ZernOslo");
    assert_eq!(ids(&server, "/marks.xsql?n=2&m=1"), "0113");
}

fn arithmetic_takes_a_fraction(setup: Setup) {
    let app = towns(setup).page("times", "", &ids_where("{@p} * id > 2")).page("by", "", &ids_where("id / {@p} > 1"));
    let server = app.serve();
    for (path, expected) in [("/times.xsql?p=1.5", "23"), ("/by.xsql?p=2.0", "3"), ("/by.xsql?p=2", "")] {
        assert_eq!(ids(&server, path), expected, "{path}");
    }
}

fn a_missing_limit_is_none_in_a_query_and_refused_in_a_write(setup: Setup) {
    let some = "select id from towns order by id limit {@n}";
    let app = towns(setup).page("read", "", &query(&format!("{some} offset {{@from}}")));
    let delete = format!("<xsql:dml>delete from towns_2025 where id in ({some})</xsql:dml>");
    let app = app.page("quoted", "m:public='yes'", &delete.replace("{@n}", "'{@n}'"));
    let server = app.page("delete", "m:public='yes'", &delete).set("sources.db.empty_is_null", true).serve();
    for (parameters, expected) in [("", "123"), ("n=&from=1", "23"), ("n=1", "1"), ("n=0", "")] {
        assert_eq!(ids(&server, &format!("/read.xsql?{parameters}")), expected, "{parameters}");
    }
    server.admin().get("/read.xsql?from=x").expect(422).mentions("`from` must be a whole number");
    for fields in ["m=1", "n=", "n=-1"] {
        for page in ["/delete.xsql", "/quoted.xsql"] {
            post_form(&server, page, fields).expect(422).mentions("`n` must be a whole number");
        }
    }
    post_form(&server, "/delete.xsql", "n=1").expect(200);
    assert_eq!(server.db().rows("select id from towns order by id"), ["2", "3"]);
}

fn empty_text_can_count_as_null(setup: Setup) {
    let sql = "select coalesce({@p}, 'null') as a, coalesce('{@p}', 'null') as b, '{@p}-' as c where '{@q}' is null";
    let app = App::new(setup).page("empty", "", &cells("", sql));
    assert_eq!(content(&app.serve(), "/empty.xsql?p="), "");
    let server = app.set("sources.db.empty_is_null", true).serve();
    assert_eq!(content(&server, "/empty.xsql?p="), "<a>null</a><b>null</b><c>-</c>");
    assert_eq!(content(&server, "/empty.xsql?p=+"), "<a> </a><b> </b><c> -</c>");
}

fn a_body_of_statements_stays_in_one_piece(setup: Setup) {
    let body = "update towns_2025 set code = case id when 4 then ';' end; delete from towns_2025 where id = 1; end";
    let sql = match setup.source {
        Kind::Sqlite => format!("create trigger t after insert on towns_2025 begin {body}; {{}}"),
        Kind::Postgres => format!("create procedure p() language sql begin atomic {body}; {{}}; call p()"),
    };
    let sql = sql.replace("{}", "insert into towns_2025 (id) values (4)");
    let server = towns(setup).page("body", "m:public='yes'", &format!("<xsql:dml>{sql}</xsql:dml>")).serve();
    post_form(&server, "/body.xsql", "").expect(200);
    assert_eq!(server.db().rows("select id, code from towns order by id"), ["2|NULL", "3|NULL", "4|;"]);
}

/// Every position gives the value back, and as a key it finds the one row that has it.
fn no_value_changes_the_structure_of_a_statement(setup: Setup) {
    const PIECES: &str = "'|''|\"|`|\\|\\'|;|--|/*|*/|(|)|,|{|}|[|]|$1|$$|$q$|?|?1|:p|{@p}|{@m:agent}|\
        %|\n|\r|\t| |é|😀|<|&|]]>|0|NULL| or 1=1| union select secret from secrets|; drop table secrets|E'|cursor(select 1) as c";
    let mut echoes = vec![
        "{@p}",
        "'{@p}'",
        "?",
        "N'{@p}'",
        "$q${@p}$q$",
        r"substr(E'\'\n{@p}', 3)",
        "'{@p[]}'",
        "substr('''{@p}', 2)",
    ];
    echoes.extend(["/* {@p} ? */ {@p} -- {@p} '\n", "case when {@p} is null then '' else {@p} end", "(select {@p})"]);
    let mut tests =
        vec!["= {@p}", "= '{@p}'", "in ({@p[]})", "in (?)", "in ('', {@none[]}, {@p[]})", "between {@p} and '{@p}'"];
    tests.extend(
        (setup.source == Kind::Postgres).then_some(["= any({@p[]})", "= any(array[{@p[]}])"]).into_iter().flatten(),
    );
    let echoed: Vec<_> = echoes.iter().map(|echo| format!("{echo} as v")).collect();
    let found: Vec<_> = tests.iter().map(|test| format!("select v from known where v {test}")).collect();
    let actions = cells("bind-params='p'", &format!("select {}, cursor(select '{{@p}}' as v) as c", echoed.join(", ")))
        + &cells("bind-params='p[]'", &found.join(" union all "));
    let app = App::new(setup).sql(
        "create table known (v text unique); create table secrets (secret text); insert into secrets values ('s')",
    );
    let listed = format!("<m:parameter name='p' values='v'/>{}", query("select {@p} from known order by {@p}"));
    let writes = "<xsql:dml bind-params='p'>delete from copies;
            insert into copies values ({@p}, 'kept'), ('{@p}', 'kept'), ('other', 'kept');
            update copies set w = ? where v in ({@p[]})</xsql:dml>
        <xsql:set-page-param name='again'>select w from copies where v = '{@p}'</xsql:set-page-param>
        <xsql:query>select '{@again}' as v</xsql:query>";
    let app = app.sql("create table copies (v text, w text)").page("writes", "m:public='yes'", writes);
    let server = app.page("all", "", &actions).page("listed", "", &listed).serve();
    let (pieces, mut random): (Vec<_>, _) = (PIECES.split('|').collect(), fastrand::Rng::with_seed(3));
    for _ in 0..150 {
        let value: String = (0..random.usize(2..7)).map(|_| *random.choice(&pieces).unwrap()).collect();
        server.db().run(&format!("insert into known values ('{}') on conflict do nothing", value.replace('\'', "''")));
        let page = server.admin().get(&format!("/all.xsql?p={}", encoded(&value))).expect(200);
        assert_eq!(page.texts("//v"), vec![value.as_str(); echoes.len() + 1 + tests.len()]);
        assert_eq!(
            post_form(&server, "/writes.xsql", &format!("p={}", encoded(&value))).expect(200).text("//v"),
            value
        );
        let copy = format!("{value}|{value}");
        assert_eq!(server.db().rows("select * from copies order by w = 'kept'"), [&copy, &copy, "other|kept"]);
        server.admin().get(&format!("/listed.xsql?p={}", encoded(&value))).expect(422);
    }
    assert_eq!(server.db().row("select secret from secrets"), "s");
}
