//! A refund over the Chinook sample database, which is used as it comes.

use std::path::PathBuf;
use std::{env, fs};

use mediator_tests::{App, Kind, Server, Setup, Xml, shell, token};

#[test]
#[cfg_attr(not(feature = "chinook"), ignore = "set MEDIATOR_CHINOOK for tests/run")]
fn a_refund_on_sqlite() {
    refund(Setup::SQLITE);
}

#[test]
#[cfg_attr(not(feature = "chinook"), ignore = "set MEDIATOR_CHINOOK for tests/run")]
fn a_refund_on_postgres() {
    refund(Setup::POSTGRES);
}

const SCHEMA: &str = "
  <xs:complexType name='Customer'><xs:sequence>
    <xs:element name='[customer_id]' type='xs:int'/>
    <xs:element name='[last_name]' type='xs:string'/>
    <xs:element name='[company]' type='xs:string' minOccurs='0'/>
    <xs:element name='[address]' type='xs:string'/>
    <xs:element name='[city]' type='xs:string'/>
    <xs:element name='[postal_code]' type='xs:string'/>
    <xs:element name='[phone]' type='xs:string'/>
  </xs:sequence></xs:complexType>
  <xs:complexType name='Lines'><xs:sequence>
    <xs:element name='row' maxOccurs='unbounded'><xs:complexType><xs:sequence>
      <xs:element name='[invoice_line_id]' type='xs:int'/>
      <xs:element name='[invoice_id]' type='xs:int'/>
      <xs:element name='[track_id]' type='xs:int'/>
      <xs:element name='[unit_price]' type='xs:decimal'/>
      <xs:element name='[quantity]' type='xs:int'/>
    </xs:sequence></xs:complexType></xs:element>
  </xs:sequence></xs:complexType>";

const WORKFLOW: &str = r#"
process Refund(in number : integer, out amount : decimal) startedBy role Clerk {
  documents customer : Customer accessedBy [customer] refresh immediatePush;
  documents lines : Lines;
  variables complaint : boolean;

  openDocument(customer, $number);
  activity Record(inout customer([address], [city], [postal_code]), out lines, out complaint)
    by role Clerk page "lines.xsql";
  set $amount = sum($lines/row/[unit_price]);
  if $complaint and $amount > 1 {
    activity Approve(in customer, in lines) by role Manager;
  }
}"#;

const RESULT: &str = "<activity>
  <business-data>
    <customer><[address]>Königstraße 1</[address]><[city]>Tübingen</[city]><[postal_code]>07207</[postal_code]></customer>
    <lines>
      <row><[invoice_line_id]>9001</[invoice_line_id]><[invoice_id]>1</[invoice_id]><[track_id]>2</[track_id]>
        <[unit_price]>0.99</[unit_price]><[quantity]>-1</[quantity]></row>
      <row><[invoice_line_id]>9002</[invoice_line_id]><[invoice_id]>1</[invoice_id]><[track_id]>4</[track_id]>
        <[unit_price]>0.99</[unit_price]><[quantity]>-1</[quantity]></row>
    </lines>
  </business-data>
  <workflow-ctrl><variable name='complaint' value='true'/></workflow-ctrl>
</activity>";

/// Chinook has `postal_code` on PostgreSQL and `PostalCode` on SQLite. Here, such names stand in square brackets.
pub fn spell(kind: Kind, text: &str) -> String {
    let capitalized = |word: &str| word[..1].to_uppercase() + &word[1..];
    let parts = text.split(['[', ']']).enumerate().map(|(index, part)| match (index % 2, kind) {
        (1, Kind::Sqlite) => part.split('_').map(capitalized).collect(),
        _ => part.to_owned(),
    });
    parts.collect()
}

pub fn script(kind: Kind) -> String {
    let folder = PathBuf::from(env::var_os("MEDIATOR_CHINOOK").expect("MEDIATOR_CHINOOK is not set"));
    let read = |file| fs::read_to_string(folder.join(file)).unwrap();
    match kind {
        Kind::Sqlite => read("Chinook_Sqlite.sql"),
        // What comes before makes a database of that name.
        Kind::Postgres => read("Chinook_PostgreSql.sql").split_once("\\c chinook;").unwrap().1.to_owned(),
    }
}

fn curl(server: &Server, agent: &str, path: &str, body: &str) -> Xml {
    let command = r#"curl -H "Authorization: Bearer $TOKEN" "$URL" ${BODY:+-d "$BODY"}"#;
    let answer = Xml::new(shell(command, [("TOKEN", &*token(agent)), ("URL", &(server.url() + path)), ("BODY", body)]));
    answer.validate();
    answer
}

fn refund(setup: Setup) {
    let spelt = |text| spell(setup.source, text);
    let app = App::new(setup)
        .sql(&script(setup.source))
        .collection(&spelt("[customer]"), &spelt("[customer_id]"))
        .agent("clerk", &["Clerk"])
        .agent("manager", &["Manager"])
        .schema(&spelt(SCHEMA))
        .workflow(&spelt(WORKFLOW))
        .page("lines", "", &spelt("<xsql:insert-request table='[invoice_line]'/><xsql:mlite-ctrl-put/>"));
    let (server, db) = (app.serve(), app.db());
    let other_customers = spelt("select * from [customer] where [customer_id] <> 2 order by 1");
    let others_before = db.rows(&other_customers);

    let start = "<start wfid='r-1'><workflow-ctrl><variable name='number' value='2'/></workflow-ctrl></start>";
    let record = curl(&server, "clerk", "/workflows/Refund", start).href("Record");
    let shown = curl(&server, "clerk", &record, "").texts("business-data/customer/*");
    assert_eq!(shown, ["2", "Köhler", "Theodor-Heuss-Straße 34", "Stuttgart", "70174", "+49 0711 2842222"]);

    db.run(&spelt("update [customer] set [phone] = '+49 7071 1', [fax] = '+49 7071 2' where [customer_id] = 2"));
    let answer = curl(&server, "clerk", &record, &spelt(RESULT));
    assert_eq!(answer.activities(), ["Approve"]);

    let customer = "select [address], [city], [postal_code], [phone], [fax] from [customer] where [customer_id] = 2";
    assert_eq!(db.row(&spelt(customer)), "Königstraße 1|Tübingen|07207|+49 7071 1|+49 7071 2");
    assert_eq!(db.rows(&other_customers), others_before);
    let lines = db.rows(&spelt("select * from [invoice_line] where [invoice_id] = 1 order by 1"));
    assert_eq!(lines, ["1|1|2|0.99|1", "2|1|4|0.99|1", "9001|1|2|0.99|-1", "9002|1|4|0.99|-1"]);

    let approve = answer.href("Approve");
    assert_eq!(curl(&server, "manager", &approve, "").field(&spelt("customer/[phone]")), "+49 7071 1");
    assert_eq!(curl(&server, "manager", &approve, "<activity/>").state(), "completed");
    assert_eq!(curl(&server, "clerk", "/workflows/Refund/r-1", "").variable("amount"), "1.98");
}
