//! The history in words.

use super::*;
use crate::driver;

#[test]
fn the_timeline_tells_who_changed_what() {
    let server = under_review(app(Setup::SQLITE));
    server.client("manager").post(&format!("{REVIEW}/claim"), "");
    server.client("manager").complete(REVIEW, &change("<city>Bergen</city><phone/>")).expect(200);
    server.client("cashier").complete(PAY, &Message::new()).expect(200);
    let timeline = read(&server.signed_in("admin"), &tab("history"));
    let expected = [
        "clerk started the workflow",
        "claim/amount 75.50",
        "The script changed data",
        "desk north",
        "The copy customer was pulled from its source",
        "Review was opened",
        "manager claimed Review",
        "manager completed Review",
        "Field Before After approved none true customer/city Oslo Bergen customer/phone 555 01 empty",
        "The copy customer was pushed to its source",
        "The condition $approved was met",
        "cashier completed Pay",
        "The workflow reached its end",
    ];
    assert_says(&timeline, &expected);
    assert!(expected.map(|phrase| timeline.find(phrase)).is_sorted(), "{timeline}");
}

#[test]
fn a_long_history_comes_in_pages() {
    let script =
        "process Count() { variables n : integer = 0; repeat { activity Tick(out n) by role Clerk; } until $n = 30; }";
    let server = driver::app(Setup::SQLITE).workflow(script).serve();
    let instance = driver::Instance::start(&server, "Count");
    for n in 1..=30 {
        instance.perform("Tick", &driver::variable("n", n));
    }
    let (admin, path) = (server.signed_in("admin"), format!("{}/history", instance.path));
    let first = admin.get(&path).expect(200);
    assert!(first.body.contains(&format!("href=\"{path}?after=25&amp;limit=25\"")));
    let pages = [words(&first), read(&admin, &format!("{path}?after=25"))];
    assert_eq!(pages.each_ref().map(|page| page.matches("completed Tick").count()), [24, 6]);
    assert_says(&pages[1], &["n 29 30", "The condition $n = 30 was met", "First page"]);
}

#[test]
fn a_file_is_shown_by_its_name_and_size() {
    let script = "process Scan() {
        documents scan : file;
        while true() { activity Attach(out scan) by role Clerk; } }";
    let server = driver::app(Setup::SQLITE).workflow(script).serve();
    let instance = driver::Instance::start(&server, "Scan");
    let attach = |(name, size): (&str, usize)| {
        let address = format!("{}/files?name={name}", instance.href("Attach"));
        let id = server.admin().request("POST", &address).body("text/plain", "x".repeat(size)).send().text("id");
        instance.perform("Attach", &driver::document(&format!("<scan><id>{id}</id></scan>")));
        id
    };
    let ids = [("a.txt", 2048), ("b.txt", 5), ("b.txt", 6)].map(attach);
    let timeline = read(&server.signed_in("admin"), &format!("{}/history", instance.path));
    let rows = [
        "After scan a.txt (2 KB)",
        "scan a.txt (2 KB) b.txt (5 B)",
        "scan a file (5 B) another of the same name (6 B)",
    ];
    assert_says(&timeline, &rows);
    assert!(ids.iter().all(|id| !timeline.contains(&id[..16])), "{timeline}");
}
