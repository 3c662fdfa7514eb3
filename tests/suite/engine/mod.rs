//! The statements of the workflow language, incidents, timers, and what survives a restart.

mod activities;
mod calls;
mod control;
mod edits;
mod exceptions;
mod expressions;
mod headings;
mod incidents;
mod outages;
mod parallel;
mod restarts;
mod timers;

use mediator_tests::*;

use crate::driver::{self, Instance, document, variable, xml_of};

const ORDER: &str = "<xs:complexType name='Order'>
      <xs:sequence>
        <xs:element name='customer' type='xs:string' minOccurs='0'/>
        <xs:element name='rush' type='xs:boolean' minOccurs='0'/>
        <xs:element name='due' type='xs:date' minOccurs='0'/>
        <xs:element name='sent' type='xs:dateTime' minOccurs='0'/>
        <xs:element name='address' type='Address' minOccurs='0'/>
        <xs:element name='line' type='Line' minOccurs='0' maxOccurs='unbounded'/>
        <xs:element name='fee' type='Money' minOccurs='0' maxOccurs='unbounded'/>
        <xs:element name='total' type='xs:decimal' minOccurs='0'/>
      </xs:sequence>
      <xs:attribute name='priority' type='xs:integer'/>
    </xs:complexType>
    <xs:complexType name='Address'><xs:sequence>
      <xs:element name='street' type='xs:string' minOccurs='0'/>
      <xs:element name='city' type='xs:string'/>
    </xs:sequence></xs:complexType>
    <xs:complexType name='Line'>
      <xs:sequence>
        <xs:element name='qty' type='xs:integer'/>
        <xs:element name='price' type='xs:decimal' minOccurs='0'/>
        <xs:element name='gift' type='xs:boolean' minOccurs='0'/>
      </xs:sequence>
      <xs:attribute name='sku' type='xs:string'/>
    </xs:complexType>
    <xs:complexType name='Money'><xs:simpleContent><xs:extension base='xs:decimal'>
      <xs:attribute name='currency' type='xs:string'/>
    </xs:extension></xs:simpleContent></xs:complexType>";

/// An app with the types above, and a collection `stock` with the rows 1 and 2.
fn app(setup: Setup, script: &str) -> App {
    driver::app(setup)
        .sql(
            "create table stock (id integer primary key, count integer not null check (count >= 0));
             insert into stock values (1, 5), (2, 0)",
        )
        .collection("stock", "id")
        .schema(ORDER)
        .workflow(script)
}

fn serve(script: &str) -> Server {
    app(Setup::SQLITE, script).serve()
}

/// Serves each body as the process `P0`, `P1`, … with this head, and starts them one by one with the same input.
fn for_each_body<T>(head: &str, input: &Message, cases: &[(impl AsRef<str>, T)], test: impl Fn(&Instance, &T)) {
    let bodies = cases.iter().map(|(body, _)| body.as_ref()).enumerate();
    let server = serve(&bodies.map(|(index, body)| format!("process P{index}{head} {body} }}\n")).collect::<String>());
    for (index, (body, expected)) in cases.iter().enumerate() {
        println!("{}", body.as_ref());
        test(&Instance::start_with(&server, &format!("P{index}"), input), expected);
    }
}

/// The values that a script has appended to `$log/n`.
fn logged(reply: &Reply) -> String {
    reply.texts("business-data/log/n").join(" ")
}

/// Runs each body to its end, and compares what it has logged.
fn expect_logs(input: &str, cases: &[(&str, &str)]) {
    let head = "(inout order : Order) { documents log : any;";
    for_each_body(head, &document(input), cases, |instance, expected| {
        assert_eq!(logged(&instance.completed()), *expected)
    });
}
