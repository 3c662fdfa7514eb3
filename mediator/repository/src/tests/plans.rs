//! Every statement is prepared once, and goes by an index without sorting.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use diesel::connection::InstrumentationEvent;
use diesel::sqlite::AuthorizerDecision;
use diesel::{Connection, QueryableByName, SqliteConnection, sql_query};
use diesel_async::RunQueryDsl;

use super::*;
use crate::board::feed;
use crate::files::FileWrite;
use crate::session::{Session, in_order};
use crate::worklist::{Cursor, Worklist};
use crate::write::Write;
use crate::{claims, read};

const INDEXES: [&str; 10] = [
    "mediator_files_digest",
    "mediator_instances_name",
    "mediator_instances_waking",
    "mediator_instances_held",
    "mediator_instances_started",
    "mediator_activities_open",
    "mediator_activities_claimed",
    "mediator_incidents_branch",
    "mediator_incidents_instance",
    "mediator_history_step",
];

/// Runs each statement on instances but `definitions_in_use`, which scans, and those that write files, with values
/// that differ by `n`.
async fn run_everything(session: &mut Session<'_>, n: i64) {
    let wfid = n.to_string();
    let full = Change {
        wake_at: Some(n),
        files: vec![wfid.clone()],
        parts: vec![part("a", "x"), Part { key: "b".into(), body: None }],
        activities: vec![
            opened(n, role("Clerk")),
            ActivityChange::Excluded { pid: n, excluded: vec![] },
            ActivityChange::Claimed { pid: n, holder: None },
            completed(n),
            ActivityChange::Withdrawn { pid: n },
        ],
        incidents: vec![raised(n, "m"), IncidentChange::Cleared { branch: n }],
        ..change(n)
    };
    let id = write(session, Write::Create { new: named(&wfid), change: full }).await;
    Write::Definition { version: wfid.clone(), body: vec![] }.start(session).await.unwrap();
    Write::Key { name: "one", secret: vec![] }.start(session).await.unwrap();
    Write::Listing { id, wfid: wfid.clone(), starter: wfid.clone() }.start(session).await.unwrap();
    write(session, Write::Hold { id, revision: 1, hold: hold(&wfid) }).await;
    write(session, Write::Mark { id, token: wfid.clone(), at: n, wake_at: None, incident: Some(raised(n, "m")) }).await;
    write(session, Write::Commit { id, guard: held(&wfid, true), change: change(n) }).await;
    write(session, Write::Commit { id, guard: free(2), change: change(n) }).await;
    Write::Commit { id, guard: free(n), change: change(n) }.start(session).await.unwrap();
    Write::Hold { id, revision: n, hold: hold(&wfid) }.start(session).await.unwrap();
    Write::Commit { id, guard: held(&wfid, false), change: change(n) }.start(session).await.unwrap();

    let file = write(session, Write::File(FileWrite::Begin { uploader: wfid.clone(), until: n })).await;
    write(session, Write::File(FileWrite::Append { id: file, start: n, body: vec![], until: n })).await;
    for step in [
        FileWrite::Publish { id: file, digest: wfid.clone(), until: n },
        FileWrite::Prolong { digest: wfid.clone(), until: n },
        FileWrite::Abandon { id: file },
        FileWrite::Expire { id: file, before: n },
        FileWrite::RemoveChunks { id: file, before: n },
        FileWrite::Remove { id: file },
    ] {
        step.start(session).await.unwrap();
    }

    read::definition(session, &wfid).await.unwrap();
    read::key(session, &wfid).await.unwrap();
    read::free_revision(session, "Order", &wfid).await.unwrap();
    read::instance(session, "Order", &wfid).await.unwrap();
    read::held(session).await.unwrap();
    read::due(session, n, n).await.unwrap();
    read::next_wake(session, n).await.unwrap();
    read::last_change_at(session).await.unwrap();
    read::activity(session, id, n).await.unwrap();
    read::incident_page(session, None, n, n).await.unwrap();
    read::incident_page(session, Some(id), n, n).await.unwrap();
    read::incident(session, n).await.unwrap();
    read::history_page(session, id, n, n).await.unwrap();
    Worklist::of(&wfid, &["Clerk".into()]).page(session, Cursor::START, n as usize).await.unwrap();
    crate::worklist::activity(session, id, n).await.unwrap();
    feed::last_step(session).await.unwrap();
    feed::steps_between(session, (n, n + 1), n as usize).await.unwrap();
    claims::holders(session).await.unwrap();
    claims::claims(session, &Holder { agent: wfid.clone(), assignee: role("Clerk") }).await.unwrap();
    for (starter, with_incidents) in [(None, false), (None, true), (Some(wfid.clone()), false)] {
        let filter = InstanceFilter { starter, with_incidents, ..InstanceFilter::default() };
        crate::instances::page(session, &filter, n + 1, n).await.unwrap();
    }
    crate::instances::waiting(session, id).await.unwrap();
    crate::instances::unlisted(session, n + 1, n).await.unwrap();
}

