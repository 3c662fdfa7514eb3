//! PostgreSQL going away, and nodes that stop in the middle of a transaction.

use std::time::{Duration, Instant};

use super::*;
use crate::session::Session;

#[tokio::test]
async fn an_outage_fails_quickly_and_heals_unaided() {
    let database = Database::postgres().await;
    let repository = database.open().await;
    let id = create(&repository, "a", change(1)).await;
    stored(&repository, "a").await;

    let (name, server) = (database.name(), client("postgres").await);
    server.batch_execute(&format!("ALTER DATABASE {name} ALLOW_CONNECTIONS false")).await.unwrap();
    let disconnect = "SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE datname = $1";
    server.execute(disconnect, &[&name]).await.unwrap();
    let start = Instant::now();
    for _ in 0..3 {
        repository.commit(id, free(1), change(2)).await.unwrap_err();
        repository.load("Order", "a", None).await.unwrap_err();
    }
    assert!(start.elapsed() < Duration::from_secs(4));

    server.batch_execute(&format!("ALTER DATABASE {name} ALLOW_CONNECTIONS true")).await.unwrap();
    assert!(repository.commit(id, free(1), change(2)).await.unwrap());
    assert_eq!(stored(&repository, "a").await.revision, 2);
}

#[tokio::test]
async fn a_frozen_node_loses_its_locks_and_stops_nobody_else() {
    let database = Database::postgres().await;
    let repository = database.open().await;
    let id = create(&repository, "a", change(1)).await;
    let frozen = crate::postgres::connect(Connector::new(&url(database.name())).unwrap().into()).await.unwrap();
    Session::Postgres(&frozen).script("BEGIN; UPDATE mediator_instances SET revision = 9").await.unwrap();

    let node = repository.clone();
    let blocked = tokio::spawn(async move { node.commit(id, free(1), change(2)).await });
    let observer = client(database.name()).await;
    let waiting = "SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'";
    while observer.execute(waiting, &[]).await.unwrap() == 0 {
        assert!(!blocked.is_finished());
    }
    create(&repository, "b", change(1)).await;
    assert!(!blocked.is_finished());
    assert!(blocked.await.unwrap().unwrap());
}

#[tokio::test]
async fn a_failed_connection_names_its_cause_and_not_the_password() {
    let location = Location::Postgres(format!("{}?password=secret", url("repository_absent")));
    let error = Repository::open(&location).await.unwrap_err();
    let text = format!("{error} {location:?}");
    assert!(text.contains("does not exist") && !text.contains("secret"), "{text}");
}
