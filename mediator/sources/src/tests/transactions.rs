//! What statements and transactions promise on every source.

use super::*;

async fn shops() -> [Database; 2] {
    let databases = Database::both().await;
    for database in &databases {
        let items = "CREATE TABLE items (id integer PRIMARY KEY, name text NOT NULL,
            stock integer CONSTRAINT in_stock CHECK (stock >= 0),
            parent integer REFERENCES items DEFERRABLE INITIALLY DEFERRED)";
        database.run(&[items, "INSERT INTO items VALUES (1, 'pen', 5, NULL)"]).await;
    }
    databases
}

fn add(id: u32) -> Statement {
    sql(&format!("INSERT INTO items (id, name) VALUES ({id}, 'new')"))
}

const IDS: &str = "SELECT id FROM items ORDER BY id";

#[tokio::test]
async fn a_call_gives_one_outcome_for_each_statement() {
    for Database { source, .. } in &shops().await {
        let mut transaction = source.begin();
        transaction.open_with(add(2));
        let rename = bound(source, "UPDATE items SET name = ? WHERE id = ? RETURNING name", [text("'é\""), text("1")]);
        let statements =
            vec![rename, sql("SELECT stock, '' FROM items ORDER BY id"), sql("DELETE FROM items WHERE id = 9")];
        assert!(!transaction.has_begun());
        let outcomes = transaction.execute(statements).await.unwrap();
        let seen: Vec<_> = outcomes.iter().map(|outcome| (show(outcome), outcome.affected)).collect();
        assert_eq!(seen, [("'é\"".into(), 1), ("5|;NULL|".into(), 0), (String::new(), 0)]);
        assert_eq!(ask(source, IDS).await, "1");
        transaction.commit().await.unwrap();
        assert_eq!(ask(source, IDS).await, "1;2");

        let empty = source.read(sql("SELECT name FROM items WHERE id = 9")).await.unwrap();
        assert!(matches!(&*empty.columns, [Column { name, kind: ColumnKind::Text, .. }] if name == "name"));
    }
}

#[tokio::test]
async fn errors_have_kinds_and_show_no_sql() {
    for Database { source, .. } in &shops().await {
        let bad_stock = [Param::Column("many".into(), ColumnKind::Integer)];
        for (statement, kind, named) in [
            (add(1), ErrorKind::Duplicate, "items"),
            (sql("UPDATE items SET stock = -1"), ErrorKind::Constraint, "in_stock"),
            (sql("UPDATE items SET name = NULL"), ErrorKind::Constraint, "name"),
            (bound(source, "UPDATE items SET stock = ?", bad_stock), ErrorKind::InvalidValue, "many"),
            (sql("SELECT * FROM absent"), ErrorKind::NoSuchTable, "absent"),
            (sql("SELECT \"colour\" FROM items"), ErrorKind::Other, "colour"),
            (sql("UPDATE items UPDATE"), ErrorKind::Other, "a statement"),
            (bound(source, "SELECT ?", []), ErrorKind::Other, "a statement"),
        ] {
            // The second round finds the statements prepared.
            for _ in 0..2 {
                let mut transaction = source.begin();
                let error = transaction.execute(vec![add(2), statement.clone(), add(3)]).await.unwrap_err();
                assert_eq!((error.kind, error.statement, &*error.source_name), (kind, Some(1), "shop"), "{error:?}");
                assert!(error.message.contains(named) && !error.message.contains("UPDATE"), "{error:?}");
                assert!(transaction.execute(vec![add(4)]).await.is_err());
                assert!(matches!(transaction.commit().await, Err(CommitError::Refused(_))));
            }
        }
        write(source, vec![add(3)]).await.unwrap();
        assert_eq!(ask(source, IDS).await, "1;3");
    }
}

#[tokio::test]
async fn a_failing_opening_is_told_from_the_callers_statements() {
    for Database { source, .. } in &shops().await {
        for (opening, own, failed, index) in [(1, 2, true, None), (2, 1, false, Some(0))] {
            let mut transaction = source.begin();
            transaction.open_with(add(opening));
            let error = transaction.execute(vec![add(own)]).await.unwrap_err();
            assert_eq!((transaction.opening_failed(), error.statement), (failed, index));
        }
    }
}

#[tokio::test]
async fn a_deferred_constraint_refuses_the_commit() {
    for Database { source, .. } in &shops().await {
        let mut transaction = source.begin();
        transaction.execute(vec![add(2), sql("UPDATE items SET parent = 9")]).await.unwrap();
        let Err(CommitError::Refused(error)) = transaction.commit().await else { panic!("not refused") };
        assert_eq!(error.kind, ErrorKind::Constraint);
        write(source, vec![add(3)]).await.unwrap();
        assert_eq!(ask(source, IDS).await, "1;3");
    }
}

#[tokio::test]
async fn no_statement_can_end_the_transaction() {
    for Database { source, .. } in &shops().await {
        for control in [
            "COMMIT",
            " end",
            "ROLLBACK",
            ";commit",
            "-- a\n/* b */ COMMIT",
            "/* /* nested */ */ COMMIT",
            "SELECT 1; COMMIT",
            "SELECT 1; SELECT 2",
            "SAVEPOINT a",
            "PREPARE TRANSACTION 'a'",
            "SET TRANSACTION READ ONLY",
            "DO $$BEGIN COMMIT; END$$",
            "COPY items FROM STDIN",
            "PRAGMA foreign_keys = OFF",
            "ATTACH ':mem' || 'ory:' AS other",
        ] {
            assert!(source.begin().execute(vec![add(2), sql(control)]).await.is_err(), "{control}");
        }
        write(source, vec![sql("SELECT 1; -- a closing semicolon is fine")]).await.unwrap();
        assert_eq!(ask(source, IDS).await, "1");
    }
}

