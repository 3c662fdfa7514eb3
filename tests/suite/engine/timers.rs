//! `wait`, `within`, `retry` and `await` on the clock.

use std::thread::sleep;
use std::time::{Duration, Instant};

use super::*;

on_each_database!(a_timer_that_came_due_meanwhile_fires_once_after_a_restart, suspension_holds_timers);

/// Lets the scheduler fire a timer that was set later than any before this call.
fn let_time_pass(server: &Server) {
    Instance::start(server, "Reference").completed();
}

const REFERENCE: &str = "process Reference() { wait 400ms; }";

#[test]
fn waits_end_in_order_and_not_early() {
    expect_logs(
        "<order/>",
        &[
            (
                "variables start : dateTime = now();
                 parallel {
                   branch { wait 300ms; append $log/n = 'long'; append $log/n = now() - $start >= duration('300ms'); }
                   branch { wait 100ms; append $log/n = 'short'; }
                   branch { append $log/n = 'none'; }
                 }",
                "none short long true",
            ),
            (
                "variables due : dateTime = now() + duration('200ms');
                 await now() >= $due; append $log/n = now() >= $due;",
                "true",
            ),
        ],
    );
}

#[test]
fn an_activity_is_offered_again_and_then_times_out() {
    let server = serve(
        "process P() {
           documents log : any;
           repeat {
             try { activity Hurry() by role Clerk within 50ms retry 2 every 20ms; } catch Timeout { append $log/n; }
           } until count($log/n) = 2;
           activity Escalate() by role Clerk within 1h;
         }",
    );
    let instance = Instance::start(&server, "P");
    let escalate = instance.href("Escalate");
    assert_eq!(instance.history().texts("event[@kind = 'activity-withdrawn']/@pid"), ["1", "2", "3", "4", "5", "6"]);
    assert_eq!(server.admin().get("/worklist").activities(), ["Escalate"]);
    server.admin().complete(&format!("{}6", escalate.strip_suffix('7').unwrap()), &Message::new()).expect(409);
    assert_eq!(instance.pass("Escalate").state(), "completed");
}

#[test]
fn a_time_out_that_nobody_catches_is_retried_with_a_new_offer() {
    let server = serve("process P() { activity Hurry() by role Clerk within 20ms retry 1 every 1ms; }");
    let instance = Instance::start(&server, "P");
    instance.expect_incident("Timeout", "Hurry");
    instance.retry();
    instance.expect_incident("Timeout", "Hurry");
    assert_eq!(instance.history().count("event[@kind = 'activity-opened']"), 4);
}

#[test]
fn a_timer_in_a_cancelled_branch_never_fires() {
    let server = serve(&format!(
        "{REFERENCE}
         process P() {{
           documents log : any;
           try {{
             parallel {{
               branch {{ wait 50ms; append $log/n = 'woke'; }}
               branch {{ activity Hurry() by role Clerk within 50ms; }}
               branch {{ raise PushConflict; }}
             }}
           }} catch Exception {{ append $log/n = 'caught'; activity Pause() by role Clerk; }}
         }}"
    ));
    let instance = Instance::start(&server, "P");
    let_time_pass(&server);
    assert_eq!(logged(&instance.pass("Pause")), "caught");
}

fn suspension_holds_timers(setup: Setup) {
    let script = format!(
        "{REFERENCE}
         process P() {{
           variables waits : integer = 0, timeouts : integer = 0;
           parallel {{
             branch {{ activity Stop() by role Clerk; end; }}
             branch {{ while true() {{ wait 50ms; set $waits = $waits + 1; }} }}
             branch {{ while true() {{
               try {{ activity Hurry() by role Clerk within 50ms; }} catch Timeout {{ set $timeouts = $timeouts + 1; }}
             }} }}
           }}
         }}"
    );
    let server = app(setup, &script).serve();
    let instance = Instance::start(&server, "P");
    let suspended = instance.control("suspend");
    let_time_pass(&server);
    server.restart();
    let_time_pass(&server);
    instance.post("Stop", &Message::new()).problem(409, "instance-suspended");
    assert_eq!(instance.show().body, suspended.body);

    instance.control("resume");
    for name in ["waits", "timeouts"] {
        instance.until(&format!("*/variable[@name = '{name}' and @value > {} + 1]", suspended.variable(name)));
    }
    assert_eq!(instance.pass("Stop").state(), "completed");
}

fn a_timer_that_came_due_meanwhile_fires_once_after_a_restart(setup: Setup) {
    let script = format!(
        "{REFERENCE}
         process P() {{
           documents item : any accessedBy stock;
           openDocument(item, 1);
           parallel {{
             branch {{ activity Later() by role Clerk within 1h; }}
             branch {{ wait 1s; set $item/count = $item/count - 1; }}
           }}
         }}"
    );
    let server = app(setup, &script).serve();
    let instance = Instance::start(&server, "P");
    let due = || server.admin().get("/worklist").text("activity/@due");
    let due_before = due();
    server.kill();
    sleep(Duration::from_secs(1));

    // Only the source is watched, since a request for the instance might wake it.
    server.restart();
    let (restarted, count) = (Instant::now(), || server.db().row("select count from stock where id = 1"));
    eventually("the timer to fire", || (count() != "5").then_some(()));
    assert!(restarted.elapsed() < Duration::from_secs(10));

    server.restart();
    let_time_pass(&server);
    assert_eq!(due(), due_before);
    assert_eq!([instance.pass("Later").state(), count()], ["completed", "4"]);
}
