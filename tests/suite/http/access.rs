//! Who may see and do what.

use mediator_tests::{Message, Setup, on_each_database, token};

use crate::refunds::{INSTANCE, PAY, REVIEW, app, approval, change, changing_nothing, claim, under_review};

on_each_database!(each_sees_their_share_of_an_instance, an_activity_is_for_its_performers_alone);

#[test]
fn everything_but_health_needs_a_token() {
    let server = under_review(app(Setup::SQLITE));
    assert_eq!(server.anonymous().get("/health").expect(200).body, "ok\n");
    let gets =
        [INSTANCE, "/workflows/Refund/r-1/history", REVIEW, "/worklist", "/incidents", "/incidents/1", "/x.xsql"];
    let controls = ["suspend", "resume", "cancel"].map(|control| format!("{INSTANCE}/{control}"));
    let posts =
        ["/workflows/Refund", REVIEW, "/activities", "/review.xsql", "/incidents/1/retry", "/incidents/1/confirm"];
    let almost = &token("admin")[1..];
    changing_nothing(&server, || {
        for nobody in [server.anonymous(), server.client_with_token(almost), server.client_with_token("")] {
            let posts = posts.into_iter().chain(controls.iter().map(String::as_str)).map(|path| nobody.post(path, ""));
            for refusal in gets.iter().map(|path| nobody.get(path)).chain(posts) {
                assert_eq!(refusal.problem(401, "unauthenticated").header("WWW-Authenticate"), Some("Bearer"));
            }
        }
    });
    let signed = |scheme| {
        let credentials = format!("{scheme} {}", token("admin"));
        server.anonymous().request("GET", "/worklist").header("Authorization", &credentials).send().status
    };
    assert_eq!(["bearer", "Basic"].map(signed), [200, 401]);
}

#[test]
fn started_by_says_who_may_start() {
    let script = "process Inner() { wait 1d; } process Own() startedBy agent guest { wait 1d; }";
    let server = app(Setup::SQLITE).file("workflows/more.wdlx", script).serve();
    for (wftype, input, allowed) in
        [("Refund", claim(1), "clerk"), ("Inner", Message::new(), "admin"), ("Own", Message::new(), "guest")]
    {
        for agent in ["clerk", "guest", "manager", "admin"] {
            let answer = server.client(agent).start(wftype, agent, &input);
            if [allowed, "admin"].contains(&agent) {
                answer.expect(201);
            } else {
                answer.problem(403, "forbidden").mentions(wftype);
                server.admin().get(&format!("/workflows/{wftype}/{agent}")).problem(404, "not-found");
            }
        }
    }
}

fn each_sees_their_share_of_an_instance(setup: Setup) {
    let server = under_review(app(setup));
    let seen_by = |agent| server.client(agent).get(INSTANCE).expect(200);
    let data = |agent| seen_by(agent).texts("business-data/* | workflow-ctrl/variable/@name");

    assert_eq!([seen_by("admin").variable("secret"), seen_by("admin").field("customer/city")], ["hidden", "Oslo"]);
    assert!(data("clerk").is_empty() && data("manager").is_empty());
    let absent = server.client("guest").get("/workflows/Refund/r-2").problem(404, "not-found");
    for outsider in ["other_clerk", "cashier", "guest"] {
        assert_eq!(server.client(outsider).get(INSTANCE).expect(404).body, absent.body.replace("r-2", "r-1"));
    }

    let review = server.client("manager").get(REVIEW).expect(200);
    assert_eq!(review.texts("workflow-ctrl/variable/@name"), ["owner", "desk"]);
    let answer = server.client("manager").complete(REVIEW, &approval()).expect(200);
    assert_eq!(answer.count("business-data/* | workflow-ctrl/*"), 0);
    server.client("other_manager").get(INSTANCE).problem(404, "not-found");
    let pay = server.client("cashier").get(PAY).expect(200);
    assert_eq!((pay.count("business-data/*"), pay.field("claim/amount").as_str()), (1, "75.50"));

    server.client("cashier").complete(PAY, &Message::new()).expect(200);
    assert_eq!(data("clerk"), ["paid"]);
    assert_eq!(seen_by("clerk").variable("paid"), "true");
    assert!(data("manager").is_empty() && data("cashier").is_empty());
}

fn an_activity_is_for_its_performers_alone(setup: Setup) {
    let server = under_review(app(setup));
    let result = change("<city>Bergen</city>");
    changing_nothing(&server, || {
        for agent in ["clerk", "cashier", "guest", "admin"] {
            let client = server.client(agent);
            client.get(REVIEW).problem(403, "forbidden").mentions(agent);
            client.complete(REVIEW, &result).problem(403, "forbidden").mentions(agent);
            client.complete("/review.xsql?wftype=Refund&wfid=r-1&pid=1", &result).problem(403, "forbidden");
            assert_eq!(client.get("/worklist").expect(200).count("activity"), 0);
        }
    });
    server.client("other_manager").complete(REVIEW, &result).expect(200);
    server.client("guest").complete(REVIEW, &result).problem(403, "forbidden");
}

#[test]
fn control_history_and_incidents_are_for_admins() {
    let server = under_review(app(Setup::SQLITE));
    changing_nothing(&server, || {
        for (agent, status, code) in
            [("clerk", 403, "forbidden"), ("manager", 403, "forbidden"), ("guest", 404, "not-found")]
        {
            let client = server.client(agent);
            client.get(&format!("{INSTANCE}/history")).problem(status, code);
            for control in ["suspend", "resume", "cancel"] {
                if (agent, control) != ("clerk", "cancel") {
                    client.post(&format!("{INSTANCE}/{control}"), "").problem(status, code);
                }
            }
            client.get("/incidents").problem(403, "forbidden");
            client.get("/incidents/1").problem(403, "forbidden");
            client.post("/incidents/1/retry", "").problem(403, "forbidden");
        }
    });
}

#[test]
fn what_is_not_there_is_not_found() {
    let server = under_review(app(Setup::SQLITE));
    let manager = server.client("manager");
    for path in ["Refund/r-1/2", "Refund/r-1/0", "Refund/r-1/one", "Refund/r-2/1", "Other/r-1/1", "Refund/%00/1"] {
        manager.get(&format!("/activities/{path}")).problem(404, "not-found");
        manager.complete(&format!("/activities/{path}"), &approval()).problem(404, "not-found");
    }
    for path in ["/", "/mediator.toml", "/pages/review.xsql", "/%2e%2e/mediator.toml", "/incidents/1", "/incidents/x"] {
        server.admin().get(path).problem(404, "not-found");
    }
}

#[test]
fn an_address_says_which_methods_it_takes() {
    let server = under_review(app(Setup::SQLITE));
    changing_nothing(&server, || {
        for (method, path, allowed) in [
            ("GET", "/workflows/Refund", "POST"),
            ("GET", "/workflows/Refund/r-1/cancel", "POST"),
            ("DELETE", INSTANCE, "GET,HEAD"),
            ("DELETE", "/review.xsql", "GET,HEAD,POST"),
        ] {
            let refusal = server.admin().request(method, path).send().problem(405, "method-not-allowed");
            assert_eq!(refusal.header("Allow"), Some(allowed));
        }
    });
}
