//! Streams, time-outs, and who waits for whom.

use tokio::task::JoinSet;
use tokio::time::timeout;

use super::*;

async fn count_in_order(mut rows: Rows<'_>) -> usize {
    let mut count = 0;
    while let Some(batch) = rows.next().await.unwrap() {
        assert!(batch.len() < 2000);
        for row in 0..batch.len() {
            count += 1;
            assert_eq!(batch.value(row, 0), Some(&*count.to_string()));
        }
    }
    count
}

#[tokio::test]
async fn results_of_any_size_arrive_whole() {
    for Database { source, .. } in &Database::both().await {
        for count in [1, 1000, 1001, 1270, 50_000] {
            for _ in 0..2 {
                assert_eq!(source.read(counting(count)).await.unwrap().rows.len(), count);
                assert_eq!(count_in_order(source.stream(counting(count)).await.unwrap()).await, count);
                let mut transaction = source.begin_read_only();
                assert_eq!(count_in_order(transaction.stream(counting(count)).await.unwrap()).await, count);
                transaction.commit().await.unwrap();
            }
        }
    }
}

#[tokio::test]
async fn large_values_and_long_calls_go_both_ways() {
    for Database { source, .. } in &Database::both().await {
        let value = "é".repeat(500_000);
        let outcomes = write(source, vec![bound(source, "SELECT ?", [text(&value)]); 30]).await.unwrap();
        assert!(outcomes.len() == 30 && outcomes.iter().all(|outcome| outcome.rows.value(0, 0) == Some(&value)));
        // More statements than are kept prepared.
        for _ in 0..2 {
            let outcomes = write(source, (0..600).map(|n| sql(&format!("SELECT {n}"))).collect()).await.unwrap();
            assert!(outcomes.iter().map(show).eq((0..600).map(|n| n.to_string())));
        }
    }
}

#[tokio::test]
async fn a_transaction_goes_on_after_abandoned_rows() {
    for database in &Database::both().await {
        let mut transaction = database.source.begin();
        transaction.execute(vec![sql("CREATE TABLE t (a integer)")]).await.unwrap();
        transaction.stream(counting(20_000)).await.unwrap().next().await.unwrap();
        transaction.execute(vec![sql("INSERT INTO t VALUES (1)")]).await.unwrap();
        transaction.stream(counting(20_000)).await.unwrap();
        transaction.commit().await.unwrap();
        assert_eq!(ask(&database.source, "SELECT a FROM t").await, "1");
    }
}

#[tokio::test]
async fn stalled_readers_and_transactions_leave_room_for_quick_reads() {
    for database in &Database::both().await {
        database.run(&["CREATE TABLE t (a integer)"]).await;
        let source = database.open(|settings| settings.timeout = Duration::from_secs(2));
        let stalled = [source.stream(counting(20_000)).await.unwrap(), source.stream(counting(20_000)).await.unwrap()];
        assert_eq!(source.stream(counting(20_000)).await.unwrap_err().kind, ErrorKind::Unavailable);
        write(&source, vec![sql("INSERT INTO t VALUES (1)")]).await.unwrap();

        let mut last_connection = source.begin();
        last_connection.execute(vec![sql("INSERT INTO t VALUES (2)")]).await.unwrap();
        assert_eq!(source.table("t").await.unwrap().columns.len(), 1);
        assert_eq!(ask(&source, "SELECT count(*) FROM t").await, "1");
        assert_eq!(count_in_order(source.stream(sql("SELECT a FROM t")).await.unwrap()).await, 1);

        drop(stalled);
        assert_eq!(count_in_order(source.stream(counting(20_000)).await.unwrap()).await, 20_000);
    }
}

#[tokio::test]
async fn time_outs_and_dropped_calls_free_their_connections() {
    for database in &Database::both().await {
        let source = database.open(|settings| (settings.timeout, settings.pool_size) = (Duration::from_secs(1), 2));
        assert_eq!(source.read(database.endless()).await.unwrap_err().kind, ErrorKind::Timeout);
        assert_eq!(source.begin().execute(vec![database.endless()]).await.unwrap_err().kind, ErrorKind::Timeout);

        let mut transaction = source.begin();
        transaction.execute(vec![sql("CREATE TABLE t (a integer)")]).await.unwrap();
        timeout(Duration::from_millis(50), transaction.execute(vec![database.endless()])).await.unwrap_err();
        assert!(matches!(transaction.commit().await, Err(CommitError::Refused(_))));
        write(&source, vec![sql("CREATE TABLE t (a integer)")]).await.unwrap();
    }
}

#[tokio::test]
async fn a_slow_read_leaves_the_shared_connection() {
    for database in &Database::both().await {
        let mut slow = JoinSet::new();
        for _ in 0..2 {
            let (source, statement) = (database.source.clone(), database.endless());
            slow.spawn(async move { source.read(statement).await });
        }
        tokio::task::yield_now().await;
        for _ in 0..20 {
            assert_eq!(timeout(Duration::from_secs(10), ask(&database.source, "SELECT 1")).await.unwrap(), "1");
        }
        assert!(slow.try_join_next().is_none());
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn concurrent_callers_each_get_their_own_answer() {
    for database in &Database::both().await {
        database.run(&["CREATE TABLE stock (n integer)", "INSERT INTO stock VALUES (50)"]).await;
        let mut callers = JoinSet::new();
        for caller in 0..50 {
            let source = database.source.clone();
            callers.spawn(async move {
                let mut transaction = source.begin();
                let select = sql(&format!("SELECT n FROM stock{}", source.dialect().row_lock()));
                let stock: i32 = show(&transaction.execute(vec![select]).await.unwrap()[0]).parse().unwrap();
                transaction.execute(vec![sql(&format!("UPDATE stock SET n = {}", stock - 1))]).await.unwrap();
                transaction.commit().await.unwrap();
                for round in 0..20 {
                    let (value, fails) = (format!("{caller} {round}"), (caller + round) % 7 == 0);
                    let query = if fails { "SELECT ? FROM absent" } else { "SELECT ?" };
                    let answer = source.read(bound(&source, query, [text(&value)])).await;
                    let expected = if fails { Err(ErrorKind::NoSuchTable) } else { Ok(value) };
                    assert_eq!(answer.map(|outcome| show(&outcome)).map_err(|error| error.kind), expected);
                }
            });
        }
        callers.join_all().await;
        assert_eq!(ask(&database.source, "SELECT n FROM stock").await, "0");
    }
}
