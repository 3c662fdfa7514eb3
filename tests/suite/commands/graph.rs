//! `mediator graph`.

use mediator_tests::{App, Finished, Setup, Xml, run};

fn graph(app: &App, arguments: &[&str]) -> Finished {
    run(app.command("graph").args(arguments))
}

fn drawn(script: &str) -> Xml {
    let app = App::new(Setup::SQLITE).agent("ada", &["Clerk"]).workflow(script);
    Xml::new(graph(&app, &[]).expect(0).stdout)
}

/// The first line of each shape of a kind, in order of the alphabet.
fn shapes(svg: &Xml, kind: &str) -> Vec<String> {
    let mut lines = svg.texts(&format!("//*[contains(@class, 'diagram-{kind}')]/*[local-name() = 'text'][1]"));
    lines.sort();
    lines
}

#[test]
fn every_activity_of_an_example_is_drawn() {
    let svg = Xml::new(graph(&App::example("credit", Setup::SQLITE), &["Credit"]).expect(0).stdout);
    assert_eq!(svg.text("namespace-uri(/*)"), "http://www.w3.org/2000/svg");
    assert_eq!(shapes(&svg, "activity"), ["Accept", "Check application", "Check credibility", "Reject", "Validate"]);
    assert_eq!(shapes(&svg, "event"), ["on MissingOriginal"]);
}

#[test]
fn each_construct_has_its_shape() {
    let svg = drawn(
        "exception Stop;
        process All(in list : any) {
          variables n : integer = 0, text : string = '<b>&';
          parallel for $item in $list/* { activity Look(in item, in text) by role Clerk within 90m; }
          try { while $n < 3 { wait 5s; set $n = $n + 1; } raise Stop; } catch Stop { call All(in list); }
          await $n > 5;
        }",
    );
    assert_eq!(shapes(&svg, "gateway"), ["all done", "in parallel, for each item"]);
    assert_eq!(shapes(&svg, "event"), ["on Stop", "raise Stop", "wait 5 s", "wait until"]);
    assert_eq!(shapes(&svg, "decision"), ["$n < 3"]);
    assert_eq!(shapes(&svg, "call"), ["All"]);
    assert_eq!(shapes(&svg, "automatic"), ["set $n = $n + 1", "set $n = 0"]);
    assert_eq!(svg.count("//*[. = \"set $text = '<b>&'\"]"), 1);
    assert_eq!(svg.count("//*[. = 'Clerk, within 90 min']"), 1);
}

#[test]
fn each_branch_that_raises_has_an_arrow_to_the_handler_around_it() {
    let svg = drawn(
        "process P() { try { parallel {
           branch { activity Ask() by role Clerk within 1h; }
           branch { parallel { branch { raise Timeout; } branch { raise Exception; } } }
         } } catch Timeout { } }",
    );
    assert_eq!(svg.count("//*[@stroke-dasharray]"), 2);
}

#[test]
fn jumps_that_lead_nowhere_are_drawn_as_such() {
    let svg = drawn("process Spin() { activity A() by role Clerk; states { state S { goto S; } } }");
    assert_eq!((shapes(&svg, "activity").len(), shapes(&svg, "end").len()), (1, 0));
}

#[test]
fn the_process_is_named_unless_it_is_the_only_one() {
    let app = App::new(Setup::SQLITE).workflow("process One() {} process Two id \"2\" () {}");
    assert!(graph(&app, &[]).expect(1).stderr.contains("name one of One, Two"));
    assert!(graph(&app, &["Twoo"]).expect(1).stderr.contains("`Two`"));
    assert_eq!(graph(&app, &["2"]).expect(0).stdout, graph(&app, &["Two"]).expect(0).stdout);
}
