//! Every kind of field, group and row in a real browser.

use mediator_tests::{App, Browser, Server, Setup, keys};

const SCHEMA: &str = "
<xs:complexType name='Trip' xmlns:m='urn:mediator'><xs:sequence>
  <xs:element name='purpose' type='xs:string' m:control='textarea' m:help='A few lines will do.'/>
  <xs:element name='first_day' type='xs:date'/>
  <xs:element name='return_at' type='xs:dateTime' minOccurs='0'/>
  <xs:element name='class'><xs:simpleType><xs:restriction base='xs:string'>
    <xs:enumeration value='economy' m:label='Economy'/><xs:enumeration value='business' m:label='Business'/>
  </xs:restriction></xs:simpleType></xs:element>
  <xs:element name='abroad' type='xs:boolean' minOccurs='0'/>
  <xs:choice m:label='Paid by'>
    <xs:element name='card' type='xs:string' m:label='Company card'/>
    <xs:element name='account' type='xs:string' m:label='Own account'/>
  </xs:choice>
  <xs:element name='hotel' minOccurs='0'><xs:complexType><xs:sequence>
    <xs:element name='name' type='xs:string'/><xs:element name='nights' type='xs:int'/>
  </xs:sequence></xs:complexType></xs:element>
  <xs:element name='expense' maxOccurs='unbounded'><xs:complexType><xs:sequence>
    <xs:element name='what' type='xs:string'/><xs:element name='amount' type='xs:decimal'/>
  </xs:sequence></xs:complexType></xs:element>
  <xs:element name='companion' type='xs:string' minOccurs='0' maxOccurs='unbounded'/>
</xs:sequence></xs:complexType>";

const SCRIPT: &str = "process Travel(in trip : Trip) startedBy role Staff { activity Review(in trip) by starter; }";
const EXPENSES: &str = "[data-list='trip/expense']";

fn server() -> Server {
    App::new(Setup::SQLITE).agent("ada", &["Staff"]).schema(SCHEMA).workflow(SCRIPT).serve()
}

fn expense(position: usize) -> String {
    format!("{EXPENSES} .row:nth-child({position})")
}

/// `press` presses a button that changes the form's rows.
fn describe_a_trip(server: &Server, browser: &Browser, press: impl Fn(&str, &str)) {
    browser.sign_in(server, "ada");
    browser.open("/workflows/Travel");
    browser.field("Purpose").fill("\nFair in Lyon\n  and a visit");
    browser.field("First day").fill("2025-04-07");
    browser.target("Own account").click();
    browser.find("input[name='trip/account']").fill("NO93 8601");
    press("form", "Add hotel");
    browser.field("Name").fill("Bellecour");
    browser.field("Nights").fill("2");
    press("form", "Add companion");
    browser.press("Olaf");
    for (index, (what, amount)) in [("Train", "80.50"), ("Cinema", "12"), ("Taxi", "much")].iter().enumerate() {
        if index > 0 {
            press(EXPENSES, "Add expense");
        } else {
            browser.field("What").click();
        }
        browser.press(&format!("{what}{}{amount}", keys::TAB));
    }
    press(&expense(2), "Remove Expense 2");
}

fn mend_and_start(server: &Server, browser: &Browser, screen: &str) {
    browser.navigating(|| browser.field("What").type_keys(keys::ENTER));
    assert_eq!(browser.texts(".summary a").len(), 2, "{:?}", browser.texts(".summary"));
    assert_eq!(browser.field("Purpose").value(), "\nFair in Lyon\n  and a visit");
    browser.check_screen(screen);
    browser.find(".summary li:last-child a").click();
    assert_eq!(browser.evaluate("document.activeElement.value"), "much");
    browser.within(&expense(2)).field("Amount").fill("19");
    browser.field("Class").choose("Business");
    browser.target("Start").follow();

    let trip = server.client("ada").get(&browser.path());
    assert_eq!(trip.field("trip/purpose"), "Fair in Lyon\n  and a visit");
    let values = ["2025-04-07", "business", "NO93 8601", "Bellecour", "2", "Train", "80.50", "Taxi", "19", "Olaf"];
    assert_eq!(trip.texts("business-data/trip//*[not(*)]")[1..], values);
}

#[test]
fn with_script_rows_come_and_go_on_the_page() {
    let server = server();
    let browser = Browser::new(&server);
    describe_a_trip(&server, &browser, |scope, button| {
        browser.evaluate("window.isSamePage = true");
        browser.within(scope).target(button).click();
        assert_eq!(browser.evaluate("window.isSamePage"), "true");
    });
    assert_eq!(browser.evaluate("document.activeElement.value"), "Taxi");
    browser.check_screen("form-controls");
    mend_and_start(&server, &browser, "form-controls-errors");
    browser.check_screen("form-controls-read-only");
}

#[test]
fn without_script_the_server_adds_and_removes_rows() {
    let server = server();
    let browser = Browser::without_javascript(&server);
    describe_a_trip(&server, &browser, |scope, button| {
        browser.within(scope).target(button).follow();
        if button.starts_with("Add") {
            browser.wait_until("document.activeElement.matches('.row input')");
        }
    });
    mend_and_start(&server, &browser, "form-controls-no-script");
}
