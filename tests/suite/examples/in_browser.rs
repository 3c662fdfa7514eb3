//! The examples from sign-in to the end, as each of their people in a real browser.

use mediator_tests::{App, Browser, Message, Server, Setup, keys};

use super::with;

const ROW: [&str; 2] = [".row:nth-child(1)", ".row:nth-child(2)"];

/// One browser, at which people take turns.
struct Desk<'s> {
    server: &'s Server,
    browser: Browser,
    has_script: bool,
}

impl<'s> Desk<'s> {
    fn new(server: &'s Server, has_script: bool) -> Self {
        let browser = if has_script { Browser::new(server) } else { Browser::without_javascript(server) };
        Self { server, browser, has_script }
    }

    #[track_caller]
    fn start(&self, agent: &str, workflow: &str) {
        self.browser.sign_in(self.server, agent);
        self.browser.target("Workflows").follow();
        self.browser.find(&format!("main a[href='/workflows/{workflow}']")).follow();
    }

    /// Opens an activity from the worklist, where it has this subject.
    #[track_caller]
    fn take_up(&self, agent: &str, activity: &str, subject: &str) {
        self.browser.sign_in(self.server, agent);
        self.browser.wait_for_text(subject);
        self.browser.find("main a[href^='/activities/']").follow();
        self.expect(activity);
    }

    #[track_caller]
    fn expect(&self, heading: &str) {
        assert_eq!(self.browser.find("h1").text(), heading, "{:?}", self.browser.texts("main"));
    }

    #[track_caller]
    fn press(&self, button: &str, next: &str) {
        self.browser.target(button).follow();
        self.expect(next);
    }

    #[track_caller]
    fn answer(&self, choice: &str, next: &str) {
        self.browser.target(choice).click();
        self.press("Submit", next);
    }

    #[track_caller]
    fn look_up_customer(&self, scope: &str, number: &str, found: &str) {
        self.browser.within(scope).field("Customer number").fill(number);
        if self.has_script {
            self.browser.press(keys::TAB);
        } else {
            self.browser.within(scope).find("button[name='m:refresh']").follow();
        }
        self.browser.wait_for_text(found);
    }

    /// The screens differ little without script, and looking at one takes seconds.
    #[track_caller]
    fn check(&self, screen: &str) {
        if self.has_script {
            self.browser.check_screen(screen);
        }
    }

    /// The address of the instance whose activity is open in the browser.
    #[track_caller]
    fn instance(&self) -> String {
        let activity = self.browser.path().replace("/activities/", "/workflows/");
        activity.rsplit_once('/').unwrap().0.to_owned()
    }
}

#[test]
fn shop() {
    an_order_is_paid(Setup::SQLITE, true);
}

#[test]
fn shop_without_script() {
    an_order_is_paid(Setup::POSTGRES, false);
}

#[test]
fn credit() {
    an_application_is_accepted(Setup::POSTGRES, true);
}

#[test]
fn credit_without_script() {
    an_application_is_accepted(Setup::SQLITE, false);
}

fn an_order_is_paid(setup: Setup, has_script: bool) {
    let server = App::example("shop", setup).serve();
    let (desk, subject) = (Desk::new(&server, has_script), "Order 7 for Park & Daughters");
    desk.start("sales", "Order");
    desk.check("shop-start");
    desk.browser.target("Start").double_click();
    desk.expect("New order");
    assert_eq!(server.client("sales").get("/worklist").activities(), ["NewOrder"]);
    let instance = desk.instance();
    enter_order(&desk);
    assert_eq!(server.db().rows("select * from orders order by prod_id"), ["7|3|1|2", "7|3|3|1"]);

    desk.take_up("accounts", "Credit card check", subject);
    desk.check("shop-card-check");
    desk.answer("Yes", "Worklist");

    desk.take_up("warehouse", "Find store", subject);
    desk.browser.field("Store").choose("1");
    desk.check("shop-find-store");
    desk.press("Submit", "Check store");
    count_while_another_order_takes_from_the_shelf(&desk);
    desk.browser.field("Store").choose("5");
    desk.press("Submit", "Check store");
    desk.answer("Yes", "Worklist");

    desk.take_up("sales", "Notify", subject);
    desk.press("Mark as done", "Worklist");
    desk.take_up("accounts", "Credit card charge", subject);
    desk.press("Mark as done", "Worklist");
    assert_eq!(server.client("sales").get(&instance).variable("outcome"), "paid by card");
    assert_eq!(server.db().rows("select count from stock order by id"), ["88", "5", "0", "60", "11"]);
}

