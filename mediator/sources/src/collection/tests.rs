use mediator_xml::{SchemaFile, Schemas};

use super::*;
use crate::tests::Database;

const ITEMS: &str = r#"create table items (id integer primary key, name text default 'new', price numeric(8, 2),
    sold integer, "Made On" date, secret text default 'kept', twice integer generated always as (id * 2) stored)"#;

fn xml(text: &str) -> Element {
    Element::parse(text).unwrap()
}

/// A sequence of optional fields, given as `name:type`, and then `more`.
fn shape(fields: &str, more: &str) -> Shape {
    let fields = fields.split(' ').filter_map(|field| field.split_once(':'));
    let fields: String =
        fields.map(|(name, kind)| format!(r#"<xs:element name="{name}" type="xs:{kind}" minOccurs="0"/>"#)).collect();
    let text = format!(
        r#"<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema"><xs:complexType name="T">
           <xs:sequence>{fields}{more}</xs:sequence></xs:complexType></xs:schema>"#
    );
    Schemas::compile(&[SchemaFile { path: "schemas/t.xsd".to_owned(), text }]).unwrap().shape("T").unwrap()
}

async fn items(database: &Database, rows: &[&str]) -> Collection {
    database.run(&[ITEMS]).await;
    database.run(rows).await;
    Collection::new(database.source.clone(), "Items", "ID")
}

async fn select(items: &Collection, key: &str, shape: Option<&Shape>) -> Option<String> {
    items.select(key, shape).await.unwrap().map(|row| row.to_xml())
}

async fn create(items: &Collection, row: &str, shape: Option<&Shape>) -> Result<String, SourceError> {
    let mut tx = items.source().begin();
    let stored = items.create(&mut tx, &xml(row), shape).await?;
    tx.commit().await.unwrap();
    Ok(stored.to_xml())
}

async fn update(
    items: &Collection,
    key: &str,
    row: &str,
    fields: &str,
    shape: Option<&Shape>,
) -> Result<String, SourceError> {
    let fields: Vec<String> = fields.split_whitespace().map(str::to_owned).collect();
    let mut tx = items.source().begin();
    let stored = items.update(&mut tx, key, &xml(row), &fields, shape).await?;
    tx.commit().await.unwrap();
    Ok(stored.to_xml())
}

#[track_caller]
fn assert_fails<T: std::fmt::Debug>(result: Result<T, SourceError>, kind: ErrorKind, message: &str) {
    let error = result.unwrap_err();
    assert!(error.kind == kind && error.message.contains(message), "{error:?}");
}

#[tokio::test]
async fn a_row_is_created_changed_and_deleted() {
    for database in Database::both().await {
        let items = items(&database, &[]).await;
        let row = "<any><Made_x0020_On>2025-04-07</Made_x0020_On><id>07</id><price>0.72</price></any>";
        let stored = create(&items, row, None).await.unwrap();
        assert_eq!(
            stored,
            "<row><id>7</id><name>new</name><price>0.72</price><Made_x0020_On>2025-04-07</Made_x0020_On>\
             <secret>kept</secret><twice>14</twice></row>"
        );
        assert_eq!(items.key_of(&xml(&stored)).as_deref(), Some("7"));
        assert_eq!(select(&items, "007", None).await, Some(stored));
        assert_fails(create(&items, row, None).await, ErrorKind::Duplicate, "");

        let row = "<row><id>7</id><name/><Made_x0020_On/><secret>not set</secret></row>";
        let changed = "<row><id>7</id><name/><secret>kept</secret><twice>14</twice></row>";
        assert_eq!(update(&items, "7", row, "id name price Made_x0020_On", None).await.unwrap(), changed);
        assert_eq!(update(&items, "7", "<row/>", "", None).await.unwrap(), changed);

        let mut tx = database.source.begin();
        assert_eq!(items.select_for_update(&mut tx, "7", None).await.unwrap(), Some(xml(changed)));
        assert!(items.delete(&mut tx, "7").await.unwrap());
        assert!(!items.delete(&mut tx, "7").await.unwrap());
        tx.commit().await.unwrap();
        assert_eq!(select(&items, "7", None).await, None);
    }
}

#[tokio::test]
async fn a_key_of_another_type_finds_nothing_and_spoils_no_transaction() {
    for database in Database::both().await {
        let items = items(&database, &["insert into items (id) values (0), (1)"]).await;
        let mut tx = database.source.begin();
        for key in ["", "one", "1.5", "1 or 1=1", "9999999999", "99999999999999999999"] {
            assert_eq!(select(&items, key, None).await, None, "{key}");
            assert_eq!(items.select_for_update(&mut tx, key, None).await.unwrap(), None, "{key}");
            assert!(!items.delete(&mut tx, key).await.unwrap(), "{key}");
        }
        assert!(items.delete(&mut tx, "1").await.unwrap());
    }
    let database = Database::postgres().await;
    database.run(&["create table tokens (id uuid primary key default gen_random_uuid())"]).await;
    let tokens = Collection::new(database.source.clone(), "tokens", "id");
    let stored = create(&tokens, "<row/>", None).await.unwrap();
    assert_eq!(select(&tokens, &tokens.key_of(&xml(&stored)).unwrap().to_uppercase(), None).await, Some(stored));
    assert_eq!(select(&tokens, "no uuid", None).await, None);
}

#[tokio::test]
async fn the_stored_row_shows_generated_keys_and_what_triggers_did() {
    let sqlite = [
        "create table t (id integer primary key, a text, b text)",
        "create trigger i after insert on t begin update t set b = 'new' where id = new.id; end",
        "create trigger u after update of a on t begin update t set b = upper(new.a) where id = new.id; end",
    ];
    let postgres = [
        "create table t (id integer generated by default as identity primary key, a text, b text)",
        "create function f() returns trigger language plpgsql as $$ begin
           update t set b = case tg_op when 'INSERT' then 'new' else upper(new.a) end where id = new.id;
           return null; end $$",
        "create trigger i after insert or update of a on t for each row execute function f()",
    ];
    for (database, script) in Database::both().await.into_iter().zip([sqlite, postgres]) {
        database.run(&script).await;
        let t = Collection::new(database.source.clone(), "t", "id");
        assert_eq!(create(&t, "<row/>", None).await.unwrap(), "<row><id>1</id><b>new</b></row>");
        assert_eq!(create(&t, "<row><id>5</id></row>", None).await.unwrap(), "<row><id>5</id><b>new</b></row>");
        let changed = update(&t, "1", "<row><a>x</a></row>", "a", None).await.unwrap();
        assert_eq!(changed, "<row><id>1</id><a>x</a><b>X</b></row>");
    }
}

#[tokio::test]
async fn a_key_must_name_exactly_one_row() {
    for database in Database::both().await {
        let rows = "insert into t values ('twin', 1), ('twin', 2), ('007', 3), ('7', 4)";
        database.run(&["create table t (code text, a integer)", rows]).await;
        let t = Collection::new(database.source.clone(), "t", "code");
        assert_eq!(select(&t, "007", None).await.unwrap(), "<row><code>007</code><a>3</a></row>");
        assert_fails(t.select("twin", None).await, ErrorKind::Other, "several rows");
        assert_fails(update(&t, "twin", "<row/>", "a", None).await, ErrorKind::Other, "several rows");
        let deleted = t.delete(&mut database.source.begin(), "twin").await;
        assert_fails(deleted, ErrorKind::Other, "several rows");
        assert_fails(update(&t, "none", "<row/>", "a", None).await, ErrorKind::Constraint, "no row with the key none");
        assert_fails(create(&t, "<row><code>7</code></row>", None).await, ErrorKind::Duplicate, "already has");
        assert_fails(create(&t, "<row><a>1</a></row>", None).await, ErrorKind::InvalidValue, "value for the key");
    }
}

#[tokio::test]
async fn a_shape_chooses_columns_order_and_spelling() {
    let closed = shape("Sold:boolean Id:integer Price:integer", "");
    let open = shape("Sold:boolean", r###"<xs:any namespace="##other" minOccurs="0"/>"###);
    for database in Database::both().await {
        let items = items(&database, &[]).await;
        let row = "<row><Sold>true</Sold><Id>1</Id><Price>5</Price></row>";
        assert_eq!(create(&items, row, Some(&closed)).await.unwrap(), row);
        let all = select(&items, "1", Some(&open)).await.unwrap();
        assert!(all.starts_with("<row><Sold>true</Sold><id>1</id><name>new</name>"), "{all}");

        let secret = update(&items, "1", "<row/>", "secret", Some(&closed)).await;
        assert_fails(secret, ErrorKind::InvalidValue, "<secret> is not a field");
        let misfit = items.select("1", Some(&shape("id:integer colour:string", ""))).await;
        assert_fails(misfit, ErrorKind::Other, "no column for <colour>");
        assert_fails(
            items.select("1", Some(&shape("name:string", ""))).await,
            ErrorKind::Other,
            "no field for the key",
        );
    }
}

#[tokio::test]
async fn sqlites_spellings_are_read_as_the_shape_expects() {
    let database = Database::sqlite().await;
    let rows = "insert into t values (1, '', 1e21, '2025-04-07 09:30', '2025-04-07 00:00:00', 'a' || char(26))";
    database
        .run(&["create table t (id integer primary key, n integer, f real, at text, day text, s text)", rows])
        .await;
    let shape = shape("id:integer n:integer f:decimal at:dateTime day:date s:string", "");
    assert_eq!(
        select(&Collection::new(database.source.clone(), "t", "id"), "1", Some(&shape)).await.unwrap(),
        "<row><id>1</id><f>1000000000000000000000</f><at>2025-04-07T09:30:00</at>\
         <day>2025-04-07 00:00:00</day><s>a\u{fffd}</s></row>"
    );
}

#[tokio::test]
async fn keys_and_generated_columns_are_not_written() {
    for database in Database::both().await {
        let items = items(&database, &["insert into items (id) values (1)"]).await;
        let row = "<row><id>2</id><twice>4</twice></row>";
        assert_fails(create(&items, row, None).await, ErrorKind::InvalidValue, "twice is generated");
        assert_fails(update(&items, "1", row, "twice", None).await, ErrorKind::InvalidValue, "twice is generated");
        assert_fails(update(&items, "1", row, "id", None).await, ErrorKind::InvalidValue, "cannot be changed");
    }
}

#[tokio::test]
async fn an_altered_table_is_noticed() {
    let coloured = shape("id:integer colour:string", "");
    for database in Database::both().await {
        database.run(&["create table t (id integer primary key)", "insert into t values (1)"]).await;
        let t = Collection::new(database.source.clone(), "t", "id");
        assert_eq!(select(&t, "1", None).await.unwrap(), "<row><id>1</id></row>");

        database.run(&["alter table t add column colour text default 'red'"]).await;
        for shape in [None, Some(&coloured)] {
            assert_eq!(select(&t, "1", shape).await.unwrap(), "<row><id>1</id><colour>red</colour></row>");
        }
        database.run(&["alter table t drop column colour"]).await;
        assert_fails(t.select("1", Some(&coloured)).await, ErrorKind::Other, "no column for <colour>");
        assert_eq!(select(&t, "1", None).await.unwrap(), "<row><id>1</id></row>");
    }
}

#[tokio::test]
async fn creating_never_overwrites() {
    let database = Database::sqlite().await;
    database.run(&["create table t (id integer primary key on conflict replace)", "insert into t values (1)"]).await;
    let t = Collection::new(database.source.clone(), "t", "id");
    assert_fails(create(&t, "<row><id>1</id></row>", None).await, ErrorKind::Duplicate, "already has");
}

#[tokio::test]
async fn an_offset_is_not_dropped_by_a_column_without_a_zone() {
    let database = Database::postgres().await;
    let table = "create table items (id integer primary key, at timestamp, due moment, clock time)";
    database.run(&["create domain moment as timestamp", table]).await;
    let items = Collection::new(database.source.clone(), "items", "id");
    let row = |at, clock| format!("<row><id>1</id><at>{at}</at><due>{at}</due><clock>{clock}</clock></row>");
    let created = create(&items, &row("2024-03-01T23:30:00-05:00", "23:30:00-05:00"), None).await;
    assert_eq!(created.unwrap(), row("2024-03-02T04:30:00", "04:30:00"));
    let updated = update(&items, "1", &row("2024-03-01T00:30:00+02:00", "10:00:00Z"), "at due clock", None).await;
    assert_eq!(updated.unwrap(), row("2024-02-29T22:30:00", "10:00:00"));
}

#[tokio::test]
async fn a_date_is_taken_only_in_utc() {
    for database in Database::both().await {
        let items = items(&database, &[]).await;
        let made_on = |date| format!("<Made_x0020_On>{date}</Made_x0020_On>");
        let row = |date| format!("<row><id>1</id>{}</row>", made_on(date));
        assert_fails(
            create(&items, &row("2024-03-01-05:00"), None).await,
            ErrorKind::InvalidValue,
            "without an offset",
        );
        assert!(create(&items, &row("2024-03-01Z"), None).await.unwrap().contains(&made_on("2024-03-01")));
    }
}

#[tokio::test]
async fn a_decimal_is_finite_and_may_have_an_exponent() {
    for database in Database::both().await {
        let items = items(&database, &[]).await;
        let row = |price| format!("<row><id>1</id><price>{price}</price></row>");
        for price in ["NaN", "nan", "INF", "-Infinity"] {
            assert_fails(create(&items, &row(price), None).await, ErrorKind::InvalidValue, "price takes a decimal");
        }
        assert!(create(&items, &row("1e2"), None).await.unwrap().contains("<price>100.00</price>"));
    }
}
