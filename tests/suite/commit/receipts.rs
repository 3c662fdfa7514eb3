//! The receipts table: where it is created, by whom, and what is pruned from it.

use mediator_tests::*;

use super::faults::{PAUSE_AT, kill_at};
use super::ledger::{self, CLERK, Case, Way, await_lock_waiters, forge_receipts, has_receipts_table};

on_each_database!(
    pruning_spares_what_is_new_or_was_marked,
    pruning_spares_the_receipt_of_an_unsettled_step,
    the_table_is_created_only_in_sources_that_steps_write
);

/// Each as its instance, and whether it is a receipt or a tombstone.
fn receipts(server: &Server) -> Vec<String> {
    let kind = "case when attempt is null then 'tombstone' else 'receipt' end";
    server.db().rows(&format!("select instance, {kind} from mediator_receipts order by instance"))
}

#[track_caller]
fn await_pruning(server: &Server, instance: &str) {
    eventually("pruning", || receipts(server).iter().all(|row| !row.starts_with(instance)).then_some(()));
}

fn pruning_spares_what_is_new_or_was_marked(setup: Setup) {
    let server = ledger::app(setup).set("repository.keep_receipts", "1h").serve();
    let [applied, dropped, new, old] =
        ["applied", "dropped", "new", "old"].map(|wfid| Case::start(&server, Way::Page, wfid));
    kill_at(&server, "intent-recorded", || dropped.try_post(&server));
    kill_at(&server, "decided", || applied.try_post(&server));
    server.restart();
    applied.await_taken(&server);
    dropped.assert_not_taken(&server);
    old.assert_taken_on_sending(&server);
    server.db().run("update mediator_receipts set created_ms = created_ms - 7200000");
    new.assert_taken_on_sending(&server);

    server.restart();
    await_pruning(&server, "Page/old");
    assert_eq!(receipts(&server), ["Page/applied|receipt", "Page/dropped|tombstone", "Page/new|receipt"]);
    [applied, dropped, new, old].iter().for_each(|case| case.assert_taken_on_sending(&server));
}

fn pruning_spares_the_receipt_of_an_unsettled_step(setup: Setup) {
    let server = ledger::app(setup).serve();
    Case::start(&server, Way::Page, "settled").assert_taken_on_sending(&server);
    let unsettled = Case::start(&server, Way::Page, "unsettled");
    kill_at(&server, "decided", || unsettled.try_post(&server));

    server.app().clone().set("repository.keep_receipts", "1ms");
    server.restart_with(&[(PAUSE_AT, "marked")]);
    await_pruning(&server, "Page/settled");
    assert_eq!(receipts(&server), ["Page/unsettled|receipt"]);
    server.restart();
    unsettled.await_taken(&server);
}

#[test]
fn pruning_spares_a_step_that_is_decided_while_it_runs() {
    let app = ledger::app(Setup::POSTGRES);
    let slow = app.serve();
    Case::start(&slow, Way::Page, "settled").assert_taken_on_sending(&slow);
    // More than one batch, of which the first waits for this lock.
    forge_receipts(&slow, "Gone", 1500);
    app.db().run("update mediator_receipts set created_ms = created_ms - 60000 where instance = 'Gone/1'");
    app.db().run("update mediator_receipts set created_ms = created_ms - 60000");
    let (mut receipt_lock, mut entries_lock) = (app.db().session(), app.db().session());
    receipt_lock.run("begin; select from mediator_receipts where instance = 'Gone/1' for update");
    entries_lock.run("begin; lock table entries");

    let case = Case::start(&slow, Way::Page, "slow");
    slow.restart_with(&[(PAUSE_AT, "decided")]);
    std::thread::scope(|scope| {
        scope.spawn(|| case.try_post(&slow));
        await_lock_waiters(&slow, 1);
        let pruning = app.clone().set("repository.keep_receipts", "1ms").serve_with(&[(PAUSE_AT, "marked")]);
        await_lock_waiters(&slow, 2);
        drop(entries_lock);
        slow.wait_for_log("paused at decided");
        slow.kill();
        drop(receipt_lock);
        await_pruning(&pruning, "Gone/");
    });
    slow.restart();
    case.assert_taken_on_sending(&slow);
}

fn the_table_is_created_only_in_sources_that_steps_write(setup: Setup) {
    let workflow = r#"
        process Look() {
          documents counter : Counter accessedBy other refresh doNotPush;
          openDocument(counter, 'c');
          activity Enter(in counter) by role Clerk page "enter.xsql";
        }"#;
    let other = Database::new(setup.source);
    other.run("create table counters (id text primary key, n integer); insert into counters values ('c', 1)");
    let direct = "<xsql:insert-request xmlns:xsql='urn:oracle-xsql' xmlns:m='urn:mediator' m:roles='Clerk' \
                  connection='other' table='counters'/>";
    let server = ledger::app(setup)
        .set("sources.other.plugin", setup.source.name())
        .set("sources.other.url", other.url())
        .collection("other", "id")
        .set("collections.other.source", "other")
        .set("collections.other.table", "counters")
        .file("pages/direct.xsql", direct)
        .workflow(workflow)
        .serve();
    assert!(has_receipts_table(server.db()));

    let (clerk, href) = (server.client(CLERK), server.admin().start("Look", "l", &Message::new()).href("Enter"));
    clerk.complete(&href, &Message::new().document("<row><tag>l</tag></row>")).expect(200);
    clerk.post("/direct.xsql", "<row><id>d</id><n>2</n></row>").expect(200);
    assert_eq!(other.row("select count(*) from counters"), "2");
    assert!(!has_receipts_table(&other));
    assert_eq!(receipts(&server), ["Look/l|receipt"]);
}

/// A PostgreSQL role that may use the app's tables and create none.
struct Account<'a> {
    name: String,
    database: &'a Database,
}

impl<'a> Account<'a> {
    fn new(database: &'a Database) -> Self {
        let name = format!("{}_account", database.name());
        database.run(&format!(
            "create role {name} login password 'secret'; revoke create on schema public from public;
             grant select, insert, update on entries, counters to {name}"
        ));
        Self { name, database }
    }

    fn url(&self) -> String {
        format!("postgres://{}:secret@{}", self.name, self.database.url().split_once('@').unwrap().1)
    }
}

impl Drop for Account<'_> {
    fn drop(&mut self) {
        self.database.session().try_run(&format!("drop owned by {0}; drop role {0}", self.name)).ok();
    }
}

#[test]
fn an_account_that_may_not_create_the_table_is_told_what_to_run() {
    let app = ledger::app(Setup { repository: Kind::Sqlite, ..Setup::POSTGRES });
    let account = Account::new(app.db());
    app.clone().set("sources.db.url", account.url());
    let advice = || {
        let refused = run(app.command("serve").args(["--listen", "127.0.0.1:0"])).expect(1);
        assert!(refused.stdout.is_empty() && !refused.stderr.contains("secret"), "{refused:?}");
        let statements = refused.stderr.lines().filter(|line| line.starts_with("CREATE") || line.starts_with("GRANT"));
        Vec::from_iter(statements.map(|statement| statement.replace("the_account", &account.name)))
    };
    let statements = advice();
    let (grant, definition) = statements.split_last().unwrap();
    app.db().run(&definition.concat());
    assert_eq!(advice(), statements);
    app.db().run(grant);

    let server = app.serve();
    let case = Case::start(&server, Way::Page, "granted");
    kill_at(&server, "decided", || case.try_post(&server));
    server.restart();
    case.assert_taken_on_sending(&server);
}
