//! Start forms and activity forms.

mod controls;
mod lookups;
mod posting;
mod setbacks;

use mediator_tests::{App, Client, Message, Reply, Server, Setup};

const EDIT: &str = "/activities/Visit/v-1/1";
const CUSTOMER: &str = "select name, city, phone from customers where id = 1";

/// The clerks `ada` and `bob` edit a customer, and whoever started confirms.
fn app(setup: Setup) -> App {
    App::new(setup)
        .agent("ada", &["Clerk"])
        .agent("bob", &["Clerk"])
        .agent("eve", &[])
        .sql("create table customers (id integer primary key, name text not null unique, city text not null, phone text)")
        .sql("insert into customers values (1, 'Ines', 'Oslo', '555 01'), (2, 'Olaf', 'Bodø', null)")
        .collection("customers", "id")
        .schema(
            "<xs:complexType name='Customer'><xs:sequence>
               <xs:element name='id' type='xs:int'/><xs:element name='name' type='xs:string'/>
               <xs:element name='city' type='xs:string'/><xs:element name='phone' type='xs:string' minOccurs='0'/>
             </xs:sequence></xs:complexType>",
        )
        .workflow(
            "process Visit(in number : integer) startedBy role Clerk {
               documents customer : Customer accessedBy customers refresh immediatePush;
               variables note : string;
               openDocument(customer, $number);
               activity Edit(inout customer, out note?) by role Clerk subject $customer/name;
               activity Confirm(in customer) by starter;
             }",
        )
}

/// With `EDIT` open, started by `ada`.
fn editing(app: App) -> Server {
    let server = app.serve();
    server.client("ada").start("Visit", "v-1", &Message::new().variable("number", 1)).expect(201);
    server
}

/// A form as it stands in somebody's browser.
struct Shown {
    client: Client,
    address: String,
    reply: Reply,
}

impl Shown {
    #[track_caller]
    fn open(client: &Client, address: &str) -> Self {
        Self { client: client.clone(), address: address.to_owned(), reply: client.get(address).expect(200) }
    }

    /// Posts its hidden fields and these.
    #[track_caller]
    fn post(&self, fields: &[(&str, &str)]) -> Self {
        let inputs = self.reply.body.split("<input type=\"hidden\" name=\"").skip(1);
        let hidden = inputs.map(|rest| rest.split_once("\">").unwrap().0.split_once("\" value=\"").unwrap());
        let hidden = hidden.filter(|(name, _)| *name != "back" && fields.iter().all(|(given, _)| given != name));
        let fields: Vec<_> = hidden.chain(fields.iter().copied()).collect();
        let reply = self.client.post_form(&self.address, &fields);
        Self { client: self.client.clone(), address: self.address.clone(), reply }
    }

    /// The value of the radio button that keeps `mine` or `theirs` in the first conflict.
    #[track_caller]
    fn side(&self, side: &str) -> String {
        let Some((_, rest)) = self.reply.body.split_once(&format!("value=\"{side}:")) else {
            panic!("{}", self.reply.body)
        };
        format!("{side}:{}", rest.split_once('"').unwrap().0)
    }

    #[track_caller]
    fn expect(self, status: u16) -> Self {
        assert_eq!(self.reply.status, status, "{}", self.reply.body);
        self
    }

    #[track_caller]
    fn shows(self, html: &str) -> Self {
        assert!(self.reply.body.contains(html), "no `{html}` in {}", self.reply.body);
        self
    }

    #[track_caller]
    fn lacks(self, html: &str) -> Self {
        assert!(!self.reply.body.contains(html), "`{html}` in {}", self.reply.body);
        self
    }

    /// The post has succeeded, and leads here.
    #[track_caller]
    fn leads_to(self) -> String {
        self.expect(303).reply.header("Location").unwrap().to_owned()
    }
}
