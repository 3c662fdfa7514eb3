use super::*;

on_both!(
    definitions_are_saved_once,
    instances_are_created_once,
    commits_need_the_revision,
    parts_change_in_order,
    holds_keep_others_out,
    marks_take_over_holds,
    timers_come_in_order,
    activities_keep_their_outcomes,
    incidents_keep_and_never_reuse_ids,
    history_is_paged,
    nul_is_refused_in_names_and_replaced_in_messages,
);

async fn definitions_are_saved_once(database: &Database) {
    let repository = database.open().await;
    repository.save_definition("v1", b"first").await.unwrap();
    repository.save_definition("v1", b"second").await.unwrap();
    assert_eq!(repository.definition("v1").await.unwrap(), Some(b"first".into()));
    assert_eq!(repository.definition("v2").await.unwrap(), None);
}

async fn instances_are_created_once(database: &Database) {
    let repository = database.open().await;
    let wfid = "é'; --";
    assert_eq!(repository.load("Order", wfid, Some(1)).await.unwrap(), Loaded::Missing);
    let id = create(&repository, wfid, Change { state: vec![], ..change(1) }).await;
    assert_eq!(
        repository.create(named(wfid), Change { parts: vec![part("a", "x")], ..change(2) }).await.unwrap(),
        None
    );
    let expected = Stored { id, definition: "v1".into(), revision: 1, state: vec![], parts: vec![], hold: None };
    assert_eq!(stored(&repository, wfid).await, expected);
    assert_eq!(repository.load("Order", wfid, Some(1)).await.unwrap(), Loaded::Unchanged);
    assert_eq!(repository.load("Order", wfid, Some(2)).await.unwrap(), Loaded::Found(expected));
    let other_type = NewInstance { wftype: "order".into(), ..named(wfid) };
    assert!(repository.create(other_type, change(3)).await.unwrap().is_some_and(|other| other != id));
}

async fn commits_need_the_revision(database: &Database) {
    let repository = database.open().await;
    let id = create(&repository, "a", change(1)).await;
    assert!(repository.commit(id, free(1), change(2)).await.unwrap());
    let late = Change {
        parts: vec![part("a", "x")],
        activities: vec![opened(1, role("Clerk"))],
        incidents: vec![raised(0, "late")],
        ..change(3)
    };
    assert!(!repository.commit(id, free(1), late.clone()).await.unwrap());
    assert!(!repository.commit(id + 1, free(2), late).await.unwrap());
    let now = stored(&repository, "a").await;
    assert_eq!((now.revision, now.state, now.parts), (2, b"2".into(), vec![]));
    assert_eq!(repository.activity(id, 1).await.unwrap(), None);
    assert_eq!(repository.incidents(None, 0, 9).await.unwrap(), []);
    assert_eq!(repository.last_change_at().await.unwrap(), Some(2));
}

async fn parts_change_in_order(database: &Database) {
    let repository = database.open().await;
    let gone = |key: &str| Part { key: key.into(), body: None };
    let id = create(&repository, "a", Change { parts: vec![part("b", "1"), part("c", "1")], ..change(1) }).await;
    create(&repository, "other", Change { parts: vec![part("c", "theirs")], ..change(1) }).await;
    let mut parts = vec![gone("c"), part("d", "1"), gone("d"), gone("a"), part("a", "")];
    parts.extend((0..1000).flat_map(|n| [gone("b"), part("b", &n.to_string())]));
    assert!(repository.commit(id, free(1), Change { parts, ..change(2) }).await.unwrap());
    assert_eq!(stored(&repository, "a").await.parts, [("a".into(), vec![]), ("b".into(), b"999".into())]);
    assert_eq!(stored(&repository, "other").await.parts, [("c".into(), b"theirs".into())]);
}

