//! What becomes of the password and the tokens of an agent who leaves the configuration.

use mediator_tests::{App, Server, Setup, on_each_database, password};

use super::tokens::issue;
use super::{app, attempt, remove_agent};

on_each_database!(a_new_agent_inherits_nothing_from_a_removed_namesake);

const WORK: [u16; 2] = [303, 200];
const ENDED: [u16; 2] = [422, 401];

/// Sets a password, and returns a new token.
fn equip(app: &App, agent: &str) -> String {
    app.change_password(agent, &password(agent));
    issue(app, &[agent])
}

fn credentials(server: &Server, agent: &str, token: &str) -> [u16; 2] {
    let signing_in = attempt(&server.visitor(), agent, &password(agent));
    [signing_in.status, server.client_with_token(token).get("/worklist").status]
}

fn stop_and_start(server: &Server) {
    server.stop();
    server.restart();
}

fn a_new_agent_inherits_nothing_from_a_removed_namesake(setup: Setup) {
    let app = app(setup);
    let server = app.serve();
    let [ada, bob] = ["ada", "bob"].map(|agent| equip(&app, agent));
    // No server ever has this one.
    let eve = equip(&app.clone().agent("eve", &[]), "eve");
    remove_agent(&app, "eve");
    // The second time, the configuration is one that has been served before.
    let mut tokens = vec![bob];
    for _ in 0..2 {
        remove_agent(&app, "bob");
        stop_and_start(&server);
        server.wait_for_log("`bob` is no longer an agent");
        app.clone().agent("bob", &["Clerk"]);
        stop_and_start(&server);
        assert!(tokens.iter().all(|token| credentials(&server, "bob", token) == ENDED));
        tokens.push(equip(&app, "bob"));
    }
    app.agent("eve", &[]);
    stop_and_start(&server);
    assert_eq!(credentials(&server, "eve", &eve), ENDED);
    assert_eq!([credentials(&server, "ada", &ada), credentials(&server, "bob", &tokens[2])], [WORK; 2]);
}

#[test]
fn a_node_with_an_older_configuration_ends_nothing() {
    let app = app(Setup::POSTGRES);
    let (behind, ahead) = (app.serve(), app.serve());
    let older = app.read("mediator.toml");
    let eve = equip(&app.clone().agent("eve", &[]), "eve");
    let newer = app.read("mediator.toml");
    let restart = |server, configuration| {
        app.write("mediator.toml", configuration);
        stop_and_start(server);
    };
    restart(&behind, &older);
    restart(&ahead, &newer);
    restart(&behind, &older);
    assert_eq!(credentials(&ahead, "eve", &eve), WORK);
    ahead.stop();
    restart(&behind, &older);
    app.write("mediator.toml", &newer);
    ahead.restart();
    assert_eq!([&ahead, &behind].map(|node| credentials(node, "eve", &eve)), [WORK, ENDED]);
}

#[test]
fn an_agent_is_removed_when_the_last_node_lets_go() {
    let app = app(Setup::POSTGRES);
    let (first, last) = (app.serve(), app.serve());
    let bob = equip(&app, "bob");
    remove_agent(&app, "bob");
    stop_and_start(&first);
    assert_eq!([&first, &last].map(|node| credentials(node, "bob", &bob)), [ENDED, WORK]);
    stop_and_start(&last);
    app.agent("bob", &[]);
    stop_and_start(&first);
    assert_eq!(credentials(&first, "bob", &bob), ENDED);
}
