//! PostgreSQL over TLS. Its certificate is for `localhost` alone.

use std::{env, fs};

use mediator_tests::{App, Database, Plugin, Setup};

use crate::refunds::{REVIEW, app, change, first_customer, under_review};

fn app_with_authority(plugin: Plugin) -> App {
    let authority = fs::read(env::var("MEDIATOR_TEST_POSTGRES_CA").unwrap()).unwrap();
    app(Setup { plugin, ..Setup::POSTGRES }).file("ca.crt", authority)
}

fn verified(app: &App, database: &Database, host: &str) -> String {
    let authority = app.path().join("ca.crt");
    format!("{}?sslmode=verify-full&sslrootcert={}", database.url().replace("127.0.0.1", host), authority.display())
}

#[test]
fn source_and_repository_verify_the_server() {
    for plugin in [Plugin::Linked, Plugin::Loaded] {
        let app = app_with_authority(plugin);
        let [source, repository] = [app.db(), app.repository()].map(|database| verified(&app, database, "localhost"));
        let server = under_review(app.set("sources.db.url", source).set("repository.url", repository));
        server.client("manager").complete(REVIEW, &change("<city>Bergen</city>")).expect(200);
        assert_eq!(first_customer(&server), "Bergen|555 01|10");
        let encrypted = "select distinct ssl from pg_stat_ssl join pg_stat_activity using (pid)
                         where datname = current_database() and application_name = 'mediator'";
        assert_eq!([server.db().row(encrypted), server.app().repository().row(encrypted)], ["t", "t"]);
    }
}

#[test]
fn a_source_with_another_name_is_not_trusted() {
    let app = app_with_authority(Plugin::Linked).page("one", "", "<xsql:query>select 1 as n</xsql:query>");
    let url = verified(&app, app.db(), "127.0.0.1");
    let server = app.set("sources.db.url", url).serve();
    server.admin().get("/one.xsql").problem(503, "source-unavailable").mentions("TLS");
    server.wait_for_log("certificate");
}

#[test]
fn a_repository_with_another_name_is_not_trusted() {
    let app = app_with_authority(Plugin::Linked);
    let url = verified(&app, app.repository(), "127.0.0.1");
    let refusal = app.set("repository.url", url).refusal();
    assert!(refusal.contains("repository") && refusal.contains("certificate"), "{refusal}");
}
