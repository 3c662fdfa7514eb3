//! Where parameters come from, and the actions that set, test and show them.

use mediator_tests::{Client, Reply, Setup, on_each_database};

use super::{encoded, form, names, query};
use crate::refunds::app;

on_each_database!(a_setter_takes_the_first_row, a_list_is_bound_item_by_item, a_listed_parameter_chooses_the_source);

const SHOW: &str = "<xsql:include-param name='p'/>";

fn a_setter_takes_the_first_row(setup: Setup) {
    let set = "<xsql:set-page-param names='p, q' bind-params='id'>
        select name, phone from customers where id >= ? order by id</xsql:set-page-param>";
    let keep = set.replace("names=", "ignore-empty-value='yes' names=");
    let show = format!("{SHOW}<xsql:include-param name='q'/>{}", query("select coalesce({@q}, 'NULL') as bound"));
    let server = app(setup)
        .page("set", "", &format!("{set}{show}"))
        .page("keep", "", &format!("{keep}{show}"))
        .page("few", "", "<xsql:set-page-param names='p q'>select 1</xsql:set-page-param>")
        .serve();
    let get = |path: &str| server.admin().get(path).expect(200).texts("p | q | //bound");
    assert_eq!(get("/set.xsql?id=1&p=mine"), ["Ada", "555 01", "555 01"]);
    assert_eq!(get("/set.xsql?id=2&q=mine"), ["O'Brien & <Sons>", "", "NULL"]);
    assert_eq!(get("/set.xsql?id=9&p=mine&q=mine"), ["", "", "NULL"]);
    assert_eq!(get("/keep.xsql?id=2&q=mine"), ["O'Brien & <Sons>", "mine", "mine"]);
    server.admin().get("/few.xsql").problem(500, "page-failed").mentions("2 names");
}

fn a_list_is_bound_item_by_item(setup: Setup) {
    let among = |list| query(&format!("select name from customers where name in ({list}) order by id"));
    let quote = "<xsql:set-page-param name='p' value='{@list}' treat-list-as-array='yes' quote-array-values='yes'/>";
    let copy = "<xsql:set-page-param name='p[]' value='{@list[]}'/><xsql:include-param name='p[]'/>";
    let server = app(setup)
        .page("quoted", "", &format!("{quote}{SHOW}{}", among("{@p}")))
        .page("copied", "list='Ada Zoë'", &format!("{copy}{}", among("{@p[]}")))
        .serve();
    let quoted = server.admin().get(&format!("/quoted.xsql?list={}", encoded("Zoë, O'Brien & <Sons>"))).expect(200);
    assert_eq!(quoted.text("p"), "'Zoë','O''Brien & <Sons>'");
    assert_eq!(names(&quoted), ["O'Brien & <Sons>", "Zoë"]);
    let copied = server.admin().get("/copied.xsql?list=Ada&list=&list=a,b+c").expect(200);
    assert_eq!((copied.texts("p/value"), names(&copied)), (vec!["Ada".into(), "a,b c".into()], vec!["Ada".into()]));
    assert_eq!(names(&server.admin().get("/copied.xsql").expect(200)), ["Ada", "Zoë"]);
}

fn a_listed_parameter_chooses_the_source(setup: Setup) {
    let other =
        mediator_tests::App::new(setup).sql("create table customers (name text); insert into customers values ('Far')");
    let page = format!(
        "<page xmlns:xsql='urn:oracle-xsql' xmlns:m='urn:mediator' connection='{{@db}}'>
           <m:parameter name='db' values='db, far'/>{}</page>",
        query("select min(name) as name from customers")
    );
    let server = app(setup)
        .set("sources.far.plugin", setup.source.name())
        .set("sources.far.url", other.db().url())
        .file("pages/either.xsql", page)
        .page(
            "near",
            "",
            &format!(
                "<xsql:include-xsql href='either.xsql?db=far'/>{}",
                query("select max(name) as name from customers")
            ),
        )
        .serve();
    let admin = server.admin();
    assert_eq!(names(&admin.get("/either.xsql").expect(200)), ["Ada"]);
    assert_eq!(names(&admin.get("/either.xsql?db=far").expect(200)), ["Far"]);
    admin.get("/either.xsql?db=other").problem(422, "invalid").mentions("`db`").mentions("db, far");
    assert_eq!(names(&admin.get("/near.xsql").expect(200)), ["Far", "Zoë"]);
}

fn with_cookies(client: &Client, path: &str, cookies: &str) -> Reply {
    client.request("GET", path).header("Cookie", cookies).send()
}

