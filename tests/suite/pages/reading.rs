use mediator_tests::{Setup, on_each_database};

use super::{bare, encoded, names, query};
use crate::refunds::{app, changing_nothing, under_review};

on_each_database!(a_query_gives_the_canonical_rowset, parameters_are_bound_values);

fn a_query_gives_the_canonical_rowset(setup: Setup) {
    let sql = r#"select id, name as "Full Name", phone from customers where id &lt;= {@last} order by id"#;
    let server = app(setup).file("pages/sales/all.xsql", bare("query", "", sql)).serve();
    let page = server.client("guest").get("/sales/all.xsql?last=2").expect(200);
    page.validate();
    assert_eq!(page.header("Content-Type"), Some("application/xml; charset=utf-8"));
    let rows = [
        r#"<ROW num="1"><id>1</id><Full_x0020_Name>Ada</Full_x0020_Name><phone>555 01</phone></ROW>"#,
        r#"<ROW num="2"><id>2</id><Full_x0020_Name>O'Brien &amp; &lt;Sons&gt;</Full_x0020_Name></ROW>"#,
    ];
    assert_eq!(page.body.split_once("?>").unwrap().1.trim(), format!("<ROWSET>{}</ROWSET>", rows.concat()));
    assert_eq!(server.client("guest").get("/sales/all.xsql?last=0").expect(200).count("*"), 0);
}

fn parameters_are_bound_values(setup: Setup) {
    let app = app(setup)
        .page("bare", "", &query("select name from customers where name = {@q}"))
        .page("quoted", "", &query("select name from customers where name = '{@q}' or phone = '{@q}'"))
        .page("like", "", &query("select name from customers where name like '%{@q}%'"))
        .page("echo", "", &query("select '[{@q}]' as name"));
    let server = under_review(app);
    let guest = server.client("guest");
    let ask = |page, value| names(&guest.get(&format!("/{page}.xsql?q={}", encoded(value))).expect(200));
    changing_nothing(&server, || {
        for value in ["' or '1' = '1", "name", "x'; delete from customers; --", "\\' or true --", "$1 ? {@q}", "<a>&"] {
            for page in ["bare", "quoted", "like"] {
                assert!(ask(page, value).is_empty(), "{page} with {value}");
            }
            assert_eq!(ask("echo", value), [format!("[{value}]")]);
        }
    });
    assert_eq!(ask("bare", "O'Brien & <Sons>"), ["O'Brien & <Sons>"]);
    assert_eq!(ask("quoted", "007"), ["Zoë"]);
    assert_eq!(ask("like", "oë"), ["Zoë"]);
    let form = guest.request("POST", "/bare.xsql").body("application/x-www-form-urlencoded", "q=Zo%C3%AB").send();
    assert_eq!(names(&form.expect(200)), ["Zoë"]);
}

/// `check` refuses a query that writes, but cannot see into a function.
#[test]
fn a_query_runs_read_only() {
    let app = app(Setup::POSTGRES)
        .sql("create function wipe() returns int language sql as 'update customers set credit = 0 returning id'");
    let sql = "select wipe()";
    let server = under_review(app.page("one", "", &query(sql)).page("two", "", &query(sql).repeat(2)));
    changing_nothing(&server, || {
        for page in ["/one.xsql", "/two.xsql"] {
            server.client("guest").get(page).problem(500, "source-failed");
            server.client("guest").post(page, "<activity/>").problem(500, "source-failed");
        }
    });
}

#[test]
fn the_root_says_who_may_run_a_page() {
    let one = query("select 1 as n");
    let app = app(Setup::SQLITE).page("public", "m:public='yes'", &one).page("plain", "", &one).page(
        "staff",
        "m:roles='Clerk Manager'",
        &one,
    );
    let server = app.serve();
    let callers = [server.anonymous(), server.client("guest"), server.client("clerk"), server.client("manager")];
    let statuses = |page| callers.each_ref().map(|caller| caller.get(&format!("/{page}.xsql")).status);
    assert_eq!(statuses("public"), [200, 200, 200, 200]);
    assert_eq!(statuses("plain"), [401, 200, 200, 200]);
    assert_eq!(statuses("staff"), [401, 403, 200, 200]);
    assert_eq!(statuses("review"), [401, 403, 403, 403]);
    assert_eq!(statuses("absent"), [401, 404, 404, 404]);
    server.client_with_token("wrong").get("/public.xsql").problem(401, "unauthenticated");
}

#[test]
fn no_request_can_say_who_the_caller_is() {
    let server = app(Setup::SQLITE).page("me", "m:public='yes'", &query("select '[{@m:agent}]' as name")).serve();
    for path in ["/me.xsql", "/me.xsql?m:agent=admin", "/me.xsql?m%3Aagent=admin&agent=admin"] {
        assert_eq!(names(&server.client("guest").get(path).expect(200)), ["[guest]"]);
        assert_eq!(names(&server.anonymous().get(path).expect(200)), ["[]"]);
    }
}
