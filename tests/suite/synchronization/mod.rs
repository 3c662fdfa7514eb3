//! Copies of outside data: the refresh and push policies, conflicts, and what reaches the source.

mod branches;
mod changes;
mod conflicts;
mod contention;
mod history;
mod lifecycle;
mod model;
mod policies;
mod property;
mod values;
mod versions;

use mediator_tests::*;

use crate::driver::{self, Instance, document, variable, xml_of};

/// A declaration without policies.
const DIRECT: &str = "";

/// The declarations under which a result commits together with its push.
const IMMEDIATE: [&str; 4] =
    ["refresh immediatePush", "refreshOnDemand immediatePush", "doNotRefresh immediatePush", DIRECT];

const CUSTOMER: &str = "<xs:complexType name='Customer'><xs:sequence>
      <xs:element name='id' type='xs:integer'/>
      <xs:element name='name' type='xs:string'/>
      <xs:element name='city' type='xs:string' minOccurs='0'/>
      <xs:element name='phone' type='xs:string' minOccurs='0'/>
      <xs:element name='credit' type='xs:decimal' minOccurs='0'/>
      <xs:element name='active' type='xs:boolean'/>
    </xs:sequence></xs:complexType>";

fn shop(setup: Setup) -> App {
    driver::app(setup)
        .sql(
            "create table customers (
               id SERIAL_KEY, name text not null, city text, phone text,
               credit numeric(10,2) default 100 check (credit >= 0), active boolean not null default true,
               undeclared text default 'kept')",
        )
        .collection("customers", "id")
        .schema(CUSTOMER)
}

/// Runs `body` as a process once for each way to declare the customer `c`, each time on a table that holds only
/// customer 7. `REFRESH` and `PUSH` in it stand for the commands, where the policy asks for them.
fn for_each(app: App, declarations: &[impl AsRef<str>], body: &str, test: impl Fn(&str, &Instance)) {
    let declarations = || declarations.iter().map(AsRef::as_ref).enumerate();
    let process = |(index, declaration): (usize, &str)| {
        let command = |policy, command| if declaration.contains(policy) { command } else { "" };
        let body = body
            .replace("REFRESH", command("refreshOnDemand", "forceRefresh(c);"))
            .replace("PUSH", command("pushOnDemand", "forcePush(c);"));
        format!("process P{index}() {{ documents c : Customer accessedBy customers {declaration}; {body} }}\n")
    };
    let server = app.workflow(&declarations().map(process).collect::<String>()).serve();
    for (index, declaration) in declarations() {
        println!("accessedBy customers {declaration}");
        server.db().run(
            "delete from customers;
             insert into customers (id, name, city, phone, credit) values (7, 'Ann', 'Oslo', '111', 50)",
        );
        test(declaration, &Instance::start(&server, &format!("P{index}")));
    }
}

fn with_rule(declarations: &[&str], rule: &str) -> Vec<String> {
    declarations.iter().map(|declaration| format!("{declaration} onConflict {rule}")).collect()
}

fn refreshes(declaration: &str) -> bool {
    !declaration.contains("refreshOnDemand") && !declaration.contains("doNotRefresh")
}

/// Another program updates the table.
#[track_caller]
fn outside(server: &Server, assignments: &str) {
    server.db().run(&format!("update customers set {assignments}"));
}

/// The only customer's columns.
#[track_caller]
fn stored(server: &Server, columns: &str) -> String {
    server.db().row(&format!("select {columns} from customers"))
}

/// A result that sends these fields of `c`.
fn fields(xml: &str) -> Message {
    document(&format!("<c>{xml}</c>"))
}

/// The version that a 409 offers, after checking each conflict against `FIELD: MINE / THEIRS`.
#[track_caller]
fn expect_conflict(reply: Reply, expected: &[&str]) -> String {
    let reply = reply.problem(409, "conflict");
    let describe = |field: &String| {
        let side = |side| reply.find(&format!("p:conflict[@field = '{field}']/p:{side}[not(@absent)]"));
        let [mine, theirs] = ["mine", "theirs"].map(|name| side(name).unwrap_or("absent".into()));
        format!("{field}: {mine} / {theirs}")
    };
    assert_eq!(reply.texts("p:conflict/@field").iter().map(describe).collect::<Vec<_>>(), expected);
    reply.text("p:version")
}