fn enter_order(desk: &Desk) {
    let browser = &desk.browser;
    let fill = |row: &str, product: &str, quantity: &str| {
        browser.within(row).field("Order number").fill("7");
        desk.look_up_customer(row, "3", "Park & Daughters, Hilo");
        browser.within(row).field("Product").choose(product);
        browser.within(row).field("Quantity").fill(quantity);
    };
    fill(ROW[0], "Desk lamp", "2");
    if desk.has_script {
        browser.target("Add item").click();
    } else {
        browser.target("Add item").follow();
    }
    fill(ROW[1], "Monitor, 27\"", "0");
    desk.check("shop-new-order");
    desk.press("Submit", "New order");
    assert_eq!(browser.texts(".summary a").len(), 2, "{:?}", browser.texts(".summary"));
    let quantity = browser.within(ROW[1]).field("Quantity");
    assert_eq!((quantity.value().as_str(), quantity.property("ariaInvalid").as_str()), ("0", "true"));
    browser.check_screen(if desk.has_script { "shop-errors" } else { "shop-errors-no-script" });

    browser.within(ROW[1]).field("Quantity").fill("1");
    browser.target("Yes").click();
    browser.target("Submit").double_click();
    desk.expect("Worklist");
    browser.wait_for_text("“New order” is done.");
}

fn count_while_another_order_takes_from_the_shelf(desk: &Desk) {
    let (sales, warehouse) = (desk.server.client("sales"), desk.server.client("warehouse"));
    let row = "<order_id>8</order_id><customer_id>1</customer_id><prod_id>1</prod_id><count>4</count>";
    let entry = sales.start("Order", "other", &Message::new()).href("NewOrder");
    let order = with("PayByCreditCard", false).document(format!("<order><row>{row}</row></order>"));
    let find = sales.complete(&entry, &order).href("FindStore");
    let check = warehouse.complete(&find, &with("StockId", 1)).href("CheckStore");
    warehouse.complete(&check, &with("Confirmed", true)).expect(200);
    sales.post("/workflows/Order/other/cancel", "").expect(200);

    desk.browser.field("On the shelf").fill("90");
    desk.answer("Yes", "Check store");
    assert_eq!(desk.browser.texts(".conflict .side-value"), ["90", "96"]);
    desk.check("shop-conflict");
    desk.answer("Keep mine", "Find store");
}

fn an_application_is_accepted(setup: Setup, has_script: bool) {
    let server = App::example("credit", setup).serve();
    let (desk, subject) = (Desk::new(&server, has_script), "80000 USD for Tomás Ferreira");
    let browser = &desk.browser;
    desk.start("sales", "Credit");
    desk.look_up_customer("form.form", "2", "Tomás Ferreira, Braga");
    browser.field("Amount").fill("80000.001");
    browser.field("Currency").choose("USD");
    desk.press("Start", "Credit");
    assert_eq!(browser.texts(".field .error").len(), 1);
    desk.check("credit-start");
    browser.field("Amount").fill("80000");
    browser.target("Start").double_click();
    desk.expect("Validate");
    assert_eq!(server.client("sales").get("/worklist").activities(), ["Validate"]);
    let instance = desk.instance();
    desk.answer("Yes", "Worklist");

    desk.take_up("control", "Check credibility", subject);
    desk.press("Claim", "Check credibility");
    browser.field("Credit limit in EUR").fill("70000");
    desk.check("credit-credibility");
    browser.navigating(|| browser.field("Credit limit in EUR").type_keys(keys::ENTER));
    assert_eq!(server.db().row("select cast(credit_limit as integer) from customers where id = 2"), "70000");

    desk.take_up("clerk", "Check application", subject);
    browser.wait_for_text("This customer has never been rated.");
    desk.check("credit-decision");
    browser.target("Approve").double_click();
    desk.expect("Worklist");

    desk.take_up("sales", "Accept", subject);
    desk.press("Mark as done", "Worklist");
    assert_eq!(server.client("sales").get(&instance).variable("accepted"), "true");
}
