use mediator_tests::{App, Message, Server, Setup, eventually, on_each_database, on_each_setup};

use super::{Case, follow_readme, with};

on_each_setup!(every_way_through_an_order, an_unpaid_bill_brings_a_reminder);
on_each_database!(the_readme_leads_to_a_paid_order, the_catalogue_is_html);

const STOCK: &str = "select count from stock order by id";

/// `items` are products and their counts.
#[track_caller]
fn order<'s>(server: &'s Server, id: u32, items: &[(u32, u32)], by_card: bool, next: &[&str]) -> Case<'s> {
    let row = |(product, count): &(u32, u32)| {
        let keys = format!("<order_id>{id}</order_id><customer_id>2</customer_id><prod_id>{product}</prod_id>");
        format!("<row>{keys}<count>{count}</count></row>")
    };
    let rows: String = items.iter().map(row).collect();
    let case = Case::start(server, "Order", &format!("order-{id}"), &Message::new());
    case.perform(
        "sales",
        "NewOrder",
        with("PayByCreditCard", by_card).document(format!("<order>{rows}</order>")),
        next,
    );
    case
}

/// An order of one lamp on account, up to its payment.
fn billed_order(server: &Server, id: u32) -> Case<'_> {
    let case = order(server, id, &[(1, 1)], false, &["Notify", "FindStore"]);
    case.perform("warehouse", "FindStore", with("StockId", 1), &["Notify", "CheckStore"]);
    case.perform("warehouse", "CheckStore", with("Confirmed", true), &["Notify"]);
    case.perform("sales", "Notify", Message::new(), &["Payment"]);
    case
}

fn every_way_through_an_order(setup: Setup) {
    let server = App::example("shop", setup).serve();
    paid_by_card(&server);
    card_declined(&server);
    paid_by_bill(&server);
    stores_that_cannot_deliver(&server);
    let orders = server.db().rows("select order_id, customer_id, prod_id, count from orders order by 1, 3");
    assert_eq!(orders, ["1|2|2|3", "1|2|3|2", "2|2|1|9", "3|2|1|1", "4|2|1|6"]);
    assert_eq!(server.admin().get("/incidents").expect(200).count("incident"), 0);
}

fn paid_by_card(server: &Server) {
    let case = order(server, 1, &[(2, 3), (3, 2)], true, &["CreditCardCheck"]);
    let check = case.fetch("accounts", "CreditCardCheck");
    assert_eq!(
        check.texts("business-data/customer/*"),
        ["2", "Jürgen Weiß", "juergen@example.com", "Am Markt 12", "Saarbrücken"]
    );
    assert_eq!(check.texts("business-data/order/row/count"), ["3", "2"]);
    case.perform("accounts", "CreditCardCheck", with("CreditCardOk", true), &["Notify", "FindStore"]);
    case.perform("sales", "Notify", Message::new(), &["FindStore"]);
    for (product, stock, next) in [("2", 4, "FindStore"), ("3", 5, "CreditCardCharge")] {
        assert_eq!(case.fetch("warehouse", "FindStore").variable("ProductId"), product);
        case.perform("warehouse", "FindStore", with("StockId", stock), &["CheckStore"]);
        case.perform("warehouse", "CheckStore", with("Confirmed", true), &[next]);
    }
    case.perform("accounts", "CreditCardCharge", Message::new(), &[]);
    assert_eq!(case.outcome("outcome"), "paid by card");
    assert_eq!(server.db().rows(STOCK), ["100", "5", "0", "57", "10"]);
}

fn card_declined(server: &Server) {
    let stock = server.db().rows(STOCK);
    let case = order(server, 2, &[(1, 9)], true, &["CreditCardCheck"]);
    case.perform("accounts", "CreditCardCheck", with("CreditCardOk", false), &[]);
    assert_eq!(case.outcome("outcome"), "card declined");
    assert_eq!(server.db().rows(STOCK), stock);
}

