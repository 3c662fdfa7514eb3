//! An instance's path and position on its diagram.

use mediator_tests::*;

use crate::driver::{self, Instance, document, variable};

struct Diagram(Xml);

impl Diagram {
    fn of(instance: &Instance) -> Self {
        let screen = instance.signed_in("admin").get(&instance.path).expect(200).body.clone();
        let start = screen[..screen.find("class=\"diagram\"").unwrap()].rfind("<svg").unwrap();
        Self(Xml::new(screen[start..].split_inclusive("</svg>").next().unwrap().to_owned()))
    }

    /// The first line of each shape in a state, in order of the alphabet.
    fn shapes(&self, state: &str) -> Vec<String> {
        let mut lines = self.0.texts(&format!("*[contains(@class, 'is-{state}')]/*[local-name() = 'text'][1]"));
        lines.sort();
        lines
    }

    fn followed_labels(&self) -> Vec<String> {
        self.0.texts("*[contains(@class, 'is-followed')]/*[local-name() = 'text']")
    }

    fn badges(&self) -> Vec<String> {
        self.0.texts("*/*[@class = 'diagram-badge']")
    }
}

fn serve(script: &str) -> Server {
    driver::app(Setup::SQLITE).workflow(script).serve()
}

#[test]
fn only_the_way_that_was_taken_is_marked() {
    let server = serve(
        "process P() { variables ok : boolean;
           activity Ask(out ok) by role Clerk;
           if $ok { activity Extra() by role Clerk; }
           activity Last() by role Clerk; }",
    );
    let instance = Instance::start(&server, "P");
    let diagram = Diagram::of(&instance);
    assert_eq!((diagram.shapes("reached"), diagram.shapes("current")), (vec!["Start".into()], vec!["Ask".into()]));

    instance.perform("Ask", &variable("ok", false));
    let diagram = Diagram::of(&instance);
    assert_eq!(diagram.shapes("reached"), ["$ok", "Ask", "Start"]);
    assert_eq!(diagram.followed_labels(), ["no"]);
    assert_eq!(diagram.0.text("@aria-label"), "Diagram of P. Now at: Last");

    instance.pass("Last");
    let diagram = Diagram::of(&instance);
    assert_eq!(diagram.shapes("reached"), ["$ok", "Ask", "End", "Last", "Start"]);
    assert!(diagram.badges().is_empty());
}

#[test]
fn branches_are_counted_and_a_sleeping_one_stands_at_its_wait() {
    let server = serve(
        "process P(in list : any) {
           parallel for $row in $list/row { activity Check(in row) by role Clerk; }
           wait 1d;
           activity After() by role Clerk; }",
    );
    let instance = Instance::start_with(&server, "P", &document("<list><row/><row/></list>"));
    assert_eq!(Diagram::of(&instance).badges(), ["now 2"]);
    instance.pass("Check");
    instance.pass("Check");
    let diagram = Diagram::of(&instance);
    assert_eq!(diagram.shapes("current"), ["wait 1 d"]);
    assert_eq!(diagram.shapes("reached"), ["Check", "Start", "all done", "in parallel, for each row"]);
    assert!(diagram.followed_labels().is_empty());

    let empty = Instance::start_with(&server, "P", &document("<list/>"));
    assert_eq!(Diagram::of(&empty).followed_labels(), ["none"]);
}

#[test]
fn a_handler_and_an_incident_are_marked() {
    let server = serve(
        "exception Lost;
         process P() {
           wait 1ms;
           try { activity Slow() by role Clerk within 1ms; activity Never() by role Clerk; }
           catch Timeout { raise Lost; } }",
    );
    let instance = Instance::start(&server, "P");
    instance.expect_incident("Lost", "raised");
    let diagram = Diagram::of(&instance);
    assert_eq!(diagram.shapes("reached"), ["Slow", "Start", "on Timeout", "wait 1 ms"]);
    assert_eq!(diagram.shapes("failed"), ["raise Lost"]);
    assert_eq!(diagram.0.count("*[contains(@class, 'is-followed')]"), 4);
}
