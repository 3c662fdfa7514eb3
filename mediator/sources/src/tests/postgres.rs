//! PostgreSQL's types and transactions.

use super::*;

async fn alter(database: &Database, setting: &str) {
    administer(&format!("ALTER DATABASE {} SET {setting}", database.name.as_ref().unwrap())).await;
}

#[tokio::test]
async fn every_type_gives_text_that_can_be_written_back() {
    use ColumnKind::*;
    let database = Database::postgres().await;
    for setting in
        ["DateStyle = German", "bytea_output = escape", "extra_float_digits = -5", "TimeZone = 'Europe/Oslo'"]
    {
        alter(&database, setting).await;
    }
    let types = [
        "CREATE TYPE mood AS ENUM ('glad')",
        "CREATE DOMAIN flag AS boolean",
        "CREATE DOMAIN nested AS flag",
        "CREATE TYPE pair AS (a integer, b text)",
    ];
    database.run(&types).await;
    let long = "12345678901234567890123456789012345678901.10";
    for (index, (declared, literal, kind, expected)) in [
        ("bigint", "-9223372036854775808", Integer, "-9223372036854775808"),
        ("numeric", long, Decimal, long),
        ("numeric(8, 3)", "1.5", Decimal, "1.500"),
        ("numeric", "NaN", Decimal, "NaN"),
        ("numeric", "-Infinity", Decimal, "-INF"),
        ("float8", "0.30000000000000004", Float, "0.30000000000000004"),
        ("float4", "Infinity", Float, "INF"),
        ("boolean", "no", Boolean, "false"),
        ("nested", "yes", Boolean, "true"),
        ("date", "2025-04-07", Date, "2025-04-07"),
        ("timestamp", "2025-04-07 10:30:00.25", DateTime, "2025-04-07T10:30:00.25"),
        ("timestamptz", "2025-04-07 10:30Z", DateTime, "2025-04-07T12:30:00+02:00"),
        ("timestamptz", "-infinity", DateTime, "-infinity"),
        ("timestamp", "0044-03-15 BC", DateTime, "0044-03-15 00:00:00 BC"),
        ("timetz", "10:30-05:30", Time, "10:30:00-05:30"),
        ("time", "10:30", Time, "10:30:00"),
        ("interval", "1 year 3 days 90 minutes", Other, "P1Y3DT1H30M"),
        ("bytea", "\\x00fe", Binary, "00FE"),
        ("varchar(9)", "é t", Text, "é t"),
        ("uuid", "A0EEBC999C0B4EF8BB6D6BB9BD380A11", Other, "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"),
        ("jsonb", "{\"a\":1}", Other, "{\"a\": 1}"),
        ("text[]", "{\"a b\",NULL}", Other, "{\"a b\",NULL}"),
        ("mood", "glad", Other, "glad"),
        ("pair", "(1,a)", Other, "(1,a)"),
        ("int4range", "[1,3]", Other, "[1,4)"),
        ("inet", "10.0.0.1/8", Other, "10.0.0.1/8"),
    ]
    .into_iter()
    .enumerate()
    {
        let source = &database.source;
        database.run(&[&format!("CREATE TABLE t{index} AS SELECT '{literal}'::{declared} AS a")]).await;
        let insert = bound(source, &format!("INSERT INTO t{index} VALUES (?)"), [Param::Column(expected.into(), kind)]);
        write(source, vec![insert]).await.unwrap();
        let outcome = source.read(sql(&format!("SELECT a FROM t{index}"))).await.unwrap();
        assert_eq!((show(&outcome), outcome.columns[0].kind), (format!("{expected};{expected}"), kind));
        assert_eq!(source.table(&format!("t{index}")).await.unwrap().columns[0].kind, kind);
    }
}

#[tokio::test]
async fn a_parameter_keeps_its_instant() {
    let database = Database::postgres().await;
    alter(&database, "TimeZone = 'Europe/Oslo'").await;
    let source = &database.source;
    for (declared, given, expected) in [
        ("timestamp", "2024-03-01T23:30:00.25-05:00", Some("2024-03-02T04:30:00.25")),
        ("timestamp", "2024-03-01 23:30-05", Some("2024-03-02T04:30:00")),
        ("timestamp", "2024-03-01T23:30:00Z", Some("2024-03-01T23:30:00")),
        ("timestamp", "2024-03-01", Some("2024-03-01T00:00:00")),
        ("timestamp", "infinity", Some("infinity")),
        ("timestamp", "2024-03-01 23:30 EST", None),
        ("timestamp", "2024-03-01-05:00", None),
        ("timestamptz", "2024-03-01T23:30:00-05:00", Some("2024-03-02T05:30:00+01:00")),
        ("timestamptz", "2024-03-01T23:30:00", Some("2024-03-02T00:30:00+01:00")),
        ("timestamptz", "2024-03-01", Some("2024-03-01T01:00:00+01:00")),
        ("time", "23:30:00-05:00", Some("04:30:00")),
        ("time", "24:00:00", Some("24:00:00")),
        ("timetz", "23:30:00-05:00", Some("23:30:00-05:00")),
        ("timetz", "23:30:00", Some("23:30:00+00:00")),
        ("date", "2024-03-01T23:30:00Z", Some("2024-03-01")),
        ("date", "2024-03-01T23:30:00-05:00", None),
        ("date", "2024-03-01-05:00", None),
        ("text", "2024-03-01T23:30:00-05:00", Some("2024-03-01T23:30:00-05:00")),
    ] {
        let select = || bound(source, &format!("SELECT CAST(? AS {declared})"), [text(given)]);
        let expected = expected.map(str::to_owned).ok_or(ErrorKind::InvalidValue);
        let shared = source.read(select()).await.map(|outcome| show(&outcome));
        let leased = write(source, vec![select()]).await.map(|outcomes| show(&outcomes[0]));
        for result in [shared, leased] {
            assert_eq!(result.map_err(|error| error.kind), expected, "{given} as {declared}");
        }
    }
}