fn paid_by_bill(server: &Server) {
    let case = billed_order(server, 3);
    assert_eq!(server.client("accounts").get("/worklist").count("activity[@name = 'Payment']/@due"), 1);
    case.perform("accounts", "Payment", Message::new(), &[]);
    assert_eq!(case.outcome("outcome"), "paid by bill");
    assert_eq!(server.db().row("select count from stock where id = 1"), "99");
}

fn stores_that_cannot_deliver(server: &Server) {
    let stock = server.db().rows(STOCK);
    let case = order(server, 4, &[(1, 6)], false, &["Notify", "FindStore"]);
    case.perform("sales", "Notify", Message::new(), &["FindStore"]);
    let (no_such_stock, of_another_product, too_few, enough) = (77, 4, 2, 1);
    for stock in [no_such_stock, of_another_product] {
        case.perform("warehouse", "FindStore", with("StockId", stock), &["FindStore"]);
    }
    for (stock, confirmed) in [(too_few, true), (enough, false)] {
        case.perform("warehouse", "FindStore", with("StockId", stock), &["CheckStore"]);
        case.perform("warehouse", "CheckStore", with("Confirmed", confirmed), &["FindStore"]);
    }
    assert_eq!(server.db().rows(STOCK), stock);

    case.perform("warehouse", "FindStore", with("StockId", enough), &["CheckStore"]);
    case.perform("warehouse", "CheckStore", with("Confirmed", true), &["Payment"]);
    assert_eq!(server.db().row("select count from stock where id = 1"), "93");
}

fn an_unpaid_bill_brings_a_reminder(setup: Setup) {
    let app = App::example("shop", setup);
    app.write("workflows/order.wdlx", app.read("workflows/order.wdlx").replace("within 14d", "within 2s"));
    let server = app.serve();
    let (case, accounts) = (billed_order(&server, 1), server.client("accounts"));
    // On a slow machine the second bill may run out too.
    eventually("a bill to be paid after its reminder", || {
        let reminder = case.workflow().find("activity[@name = 'Reminder']/@href")?;
        let payment = accounts.complete(&reminder, &Message::new()).expect(200).href("Payment");
        (accounts.complete(&payment, &Message::new()).status == 200).then_some(())
    });
    assert_eq!(case.outcome("outcome"), "paid by bill");
    accounts.complete("/activities/Order/order-1/5", &Message::new()).problem(409, "activity-finished");
}

fn the_catalogue_is_html(setup: Setup) {
    let server = App::example("shop", setup).serve();
    let page = server.anonymous().get("/catalogue.xsql").expect(200);
    assert_eq!(page.header("Content-Type"), Some("text/html; charset=utf-8"));
    let cells: Vec<_> = page.body.split("<td>").skip(1).map(|cell| cell.split_once("</td>").unwrap().0).collect();
    assert_eq!(cells, ["Monitor, 27\"", "249.95", "12", "Keyboard", "59.99", "60", "Desk lamp", "34.95", "105"]);
}

fn the_readme_leads_to_a_paid_order(setup: Setup) {
    let server = App::example("shop", setup).serve();
    let answers = follow_readme(&server);
    let only = |root: &str| answers.iter().find(|answer| answer.text("local-name()") == root).unwrap();
    assert_eq!(only("products").texts("product/description"), ["Desk lamp", "Keyboard", "Monitor, 27\""]);
    assert_eq!(only("products").texts("product/price"), ["34.95", "59.99", "249.95"]);
    assert_eq!(only("products").texts("product/supply"), ["105", "60", "12"]);
    assert_eq!(only("customer").text("name"), "Maeve O'Connell");
    assert_eq!(only("worklist").activities(), ["CreditCardCheck"]);
    assert_eq!(only("stores").texts("stock/*"), ["4", "Lyon", "60"]);
    assert_eq!(only("history").count("event[@kind = 'activity-completed']"), 6);
    assert_eq!(answers[answers.len() - 2].variable("outcome"), "paid by card");
    assert_eq!(server.db().rows("select * from orders"), ["1|1|2|3"]);
    assert_eq!(server.db().rows(STOCK), ["100", "5", "0", "57", "12"]);
}
