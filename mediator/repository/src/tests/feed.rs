//! The board stays equal to the table, however the commits interleave.

use std::time::Duration;

use fastrand::Rng;
use futures_util::future::join_all;
use tokio::time::timeout;

use super::*;

on_both!(each_writer_finds_its_commits_on_every_node, a_database_that_has_gone_back_is_read_anew);

/// The wfids on the board, which must be what the table has.
async fn listed(repository: &Repository, role: &str) -> Vec<String> {
    let roles = [role.to_owned()];
    let board = repository.search_work("ada", &roles, &WorkFilter::default(), None, 999).await.unwrap().unwrap().items;
    assert_eq!(board, repository.worklist("ada", &roles, None, 999).await.unwrap().unwrap());
    board.into_iter().map(|item| item.wfid).collect()
}

async fn offer(repository: &Repository, wfid: &str, to: &str) -> i64 {
    create(repository, wfid, Change { activities: vec![opened(1, role(to))], ..change(1) }).await
}

/// Takes steps in an instance whose role is its alone, so that its list stands still while it is compared.
async fn work_at_random(nodes: [Repository; 2], seed: u64) {
    let (mut random, name) = (Rng::with_seed(seed), seed.to_string());
    let id = offer(&nodes[0], &name, &name).await;
    let (mut last_pid, mut status) = (1, Status::Running);
    for revision in 1..40 {
        let (node, pid) = (&nodes[random.usize(..2)], random.i64(1..=last_pid));
        let activities = match random.u8(..7) {
            0 => vec![completed(pid)],
            1 => vec![ActivityChange::Claimed { pid, holder: random.choice(["ada", "bo"]).map(Into::into) }],
            2 => vec![ActivityChange::Excluded { pid, excluded: vec!["ada".into()] }],
            3 => {
                status = if status == Status::Running { Status::Suspended } else { Status::Running };
                (1..=last_pid).map(|pid| ActivityChange::Relisted { pid }).collect()
            }
            _ => {
                last_pid += 1;
                vec![opened(last_pid, role(&name))]
            }
        };
        // It fails, and rolls back the group that it is in. The ids that the group has drawn are never used.
        let clash = Change { activities: vec![opened(1, role(&name))], ..change(0) };
        if random.u8(..4) == 0 {
            node.commit(id, free(revision), clash).await.unwrap_err();
        }
        let is_intent = random.bool() && node.hold(id, revision, hold("t")).await.unwrap();
        let guard = if is_intent { held("t", false) } else { free(revision) };
        assert!(node.commit(id, guard, Change { status, activities, ..change(revision) }).await.unwrap());
        listed(&nodes[random.usize(..2)], &name).await;
    }
}

async fn each_writer_finds_its_commits_on_every_node(database: &Database) {
    let nodes = database.open_twice().await;
    let workers = (0..12).map(|seed| tokio::spawn(work_at_random(nodes.clone(), seed)));
    join_all(workers).await.into_iter().for_each(Result::unwrap);
}

/// As when a standby takes over that lacks the last commits. Their ids are then used again.
async fn a_database_that_has_gone_back_is_read_anew(database: &Database) {
    let repository = database.open().await;
    offer(&repository, "kept", "Clerk").await;
    offer(&repository, "lost", "Clerk").await;
    assert_eq!(listed(&repository, "Clerk").await, ["kept", "lost"]);
    let forget = "DELETE FROM mediator_activities WHERE instance = 2; DELETE FROM mediator_instances WHERE id = 2;
                  DELETE FROM mediator_history WHERE id = 2";
    database.execute(forget).await;
    if !repository.is_exclusive() {
        database.execute("ALTER TABLE mediator_history ALTER COLUMN id RESTART WITH 2").await;
    }
    create(&repository, "new", Change { activities: vec![opened(1, role("Clerk"))], ..change(2) }).await;
    assert_eq!(listed(&repository, "Clerk").await, ["kept", "new"]);
}

/// Withdraws the instance's activity, in a transaction that stays open.
async fn begin_withdrawal(database: &Database, id: i64) -> Client {
    let slow_node = client(database.name()).await;
    let withdrawal = format!(
        "BEGIN; UPDATE mediator_activities SET is_open = false WHERE instance = {id};
         INSERT INTO mediator_history (instance, revision, at, body, pids) VALUES ({id}, 2, 2, '', '1')"
    );
    slow_node.batch_execute(&withdrawal).await.unwrap();
    slow_node
}

#[tokio::test]
async fn steps_that_commit_after_later_ones_are_not_missed() {
    let database = Database::postgres().await;
    let repository = database.open().await;
    let mut ids = Vec::new();
    for wfid in ["a", "b", "c"] {
        ids.push(offer(&repository, wfid, "Clerk").await);
    }
    assert_eq!(listed(&repository, "Clerk").await, ["a", "b", "c"]);
    let mut slow = Vec::new();
    for id in ids {
        slow.push(begin_withdrawal(&database, id).await);
    }
    offer(&repository, "d", "Clerk").await;
    let all = &["a", "b", "c", "d"][..];
    let ends = [(1, "", all), (1, "", all), (1, "COMMIT", &["a", "c", "d"]), (2, "ROLLBACK", &["a", "c", "d"])];
    for (node, end, left) in ends.into_iter().chain([(0, "COMMIT", &["c", "d"][..])]) {
        slow[node].batch_execute(end).await.unwrap();
        assert_eq!(listed(&repository, "Clerk").await, left);
    }
}

#[tokio::test]
async fn the_first_look_waits_for_a_commit_however_many_steps_have_passed_it() {
    let database = Database::postgres().await;
    let repository = database.open().await;
    let slow_node = begin_withdrawal(&database, offer(&repository, "a", "Clerk").await).await;
    database.execute("SELECT setval(pg_get_serial_sequence('mediator_history', 'id'), 1000000)").await;
    offer(&repository, "b", "Clerk").await;
    timeout(Duration::from_millis(200), listed(&repository, "Clerk")).await.unwrap_err();
    slow_node.batch_execute("COMMIT").await.unwrap();
    assert_eq!(listed(&repository, "Clerk").await, ["b"]);
}
