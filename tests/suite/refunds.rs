//! The app that the tests of the HTTP interface, of pages and of the commands share.

use mediator_tests::{App, Message, Server, Setup};

pub const INSTANCE: &str = "/workflows/Refund/r-1";
pub const REVIEW: &str = "/activities/Refund/r-1/1";
pub const PAY: &str = "/activities/Refund/r-1/2";

const TABLES: &str = "
  create table customers (
    id SERIAL_KEY, name text not null, city text not null, phone text,
    credit integer not null, constraint credit_is_covered check (credit >= 0));
  insert into customers values
    (1, 'Ada', 'Oslo', '555 01', 10), (2, 'O''Brien & <Sons>', 'Cork', null, 20), (3, 'Zoë', 'Århus', '007', 30);
  create table notes (
    id SERIAL_KEY, customer_id integer not null references customers, remark text not null unique,
    kind text default 'plain');";

const SCHEMA: &str = "
  <xs:complexType name='Claim'><xs:sequence>
    <xs:element name='customer_id' type='xs:int'/>
    <xs:element name='amount' type='xs:decimal'/>
    <xs:element name='item' type='xs:string' minOccurs='0' maxOccurs='unbounded'/>
  </xs:sequence></xs:complexType>
  <xs:complexType name='Customer'><xs:sequence>
    <xs:element name='id' type='xs:int'/>
    <xs:element name='name' type='xs:string'/>
    <xs:element name='city' type='xs:string'/>
    <xs:element name='phone' type='xs:string' minOccurs='0'/>
    <xs:element name='credit' type='xs:int'/>
  </xs:sequence></xs:complexType>";

const WORKFLOW: &str = r#"process Refund(in claim : Claim, out paid : boolean) startedBy role Clerk {
  documents customer : Customer accessedBy customers refresh immediatePush;
  variables owner : integer, desk : string = 'north', secret : string = 'hidden', approved : boolean, due : date;
  set $owner = $claim/customer_id;
  openDocument(customer, $owner);
  activity Review(inout claim, inout customer(city, phone, credit), in owner, in desk, out approved, out due?)
    by role Manager page "review.xsql";
  if $approved {
    activity Pay(in claim, in owner) by role Cashier;
  }
  set $paid = $approved;
}"#;

pub fn app(setup: Setup) -> App {
    App::new(setup)
        .sql(TABLES)
        .collection("customers", "id")
        .agent("clerk", &["Clerk"])
        .agent("other_clerk", &["Clerk"])
        .agent("manager", &["Manager"])
        .agent("other_manager", &["Manager"])
        .agent("cashier", &["Cashier"])
        .agent("guest", &[])
        .schema(SCHEMA)
        .workflow(WORKFLOW)
        .page("review", "", "<xsql:insert-request table='notes'/><xsql:mlite-ctrl-put/>")
}

/// Serves the app with `r-1` waiting at [`REVIEW`].
#[track_caller]
pub fn under_review(app: App) -> Server {
    let server = app.serve();
    assert_eq!(server.client("clerk").start("Refund", "r-1", &claim(1)).expect(201).href("Review"), REVIEW);
    server
}

pub fn claim(customer: u32) -> Message {
    let rest = "<amount>75.50</amount><item>lamp</item><item>desk</item>";
    Message::new().document(format!("<claim><customer_id>{customer}</customer_id>{rest}</claim>"))
}

pub fn approval() -> Message {
    Message::new().variable("approved", true)
}

/// An approval that changes these fields of the customer.
pub fn change(fields: &str) -> Message {
    approval().document(format!("<customer>{fields}</customer>"))
}

pub fn note(customer: u32, remark: &str) -> String {
    format!("<row><customer_id>{customer}</customer_id><remark>{remark}</remark></row>")
}

pub fn first_customer(server: &Server) -> String {
    server.db().row("select city, phone, credit from customers where id = 1")
}

pub fn notes(server: &Server) -> Vec<String> {
    server.db().rows("select customer_id, remark, kind from notes order by id")
}

/// Fails if `requests` leave any trace in the source, in `r-1` or on the worklists.
#[track_caller]
pub fn changing_nothing<T>(server: &Server, requests: impl FnOnce() -> T) -> T {
    let everything = || {
        let tables = ["customers", "notes", "mediator_receipts"];
        let rows = tables.map(|table| server.db().rows(&format!("select * from {table} order by 1, 2, 3")));
        let views = [INSTANCE, &format!("{INSTANCE}/history"), "/incidents"].map(|path| server.admin().get(path));
        let worklists = ["manager", "cashier"].map(|agent| server.client(agent).get("/worklist"));
        (rows, views.into_iter().chain(worklists).map(|view| view.expect(200).body.clone()).collect::<Vec<_>>())
    };
    let before = everything();
    let outcome = requests();
    assert_eq!(everything(), before);
    outcome
}
