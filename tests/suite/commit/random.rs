//! SIGKILL at random moments under load. The seed fixes the intervals between kills.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use mediator_tests::*;

use super::ledger::{self, CLERK, assert_no_incident, insist, past_503};
use super::{at_once, on_each_pair};

on_each_pair!(nothing_is_lost_doubled_or_half_applied);

const CLIENTS: usize = 8;
const LOAD_TIME: Duration = Duration::from_secs(7);
const LEAST_KILLS: usize = 3;

/// The result writes by a page and by a push. Two later statements write too, one to a row that all share.
const WORKFLOW: &str = r#"
    process Load() {
      documents entry : Entry accessedBy entries doNotRefresh immediatePush;
      documents later : Entry accessedBy entries doNotRefresh pushOnDemand;
      documents total : Counter accessedBy counters refresh immediatePush;
      activity Enter(out entry, out later) by role Clerk page "enter.xsql";
      openDocument(total, 'total');
      set $total/n = $total/n + 1;
      forcePush(later);
      activity Next() by role Clerk;
    }"#;

struct Sent {
    wfid: String,
    acknowledged: bool,
}

fn href(wfid: &str) -> String {
    format!("/activities/Load/{wfid}/1")
}

fn result(wfid: &str) -> String {
    let parts = ["row", "entry", "later"].map(|name| format!("<{name}><tag>{wfid}</tag><note>{name}</note></{name}>"));
    Message::new().document(parts.concat()).to_result()
}

fn nothing_is_lost_doubled_or_half_applied(setup: Setup) {
    let seed = crate::driver::seed();
    let app = ledger::app(setup).workflow(WORKFLOW).sql("insert into counters values ('total', 0)");
    let node_count = if setup.repository == Kind::Postgres { 2 } else { 1 };
    let nodes = Vec::from_iter((0..node_count).map(|_| app.serve()));
    let (sent, kills) = load_and_kill(&nodes, seed);

    let server = &nodes[0];
    let outcomes = at_once(sent.chunks(sent.len().div_ceil(CLIENTS)), |chunk| {
        let clients = (server.client(CLERK), server.admin());
        Vec::from_iter(chunk.iter().filter(|sent| is_taken(&clients, sent)).map(|sent| sent.wfid.as_str()))
    });
    let taken = outcomes.concat();
    assert_source_has(server, &taken);
    let acknowledged = sent.iter().filter(|sent| sent.acknowledged).count();
    println!("{kills} kills; {} results sent, {acknowledged} acknowledged, {} taken", sent.len(), taken.len());

    at_once(sent.chunks(sent.len().div_ceil(CLIENTS)), |chunk| {
        for Sent { wfid, .. } in chunk {
            insist(server, &href(wfid), &result(wfid)).expect(200);
            await_next(&server.admin(), wfid);
        }
    });
    assert_source_has(server, &Vec::from_iter(sent.iter().map(|sent| sent.wfid.as_str())));
    assert_no_incident(server);
}

#[derive(Default)]
struct Progress {
    acknowledged: AtomicUsize,
    is_over: AtomicBool,
}

fn load_and_kill(nodes: &[Server], seed: u64) -> (Vec<Sent>, usize) {
    let progress = &Progress::default();
    thread::scope(|scope| {
        let clients = scope.spawn(|| at_once(0..CLIENTS, |n| work(&nodes[n % nodes.len()], n, progress)));
        let killers =
            scope.spawn(|| at_once(nodes.iter().zip(0..), |(node, n)| keep_killing(node, seed ^ n, progress)));
        let kills = killers.join();
        progress.is_over.store(true, Ordering::Relaxed);
        (clients.join().unwrap().into_iter().flatten().collect(), kills.unwrap().iter().sum())
    })
}

/// Leaves the node running, and returns how often it was killed.
fn keep_killing(node: &Server, seed: u64, progress: &Progress) -> usize {
    let (mut random, started, mut kills) = (fastrand::Rng::with_seed(seed), Instant::now(), 0);
    let acknowledged = || progress.acknowledged.load(Ordering::Relaxed);
    while started.elapsed() < LOAD_TIME || kills < LEAST_KILLS {
        let before = acknowledged();
        eventually("a result to be acknowledged", || (acknowledged() > before).then_some(()));
        thread::sleep(Duration::from_micros(random.u64(..200_000)));
        node.kill();
        assert!(!node.log().contains("panicked at"), "{}", node.log());
        node.restart();
        kills += 1;
    }
    kills
}

/// Sends each result once only, so that what an interrupted one left can be looked at afterwards.
fn work(node: &Server, client: usize, progress: &Progress) -> Vec<Sent> {
    let (admin, clerk, mut sent) = (node.admin(), node.client(CLERK), Vec::new());
    while !progress.is_over.load(Ordering::Relaxed) {
        let wfid = format!("{client}-{}", sent.len());
        if !is_acknowledged(admin.try_post("/workflows/Load", &Message::new().to_start(&wfid))) {
            thread::sleep(Duration::from_millis(10));
            continue;
        }
        let acknowledged = is_acknowledged(clerk.try_post(&href(&wfid), &result(&wfid)));
        progress.acknowledged.fetch_add(usize::from(acknowledged), Ordering::Relaxed);
        sent.push(Sent { wfid, acknowledged });
    }
    sent
}

fn is_acknowledged(answer: Result<Reply, TransportError>) -> bool {
    answer.is_ok_and(|reply| {
        assert!(matches!(reply.status, 200 | 201 | 503), "{reply:?}");
        reply.status != 503
    })
}

/// Asks the instance, and waits for its later statements.
fn is_taken((clerk, admin): &(Client, Client), Sent { wfid, acknowledged }: &Sent) -> bool {
    let activity = past_503(|| clerk.get(&href(wfid)));
    if activity.status == 200 {
        assert!(!acknowledged, "the acknowledged result of {wfid} is lost");
        return false;
    }
    activity.problem(409, "activity-finished");
    await_next(admin, wfid);
    true
}

fn await_next(admin: &Client, wfid: &str) {
    let path = format!("/workflows/Load/{wfid}");
    eventually(&format!("{path} to go on"), || (admin.get(&path).activities() == ["Next"]).then_some(()));
}

/// The source has all the writes of these instances, once, and nothing else.
#[track_caller]
fn assert_source_has(server: &Server, taken: &[&str]) {
    let mut surplus = BTreeMap::<String, i32>::new();
    for row in server.db().rows("select tag, note from entries") {
        *surplus.entry(row).or_default() += 1;
    }
    for row in taken.iter().flat_map(|wfid| ["row", "entry", "later"].map(|note| format!("{wfid}|{note}"))) {
        *surplus.entry(row).or_default() -= 1;
    }
    surplus.retain(|_, count| *count != 0);
    assert_eq!(surplus, BTreeMap::new(), "rows too many and too few");
    assert_eq!(server.db().row("select n from counters"), taken.len().to_string());
}
