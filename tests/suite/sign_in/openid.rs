//! Signing in at an OpenID provider.

use mediator_tests::{Client, Message, Reply, Setup, eventually, on_each_database, shell};
use serde_json::json;

use super::provider::Provider;
use super::{app, assert_holds, remove_agent, who};

on_each_database!(a_person_has_the_roles_that_the_mapping_gives_now);

/// Gives the address at the provider.
#[track_caller]
fn leave(browser: &Client) -> String {
    browser.get("/sign-in/company/start?next=/clerks.xsql").expect(303).header("Location").unwrap().to_owned()
}

#[track_caller]
fn sign_in(browser: &Client, provider: &Provider, subject: &str) -> Reply {
    browser.get(&provider.answer(&leave(browser), ("sub", subject)))
}

/// The value of a parameter that is in URL-safe Base64.
#[track_caller]
fn parameter<'a>(text: &'a str, name: &str) -> &'a str {
    let rest = text.split_once(&format!("&{name}=")).unwrap().1;
    rest.split(|character: char| !character.is_ascii_alphanumeric() && !"-_".contains(character)).next().unwrap()
}

fn a_person_has_the_roles_that_the_mapping_gives_now(setup: Setup) {
    let provider = Provider::started();
    provider.set_user("u1", json!({"groups": ["office", "admin", "Manager", "ops"]}));
    let server = provider.serving(app(setup)).serve();
    let browser = server.visitor();
    let is_admin = || browser.get("/incidents").status == 200;
    assert_eq!(sign_in(&browser, &provider, "u1").expect(303).header("Location"), Some("/clerks.xsql"));
    assert_eq!(who(&browser), "company:u1");
    browser.get("/clerks.xsql").expect(200);
    assert!(!is_admin());

    let app = server.app().clone().set("providers.company.roles.ops", vec!["admin"]);
    let app = app.set("providers.company.roles.office", vec!["Manager"]);
    server.restart();
    browser.get("/clerks.xsql").expect(403);
    assert!(is_admin());

    app.set("providers.company.issuer", format!("{}/another", provider.issuer));
    server.restart();
    assert_eq!(who(&browser), "");
}

#[test]
fn only_a_linked_subject_becomes_an_agent() {
    let provider = Provider::started();
    let app = provider.serving(app(Setup::SQLITE)).set("providers.company.agents.u7", "bob");
    let server =
        app.set("providers.company.name_claim", "email").set("providers.company.roles_claim", "realm.roles").serve();
    let outcome = |subject, email: &str, verified: bool, role: &str| {
        provider.set_user(subject, json!({"email": email, "email_verified": verified, "realm": {"roles": [role]}}));
        let browser = server.visitor();
        (sign_in(&browser, &provider, subject).status, who(&browser))
    };
    assert_eq!(outcome("u1", "eve@a.example", true, "office"), (303, "company:eve@a.example".into()));
    assert_eq!(outcome("admin", "admin", true, "office"), (303, "company:admin".into()));
    assert_eq!(outcome("u2", "u7", true, "office"), (303, "company:u7".into()));
    assert_eq!(outcome("u3", "eve@a.example", false, "office"), (403, String::new()));
    server.wait_for_log("the claim `email` is missing, unverified");
    assert_eq!(outcome("u4", "a\nb", true, "office"), (403, String::new()));
    assert_eq!(outcome("u5", "sam@a.example", true, "admin"), (403, String::new()));
    server.wait_for_log("no role is mapped to the claim `realm.roles`, [\"admin\"]");

    // Without the claims in the ID token, UserInfo is asked for them.
    assert!(!provider.heard().contains("GET /userinfo"));
    let browser = server.visitor();
    sign_in(&browser, &provider, "u7").expect(303);
    assert_eq!(who(&browser), "bob");
    assert_holds(&provider.heard(), "GET /userinfo");
    remove_agent(server.app(), "bob");
    assert_holds(&server.app().check().expect(1).stdout, "`providers.company.agents.u7` names no agent");
}