/// The name and value, as a browser sends them back.
fn cookie_of(reply: &Reply) -> String {
    reply.header("Set-Cookie").unwrap().split(';').next().unwrap().to_owned()
}

#[test]
fn lookup_goes_from_page_to_session_cookie_request_and_default() {
    let own = "<xsql:if-param name='own' exists='yes'><xsql:set-page-param name='p' value='page'/></xsql:if-param>";
    let server = app(Setup::SQLITE)
        .page("show", "p='default' m:cookies='p'", &format!("{own}{SHOW}"))
        .page("unasked", "", &format!("{SHOW}<xsql:include-request-params/>"))
        .page("session", "", "<xsql:set-session-param name='p' value='{@p}'/>")
        .serve();
    let admin = server.admin();
    let both = format!("p=cookie; {}", cookie_of(&admin.get("/session.xsql?p=session").expect(200)));
    for (query, cookies, found) in [
        ("own=1&p=request", both.as_str(), "page"),
        ("p=request", &both, "session"),
        ("p=request", "other=1; p=cookie; p=later", "cookie"),
        ("p=request&p=later", "other=1", "request"),
        ("", "other=1", "default"),
    ] {
        assert_eq!(with_cookies(&admin, &format!("/show.xsql?{query}"), cookies).expect(200).text("p"), found);
    }
    let unasked = with_cookies(&admin, "/unasked.xsql?p=request", "p=cookie").expect(200);
    assert_eq!((unasked.text("p"), unasked.count("request/cookies/*")), ("request".into(), 0));
}

#[test]
fn a_session_belongs_to_one_agent_and_cannot_be_forged() {
    let set = "<xsql:set-session-param name='p[]' value='{@v[]}' only-if-unset='yes'/>";
    let show = "<xsql:include-param name='p[]'/>";
    let server =
        app(Setup::SQLITE).page("set", "", &format!("{set}{show}")).page("show", "m:public='yes'", show).serve();
    let clerk = server.client("clerk");
    let first = clerk.get("/set.xsql?v=secret&v=b").expect(200);
    assert!(first.header("Set-Cookie").unwrap().ends_with("; Path=/; HttpOnly; SameSite=Lax"));
    assert_eq!(first.header("Cache-Control"), Some("no-store"));
    let session = cookie_of(&first);
    let again = with_cookies(&clerk, "/set.xsql?v=other", &session).expect(200);
    assert_eq!((again.texts("p/value"), again.header("Set-Cookie")), (vec!["secret".into(), "b".into()], None));

    server.restart();
    let seen = |client: &Client, cookie: &str| with_cookies(client, "/show.xsql", cookie).expect(200).count("p/value");
    assert_eq!(seen(&server.client("clerk"), &session), 2);
    assert_eq!(seen(&server.client("clerk"), &session[..session.len() - 4]), 0);
    assert_eq!((seen(&server.client("guest"), &session), seen(&server.anonymous(), &session)), (0, 0));

    let set_to = |length| server.client("clerk").get(&format!("/set.xsql?v={}", "x".repeat(length)));
    assert!(set_to(2880).expect(200).header("Set-Cookie").unwrap().len() <= 4096);
    set_to(2900).problem(422, "invalid").mentions("session");
}

