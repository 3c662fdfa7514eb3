//! What the history says has changed, and whose doing that was.

use super::*;

on_each_database!(each_change_stands_with_its_cause, a_push_shows_what_the_source_added);

/// `KIND PATH BEFORE>AFTER` for each change.
fn changes(history: &Reply) -> Vec<String> {
    let describe = |n: usize| {
        let part = |name| history.find(&format!("(event/change)[{n}]/{name}")).unwrap_or("-".into());
        format!("{} {} {}>{}", part("../@kind"), part("@path"), part("@before"), part("@after"))
    };
    (1..=history.count("event/change")).map(describe).collect()
}

fn each_change_stands_with_its_cause(setup: Setup) {
    let body = "variables ok : boolean = false(); openDocument(c, 7);
        activity Edit(inout c, out ok) by role Clerk;
        set $c/credit = 60;";
    for_each(shop(setup), &["refresh immediatePush"], body, |_, instance| {
        outside(instance, "phone = '222'");
        instance.fetch("Edit");
        instance.perform("Edit", &fields("<city>Bergen</city><credit>50.0</credit>").variable("ok", true));
        instance.completed();

        let changes = changes(&instance.history());
        assert_eq!(changes[..3], ["changed ok ->false", "pulled c/id ->7", "pulled c/name ->Ann"]);
        assert_eq!(
            changes[7..10],
            ["pulled c/phone 111>222", "activity-completed ok false>true", "activity-completed c/city Oslo>Bergen"]
        );
        assert!(changes.len() == 11 && changes[10].starts_with("pushed c/credit 50"), "{changes:?}");
    });
}

fn a_push_shows_what_the_source_added(setup: Setup) {
    let body = "set $c/id = 8; set $c/name = 'Bo'; forcePush(c);";
    for_each(shop(setup), &["doNotRefresh pushOnDemand"], body, |_, instance| {
        instance.completed();
        let history = instance.history();
        assert_eq!(changes(&history)[..2], ["changed c/id ->8", "changed c/name ->Bo"]);
        assert_eq!(history.texts("event[@kind = 'pushed']/change/@path"), ["c/credit", "c/active"]);
    });
}

fn history_of(body: &str) -> Reply {
    let script = format!("process P(in d : any) {{ {body} }}");
    let server = driver::app(Setup::SQLITE).workflow(&script).serve();
    let instance = Instance::start_with(&server, "P", &document("<d><row n='1'>a</row><row>b</row></d>"));
    instance.completed();
    instance.history()
}

#[test]
fn edits_name_the_values_that_they_change() {
    let history = history_of(
        "set $d/row[1] = '<b>'; set $d/row[2]/@n = 2; append $d/row = 'c'; remove $d/row[1]; set $d/new/deep = 1;",
    );
    assert_eq!(
        changes(&history),
        [
            "started d/row[1] ->a",
            "started d/row[1]/@n ->1",
            "started d/row[2] ->b",
            "changed d/row[1] a>-",
            "changed d/row[2]/@n ->2",
            "changed d/row[3] ->c",
            "changed d/row[1]/@n 1>-",
            "changed d/new/deep ->1",
        ]
    );
}

#[test]
fn a_loop_leaves_a_bounded_history() {
    let counted = history_of("variables i : integer = 0; while $i < 5000 { set $i = $i + 1; }");
    assert_eq!(changes(&counted)[3..], ["changed i ->0", "changed i 0>5000"]);
    assert_eq!(counted.count("event[@truncated]"), 0);

    let grown = history_of("variables i : integer = 0; while $i < 5000 { set $i = $i + 1; append $d/row = $i; }");
    assert_eq!(grown.count("event[@truncated = 'true']/change"), 100);

    let tested = history_of(
        "variables i : integer = 0; while $i < 2000 { set $i = $i + 1; set $d/i = $i; if $d/i = 0 { end; } }",
    );
    assert_eq!(tested.count("event/change"), 1_000);
    assert!(tested.count("event[@truncated = 'true']") > 0);
}

#[test]
fn replaying_the_changes_of_random_edits_gives_the_document() {
    const PATHS: [&str; 5] = ["d/a", "d/b", "d/@n", "d/g/x", "d/g/y"];
    let mut random = fastrand::Rng::with_seed(driver::seed());
    let mut statement = || {
        let (path, value) = (PATHS[random.usize(..PATHS.len())], random.u8(..3));
        match random.u8(..6) {
            0 => format!("remove ${path};"),
            1 => "if $d/a = 1 { wait 1ms; }".to_owned(),
            _ => format!("set ${path} = {value};"),
        }
    };
    let body: String = (0..200).map(|_| statement()).collect();
    let server = driver::app(Setup::SQLITE).workflow(&format!("process P(in d : any) {{ {body} }}")).serve();
    let instance = Instance::start_with(&server, "P", &document("<d><a>0</a><g><x>0</x><kept>0</kept></g></d>"));
    let (end, history) = (instance.completed(), instance.history());

    let mut values = std::collections::BTreeMap::new();
    for n in 1..=history.count("event/change") {
        let part = |name| history.find(&format!("(event/change)[{n}]/@{name}"));
        assert_eq!(values.insert(part("path").unwrap(), part("after")).flatten(), part("before"), "change {n}");
    }
    for path in PATHS {
        assert_eq!(values.remove(path).flatten(), end.find(&format!("business-data/{path}")), "{path}");
    }
}

#[test]
fn many_branches_say_once_that_their_changes_are_left_out() {
    let script = "process P(in d : any) { documents log : any;
        parallel for $row in $d/row { append $log/row = $row; activity Check() by role Clerk; } }";
    let server = driver::app(Setup::SQLITE).workflow(script).serve();
    let rows = format!("<d>{}</d>", "<row>a</row>".repeat(1_000));
    let history = Instance::start_with(&server, "P", &document(&rows)).history();
    assert_eq!(history.count("event/change"), 1_000);
    assert_eq!(history.texts("event[@truncated]/@kind"), ["started", "changed"]);
}