#[test]
fn an_answer_counts_once_and_only_for_the_browser_that_asked() {
    let provider = Provider::started();
    provider.set_user("u1", json!({"groups": "office"}));
    let server = provider.serving(app(Setup::SQLITE)).serve();
    let (browser, other) = (server.visitor(), server.visitor());
    let address = leave(&browser);
    let (way_back, ticket) = (provider.answer(&address, ("sub", "u1")), browser.cookies());
    other.get(&way_back).expect(400);
    leave(&other);
    other.get(&way_back).expect(400);
    browser.get(&way_back.replace("state=", "state=x")).expect(400);
    browser.get(&way_back).expect(303);
    other.request("GET", &way_back).header("Cookie", &ticket).send().expect(502);

    // This provider does not check PKCE itself.
    let heard = provider.heard();
    let challenge = "printf %s \"$VERIFIER\" | openssl dgst -sha256 -binary | openssl base64 | tr +/ -_ | tr -d '=\\n'";
    assert_eq!(
        shell(challenge, [("VERIFIER", parameter(&heard, "code_verifier"))]),
        parameter(&address, "code_challenge")
    );
    assert_eq!(parameter(&address, "code_challenge_method"), "S256");

    for (right, wrong, cause) in
        [("nonce=", "nonce=x", "nonce mismatch"), ("=mediator&", "=another&", "trading the code")]
    {
        other.get(&provider.answer(&leave(&other).replace(right, wrong), ("sub", "u1"))).expect(502);
        server.wait_for_log(cause);
    }
    let denied = provider.answer(&leave(&other), ("action", "deny"));
    assert_holds(&other.get(&denied).body, "Your provider did not sign you in");
    other.get("/sign-in/another/start").expect(404);
    assert_eq!([&browser, &other].map(who), ["company:u1", ""]);
}

#[test]
fn a_provider_may_be_down_and_come_back_with_new_keys() {
    let provider = Provider::stopped();
    let server = provider.serving(app(Setup::SQLITE)).serve();
    assert_eq!(who(&server.signed_in("ada")), "ada");
    let browser = server.visitor();
    assert_holds(&browser.get("/sign-in/company/start").expect(502).body, "does not work at the moment");
    server.wait_for_log("provider `company`: discovery");
    for round in 1..=2 {
        provider.start();
        provider.set_user("u1", json!({"groups": ["office"]}));
        sign_in(&browser, &provider, "u1").expect(303);
        sign_in(&browser, &provider, "u1").expect(303);
        assert_eq!(provider.heard().matches("GET /jwks").count(), round);
    }
}

#[test]
fn check_knows_mapped_roles_and_refuses_unsafe_settings() {
    let provider = Provider::stopped();
    let app = || provider.serving(app(Setup::SQLITE));
    let audit = app().workflow("process Audit() startedBy role Auditor { end; }").page("a", "m:roles='Auditor'", "");
    assert_holds(&audit.check().stdout, "Auditor");
    assert_holds(&audit.set("providers.company.roles.audit", vec!["Auditor"]).check().stdout, "no problems");
    for (key, value, message) in [
        ("providers.company.issuer", "http://id.example", "is not an https URL"),
        ("agents.company:u1.token", "t", "the name of the agent `company:u1`"),
        ("providers.a:b.label", "x", "cannot be a provider's name"),
        ("providers.company.roles.office", "Clerk", "is not a list"),
        ("providers.company.client_secrt", "a secret", "did you mean `client_secret`"),
        ("server.url", "https://a.example/mediator", "is not an origin"),
        ("server.trusted_proxies", "proxy.example", "is not an IP address or a network"),
        ("sign_in.idle", "0s", "is not a duration"),
    ] {
        let report = app().set(key, value).check().expect(1).stdout;
        assert_holds(&report, message);
        assert!(!report.contains("a secret"), "{report}");
    }
}

#[test]
fn a_persons_claims_last_as_long_as_their_sign_in() {
    let provider = Provider::started();
    let script = "process Task() { activity Do() by role Clerk; }";
    let server = provider.serving(app(Setup::SQLITE)).file("workflows/task.wdlx", script).serve();
    let [_stays, leaves] = ["u1", "u2"].map(|subject| {
        provider.set_user(subject, json!({"groups": ["office"]}));
        let browser = server.visitor();
        sign_in(&browser, &provider, subject).expect(303);
        let activity = server.admin().start("Task", subject, &Message::new()).expect(201).href("Do");
        browser.post_form(&format!("{activity}/claim"), &[]).expect(303);
        browser
    });
    leaves.post_form("/sign-out", &[]).expect(303);
    // Claims are reviewed at the start, in the order of their holders' names.
    server.restart();
    let is_released =
        |wfid| server.admin().get(&format!("/workflows/Task/{wfid}/history")).count("*[@kind = 'released']") == 1;
    eventually("the claim to end", || is_released("u2").then_some(()));
    assert!(!is_released("u1"));
}
