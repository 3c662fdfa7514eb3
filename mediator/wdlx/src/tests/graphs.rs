use mediator_document::OnConflict;
use mediator_engine::Definition;
use mediator_engine::graph::*;

use super::{REFUND, SCHEMAS, compile_one};

fn graph(text: &str) -> Graph {
    let (graph, found) = compile_one(text);
    assert_eq!(found, []);
    Definition::new(graph.unwrap(), Vec::new(), SCHEMAS.clone()).unwrap().graph().clone()
}

/// The nodes of a process with this body. `@` gives a node's scope.
fn listing(body: &str) -> Vec<String> {
    let graph = graph(&format!("process P(in n : integer, inout c : Claim) {{ {body} }}"));
    let text = |formula: &Formula| graph.expressions[formula.expression].as_str();
    let describe = |op: &Op| match op {
        Op::Branch { condition, otherwise } => format!("unless {} {otherwise}", text(condition)),
        Op::Assign { variable, value } => format!("{variable} = {}", text(value)),
        Op::BeginLoop { item, list } => format!("begin {item} {}", text(list)),
        Op::NextItem { item, done } => format!("next {item} {done}"),
        Op::Fork { branches, join } => format!("fork {branches:?} {join}"),
        Op::ForkEach { item, list, join } => format!("each {item} {} {join}", text(list)),
        Op::Wait { milliseconds } => format!("wait {milliseconds}"),
        Op::Edit(Edit { anchor, path, action, .. }) => {
            let action = match action {
                EditAction::Set(value) => format!("set {}", text(value)),
                EditAction::Append(value) => format!("append {}", value.as_ref().map_or("-", text)),
                EditAction::Remove => "remove".into(),
            };
            format!("{} ({}) {action}", anchor.as_ref().map_or("-", text), path.join(" "))
        }
        other => format!("{other:?}"),
    };
    let line = |node: &Node| describe(&node.op) + &node.scope.map(|scope| format!(" @{scope}")).unwrap_or_default();
    graph.processes[0].nodes.iter().map(line).collect()
}

#[test]
fn the_refund() {
    let graph = graph(REFUND);
    let process = &graph.processes[0];
    assert_eq!((&*process.wftype, &*process.file), ("Refund", "0.wdlx"));
    assert_eq!(process.started_by, Some(Who::Role("Clerk".into())));
    let parameters: Vec<_> = process.parameters.iter().map(|it| (it.mode, it.slot, it.private_copy)).collect();
    assert_eq!(parameters, [(Mode::In, Slot::Document(0), false), (Mode::Out, Slot::Variable(0), false)]);
    let policies = Some((Refresh::Always, Push::Immediate));
    let binding =
        Binding { collection: "customers".into(), key: "id".into(), policies, on_conflict: OnConflict::Merge };
    assert_eq!(process.documents[1].binding, Some(binding));
    let places: Vec<_> = process.nodes.iter().map(|node| (node.line, node.column)).collect();
    assert_eq!(places, [(4, 33), (6, 3), (7, 6), (8, 5), (7, 3), (10, 5), (12, 3), (13, 1)]);
    let Op::Branch { condition, otherwise: 5 } = &process.nodes[2].op else { panic!("{:?}", process.nodes) };
    assert_eq!(graph.expressions[condition.expression], "$claim/amount > $customer/refund_limit");
    assert_eq!(condition.reads, [Slot::Document(0), Slot::Document(1)]);
    let Op::Activity(review) = &process.nodes[3].op else { panic!("{:?}", process.nodes) };
    assert_eq!(review.arguments[1].fields, Some(vec!["city".into(), "phone".into()]));
    assert_eq!((review.arguments[2].mode, review.arguments[2].slot), (Mode::Out, Slot::Variable(1)));
}

#[test]
fn control_flow() {
    let cases: [(&str, &[&str]); 9] = [
        ("if $n { wait 1ms; }", &["unless $n 2", "wait 1"]),
        (
            "if 1 { wait 1ms; } else if 2 { wait 2ms; } else { wait 3ms; }",
            &["unless 1 3", "wait 1", "Jump(7)", "unless 2 6", "wait 2", "Jump(7)", "wait 3"],
        ),
        ("while $n { end; }", &["unless $n 3", "End", "Jump(0)"]),
        ("wait 1ms; repeat { wait 2ms; } until $n;", &["wait 1", "wait 2", "unless $n 1"]),
        ("for $l in $c/line { wait 1ms; }", &["begin 0 $c/line", "next 0 4", "wait 1", "Jump(1)"]),
        ("parallel { branch { wait 1ms; } branch {} }", &["fork [1, 3] 4", "wait 1", "EndBranch", "EndBranch"]),
        ("parallel for $l in $c/line { wait 1ms; }", &["each 0 $c/line 3", "wait 1", "EndBranch"]),
        (
            "states { state A { goto B if $n; } state B { goto A; } }",
            &["unless $n 2", "Jump(3)", "Jump(5)", "Jump(0)", "Jump(5)"],
        ),
        (
            "variables a : integer = 1; if $n { variables b : integer = 2; documents d : any; }",
            &["1 = 1", "unless $n 5", "Reset([Variable(2)])", "2 = 2", "Reset([Document(1)])"],
        ),
    ];
    for (body, nodes) in cases {
        assert_eq!(listing(body), [nodes, &["End"]].concat(), "{body}");
    }
}

