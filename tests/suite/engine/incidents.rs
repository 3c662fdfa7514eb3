//! What nobody catches.

use super::*;

on_each_database!(a_retry_succeeds_once_the_source_is_mended, a_loop_on_a_source_can_be_cancelled);

#[test]
fn an_incident_stops_only_its_own_branch() {
    let server = serve(
        "process P(out share : decimal) {
           variables people : integer = 0;
           parallel {
             branch { set $share = 10 div $people; }
             branch { activity Count(out people) by role Clerk; }
           }
         }",
    );
    let instance = Instance::start(&server, "P");
    let incident = instance.expect_incident("ExpressionError", "zero");
    assert_eq!(incident.text("@place"), "workflows/main.wdlx:4:23");
    assert_eq!(instance.retry().texts("incident/@id"), [incident.text("@id")]);

    let counted = instance.perform("Count", &variable("people", 4));
    assert_eq!((counted.state().as_str(), counted.count("incident")), ("running", 1));
    server.restart();
    let ended = instance.retry();
    assert_eq!([ended.state(), ended.variable("share")], ["completed", "2.5"]);
    server.admin().get(&incident.text("@href")).problem(404, "not-found");
}

fn a_retry_succeeds_once_the_source_is_mended(setup: Setup) {
    let script = "process P(in ids : any) {
          parallel for $id in $ids/id {
            documents item : any accessedBy stock;
            openDocument(item, $id);
            set $item/count = $item/count - 1;
          }
        }";
    let server = app(setup, script).serve();
    let instance = Instance::start_with(&server, "P", &document("<ids><id>3</id><id>2</id><id>1</id></ids>"));
    let stock = || server.db().rows("select count from stock order by id");
    assert_eq!(instance.show().texts("incident/@exception"), ["MissingOriginal", "SourceFailure"]);
    assert_eq!(stock(), ["4", "0"]);

    server.db().run("insert into stock values (3, 30); update stock set count = 20 where id = 2");
    assert_eq!(instance.retry().texts("incident/@exception"), ["SourceFailure"]);
    assert_eq!(instance.retry().state(), "completed");
    assert_eq!(stock(), ["4", "19", "29"]);
}

#[test]
fn a_runaway_becomes_an_incident_that_no_script_catches() {
    let server = serve(
        "process Loop() { call Guarded(); }
         process Guarded() { while true() { try { states { state Spin { goto Spin; } } } catch Exception { } } }
         process Recursion() { try { call Recursion(); } catch Exception { } }
         process Nesting() { documents d : any; set $d/x = 1; while true() { set $d/x = $d; } }
         process Heavy() {
           variables text : string = 'x';
           while string-length($text) < 4000000 { set $text = concat($text, $text); }
           while starts-with($text, 'x') { }
         }",
    );
    for (wftype, cause) in
        [("Loop", "statements"), ("Recursion", "calls"), ("Nesting", "deep"), ("Heavy", "statements")]
    {
        let instance = Instance::start(&server, wftype);
        instance.expect_incident("LimitExceeded", cause);
        let cancelled = instance.control("cancel");
        assert_eq!((cancelled.state().as_str(), cancelled.count("incident")), ("cancelled", 0));
    }
    assert_eq!(server.admin().get("/incidents").count("incident"), 0);
}

#[test]
fn a_runaway_does_not_stop_its_siblings() {
    let spin = "states { state Spin { goto Spin; } }";
    let server = serve(&format!(
        "process P() {{
           documents item : any accessedBy stock;
           parallel {{
             branch {{ {spin} }}
             branch {{ openDocument(item, 1); activity First(in item) by role Clerk; }}
             branch {{ {spin} }}
             branch {{ activity Second() by role Clerk; }}
           }}
         }}
         process Relapsing() {{
           while true() {{
             try {{ parallel {{ branch {{ {spin} }} branch {{ raise Timeout; }} }} }} catch Timeout {{ }}
           }}
         }}"
    ));
    let shown = Instance::start(&server, "P").show();
    assert_eq!(shown.texts("incident/@exception"), ["LimitExceeded"; 2]);
    assert_eq!(shown.activities(), ["First", "Second"]);
    Instance::start(&server, "Relapsing").expect_incident("LimitExceeded", "statements");
}

#[test]
fn endless_recursion_through_forks_stops_after_ten_incidents() {
    let server = serve("process P() { parallel { branch { call P(); } branch { call P(); } } }");
    let instance = Instance::start(&server, "P");
    assert_eq!(instance.show().texts("incident/@exception"), ["LimitExceeded"; 10]);
    assert_eq!(instance.control("cancel").state(), "cancelled");
    assert_eq!(server.admin().get("/incidents").count("incident"), 0);
}

fn a_loop_on_a_source_can_be_cancelled(setup: Setup) {
    let script = "process P() {
          documents item : any accessedBy stock;
          openDocument(item, 2);
          while true() { set $item/count = $item/count + 1; }
        }";
    let server = app(setup, script).set("limits.answer_wait", "0s").serve();
    let instance = Instance::start(&server, "P");
    let count = || server.db().row("select count from stock where id = 2");
    eventually("the loop to run", || (count().len() > 1).then_some(()));
    let cancelled = instance.control("cancel");
    assert_eq!([cancelled.state(), cancelled.field("item/count")], ["cancelled".to_owned(), count()]);
}
