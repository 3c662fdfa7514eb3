//! `mediator token`.

use mediator_tests::{App, Finished, Setup, eventually, mediator, on_each_database, run};

use super::{app, assert_holds, remove_agent, who};

on_each_database!(a_token_works_from_its_issue_until_it_is_revoked, a_token_ends_with_its_time_or_its_agent);

fn token(app: &App, verb: &str, arguments: &[&str]) -> Finished {
    run(mediator().args(["token", verb]).arg(app.path()).args(arguments))
}

#[track_caller]
pub fn issue(app: &App, arguments: &[&str]) -> String {
    token(app, "issue", arguments).expect(0).stdout.trim().to_owned()
}

fn a_token_works_from_its_issue_until_it_is_revoked(setup: Setup) {
    let app = app(setup);
    let server = app.serve();
    let secrets = [issue(&app, &["bob", "--label", "nightly import"]), issue(&app, &["ada", "--expires", "90d"])];
    let [bob, ada] = secrets.each_ref().map(|secret| server.client_with_token(secret));
    assert_eq!([&bob, &ada, &server.client("ada")].map(who), ["bob", "ada", "ada"]);

    let list = token(&app, "list", &[]).expect(0).stdout;
    let rows: Vec<Vec<_>> = list.lines().map(|line| line.split_whitespace().collect()).collect();
    assert_eq!((rows.len(), rows[1][1], &rows[1][3..]), (3, "bob", &["never", "nightly", "import"][..]), "{list}");
    assert!(rows[2][3] > rows[2][2], "{list}");
    let stored = app.repository().rows("select * from mediator_tokens").concat() + &list;
    assert!(secrets.iter().all(|secret| !stored.contains(&secret[9..])));

    assert_holds(&token(&app, "revoke", &[rows[1][0]]).expect(0).stdout, "of bob");
    bob.get("/worklist").problem(401, "unauthenticated");
    assert_eq!(who(&ada), "ada");
    assert_holds(&token(&app, "revoke", &[rows[1][0]]).expect(1).stderr, "no issued token has this id");
}

fn a_token_ends_with_its_time_or_its_agent(setup: Setup) {
    let app = app(setup);
    let (brief, lasting) = (issue(&app, &["ada", "--expires", "1ms"]), issue(&app, &["bob"]));
    let server = app.serve();
    let status = |secret: &str| server.client_with_token(secret).get("/worklist").status;
    eventually("the token to expire", || (status(&brief) == 401).then_some(()));
    assert_eq!([status(&lasting), status(&format!("{lasting}x"))], [200, 401]);
    remove_agent(&app, "bob");
    server.restart();
    assert_eq!(status(&lasting), 401);
}

#[test]
fn the_command_refuses_what_cannot_work() {
    let app = app(Setup::SQLITE);
    assert_holds(&token(&app, "issue", &["eve"]).expect(1).stderr, "has no agent `eve`");
    assert_holds(&token(&app, "issue", &["ada", "--label", "a\nb"]).expect(1).stderr, "line break");
    assert_holds(&token(&app, "issue", &["ada", "--expires", "soon"]).expect(2).stderr, "such as 90d");
    assert_eq!(token(&app, "list", &[]).expect(0).stdout.lines().count(), 1);
}

#[test]
fn the_command_migrates_no_file_that_a_server_is_using() {
    let app = app(Setup::SQLITE);
    let _server = app.serve();
    app.repository().run("update mediator_repository set format = 2");
    assert_holds(&token(&app, "list", &[]).expect(1).stderr, "another server is using it");
}
