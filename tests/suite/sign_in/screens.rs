//! Signing in and out in a real browser.

use mediator_tests::{Browser, Setup, keys, password};
use serde_json::json;

use super::app;
use super::provider::Provider;

#[test]
fn a_person_mistypes_signs_in_and_signs_out() {
    let server = app(Setup::SQLITE).serve();
    server.app().set_password("ada");
    let browser = Browser::without_javascript(&server);
    browser.open("/worklist");
    browser.check_screen("sign-in");
    browser.field("Name").fill("ada");
    browser.field("Password").fill("mistyped");
    browser.target("Sign in").follow();
    browser.wait_for_text("The name or the password is wrong.");
    browser.check_screen("sign-in-refused");
    assert_eq!([browser.field("Name").value(), browser.field("Password").value()], ["ada", ""]);

    browser.field("Password").fill(&password("ada"));
    browser.navigating(|| browser.field("Password").type_keys(keys::ENTER));
    assert_eq!(browser.path(), "/worklist");
    browser.target("Sign out").follow();
    browser.wait_for_text("You have signed out.");
    browser.open("/worklist");
    assert!(browser.path().starts_with("/sign-in"));
}

#[test]
fn a_person_signs_in_at_a_provider_on_another_site() {
    let provider = Provider::started();
    provider.set_user("u1", json!({"groups": ["office"], "email": "eve@example.com", "email_verified": true}));
    let app = provider.serving(app(Setup::SQLITE)).set("providers.company.label", "Example Ltd");
    // Under another name it is another site, from which the cookies must still come back.
    let app = app.set("providers.company.issuer", provider.issuer.replace("127.0.0.1", "localhost"));
    let server = app.env("NO_PROXY", "localhost").set("providers.company.name_claim", "email").serve();
    let browser = Browser::new(&server);
    browser.open("/worklist");
    browser.check_screen("sign-in-provider");
    browser.target("Continue with Example Ltd").follow();
    browser.find("input[name=sub]").fill("u1");
    browser.target("Authorize").follow();
    browser.wait_for_text("eve@example.com");
    assert_eq!(browser.path(), "/worklist");
}