async fn write(session: &mut Session<'_>, write: Write) -> i64 {
    session.begin().await.unwrap();
    let started = write.start(session).await.unwrap().unwrap();
    let mut rest = Vec::new();
    write.finish(started, session, &mut rest);
    in_order(rest).await.unwrap();
    session.commit().await.unwrap();
    started
}

#[tokio::test]
async fn sqlite() {
    let database = Database::sqlite();
    // SQLite may plan anew when a bound value crosses from 1 to 2. That is harmless for ids, so they start at 2 here.
    create(&database.open().await, "first", change(0)).await;
    let mut connection = SqliteConnection::establish(database.file().to_str().unwrap()).unwrap();
    let current = Arc::new(Mutex::new(String::new()));
    let started = Arc::clone(&current);
    connection.set_instrumentation(move |event: InstrumentationEvent<'_>| {
        if let InstrumentationEvent::StartQuery { query, .. } = event {
            *started.lock().unwrap() = query.to_string();
        }
    });
    // SQLite consults the authorizer whenever it compiles a statement, also when it does so again by itself.
    let compiled = Arc::new(Mutex::new(BTreeSet::new()));
    let seen = Arc::clone(&compiled);
    connection.on_authorize(move |_| {
        seen.lock().unwrap().insert(current.lock().unwrap().clone());
        AuthorizerDecision::Allow
    });
    run_everything(&mut Session::sqlite(&mut connection), 1).await;
    let statements = std::mem::take(&mut *compiled.lock().unwrap());
    run_everything(&mut Session::sqlite(&mut connection), 2).await;
    assert_eq!(*compiled.lock().unwrap(), BTreeSet::new());

    let explainer = rusqlite::Connection::open(database.file()).unwrap();
    let mut steps: Vec<String> = Vec::new();
    for sql in statements {
        let mut plan = explainer.prepare(&format!("EXPLAIN QUERY PLAN {sql}")).unwrap();
        steps.extend(plan.raw_query().mapped(|row| row.get("detail")).map(Result::<String, _>::unwrap));
    }
    // The first scan stops at the table's last row. The second lists the instances that have incidents.
    let scans = ["SCAN mediator_history", "SCAN mediator_incidents USING COVERING INDEX mediator_incidents_instance"];
    let is_bounded =
        |step: &String| step.starts_with("SEARCH") || step.contains("SUBQUERY") || scans.contains(&&**step);
    assert!(steps.iter().all(is_bounded), "{steps:#?}");
    assert!(INDEXES.iter().all(|index| steps.iter().any(|step| step.contains(index))), "{steps:#?}");
    assert!(steps.iter().any(|step| step.ends_with("(assignee=? AND (opened_at,instance,pid)>(?,?,?))")), "{steps:#?}");
}

#[derive(QueryableByName)]
struct Line {
    #[diesel(sql_type = diesel::sql_types::Text, column_name = "QUERY PLAN")]
    text: String,
}

/// The plans are those made for empty tables, which a connection may keep while the tables grow.
#[tokio::test]
async fn postgres() {
    let database = Database::postgres().await;
    drop(database.open().await);
    database.execute("ANALYZE").await;
    let connection = crate::postgres::connect(Connector::new(&url(database.name())).unwrap().into()).await.unwrap();
    let lines = async |sql: &str| -> Vec<String> {
        sql_query(sql).load::<Line>(&mut &connection).await.unwrap().into_iter().map(|line| line.text).collect()
    };
    let explain_each = r#"
        SELECT format('EXPLAIN (COSTS OFF) EXECUTE %s', name) || coalesce('(' || nulls || ')', '') AS "QUERY PLAN"
        FROM pg_prepared_statements, LATERAL (SELECT string_agg('NULL', ',') FROM unnest(parameter_types)) AS n (nulls)
        WHERE statement LIKE '%"mediator\_%' AND statement NOT LIKE '%EXPLAIN%' ORDER BY name"#;
    run_everything(&mut Session::Postgres(&connection), 1).await;
    let explains = lines(explain_each).await;
    run_everything(&mut Session::Postgres(&connection), 2).await;
    assert_eq!(lines(explain_each).await, explains);

    let mut plans = String::new();
    for explain in &explains {
        plans += &(lines(explain).await.join("\n") + "\n");
    }
    assert!(!["Seq Scan", "Sort", "Join Filter"].iter().any(|step| plans.contains(step)), "{plans}");
    assert!(INDEXES.iter().all(|index| plans.contains(index)), "{plans}");
    assert!(plans.contains("Index Cond: ((starter = ANY (ARRAY[$2])) AND (id < $1))"), "{plans}");
    assert_eq!(plans.matches("Update on").count(), 15, "every UPDATE stays prepared");
}