#[tokio::test]
async fn the_databases_defaults_do_not_weaken_transactions() {
    let database = Database::postgres().await;
    alter(&database, "default_transaction_isolation = serializable").await;
    alter(&database, "synchronous_commit = off").await;
    let settings = sql("SELECT current_setting('transaction_isolation'), current_setting('synchronous_commit')");
    assert_eq!(show(&write(&database.source, vec![settings]).await.unwrap()[0]), "read committed|on");
}

#[tokio::test]
async fn a_read_cannot_change_the_session() {
    let Database { source, .. } = &Database::postgres().await;
    ask(source, "SELECT set_config('DateStyle', 'German', false)").await;
    ask(source, "SELECT set_config('default_transaction_read_only', 'off', false)").await;
    assert_eq!(
        ask(source, "SELECT date '2025-04-07', current_setting('transaction_read_only')").await,
        "2025-04-07|on"
    );
}

#[tokio::test]
async fn a_commit_that_became_a_rollback_is_refused() {
    let Database { source, .. } = &Database::postgres().await;
    let mut transaction = source.begin();
    transaction.stream(sql("SELECT 1 / (50000 - i) FROM generate_series(1, 50000) i")).await.unwrap();
    assert!(matches!(transaction.commit().await, Err(CommitError::Refused(_))));
}

#[tokio::test]
async fn a_commit_without_an_answer_is_in_doubt() {
    let database = Database::postgres().await;
    let function = "CREATE FUNCTION run() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN EXECUTE new.a; RETURN new; END'";
    let trigger =
        "CREATE CONSTRAINT TRIGGER run AFTER INSERT ON t INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION run()";
    database.run(&["CREATE TABLE t (a text)", function, trigger]).await;
    let source = database.open(|settings| settings.timeout = Duration::from_secs(1));
    for at_commit in ["SELECT pg_sleep(600)", "SELECT pg_terminate_backend(pg_backend_pid()), pg_sleep(600)"] {
        let mut transaction = source.begin();
        transaction.execute(vec![bound(&source, "INSERT INTO t VALUES (?)", [text(at_commit)])]).await.unwrap();
        assert!(matches!(transaction.commit().await, Err(CommitError::InDoubt(_))));
    }
}

#[tokio::test]
async fn an_idle_transaction_loses_its_locks() {
    let database = Database::postgres().await;
    database.run(&["CREATE TABLE t (a integer PRIMARY KEY)"]).await;
    let mut idle = database.open(|settings| settings.timeout = Duration::from_secs(1)).begin();
    idle.execute(vec![sql("INSERT INTO t VALUES (1)")]).await.unwrap();
    database.run(&["INSERT INTO t VALUES (1)"]).await;
    assert!(idle.commit().await.is_err());
}

#[tokio::test]
async fn a_deadlock_is_a_reason_to_retry() {
    let Database { source, .. } = &Database::postgres().await;
    let lock = |key: u8| vec![sql(&format!("SELECT pg_advisory_xact_lock({key})"))];
    let (mut first, mut second) = (source.begin(), source.begin());
    first.execute(lock(1)).await.and(second.execute(lock(2)).await).unwrap();
    let (first, second) = tokio::join!(first.execute(lock(2)), second.execute(lock(1)));
    let kinds: Vec<_> = [first, second].into_iter().filter_map(Result::err).map(|error| error.kind).collect();
    assert_eq!(kinds, [ErrorKind::Retry]);
}

#[tokio::test]
async fn a_table_changed_under_a_transactions_statement_fails_it_once() {
    let database = Database::postgres().await;
    database.run(&["CREATE TABLE t (a integer)"]).await;
    database.run(&["SELECT * FROM t"]).await;
    let another_program = database.open(|_| {});
    write(&another_program, vec![sql("ALTER TABLE t ADD b integer")]).await.unwrap();
    let source = &database.source;
    for expected in [Err(ErrorKind::Retry), Ok(2)] {
        let mut transaction = source.begin();
        transaction.execute(Vec::new()).await.unwrap();
        let result = transaction.execute(vec![sql("SELECT * FROM t")]).await;
        assert_eq!(result.map(|outcomes| outcomes[0].columns.len()).map_err(|error| error.kind), expected);
    }
}

#[tokio::test]
async fn few_statements_stay_prepared() {
    let Database { source, .. } = &Database::postgres().await;
    for n in 0..400 {
        ask(source, &format!("SELECT {n}")).await;
    }
    assert_eq!(ask(source, "SELECT count(*) < 300 FROM pg_prepared_statements").await, "true");
}

#[tokio::test]
async fn a_name_in_exact_case_wins() {
    let database = Database::postgres().await;
    let other_schema = ["CREATE SCHEMA sales", "CREATE VIEW sales.hidden AS SELECT 1 AS a"];
    database
        .run(&["CREATE TABLE \"Ab\" (a text)", "CREATE TABLE \"aB\" (a text)", other_schema[0], other_schema[1]])
        .await;
    let source = &database.source;
    assert_eq!(source.table("aB").await.unwrap().sql_name, "\"public\".\"aB\"");
    assert!(source.table("ab").await.unwrap_err().message.contains("several tables"));
    assert_eq!(source.table("hidden").await.unwrap_err().kind, ErrorKind::NoSuchTable);
    assert_eq!(source.table("Sales.Hidden").await.unwrap().sql_name, "\"sales\".\"hidden\"");
}