async fn holds_keep_others_out(database: &Database) {
    let repository = database.open().await;
    let id = create(&repository, "a", change(1)).await;
    assert!(!repository.hold(id, 2, hold("t")).await.unwrap());
    assert!(repository.hold(id, 1, hold("t")).await.unwrap());
    assert!(!repository.hold(id, 1, hold("u")).await.unwrap());
    let Loaded::Found(now) = repository.load("Order", "a", Some(1)).await.unwrap() else { panic!("hold not shown") };
    assert_eq!((now.revision, now.hold), (1, Some(hold("t"))));
    let listed = crate::Held { wftype: "Order".into(), wfid: "a".into(), since: 70, marked: false };
    assert_eq!(repository.held().await.unwrap(), [listed]);

    for wrong in [free(1), held("u", false), held("t", true)] {
        assert!(!repository.commit(id, wrong, change(2)).await.unwrap());
    }
    assert!(repository.commit(id, held("t", false), change(2)).await.unwrap());
    assert!(!repository.commit(id, held("t", false), change(3)).await.unwrap());
    assert_eq!(repository.load("Order", "a", Some(2)).await.unwrap(), Loaded::Unchanged);
    assert_eq!(repository.held().await.unwrap(), []);
    assert_eq!(repository.history(id, 1, 9).await.unwrap(), [HistoryStep { revision: 2, at: 2, body: b"2".into() }]);
}

async fn marks_take_over_holds(database: &Database) {
    let repository = database.open().await;
    let id = create(&repository, "a", change(1)).await;
    repository.hold(id, 1, hold("t")).await.unwrap();
    assert!(!repository.mark(id, "u", Some(5), Some(raised(1, "wrong"))).await.unwrap());
    assert!(repository.mark(id, "t", None, None).await.unwrap());
    assert!(repository.mark(id, "t", Some(9), Some(raised(0, "in doubt"))).await.unwrap());
    let now = stored(&repository, "a").await;
    assert_eq!((now.revision, now.hold), (1, Some(Hold { marked: true, ..hold("t") })));
    assert_eq!(repository.next_wake(0).await.unwrap(), Some(9));
    let incidents = repository.incidents(Some(id), 0, 9).await.unwrap();
    assert_eq!(incidents.iter().map(|incident| &incident.message).collect::<Vec<_>>(), ["in doubt"]);

    assert!(!repository.commit(id, held("t", false), change(2)).await.unwrap());
    assert!(repository.commit(id, held("t", true), change(2)).await.unwrap());
    assert!(!repository.mark(id, "t", None, None).await.unwrap());
}

async fn timers_come_in_order(database: &Database) {
    let repository = database.open().await;
    let due = async |now, limit| -> Vec<String> {
        repository.due(now, limit).await.unwrap().into_iter().map(|(_, wfid)| wfid).collect()
    };
    let first = create(&repository, "a", Change { wake_at: Some(30), ..change(1) }).await;
    for (wfid, wake_at) in [("b", Some(10)), ("c", None), ("d", Some(20))] {
        create(&repository, wfid, Change { wake_at, ..change(1) }).await;
    }
    assert_eq!(due(20, 9).await, ["b", "d"]);
    assert_eq!(due(99, 1).await, ["b"]);
    assert!(due(99, -1).await.is_empty());
    assert_eq!(repository.next_wake(20).await.unwrap(), Some(30));
    repository.commit(first, free(1), change(2)).await.unwrap();
    assert_eq!(repository.next_wake(20).await.unwrap(), None);
}

async fn activities_keep_their_outcomes(database: &Database) {
    let repository = database.open().await;
    let agent = Assignee::Agent("role:x".into());
    let activities = vec![opened(1, role("Clerk")), opened(2, agent.clone()), opened(3, role("Clerk")), completed(3)];
    let id = create(&repository, "a", Change { activities, ..change(1) }).await;
    let activities = vec![ActivityChange::Withdrawn { pid: 1 }];
    repository.commit(id, free(1), Change { activities, ..change(2) }).await.unwrap();

    let done = Outcome::Completed { performer: "ada".into(), digest: "d".into(), answer: Some(b"ok".into()) };
    for (pid, assignee, outcome) in
        [(1, role("Clerk"), Outcome::Withdrawn), (2, agent, Outcome::Open), (3, role("Clerk"), done)]
    {
        let expected = ActivityRecord { name: "Review".into(), assignee, outcome };
        assert_eq!(repository.activity(id, pid).await.unwrap(), Some(expected));
    }
    assert_eq!(repository.activity(id, 4).await.unwrap(), None);
}

