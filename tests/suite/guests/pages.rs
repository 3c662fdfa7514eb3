//! To pages, a guest is anonymous.

use super::*;

#[test]
fn the_activitys_own_page_runs_for_a_guest() {
    let app = driver::app(Setup::SQLITE).sql("create table answers (n integer)");
    let app = app.page("Save", "", "<xsql:dml>insert into answers values (1)</xsql:dml>");
    let server = app.workflow("process P() { activity Answer() by guest page 'Save.xsql'; }").serve();
    let started = server.admin().start("P", "1", &Message::new());
    server.anonymous().complete(&link(&started, "Answer"), &Message::new()).expect(200);
    assert_eq!(server.db().row("select count(*) from answers"), "1");
}

#[test]
fn a_folder_of_pages_may_be_called_guest() {
    let server = driver::app(Setup::SQLITE).page("guest/list", "", "<here/>").serve();
    assert_eq!(server.admin().get("/guest/list.xsql").expect(200).count("here"), 1);
}
