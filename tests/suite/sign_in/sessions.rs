//! How long a browser stays signed in, and as whom.

use mediator_tests::{Server, Setup, on_each_database, password};

use super::{app, assert_holds, attempt, remove_agent, who, who_with};

on_each_database!(
    a_sign_in_ends_for_whoever_has_its_cookie,
    a_sign_in_survives_a_restart_with_the_present_roles,
    a_sign_in_ends_when_it_is_idle_or_old,
);

fn a_sign_in_ends_for_whoever_has_its_cookie(setup: Setup) {
    let server = app(setup).serve();
    let [first, second, third] = [(); 3].map(|()| server.signed_in("ada"));
    let copies = [&first, &second, &third].map(|browser| browser.cookies());
    let everybody = || copies.each_ref().map(|cookies| who_with(&server, cookies));
    assert_eq!(everybody(), ["ada", "ada", "ada"]);
    for digest in server.app().repository().rows("select digest from mediator_sign_ins") {
        assert!(!copies.concat().contains(&digest));
        assert_eq!(who_with(&server, &format!("mediator-sign-in={digest}")), "");
    }

    first.get("/sign-out").expect(405);
    assert_eq!(first.post_form("/sign-out", &[]).expect(303).header("Location"), Some("/sign-in"));
    assert_eq!(everybody(), ["", "ada", "ada"]);
    server.app().set_password("bob");
    attempt(&second, "bob", &password("bob")).expect(303);
    assert_eq!(everybody(), ["", "", "ada"]);
    server.app().change_password("ada", "another password");
    assert_eq!(everybody(), ["", "", ""]);
    assert_eq!(who(&second), "bob");
    assert_eq!(third.get("/clerks.xsql").expect(303).header("Location"), Some("/sign-in?next=%2Fclerks.xsql"));
}

fn a_sign_in_survives_a_restart_with_the_present_roles(setup: Setup) {
    let server = app(setup).serve();
    let bob = server.signed_in("bob");
    bob.get("/clerks.xsql").expect(403);
    let app = server.app().clone().set("agents.bob.roles", vec!["Clerk"]);
    server.restart();
    bob.get("/clerks.xsql").expect(200);

    remove_agent(&app, "bob");
    server.restart();
    assert_eq!(who(&bob), "");
    attempt(&server.visitor(), "bob", &password("bob")).expect(422);
    app.agent("bob", &["Clerk"]);
    server.restart();
    assert_eq!(who(&bob), "");
}

fn let_minutes_pass(server: &Server, minutes: u32) {
    let earlier = |column| format!("{column} = {column} - {}", minutes * 60_000);
    server.app().repository().run(&format!(
        "update mediator_sign_ins set {}, {}",
        earlier("started_at"),
        earlier("seen_at")
    ));
}

fn a_sign_in_ends_when_it_is_idle_or_old(setup: Setup) {
    let server = app(setup).set("sign_in.idle", "30m").set("sign_in.lifetime", "70m").serve();
    let [busy, idle, polling] = [(); 3].map(|()| server.signed_in("ada"));
    let_minutes_pass(&server, 20);
    assert_eq!(who(&busy), "ada");
    polling.request("GET", "/clerks.xsql").header("Sec-Fetch-Dest", "empty").send().expect(200);
    let_minutes_pass(&server, 20);
    assert_eq!([&busy, &idle, &polling].map(who), ["ada", "", ""]);
    let_minutes_pass(&server, 20);
    assert_eq!(who(&busy), "ada");
    let_minutes_pass(&server, 20);
    assert_eq!(who(&busy), "");
}

#[test]
fn every_node_knows_a_sign_in_and_its_end() {
    let app = app(Setup::POSTGRES);
    let (one, other) = (app.serve(), app.serve());
    let browser = one.signed_in("ada");
    let cookies = browser.cookies();
    assert_eq!(who_with(&other, &cookies), "ada");
    browser.post_form("/sign-out", &[]).expect(303);
    assert_eq!(who_with(&other, &cookies), "");
}

#[test]
fn the_cookie_is_strict_and_stricter_behind_tls() {
    let cookie = |server: &Server, scheme| {
        server.app().set_password("ada");
        let browser = server.visitor();
        let request = browser.request("POST", "/sign-in").header("X-Forwarded-Proto", scheme);
        let reply = request.form(&[("name", "ada"), ("password", &password("ada"))]).send().expect(303);
        let (name, rest) = reply.cookies().into_iter().find_map(|line| line.split_once("sign-in=")).unwrap();
        format!("{name}sign-in;{}", rest.split_once(';').unwrap().1)
    };
    let secure = "__Host-mediator-sign-in; Path=/; HttpOnly; SameSite=Lax; Secure";
    let server = app(Setup::SQLITE).serve();
    assert_eq!(cookie(&server, "http"), "mediator-sign-in; Path=/; HttpOnly; SameSite=Lax");
    assert_eq!(cookie(&server, "https"), secure);

    let server = app(Setup::SQLITE).set("server.url", "https://work.example").serve();
    assert_eq!(cookie(&server, "http"), secure);
    let cookies = server.signed_in("ada").cookies();
    assert_eq!([&cookies, &cookies.replace("__Host-", "")].map(|sent| who_with(&server, sent)), ["ada", ""]);
}

#[test]
fn what_pages_keep_does_not_pass_to_the_next_person() {
    let keep = "<xsql:set-session-param name='cart' value='{@item}' ignore-empty-value='yes'/>";
    let app = app(Setup::SQLITE).page("cart", "m:public='yes'", &format!("{keep}<xsql:include-param name='cart'/>"));
    let server = app.serve();
    let browser = server.visitor();
    let cart = |query: &str| browser.get(&format!("/cart.xsql{query}")).expect(200).text("cart");
    for name in ["ada", "bob", "bob"] {
        cart("?item=tea");
        assert_eq!(cart(""), "tea");
        app.set_password(name);
        attempt(&browser, name, &password(name)).expect(303);
        assert_eq!(cart(""), "");
    }
    cart("?item=tea");
    browser.post_form("/sign-out", &[]).expect(303);
    assert!(!browser.cookies().contains("mediator-session"));
}

#[test]
fn pages_neither_read_nor_set_the_cookie() {
    let app = app(Setup::SQLITE).page("echo", "", "<xsql:include-request-params/>");
    let server = app.serve();
    let echo = server.signed_in("ada").get("/echo.xsql").expect(200);
    assert!(!echo.body.contains("sign-in"), "{echo:?}");
    let app = app.page("forge", "", "<xsql:set-cookie name='mediator-sign-in' value='x'/>");
    assert_holds(&app.check().expect(1).stdout, "is kept for signing in");
}