async fn incidents_keep_and_never_reuse_ids(database: &Database) {
    let repository = database.open().await;
    let with = |at, incidents| Change { incidents, ..change(at) };
    let ids = async |instance, after, limit| -> Vec<i64> {
        repository.incidents(instance, after, limit).await.unwrap().iter().map(|incident| incident.id).collect()
    };
    create(&repository, "other", with(1, vec![raised(7, "theirs")])).await;
    let id = create(&repository, "a", with(1, vec![raised(7, "first")])).await;
    let [theirs, ours] = ids(None, 0, 9).await[..] else { panic!("not two incidents") };
    assert_eq!(ids(None, 0, 1).await, [theirs]);
    assert_eq!(ids(None, theirs, 9).await, [ours]);
    assert_eq!(ids(Some(id), 0, 9).await, [ours]);

    repository.commit(id, free(1), with(2, vec![raised(7, "second")])).await.unwrap();
    let expected = Incident {
        id: ours,
        wftype: "Order".into(),
        wfid: "a".into(),
        branch: 7,
        exception: "Timeout".into(),
        message: "second".into(),
        place: "a.wdlx:3".into(),
        raised_at: 2,
    };
    assert_eq!(repository.incident(ours).await.unwrap(), Some(expected));

    let again = vec![IncidentChange::Cleared { branch: 7 }, raised(7, "third")];
    repository.commit(id, free(2), with(3, again)).await.unwrap();
    assert_eq!(repository.incident(ours).await.unwrap(), None);
    assert!(matches!(ids(None, 0, 9).await[..], [first, new] if first == theirs && new > ours));
}

async fn history_is_paged(database: &Database) {
    let repository = database.open().await;
    assert_eq!(repository.last_change_at().await.unwrap(), None);
    let id = create(&repository, "a", change(10)).await;
    create(&repository, "other", change(15)).await;
    for (revision, change) in (1..).zip([Change { history: None, ..change(20) }, change(30), change(40)]) {
        repository.commit(id, free(revision), change).await.unwrap();
    }
    let step = |revision, at: i64| HistoryStep { revision, at, body: at.to_string().into() };
    assert_eq!(repository.history(id, 0, 2).await.unwrap(), [step(1, 10), step(3, 30)]);
    assert_eq!(repository.history(id, 3, 2).await.unwrap(), [step(4, 40)]);
    assert_eq!(repository.last_change_at().await.unwrap(), Some(40));
}

async fn nul_is_refused_in_names_and_replaced_in_messages(database: &Database) {
    let repository = database.open().await;
    let id = create(&repository, "a", Change { incidents: vec![raised(0, "x\0y")], ..change(1) }).await;
    assert_eq!(repository.incidents(Some(id), 0, 1).await.unwrap()[0].message, "x\u{FFFD}y");
    assert!(repository.create(named("a\0b"), change(1)).await.unwrap_err().to_string().contains("NUL"));
    let bad_key = Change { parts: vec![part("\0", "x")], ..change(2) };
    assert!(repository.commit(id, free(1), bad_key).await.unwrap_err().to_string().contains("NUL"));
    assert_eq!(repository.load("Order", "a\0b", None).await.unwrap(), Loaded::Missing);
    assert_eq!(repository.definition("\0").await.unwrap(), None);
    assert_eq!(repository.worklist("\0", &["\0".into()], None, 9).await.unwrap(), Some(vec![]));
}

#[test]
fn a_change_survives_serialization() {
    let change = Change {
        parts: vec![part("a", "x"), Part { key: "b".into(), body: None }],
        activities: vec![opened(1, role("Clerk")), completed(1)],
        incidents: vec![raised(0, "m")],
        ..change(1)
    };
    assert_eq!(rmp_serde::from_slice::<Change>(&rmp_serde::to_vec_named(&change).unwrap()).unwrap(), change);
}