#[tokio::test]
async fn reads_cannot_write() {
    for Database { source, .. } in &shops().await {
        for statement in [add(2), sql("DELETE FROM items RETURNING id"), sql("CREATE TABLE more (a integer)")] {
            assert_eq!(source.read(statement.clone()).await.unwrap_err().kind, ErrorKind::ReadOnly);
            assert_eq!(source.stream(statement.clone()).await.unwrap_err().kind, ErrorKind::ReadOnly);
            let mut transaction = source.begin_read_only();
            transaction.execute(vec![sql(IDS)]).await.unwrap();
            assert_eq!(transaction.execute(vec![statement]).await.unwrap_err().kind, ErrorKind::ReadOnly);
        }
        assert_eq!(ask(source, IDS).await, "1");
    }
}

#[tokio::test]
async fn a_replay_tells_whether_it_did_the_same() {
    for database in &shops().await {
        let mut transaction = database.source.begin();
        transaction.keep_journal();
        transaction.open_with(add(2));
        transaction
            .execute(vec![sql("UPDATE items SET stock = stock - 1 WHERE id = 1 RETURNING stock")])
            .await
            .unwrap();
        let journal = transaction.take_journal();
        drop(transaction);
        for same in [true, false] {
            let mut transaction = database.source.begin();
            assert_eq!(transaction.replay(&journal).await.unwrap(), same);
            transaction.commit().await.unwrap();
        }
        assert_eq!(ask(&database.source, "SELECT id, stock FROM items").await, "1|3");
    }
}

#[tokio::test]
async fn numbers_are_numeric_only_where_their_place_has_no_type() {
    for Database { source, .. } in &shops().await {
        write(source, vec![sql("INSERT INTO items (id, name) VALUES (2, '007'), (3, '7')")]).await.unwrap();
        for (condition, params, expected) in [
            ("? > ?", vec![number("10"), number("9")], "1;2;3"),
            ("? > ?", vec![text("10"), text("9")], ""),
            ("id = ? + ?", vec![number("1.5"), number("0.5")], "2"),
            ("name = ?", vec![number("007")], "2"),
            ("name = ? AND ? > ?", vec![number("7"), number("10"), number("9")], "3"),
            ("? IS NULL AND ? IS NOT NULL AND id = ?", vec![Param::Null, text("a"), number("1")], "1"),
        ] {
            let query = bound(source, &format!("SELECT id FROM items WHERE {condition} ORDER BY id"), params);
            assert_eq!(show(&source.read(query.clone()).await.unwrap()), expected, "{condition}");
            let mut transaction = source.begin();
            transaction.execute(Vec::new()).await.unwrap();
            assert_eq!(show(&transaction.execute(vec![query]).await.unwrap()[0]), expected, "{condition}");
        }
    }
}

#[tokio::test]
async fn prepared_statements_follow_the_schema() {
    for database in &shops().await {
        let (source, all) = (&database.source, sql("SELECT * FROM items"));
        for (round, width) in (4..7).enumerate() {
            assert_eq!(source.read(all.clone()).await.unwrap().columns.len(), width);
            assert_eq!(write(source, vec![add(2 + round as u32), all.clone()]).await.unwrap()[1].columns.len(), width);
            write(&database.open(|_| {}), vec![sql(&format!("ALTER TABLE items ADD c{round} text"))]).await.unwrap();
        }
        assert_eq!(ask(source, IDS).await, "1;2;3;4");
    }
}

#[tokio::test]
async fn tables_are_described_by_the_name_that_a_user_types() {
    for database in &Database::both().await {
        let create = r#"CREATE TABLE "Order ""Lines""" (id integer, "Unit Price" numeric(8, 2), paid boolean,
            twice integer GENERATED ALWAYS AS (id * 2) STORED)"#;
        database.run(&[create]).await;
        let (source, schema) = (&database.source, if database.name.is_some() { "public" } else { "main" });
        for name in ["Order \"Lines\"", "order \"LINES\"", &format!("{schema}.order \"lines\"")] {
            let table = source.table(name).await.unwrap();
            let columns: Vec<_> = table.columns.iter().map(|c| (c.name.as_str(), c.kind, c.generated)).collect();
            use ColumnKind::*;
            let expected = [
                ("id", Integer, false),
                ("Unit Price", Decimal, false),
                ("paid", Boolean, false),
                ("twice", Integer, true),
            ];
            assert_eq!(columns, expected);
            assert!(table.sql_name.ends_with(&source.dialect().quote("Order \"Lines\"")));
            assert_eq!(ask(source, &format!("SELECT count(*) FROM {}", table.sql_name)).await, "0");
        }
        assert_eq!(source.table("later").await.unwrap_err().kind, ErrorKind::NoSuchTable);
        database.run(&["CREATE TABLE later (a text)"]).await;
        assert_eq!(source.table("later").await.unwrap().columns.len(), 1);
        database.run(&["ALTER TABLE later ADD b text"]).await;
        source.forget_table("later");
        assert_eq!(source.table("later").await.unwrap().columns.len(), 2);
    }
}
