use super::*;

fn outside(database: &Database) -> rusqlite::Connection {
    rusqlite::Connection::open(database.settings.app_folder.join("shop.db")).unwrap()
}

#[tokio::test]
async fn declared_types_give_the_text() {
    let database = Database::sqlite().await;
    for (index, (declared, stored, expected)) in [
        ("INTEGER", "-9223372036854775808", "-9223372036854775808"),
        ("INTEGER", "'n/a'", "n/a"),
        ("BOOLEAN", "1", "true"),
        ("BOOLEAN", "'FALSE'", "false"),
        ("BOOLEAN", "2", "2"),
        ("NUMERIC(10,2)", "1.5", "1.50"),
        ("NUMERIC(10, 2)", "3", "3.00"),
        ("NUMERIC(10,2)", "0.125", "0.125"),
        ("DECIMAL", "1e-7", "0.0000001"),
        ("REAL", "0.1 + 0.2", "0.30000000000000004"),
        ("DOUBLE PRECISION", "-1e999", "-INF"),
        ("DATETIME", "'2021-01-01 00:00:00'", "2021-01-01T00:00:00"),
        ("DATETIME", "'2021-01-01 10:30Z'", "2021-01-01T10:30:00Z"),
        ("TIMESTAMP", "'2021-01-01'", "2021-01-01T00:00:00"),
        ("DATETIME", "'2021-01-01é'", "2021-01-01é"),
        ("DATE", "'2021-01-01 00:00:00'", "2021-01-01"),
        ("TIME", "'10:30'", "10:30:00"),
        ("NVARCHAR(40)", "'2021-01-01 00:00:00'", "2021-01-01 00:00:00"),
        ("BLOB", "x'00fe'", "00FE"),
        ("", "NULL", "NULL"),
    ]
    .into_iter()
    .enumerate()
    {
        let create = sql(&format!("CREATE TABLE t{index} (a {declared})"));
        let insert = sql(&format!("INSERT INTO t{index} VALUES ({stored}) RETURNING a"));
        assert_eq!(show(&write(&database.source, vec![create, insert]).await.unwrap()[1]), expected);
        assert_eq!(ask(&database.source, &format!("SELECT a FROM t{index}")).await, expected);
    }
    let error = database.source.read(sql("SELECT CAST(x'ff' AS TEXT) AS legacy")).await.unwrap_err();
    assert!(error.message.contains("column legacy"), "{error}");
}

#[tokio::test]
async fn values_for_columns_are_stored_in_sqlites_spelling_or_refused() {
    use ColumnKind::*;
    let Database { source, .. } = &Database::sqlite().await;
    for (kind, given, stored) in [
        (Integer, " +7 ", Some("7")),
        (Integer, "1.5", None),
        (Integer, "", None),
        (Integer, "9223372036854775808", None),
        (Decimal, "19.90", Some("19.9")),
        (Decimal, "9007199254740993.00", Some("9007199254740993")),
        (Decimal, "1234567890.1234567890", None),
        (Decimal, "1e2", Some("100")),
        (Decimal, "-1.25E-1", Some("-0.125")),
        (Decimal, "9.007199254740993e15", Some("9007199254740993")),
        (Decimal, "1e-400", None),
        (Decimal, "1e400", None),
        (Decimal, "e2", None),
        (Decimal, "NaN", None),
        (Decimal, ".", None),
        (Float, "1e3", Some("1000.0")),
        (Float, "NaN", None),
        (Boolean, "true", Some("1")),
        (Boolean, "yes", None),
        (Date, "2024-02-29", Some("'2024-02-29'")),
        (Date, "2025-02-29", None),
        (DateTime, "2021-01-01T10:30:00.5+02:00", Some("'2021-01-01 10:30:00.5+02:00'")),
        (DateTime, "2021-01-01T25:00:00", None),
        (Time, "10:30:00", Some("'10:30:00'")),
        (Binary, "00fE", Some("X'00FE'")),
        (Binary, "0", None),
        (Text, " 7 ", Some("' 7 '")),
    ] {
        let result = source.read(bound(source, "SELECT quote(?)", [Param::Column(given.into(), kind)])).await;
        let expected = stored.map(str::to_owned).ok_or(ErrorKind::InvalidValue);
        assert_eq!(result.map(|outcome| show(&outcome)).map_err(|error| error.kind), expected, "{given}");
    }
}

#[tokio::test]
async fn a_missing_file_is_not_created_and_is_used_once_it_appears() {
    let database = Database::sqlite().await;
    let path = database.settings.app_folder.join("shop.db");
    std::fs::remove_file(&path).unwrap();
    let error = write(&database.source, vec![sql("CREATE TABLE t (a)")]).await.unwrap_err();
    assert_eq!((error.kind, &*error.message), (ErrorKind::Unavailable, "its file does not exist"));
    assert!(error.detail.contains("shop.db") && !path.exists());
    outside(&database).execute_batch("CREATE TABLE t (a)").unwrap();
    assert_eq!(ask(&database.source, "SELECT count(*) FROM t").await, "0");
}

#[tokio::test]
async fn a_stalled_reader_does_not_stop_writers_under_a_rollback_journal() {
    let database = Database::sqlite().await;
    database.run(&[&format!("CREATE TABLE t AS {}", counting(20_000).sql)]).await;
    let mut reader = database.source.begin_read_only();
    let mut rows = reader.stream(sql("SELECT * FROM t")).await.unwrap();
    database.run(&["DELETE FROM t"]).await;
    let mut count = 0;
    while let Some(batch) = rows.next().await.unwrap() {
        count += batch.len();
    }
    assert_eq!(count, 20_000);
    let mode: String = outside(&database).query_row("PRAGMA journal_mode", [], |row| row.get(0)).unwrap();
    assert_eq!(mode, "delete");
}

#[tokio::test]
async fn another_programs_lock_is_a_reason_to_retry() {
    let database = Database::sqlite().await;
    database.run(&["CREATE TABLE t (a)"]).await;
    let source = database.open(|settings| settings.timeout = Duration::from_secs(2));
    let other = outside(&database);
    other.execute_batch("BEGIN IMMEDIATE").unwrap();
    assert_eq!(source.begin().execute(Vec::new()).await.unwrap_err().kind, ErrorKind::Retry);

    other.execute_batch("COMMIT; BEGIN; SELECT * FROM t").unwrap();
    let mut transaction = source.begin();
    transaction.execute(vec![sql("INSERT INTO t VALUES (1)")]).await.unwrap();
    let Err(CommitError::Refused(error)) = transaction.commit().await else { panic!("not refused") };
    assert_eq!(error.kind, ErrorKind::Retry);

    other.execute_batch("COMMIT").unwrap();
    write(&source, vec![sql("INSERT INTO t VALUES (2)")]).await.unwrap();
    assert_eq!(ask(&source, "SELECT a FROM t").await, "2");
}