#[test]
fn a_cookies_value_stays_text() {
    let set = "<xsql:set-cookie name='p' value='{@v}' max-age='{@age}' path='/' domain='shop.example'/>";
    let server = app(Setup::SQLITE)
        .page("set", "", &format!("{set}{SHOW}"))
        .page("once", "", &format!("<xsql:set-cookie name='p' value='new' only-if-unset='yes' immediate='yes'/>{SHOW}"))
        .page("show", "", SHOW)
        .serve();
    let admin = server.admin();
    let set = admin.request("GET", "/set.xsql?v=a+b&age=60").header("X-Forwarded-Proto", "https").send().expect(200);
    let expected = "p=a%20b; Max-Age=60; Domain=shop.example; Path=/; HttpOnly; SameSite=Lax; Secure";
    assert_eq!((set.header("Set-Cookie"), set.text("p").as_str()), (Some(expected), ""));
    let pieces = ["a", ";", " ", "\n", "\r", "\"", "%", "%41", "=", ",", "\\", "ë", "Path=/x"];
    for seed in 0..100 {
        let mut random = fastrand::Rng::with_seed(seed);
        let value: String = (0..random.usize(..6)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        let set = admin.get(&format!("/set.xsql?v={}", encoded(&value))).expect(200);
        assert_eq!(set.header("Set-Cookie").unwrap().matches(';').count(), 4, "{value:?}");
        assert_eq!(with_cookies(&admin, "/show.xsql", &cookie_of(&set)).expect(200).text("p"), value);
    }
    admin.get("/set.xsql?age=1;Path=/x").problem(422, "invalid").mentions("max-age");
    admin.get(&format!("/set.xsql?v={}", "x".repeat(4000))).problem(422, "invalid").mentions("4000 bytes");
    assert_eq!(admin.get("/once.xsql").expect(200).text("p"), "new");
    let kept = with_cookies(&admin, "/once.xsql", "p=old").expect(200);
    assert_eq!((kept.text("p").as_str(), kept.header("Set-Cookie")), ("old", None));
}

#[test]
fn if_param_has_six_tests() {
    let tests = [
        "exists='yes'",
        "exists='no'",
        "equals='a'",
        "not-equals='a'",
        "in-list='b, a'",
        "not-in-list='b a'",
        "equals='{@other}' ignore-case='yes'",
    ];
    let page = |name: &str| -> String {
        let test = |(at, test)| format!("<xsql:if-param name='{name}' {test}><t>{at}</t></xsql:if-param>");
        tests.iter().enumerate().map(test).collect()
    };
    let server = app(Setup::SQLITE).page("one", "other='Ë'", &page("p")).page("all", "other='Ë'", &page("p[]")).serve();
    for (path, holding) in [
        ("/one.xsql", "1"),
        ("/one.xsql?p=", "135"),
        ("/one.xsql?p=a", "024"),
        ("/one.xsql?p=b&p=a", "034"),
        ("/one.xsql?p=%C3%AB", "0356"),
        ("/all.xsql", "1"),
        ("/all.xsql?p=&p=", "135"),
        ("/all.xsql?p=&p=c&p=a", "024"),
        ("/all.xsql?p=c&p=d", "035"),
    ] {
        assert_eq!(server.admin().get(path).expect(200).texts("t").concat(), holding, "{path}");
    }
}

#[test]
fn xpath_reads_a_soap_envelope_or_a_form() {
    let set = "<xsql:set-page-param name='id' xmlns:e='urn:envelope' xmlns:o='urn:orders'
        xpath='/e:Envelope/e:Body/o:get/@id | /request/parameters/row[2]/n'/>";
    let find = query("select name from customers where id = {@id}");
    let server = app(Setup::SQLITE).page("soap", "", &format!("{set}{find}")).serve();
    let admin = server.admin();
    let envelope = "<s:Envelope xmlns:s='urn:envelope'><s:Body><get xmlns='urn:orders' id='3'/></s:Body></s:Envelope>";
    let soap = admin.request("POST", "/soap.xsql?id=1").body("application/soap+xml", envelope).send();
    assert_eq!(names(&soap.expect(200)), ["Zoë"]);
    assert_eq!(names(&form(&admin, "/soap.xsql", "n=3&n=1").expect(200)), ["Ada"]);
    assert!(names(&admin.get("/soap.xsql?id=1").expect(200)).is_empty());
}

#[test]
fn a_form_becomes_the_request_document() {
    let server = app(Setup::SQLITE).page("echo", "", "<xsql:include-posted-xml/>").serve();
    let admin = server.admin();
    let page = form(&admin, "/echo.xsql?url=1", "sku=A&qty=1&sku=B&qty=5&sku=C&2+x=%3C%26&m:agent=x").expect(200);
    let rows = "<row><sku>A</sku><qty>1</qty></row><row><sku>B</sku><qty>5</qty></row><row><sku>C</sku></row>";
    let rest = "<url>1</url><_x0032__x0020_x>&lt;&amp;</_x0032__x0020_x><m_x003A_agent>x</m_x003A_agent>";
    let expected = format!("<request><parameters>{rows}{rest}</parameters><session/><cookies/></request>");
    assert!(page.body.contains(&expected), "{page:?}");

    let latin =
        admin.request("POST", "/echo.xsql").body("application/x-www-form-urlencoded; charset=ISO-8859-1", "n=Zo%EB");
    assert_eq!(latin.send().expect(200).text("//n"), "Zoë");
    assert_eq!(form(&admin, "/echo.xsql", "n=%A4&_charset_=ISO-8859-15").expect(200).text("//n"), "€");
    form(&admin, "/echo.xsql", "n=Zo%EB").problem(400, "bad-request").mentions("`n`");
    form(&admin, "/echo.xsql", &"n&".repeat(100_001)).problem(413, "too-large");

    let text = "Zoë & co = 100%+\r\n--";
    let multipart = admin.post_multipart("/echo.xsql?n=query", &[("n", text)], &[("unused", "", "")]).expect(200);
    assert_eq!((multipart.texts("//n"), multipart.count("//unused")), (vec![text.to_owned()], 0));
    admin
        .post_multipart("/echo.xsql", &[], &[("scan", "a.txt", "x")])
        .problem(415, "unsupported-media-type")
        .mentions("`scan`");
    for (boundary, body) in
        [("", "--b--"), ("; boundary=b", "--b\r\n\r\nx\r\n--b--"), ("; boundary=b", "--b\r\nbroken")]
    {
        let broken = admin.request("POST", "/echo.xsql").body(&format!("multipart/form-data{boundary}"), body);
        broken.send().problem(400, "bad-request");
    }
}

#[test]
fn no_client_stands_in_for_the_session() {
    let server = app(Setup::SQLITE)
        .page("enter", "", "<xsql:set-session-param name='p[]' value='ada'/>")
        .page("show", "m:cookies='p'", &format!("{SHOW}{}", query("select coalesce({@p}, 'NULL') as bound")))
        .page("outer", "", "<xsql:include-xsql href='show.xsql'/><xsql:include-xsql href='show.xsql?p=passed'/>")
        .serve();
    let admin = server.admin();
    let seen = |reply: Reply| reply.expect(200).texts("//p | //bound");
    assert_eq!(seen(admin.get("/show.xsql?p=root")), ["", "NULL"]);
    assert_eq!(seen(form(&admin, "/show.xsql", "p=root")), ["", "NULL"]);
    assert_eq!(seen(with_cookies(&admin, "/show.xsql", "p=root")), ["", "NULL"]);
    assert_eq!(seen(admin.get("/outer.xsql?p=root")), ["", "NULL", "passed", "passed"]);
    let session = cookie_of(&admin.get("/enter.xsql").expect(200));
    assert_eq!(seen(with_cookies(&admin, "/show.xsql?p=root", &session)), ["ada", "ada"]);
}

#[test]
fn a_copy_that_the_page_guards_is_the_sessions_alone() {
    let copy = "<xsql:set-session-param name='p' value='{@p}'/>";
    for (attributes, actions) in [
        ("", format!("<xsql:if-param name='word' equals='sesame'>{copy}</xsql:if-param>")),
        ("", format!("<xsql:set-page-param name='p'>select 'ada'</xsql:set-page-param>{copy}")),
        ("m:roles='admin'", copy.to_owned()),
    ] {
        let server = app(Setup::SQLITE).page("enter", attributes, &actions).page("show", "", SHOW).serve();
        assert_eq!(server.admin().get("/show.xsql?p=root").expect(200).text("p"), "", "{actions}");
        let cookie = cookie_of(&server.admin().get("/enter.xsql?p=ada&word=sesame").expect(200));
        let shown = server.admin().request("GET", "/show.xsql?p=root").header("Cookie", &cookie).send();
        assert_eq!(shown.expect(200).text("p"), "ada");
    }
}

#[test]
fn a_setter_sees_the_clients_value_of_its_own_name() {
    let look_up = "<xsql:set-session-param name='p' ignore-empty-value='yes'>
        select name from customers where name = '{@p}' and phone = '{@phone}'</xsql:set-session-param>";
    let server = app(Setup::SQLITE)
        .page("enter", "", &format!("{SHOW}{look_up}{SHOW}"))
        .page("choose", "", "<xsql:set-session-param name='lang' value='{@lang}'/>")
        .page("reset", "", "<xsql:set-session-param name='lang' value='en'/>")
        .page("lang", "", "<xsql:include-param name='lang'/>")
        .serve();
    let get = |path: &str| server.admin().get(path).expect(200).texts("p | lang");
    assert_eq!(get("/enter.xsql?p=Ada&phone=555+01"), ["", "Ada"]);
    assert_eq!(get("/enter.xsql?p=Ada&phone=wrong"), ["", ""]);
    assert_eq!(get("/lang.xsql?lang=de"), ["de"]);
}

#[test]
fn check_finds_values_without_commas() {
    let checked = app(Setup::SQLITE).page("spaces", "", "<m:parameter name='lang' values='en de'/>").check().expect(0);
    assert!(checked.stdout.contains("one value, `en de`"), "{}", checked.stdout);
}

#[test]
fn the_log_names_the_page() {
    let server = app(Setup::SQLITE).page("lost", "", &query("select * from nowhere")).serve();
    server.admin().get("/lost.xsql").problem(500, "source-failed");
    server.wait_for_log("page{path=\"lost.xsql\"}: source `db`: no such table");
}
