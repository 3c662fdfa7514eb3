//! TLS, lost connections and the pool's limit.

use tokio::task::JoinSet;

use super::*;

const WATCHED: &str = "FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'watched'";

fn with_url(database: &Database, change: impl FnOnce(&str) -> String) -> Source {
    database.open(|settings| drop(settings.options.insert("url".into(), change(&settings.options["url"]))))
}

fn watched(database: &Database) -> Source {
    with_url(database, |url| format!("{url}?application_name=watched"))
}

#[tokio::test]
async fn each_sslmode_checks_what_libpq_checks() {
    let database = Database::postgres().await;
    let authority = std::env::var("MEDIATOR_TEST_POSTGRES_CA").expect("run the tests with tests/run");
    std::fs::copy(authority, database.settings.app_folder.join("ca.crt")).unwrap();
    for (host, query, expected) in [
        ("localhost", "sslmode=disable", Some("false")),
        ("localhost", "", Some("true")),
        ("elsewhere", "sslmode=require", Some("true")),
        ("elsewhere", "sslmode=verify-ca&sslrootcert=ca.crt", Some("true")),
        ("localhost", "sslmode=verify-full&sslrootcert=ca.crt", Some("true")),
        ("elsewhere", "sslmode=verify-full&sslrootcert=ca.crt", None),
        ("localhost", "sslmode=verify-ca", None),
        ("localhost", "sslrootcert=system", None),
    ] {
        // With `hostaddr`, the host is only the name that the certificate must have.
        let source = with_url(&database, |url| {
            let ((user, _), (_, port_and_path)) = (url.split_once('@').unwrap(), url.rsplit_once(':').unwrap());
            format!("{user}@{host}:{port_and_path}?hostaddr=127.0.0.1&{query}")
        });
        let result = source.read(sql("SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()")).await;
        let refused = "no trusted TLS connection could be made".to_owned();
        let seen = result.map(|outcome| show(&outcome)).map_err(|error| error.message);
        assert_eq!(seen, expected.map(str::to_owned).ok_or(refused), "{host} {query}");
    }
}

#[tokio::test]
async fn terminated_connections_are_replaced_unnoticed() {
    let database = Database::postgres().await;
    let source = watched(&database);
    for round in 0..4 {
        write(&source, vec![sql(&format!("CREATE TABLE t{round} (a integer)"))]).await.unwrap();
        assert_eq!(ask(&source, "SELECT 1").await, "1");
        let terminate = format!("SELECT count(pg_terminate_backend(pid, 20000)) {WATCHED}");
        assert_eq!(show(&write(&database.source, vec![sql(&terminate)]).await.unwrap()[0]), "2");
    }
}

#[tokio::test]
async fn a_transaction_is_never_moved_to_another_connection() {
    let database = Database::postgres().await;
    let mut transaction = watched(&database).begin();
    transaction.execute(vec![sql("SELECT 1")]).await.unwrap();
    database.run(&[&format!("SELECT pg_terminate_backend(pid, 20000) {WATCHED}")]).await;
    assert_eq!(transaction.execute(vec![sql("SELECT 1")]).await.unwrap_err().kind, ErrorKind::Unavailable);
}

#[tokio::test]
async fn a_source_that_was_down_recovers_unaided() {
    let database = Database::postgres().await;
    let allow = |allowed| format!("ALTER DATABASE {} ALLOW_CONNECTIONS {allowed}", database.name.as_ref().unwrap());
    administer(&allow(false)).await;
    assert_eq!(database.source.read(sql("SELECT 1")).await.unwrap_err().kind, ErrorKind::Unavailable);
    assert_eq!(database.source.begin().execute(Vec::new()).await.unwrap_err().kind, ErrorKind::Unavailable);
    administer(&allow(true)).await;
    let recover = async {
        while database.source.read(sql("SELECT 1")).await.and(write(&database.source, Vec::new()).await).is_err() {
            tokio::task::yield_now().await;
        }
    };
    tokio::time::timeout(Duration::from_secs(20), recover).await.unwrap();
}

#[tokio::test]
async fn a_silent_server_is_waited_for_once() {
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("postgres://ada:secret@{}/shop?connect_timeout=1", silent.local_addr().unwrap());
    let source = Source::open(&settings(PluginChoice::Linked("postgres".into()), Path::new(""), &url)).unwrap();
    for _ in 0..10 {
        let error = source.read(sql("SELECT 1")).await.unwrap_err();
        assert_eq!((error.kind, &*error.message), (ErrorKind::Unavailable, "the database cannot be reached"));
    }
    silent.set_nonblocking(true).unwrap();
    assert_eq!(silent.incoming().map_while(Result::ok).count(), 1);
}

#[tokio::test]
async fn dropping_a_call_or_its_rows_stops_the_server() {
    let database = Database::postgres().await;
    let (source, active) = (watched(&database), format!("SELECT count(*) {WATCHED} AND state = 'active'"));
    tokio::select! {
        _ = source.stream(database.endless()) => panic!("it ended"),
        () = wait_until(&database.source, &active, "1") => {}
    }
    wait_until(&database.source, &active, "0").await;

    let rows = source.stream(sql("SELECT generate_series(1, 1000000000000)")).await.unwrap();
    wait_until(&database.source, &format!("SELECT wait_event {WATCHED}"), "ClientWrite").await;
    drop(rows);
    wait_until(&database.source, &active, "0").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn there_are_never_more_connections_than_the_pool_size() {
    let database = Database::postgres().await;
    let (source, mut callers) = (watched(&database), JoinSet::new());
    for caller in 0..40 {
        let source = source.clone();
        callers.spawn(async move {
            let mut transaction = source.begin();
            transaction.execute(vec![sql("SELECT pg_sleep(0.02)")]).await.unwrap();
            if caller % 4 == 0 {
                let abandoned = transaction.execute(vec![sql("SELECT pg_sleep(600)")]);
                tokio::time::timeout(Duration::from_millis(10), abandoned).await.unwrap_err();
            }
            drop(transaction);
            ask(&source, "SELECT 1").await
        });
    }
    let mut most = 0;
    while !callers.is_empty() {
        most = most.max(ask(&database.source, &format!("SELECT count(*) {WATCHED}")).await.parse().unwrap());
        callers.try_join_next().transpose().unwrap();
    }
    assert_eq!(most, database.settings.pool_size);
}

#[tokio::test]
async fn a_stream_moves_to_a_shared_connection_once_it_has_proved_quick() {
    let Database { source, .. } = &Database::postgres().await;
    let shared = ask(source, "SELECT pg_backend_pid() AS shared").await;
    let is_shared = async || {
        let batch = source.stream(sql("SELECT pg_backend_pid()")).await.unwrap().next().await.unwrap().unwrap();
        batch.value(0, 0) == Some(&shared)
    };
    assert!(!is_shared().await);
    tokio::time::timeout(Duration::from_secs(20), async { while !is_shared().await {} }).await.unwrap();
}
