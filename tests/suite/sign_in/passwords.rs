//! Setting passwords, and trying them.

use std::thread;

use mediator_tests::{Client, Setup, built, on_each_database, password, run, shell};

use super::{app, assert_holds, attempt, who};

on_each_database!(a_password_is_set_before_and_while_the_server_runs, wrong_names_and_passwords_look_alike);

fn a_password_is_set_before_and_while_the_server_runs(setup: Setup) {
    let app = app(setup);
    app.change_password("bob", " blåbær & fløte=1 ");
    let server = app.serve();
    let browser = server.visitor();
    attempt(&browser, "bob", "blåbær & fløte=1").expect(422);
    assert_eq!(attempt(&browser, "bob ", " blåbær & fløte=1 ").expect(303).header("Location"), Some("/worklist"));
    assert_eq!(who(&browser), "bob");
    assert_eq!(who(&server.signed_in("ada")), "ada");

    for row in app.repository().rows("select hash from mediator_passwords") {
        assert!(row.starts_with("$argon2id$v=19$m=19456,t=2,p=1$"), "{row}");
    }
    run(app.command("password").args(["bob", "--remove"])).expect(0);
    assert_eq!(who(&browser), "");
    attempt(&browser, "bob", " blåbær & fløte=1 ").expect(422);
}

fn wrong_names_and_passwords_look_alike(setup: Setup) {
    let server = app(setup).serve();
    server.app().set_password("ada");
    let (right, long) = (password("ada"), "x".repeat(100_000));
    let tries = [("ada", "wrong"), ("ada", ""), ("ada", &long), ("bob", ""), ("eve", &right), ("\0", ""), (&long, "")];
    for (name, password) in tries {
        let refused = attempt(&server.visitor(), name, password).expect(422);
        assert_holds(&refused.body, "The name or the password is wrong.");
        assert!(refused.cookies().is_empty() && !refused.body.contains(&right));
    }
    server.wait_for_log("a wrong password for an unknown name from 127.0.0.1");
    assert!(!server.log().contains("eve"));
    assert!(!attempt(&server.visitor(), "\"><script>", "").body.contains("\"><script>"));
}

#[test]
fn the_command_refuses_what_cannot_work() {
    let app = app(Setup::SQLITE).workflow("an error, which does not stand in the way");
    let refusal = |arguments: &[&str]| run(app.command("password").args(arguments)).expect(1).stderr;
    assert_holds(&refusal(&["bop"]), "has no agent `bop`; did you mean `bob`?");
    assert_holds(&refusal(&["bob"]), "a password has from 8 to 256 characters");
    assert_holds(&refusal(&["bob", "--remove"]), "`bob` has no password");
    let (binary, folder) = (built("mediator"), app.path());
    let environment = [("MEDIATOR", binary.to_str().unwrap()), ("APP", folder.to_str().unwrap())];
    let script = r#"! printf 'first line\nsecond\n' | "$MEDIATOR" password "$APP" bob 2>&1"#;
    assert_holds(&shell(script, environment), "cannot hold a line break");
    app.change_password("bob", "long enough");
}

#[track_caller]
fn attempt_from(browser: &Client, forwarded_for: &str, name: &str, password: &str) -> u16 {
    let request = browser.request("POST", "/sign-in").header("X-Forwarded-For", forwarded_for);
    request.form(&[("name", name), ("password", password)]).send().status
}

#[test]
fn guesses_are_throttled_even_at_once_and_under_made_up_addresses() {
    let server = app(Setup::SQLITE).serve();
    let familiar = server.signed_in("ada");
    for name in ["ada", "nobody"] {
        let statuses: Vec<_> = thread::scope(|scope| {
            let guess = |host| {
                let browser = server.visitor();
                scope.spawn(move || attempt_from(&browser, &format!("192.0.2.{host}"), name, "a guess"))
            };
            Vec::from_iter((0..12).map(guess)).into_iter().map(|guess| guess.join().unwrap()).collect()
        });
        assert_eq!([422, 429].map(|wanted| statuses.iter().filter(|status| **status == wanted).count()), [5, 7]);
    }
    let refused = attempt(&server.visitor(), "ada", &password("ada")).expect(429);
    assert!((1..=60).contains(&refused.header("Retry-After").unwrap().parse().unwrap()));
    assert_holds(&refused.body, "Too many attempts");

    // Her own browser is not shut out, and gains nothing under another name.
    attempt(&familiar, "ada", &password("ada")).expect(303);
    attempt(&familiar, "nobody", "a guess").expect(429);

    // A familiar browser has a stranger's turns as well, and no more.
    let bob = server.signed_in("bob");
    assert_eq!([(); 11].map(|()| attempt(&bob, "bob", "a guess").status)[9..], [422, 429]);
}

#[test]
fn behind_a_trusted_proxy_each_client_is_counted_alone() {
    let server = app(Setup::SQLITE).set("server.trusted_proxies", vec!["127.0.0.0/8"]).serve();
    server.app().set_password("ada");
    let guess = |host| attempt_from(&server.visitor(), &format!("192.0.2.{host}, 2001:db8::{host}"), "ada", "a guess");
    assert_eq!([1, 2, 3, 4, 5, 6].map(guess), [422, 422, 422, 422, 422, 429]);
    assert_eq!(attempt_from(&server.visitor(), "2001:db8:0:1::1", "ada", &password("ada")), 303);
}

#[test]
fn next_leads_only_to_this_server() {
    let server = app(Setup::SQLITE).serve();
    server.app().set_password("ada");
    let sent_away = server.visitor().get("/clerks.xsql?a=1&b=%20").expect(303);
    let form = server.visitor().get(sent_away.header("Location").unwrap()).expect(200);
    assert_holds(&form.body, r#"name="next" value="/clerks.xsql?a=1&amp;b=%20""#);

    let after = |next| {
        let fields = [("name", "ada"), ("password", &password("ada")), ("next", next)];
        server.visitor().post_form("/sign-in", &fields).expect(303).header("Location").unwrap().to_owned()
    };
    assert_eq!(after("/clerks.xsql?a=1"), "/clerks.xsql?a=1");
    for next in ["", "https://a.example/", "//a.example", "/\\a.example", "/\t/a.example", "javascript:0", "/\r\nA: b"]
    {
        assert_eq!(after(next), "/worklist", "{next}");
    }
}
