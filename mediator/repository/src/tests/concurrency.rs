use futures_util::FutureExt;
use futures_util::future::join_all;

use super::*;

on_both!(
    one_creation_wins,
    one_writer_wins_each_revision,
    a_mark_and_the_holders_commit_exclude_each_other,
    loads_are_snapshots,
    a_failing_write_spares_its_neighbours,
    abandoned_calls_leave_nothing_half_done,
    a_burst_beyond_the_queue_is_written,
);

async fn one_creation_wins(database: &Database) {
    let [first, second] = database.open_twice().await;
    let create_all = async |node: &Repository, numbers: Vec<i64>| {
        let created = join_all(numbers.iter().map(|number| node.create(named(&number.to_string()), change(1)))).await;
        created.into_iter().filter_map(Result::unwrap).count()
    };
    let wins = tokio::join!(create_all(&first, (0..200).collect()), create_all(&second, (0..200).rev().collect()));
    assert_eq!(wins.0 + wins.1, 200);
}

async fn one_writer_wins_each_revision(database: &Database) {
    let [first, second] = database.open_twice().await;
    let id = create(&first, "a", change(0)).await;
    for revision in 1..=40 {
        let (a, b, c, d) = tokio::join!(
            first.commit(id, free(revision), change(revision)),
            second.hold(id, revision, hold("t")),
            first.hold(id, revision, hold("u")),
            second.commit(id, free(revision), change(revision)),
        );
        assert_eq!([a, b, c, d].into_iter().map(Result::unwrap).filter(|won| *won).count(), 1);
        if let Some(hold) = stored(&second, "a").await.hold {
            assert!(first.commit(id, held(&hold.token, false), change(revision)).await.unwrap());
        }
    }
    let history = second.history(id, 0, 99).await.unwrap();
    assert!(history.iter().map(|step| step.revision).eq(1..=41));
}

async fn a_mark_and_the_holders_commit_exclude_each_other(database: &Database) {
    let [holder, recovery] = database.open_twice().await;
    for number in 0..40 {
        let id = create(&holder, &number.to_string(), change(1)).await;
        holder.hold(id, 1, hold("t")).await.unwrap();
        let (applied, marked) =
            tokio::join!(holder.commit(id, held("t", false), change(2)), recovery.mark(id, "t", None, None));
        assert_ne!(applied.unwrap(), marked.unwrap());
    }
}

async fn loads_are_snapshots(database: &Database) {
    let [writer, reader] = database.open_twice().await;
    let step = |revision: i64| Change { parts: vec![part("copy", &revision.to_string())], ..change(revision) };
    let id = create(&writer, "a", step(1)).await;
    let write = async {
        for revision in 1..200 {
            assert!(writer.commit(id, free(revision), step(revision + 1)).await.unwrap());
        }
    };
    let read = async || loop {
        let now = stored(&reader, "a").await;
        assert_eq!(now.parts, [("copy".into(), now.state)]);
        if now.revision == 200 {
            break;
        }
    };
    tokio::join!(write, read(), read());
}

async fn a_failing_write_spares_its_neighbours(database: &Database) {
    write_good_and_faulty(&database.open().await).await;
}

/// A full disk ends the transaction in this way.
#[tokio::test]
async fn a_write_that_ends_sqlites_transaction_spares_its_neighbours() {
    let database = Database::sqlite();
    let repository = database.open().await;
    let trigger = "CREATE TRIGGER fail BEFORE INSERT ON mediator_activities WHEN new.opened_at % 25 = 7
                   BEGIN SELECT RAISE(ROLLBACK, 'failed'); END";
    database.execute(trigger).await;
    write_good_and_faulty(&repository).await;
}

async fn write_good_and_faulty(repository: &Repository) {
    let is_faulty = |number: i64| number % 25 == 7;
    let writes = (0..100).map(|number| {
        let second_pid = if is_faulty(number) { 1 } else { 2 };
        let activities = vec![opened(1, role("Clerk")), opened(second_pid, role("Clerk"))];
        repository.create(named(&number.to_string()), Change { activities, ..change(number) })
    });
    for (number, result) in (0..).zip(join_all(writes).await) {
        if is_faulty(number) {
            assert!(result.is_err());
            assert_eq!(repository.load("Order", &number.to_string(), None).await.unwrap(), Loaded::Missing);
        } else {
            let id = result.unwrap().unwrap();
            assert_eq!(stored(repository, &number.to_string()).await.id, id);
            assert_eq!(repository.history(id, 0, 9).await.unwrap().len(), 1);
        }
    }
    assert_eq!(repository.worklist("ada", &["Clerk".into()], None, 999).await.unwrap().unwrap().len(), 96 * 2);
}

async fn abandoned_calls_leave_nothing_half_done(database: &Database) {
    let repository = database.open().await;
    for number in 0..30 {
        let wfid = number.to_string();
        let whole = Change { parts: vec![part("a", "x")], ..change(1) };
        repository.create(named(&wfid), whole.clone()).now_or_never();
        repository.load("Order", &wfid, None).now_or_never();
        repository.create(named(&wfid), whole).await.unwrap();
        assert_eq!(stored(&repository, &wfid).await.parts, [("a".into(), b"x".into())]);
    }
}

async fn a_burst_beyond_the_queue_is_written(database: &Database) {
    let repository = database.open().await;
    let created = join_all((0..5000).map(|number| repository.create(named(&number.to_string()), change(1)))).await;
    let ids: std::collections::BTreeSet<i64> = created.into_iter().map(|id| id.unwrap().unwrap()).collect();
    assert_eq!(ids.len(), 5000);
}
