//! What a guest's browser is sent.

use super::*;

#[track_caller]
fn shows(reply: &Reply, html: &str) {
    assert!(reply.body.contains(html), "no `{html}` in {}", reply.body);
}

/// The hidden fields of a form, and these.
fn filled<'a>(form: &'a Reply, fields: &[(&'a str, &'a str)]) -> Vec<(&'a str, &'a str)> {
    let inputs = form.body.split("<input type=\"hidden\" name=\"").skip(1);
    let hidden = inputs.map(|rest| rest.split_once("\">").unwrap().0.split_once("\" value=\"").unwrap());
    hidden.chain(fields.iter().copied()).collect()
}

#[track_caller]
fn leads_to(reply: Reply) -> String {
    reply.expect(303).header("Location").unwrap().to_owned()
}

#[test]
fn a_form_that_is_sent_twice_takes_effect_once_and_leads_on() {
    let server = app(Setup::SQLITE).serve();
    let guest = server.visitor();
    let start = guest.get("/workflows/Apply").expect(200);
    let post = || leads_to(guest.post_form("/workflows/Apply", &filled(&start, &[("name", "<i>Eve")])));
    let details = post();
    assert_eq!(post(), details);
    assert_eq!(server.app().repository().row("select count(*) from mediator_instances"), "1");

    let form = guest.get(&details).expect(200);
    shows(&form, "&lt;i&gt;Eve");
    assert_eq!((form.header("Referrer-Policy"), form.header("Cache-Control")), (Some("same-origin"), Some("no-store")));
    let post = |city| guest.post_form(&details, &filled(&form, &[("city", city)]));
    let home = leads_to(post("Oslo"));
    assert_eq!([leads_to(post("Oslo")), leads_to(guest.get(&details))], [home.as_str(); 2]);
    post("Bergen").expect(409);

    let status = guest.get(&home).expect(200);
    shows(&status, "nothing for you to do");
    assert!(!status.body.contains("Review") && !status.body.contains("/guest/"), "{}", status.body);
}

#[test]
fn a_dead_link_says_why() {
    let server = app(Setup::SQLITE).serve();
    let (guest, started) = (server.visitor(), server.admin().start("Ask", "1", &Message::new()));
    let (reference, second) = (link(&started, "Reference"), link(&started, "Second"));
    let form = guest.get(&reference).expect(200);
    shows(&form, "&lt;b&gt;Bold");
    for _ in 0..2 {
        assert_eq!(leads_to(guest.post_form(&reference, &filled(&form, &[("honest", "true")]))), reference);
    }
    shows(&guest.get(&reference).expect(200), "We have received your entries");
    server.admin().post("/workflows/Ask/1/cancel", "").expect(200);
    shows(&guest.get(&second).expect(410), "This link has expired");
    shows(&guest.post_form(&second, &[]).expect(410), "This link has expired");
    shows(&guest.get(&second[..second.len() - 3]).expect(404), "This link does not work");
}

#[test]
fn only_a_public_process_has_a_public_form_and_its_posts_are_limited() {
    let server = app(Setup::SQLITE).set("guests.starts_per_address", 1).serve();
    let guest = server.visitor();
    for wftype in ["Ask", "Missing"] {
        assert_eq!(
            leads_to(guest.get(&format!("/workflows/{wftype}"))),
            format!("/sign-in?next=%2Fworkflows%2F{wftype}")
        );
    }
    let start = guest.get("/workflows/Apply");
    let post = || guest.post_form("/workflows/Apply", &filled(&start, &[("name", "Eve")]));
    post().expect(303);
    assert!(post().expect(429).header("Retry-After").is_some());
}

#[test]
fn a_guests_form_looks_up_in_public_pages_only() {
    let schema = "<xs:element xmlns:m='urn:mediator' name='open' type='xs:string' m:options='open.xsql' m:value='v'/>
                  <xs:element xmlns:m='urn:mediator' name='inner' type='xs:string' m:options='inner.xsql' m:value='v'/>";
    let app = driver::app(Setup::SQLITE).schema(schema);
    let app = app.page("open", "m:public='yes'", "<xsql:query>select 'for all' as v</xsql:query>");
    let app = app.page("inner", "", "<xsql:query>select 'for staff' as v</xsql:query>");
    let server = app.workflow("process P(in open : string, in inner : string) startedBy anyone {}").serve();
    shows(&server.signed_in("ada").get("/workflows/P"), "for staff");
    let form = server.visitor().get("/workflows/P").expect(200);
    shows(&form, "for all");
    assert!(!form.body.contains("for staff"));
}
