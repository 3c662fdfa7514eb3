use diesel::dsl::sql;
use diesel::sql_types::Text;
use futures_util::future::join_all;

use super::*;

on_both!(everything_survives_a_restart, a_newer_format_is_refused, format_1_gains_keys_and_keeps_the_rest);

async fn refusal(location: Location) -> String {
    Repository::open(&location).await.unwrap_err().to_string()
}

async fn everything_survives_a_restart(database: &Database) {
    let repository = database.open().await;
    let first = Change { parts: vec![part("a", "x")], incidents: vec![raised(0, "m")], ..change(1) };
    let id = create(&repository, "a", first).await;
    let incident = repository.incidents(None, 0, 1).await.unwrap()[0].id;
    let cleared = Change { incidents: vec![IncidentChange::Cleared { branch: 0 }], ..change(2) };
    repository.commit(id, free(1), cleared).await.unwrap();
    repository.hold(id, 2, hold("t")).await.unwrap();
    let before = (repository.id().to_owned(), stored(&repository, "a").await);
    drop(repository);

    let repository = database.open().await;
    assert_eq!((repository.id().to_owned(), stored(&repository, "a").await), before);
    repository.mark(id, "t", None, Some(raised(0, "m"))).await.unwrap();
    assert!(repository.incidents(None, 0, 1).await.unwrap()[0].id > incident);
    assert_ne!(Database::sqlite().open().await.id(), repository.id());
}

async fn format_1_gains_keys_and_keeps_the_rest(database: &Database) {
    let (tables, bytes) = match database {
        Database::Sqlite(_) => {
            std::fs::create_dir(database.file().parent().unwrap()).unwrap();
            (include_str!("../../migrations/sqlite/0001_initial.sql"), "blob")
        }
        Database::Postgres(_) => (include_str!("../../migrations/postgres/0001_initial.sql"), "bytea"),
    };
    let rows = format!(
        "INSERT INTO mediator_repository VALUES ('old', 1);
         INSERT INTO mediator_instances (wftype, wfid, definition, revision, status, state)
         VALUES ('Order', 'a', 'v1', 7, 'running', CAST('kept' AS {bytes}));"
    );
    database.execute(&format!("{tables}{rows}")).await;

    let repository = database.open().await;
    let instance = stored(&repository, "a").await;
    assert_eq!((repository.id(), instance.revision, &instance.state[..]), ("old", 7, &b"kept"[..]));
    let key = repository.key("one").await.unwrap();
    assert_eq!(key.len(), 32);
    assert_ne!(repository.key("another").await.unwrap(), key);
    drop(repository);
    assert_eq!(database.open().await.key("one").await.unwrap(), key);
}

async fn a_newer_format_is_refused(database: &Database) {
    drop(database.open().await);
    database.execute("UPDATE mediator_repository SET format = 99").await;
    // The second refusal shows that the first left the format alone.
    for _ in 0..2 {
        let message = refusal(database.location()).await;
        assert!(message.contains("has format 99") && message.contains("up to 3"), "{message}");
    }
}

#[tokio::test]
async fn a_newer_file_is_left_as_it_is() {
    let database = Database::sqlite();
    drop(database.open().await);
    database.execute("UPDATE mediator_repository SET format = 99; PRAGMA journal_mode = DELETE").await;
    let before = std::fs::read(database.file()).unwrap();
    refusal(database.location()).await;
    assert!(std::fs::read(database.file()).unwrap() == before);
}

#[tokio::test]
async fn a_second_server_on_one_file_is_refused() {
    let database = Database::sqlite();
    let first = database.open().await;
    assert!(first.is_exclusive());
    let message = refusal(database.location()).await;
    assert!(message.contains("another server is using it"), "{message}");
    create(&first, "a", change(1)).await;
}

#[tokio::test]
async fn a_file_that_is_no_database_is_refused_by_name() {
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("notes.txt");
    std::fs::write(&file, "Not a database. ".repeat(99)).unwrap();
    let message = refusal(Location::Sqlite(file)).await;
    assert!(message.contains("notes.txt") && message.contains("not a database"), "{message}");
}

#[cfg(unix)]
#[tokio::test]
async fn the_files_are_private() {
    use std::os::unix::fs::PermissionsExt;
    let database = Database::sqlite();
    let repository = database.open().await;
    create(&repository, "a", change(1)).await;
    let folder = database.file().parent().unwrap().to_owned();
    let mode = |metadata: std::io::Result<std::fs::Metadata>| metadata.unwrap().permissions().mode() & 0o777;
    assert_eq!(mode(folder.metadata()), 0o700);
    let files: Vec<_> = folder.read_dir().unwrap().map(|file| mode(file.unwrap().metadata())).collect();
    assert_eq!(files, [0o600; 4], "the database, its log, the log's index and the lock");
}

#[tokio::test]
async fn nodes_can_start_together() {
    let database = Database::postgres().await;
    let nodes = join_all((0..6).map(|_| database.open())).await;
    assert!(nodes.iter().all(|node| node.id() == nodes[0].id() && !node.is_exclusive()));
    let keys = join_all(nodes.iter().map(async |node| node.key("one").await.unwrap())).await;
    assert!(keys.iter().all(|key| *key == keys[0]));
}

#[tokio::test]
async fn commits_are_synchronous_whatever_the_default() {
    let database = Database::postgres().await;
    for (default, expected) in [("off", "on"), ("remote_apply", "remote_apply")] {
        database.execute(&format!("ALTER DATABASE {} SET synchronous_commit = {default}", database.name())).await;
        let query = diesel::select(sql::<Text>("current_setting('synchronous_commit')"));
        let setting: Option<String> = database.open().await.read(|session| session.row(query)).await.unwrap();
        assert_eq!(setting.unwrap(), expected);
    }
}