#[test]
fn edits() {
    for (statement, node) in [
        ("set $c = $c;", "- () set $c"),
        ("set $c/line/qty = $n = 1;", "- (line qty) set $n = 1"),
        ("set $c/@currency = 'EUR';", "- (@currency) set 'EUR'"),
        ("set $c/line[qty = $n][1]/@unit = ']';", "$c/line[qty = $n][1] (@unit) set ']'"),
        ("set $c/line[@unit = '];'] = 1;", "$c/line[@unit = '];'] () set 1"),
        ("append $c/line = $c/line[1];", "- (line) append $c/line[1]"),
        ("append $c/line;", "- (line) append -"),
        ("remove $c/line[qty = 0];", "$c/line[qty = 0] () remove"),
        ("remove $c/amount;", "- (amount) remove"),
    ] {
        assert_eq!(listing(statement), [node, "End"]);
    }
    let graph = graph("process P(in n : integer, inout c : Claim) { remove $c/line[$n]; }");
    let Op::Edit(Edit { anchor: Some(anchor), .. }) = &graph.processes[0].nodes[0].op else { panic!() };
    assert_eq!(anchor.reads, [Slot::Variable(0), Slot::Document(0)]);
}

#[test]
fn scopes_stop_at_forks_and_leave_out_their_handlers() {
    let body = "try {
        try { wait 1ms; } catch Timeout, PushConflict { wait 2ms; } catch Exception {}
        parallel { branch { wait 3ms; try { wait 4ms; } catch Timeout {} } }
    } catch Timeout { wait 5ms; }";
    let nodes = [
        "wait 1 @1",
        "Jump(4) @0",
        "wait 2 @0",
        "Jump(4) @0",
        "fork [5] 9 @0",
        "wait 3",
        "wait 4 @2",
        "Jump(8)",
        "EndBranch",
        "Jump(11)",
        "wait 5",
        "End",
    ];
    assert_eq!(listing(body), nodes);
    let graph = graph(&format!("process P {{ {body} }}"));
    let scopes = &graph.processes[0].scopes;
    assert_eq!(scopes.iter().map(|scope| scope.parent).collect::<Vec<_>>(), [None, Some(0), None]);
    assert_eq!(scopes[1].catches, [("Timeout".into(), 2), ("PushConflict".into(), 2), ("Exception".into(), 4)]);
}

#[test]
fn depth_counts_forks() {
    let graph = graph(
        "process P(in c : Claim) { if 1 { variables a : date; }
           parallel { branch { variables b : date; parallel for $l in $c/line { documents d : any; } } } }",
    );
    let process = &graph.processes[0];
    assert_eq!((process.variables[0].depth, process.variables[1].depth, process.documents[1].depth), (0, 1, 2));
}

#[test]
fn an_activity_with_every_clause() {
    let graph = graph(
        "process P(inout n : integer) { activity A by starter; activity B(out n?) by agent ada
           except performer(A), performer(B) within 2d page 'Save.xsql' retry 3 every 10s except performer(A); }",
    );
    let Op::Activity(activity) = &graph.processes[0].nodes[1].op else { panic!() };
    assert_eq!(activity.except, ["A", "B", "A"]);
    assert_eq!((&activity.who, activity.page.as_deref()), (&Who::Agent("ada".into()), Some("Save.xsql")));
    assert_eq!((activity.within_milliseconds, activity.arguments[0].optional), (Some(172_800_000), true));
    assert_eq!(activity.retry.map(|retry| (retry.times, retry.pause_milliseconds)), Some((3, 10_000)));
}

#[test]
fn only_a_written_in_document_is_a_private_copy() {
    let graph = graph(
        "process Sets(in d : any) { set $d/a = 1; }
         process Receives(in d : any) { activity A(out d) by starter; }
         process Lends(in d : any) { call Changes(inout d); }
         process Changes(inout d : any) { remove $d/a; }
         process Shows(in d : any) { call Sets(in d); }
         process Opens(in d : any) { openDocument(d, 1); forceRefresh(d); }
         process P(in n : integer) {
           documents d : any accessedBy customers refreshOnDemand doNotPush; call Opens(in d); set $n = 1; }",
    );
    let private: Vec<_> = graph.processes.iter().map(|process| process.parameters[0].private_copy).collect();
    assert_eq!(private, [true, true, true, false, false, false, false]);
}

#[test]
fn exceptions_have_parents() {
    let exceptions = graph("exception A; exception B extends A;").exceptions;
    assert_eq!(exceptions, [("A".into(), "Exception".into()), ("B".into(), "A".into())].into());
}
