//! Passwords, sign-ins, issued tokens, OpenID Connect and writes from other sites.

mod cross_origin;
mod openid;
mod passwords;
mod provider;
mod removal;
mod screens;
mod sessions;
mod tokens;

use mediator_tests::{App, Client, Reply, Server, Setup};

/// `ada` has a token too, and `bob` has none.
fn app(setup: Setup) -> App {
    let who = "<xsql:include-param name='m:agent'/>";
    App::new(setup)
        .agent("ada", &["Clerk"])
        .set("agents.bob.roles", vec!["Manager"])
        .page("who", "m:public='yes'", who)
        .page("clerks", "m:roles='Clerk'", who)
}

/// Whom the server takes this client for; empty if for nobody.
#[track_caller]
fn who(client: &Client) -> String {
    client.get("/who.xsql").expect(200).text("/page").trim().to_owned()
}

/// The same, for another browser that has got hold of these cookies.
#[track_caller]
fn who_with(server: &Server, cookies: &str) -> String {
    let reply = server.anonymous().request("GET", "/who.xsql").header("Cookie", cookies).send();
    reply.expect(200).text("/page").trim().to_owned()
}

#[track_caller]
fn attempt(browser: &Client, name: &str, password: &str) -> Reply {
    browser.post_form("/sign-in", &[("name", name), ("password", password)])
}

#[track_caller]
fn assert_holds(text: &str, part: &str) {
    assert!(text.contains(part), "no `{part}` in {text}");
}

/// As if the agent had been taken out of `mediator.toml`.
fn remove_agent(app: &App, name: &str) {
    let mut config: toml::Table = app.read("mediator.toml").parse().unwrap();
    config["agents"].as_table_mut().unwrap().remove(name).unwrap();
    app.write("mediator.toml", config.to_string());
}
