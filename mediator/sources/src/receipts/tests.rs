use std::time::Duration;

use super::*;
use crate::tests::Database;
use crate::{PluginChoice, SourceSettings, Transaction};

fn receipt(instance: &str, step: i64, attempt: &str) -> Receipt {
    let (repository, instance, attempt) = ("r".to_owned(), instance.to_owned(), attempt.to_owned());
    Receipt { repository, instance, step, attempt, created_at: 1_800_000_000_000 + step }
}

async fn in_flight(source: &Source, receipt: &Receipt) -> Result<Transaction, SourceError> {
    let mut tx = source.begin();
    tx.open_with(insert(source, receipt));
    tx.execute(Vec::new()).await.map(|_| tx)
}

async fn write(source: &Source, receipt: &Receipt) {
    in_flight(source, receipt).await.unwrap().commit().await.unwrap();
}

#[tokio::test]
async fn nodes_may_race_to_create_the_table() {
    for Database { source, .. } in &Database::both().await {
        let (first, second) = tokio::join!(ensure_table(source), ensure_table(source));
        first.and(second).and(ensure_table(source).await).unwrap();
        assert_eq!(last_step(source, "r", "a").await.unwrap(), None);
    }
}

#[tokio::test]
async fn settling_gives_one_answer_for_good() {
    for Database { source, .. } in &Database::both().await {
        ensure_table(source).await.unwrap();
        let (done, rival, lost) = (receipt("a", 1, "x"), receipt("a", 1, "y"), receipt("a", 2, "z"));
        write(source, &done).await;
        for _ in 0..2 {
            assert!(!settle(source, &rival).await.unwrap());
            assert!(settle(source, &done).await.unwrap());
            assert!(!settle(source, &lost).await.unwrap());
            assert_eq!(expired(source, "r", i64::MAX).await.unwrap(), []);
            assert_eq!(prune(source, &[done.clone(), lost.clone()]).await.unwrap(), 0);
        }
        assert_eq!(in_flight(source, &lost).await.err().map(|error| error.kind), Some(ErrorKind::Duplicate));
        assert_eq!(last_step(source, "r", "a").await.unwrap(), Some(2));
        assert_eq!(since(source, "r", 0).await.unwrap(), [("a".to_owned(), 1)]);
    }
}

#[tokio::test]
async fn settling_waits_for_a_transaction_in_flight() {
    let Database { source, .. } = &Database::postgres().await;
    ensure_table(source).await.unwrap();
    for (step, commits) in [(1, true), (2, false)] {
        let receipt = receipt("a", step, "x");
        let tx = in_flight(source, &receipt).await.unwrap();
        let end_once_waited_for = async {
            let waiting =
                "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'";
            while source.read(statement(source, waiting, Vec::new())).await.unwrap().rows.is_empty() {}
            if commits { tx.commit().await.unwrap() } else { drop(tx) }
        };
        assert_eq!(tokio::join!(settle(source, &receipt), end_once_waited_for).0.unwrap(), commits);
    }
}

#[tokio::test]
async fn pruning_spares_what_is_new_kept_or_another_repositorys() {
    for Database { source, .. } in &Database::both().await {
        ensure_table(source).await.unwrap();
        let mut receipts: Vec<_> = (1..=2500).map(|step| receipt("a", step, "x")).collect();
        receipts.push(Receipt { repository: "other".to_owned(), ..receipt("b", 1, "x") });
        commit(source, receipts.iter().map(|receipt| insert(source, receipt)).collect()).await.unwrap();
        assert!(keep(source, &receipt("a", 1, "x")).await.unwrap());
        assert!(!keep(source, &receipt("a", 2, "y")).await.unwrap());

        let newest = receipts[2499].created_at;
        for batch in receipts[1..2499].chunks(PRUNE_BATCH as usize) {
            assert_eq!(expired(source, "r", newest).await.unwrap(), batch);
            assert_eq!(prune(source, batch).await.unwrap(), batch.len() as u64);
        }
        assert_eq!(expired(source, "r", newest).await.unwrap(), []);
        assert_eq!(since(source, "r", newest).await.unwrap(), [("a".to_owned(), 2500)]);
        assert_eq!(since(source, "r", newest + 1).await.unwrap(), []);
        assert_eq!(last_step(source, "other", "b").await.unwrap(), Some(1));
        assert!(settle(source, &receipts[0]).await.unwrap());
    }
}

#[tokio::test]
async fn an_account_that_may_not_create_the_table_is_told_what_to_ask_for() {
    let database = Database::postgres().await;
    database.run(&["REVOKE CREATE ON SCHEMA public FROM PUBLIC"]).await;
    let name = database.source.read(Statement::new("SELECT current_database()", Vec::new())).await.unwrap();
    let server = std::env::var("MEDIATOR_TEST_POSTGRES").unwrap();
    // A built-in role, so that none has to be made for the whole server.
    let url = format!(
        "{}/{}?options=-c%20role%3Dpg_monitor",
        server.strip_suffix("/postgres").unwrap(),
        name.rows.value(0, 0).unwrap()
    );
    let settings = SourceSettings {
        name: "shop".to_owned(),
        plugin: PluginChoice::Linked("postgres".to_owned()),
        app_folder: ".".into(),
        options: [("url".to_owned(), url)].into(),
        pool_size: 2,
        timeout: Duration::from_secs(30),
        receipts: true,
        upper_cases_names: false,
        empty_is_null: false,
    };
    let error = ensure_table(&Source::open(&settings).unwrap()).await.unwrap_err();
    assert_eq!(error.kind, ErrorKind::Denied);
    assert!(error.detail.contains(DEFINITION[0]) && error.detail.contains(GRANT), "{error:?}");
}
