//! The app of these tests. Its entries have no business key, so one that is written twice is there twice.

use mediator_tests::*;

const TABLES: &str = "
    create table counters (id text primary key, n integer not null);
    create table entries (id SERIAL_KEY, tag text not null, note text,
                          counter text references counters deferrable initially deferred)";

const TYPES: &str = "
    <xs:complexType name='Counter'><xs:sequence>
      <xs:element name='id' type='xs:string'/><xs:element name='n' type='xs:int'/>
    </xs:sequence></xs:complexType>
    <xs:complexType name='Entry'><xs:sequence>
      <xs:element name='id' type='xs:int' minOccurs='0'/><xs:element name='tag' type='xs:string'/>
      <xs:element name='note' type='xs:string' minOccurs='0'/><xs:element name='counter' type='xs:string' minOccurs='0'/>
    </xs:sequence></xs:complexType>";

const WORKFLOWS: &str = r#"
    process Page(in tag : string) {
      activity Enter(in tag) by role Clerk page "enter.xsql";
      activity Next() by role Clerk;
    }
    process Push(in tag : string) {
      documents counter : Counter accessedBy counters doNotRefresh immediatePush;
      documents entry : Entry accessedBy entries doNotRefresh immediatePush;
      openDocument(counter, $tag);
      activity Enter(inout counter, out entry) by role Clerk;
      activity Next() by role Clerk;
    }
    process Set(in tag : string) {
      documents counter : Counter accessedBy counters refresh immediatePush;
      openDocument(counter, $tag);
      activity Enter() by role Clerk;
      set $counter/n = $counter/n - 1;
      activity Next() by role Clerk;
    }
    process ForcePush(in tag : string) {
      documents entry : Entry accessedBy entries doNotRefresh pushOnDemand;
      activity Enter(in tag, out entry) by role Clerk;
      forcePush(entry);
      activity Next() by role Clerk;
    }"#;

/// Performs every activity. Nothing else has this name, so it marks a result's writes on the wire.
pub const CLERK: &str = "the-clerk";

/// A field of an entry that the source refuses, but only at COMMIT.
pub const DANGLING: &str = "<counter>missing</counter>";

pub fn app(setup: Setup) -> App {
    App::new(setup)
        .sql(TABLES)
        .collection("counters", "id")
        .collection("entries", "id")
        .agent(CLERK, &["Clerk"])
        .schema(TYPES)
        .page("enter", "", "<xsql:insert-request table='entries'/>")
        .workflow(WORKFLOWS)
        .set("limits.source_retry", "100ms")
}

/// The ways for a step to write, each a workflow that goes from the activity `Enter` to `Next`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Way {
    Page,
    Push,
    Set,
    ForcePush,
}

impl Way {
    pub const ALL: [Way; 4] = [Way::Page, Way::Push, Way::Set, Way::ForcePush];

    /// The write is a step of its own, after that of the result.
    pub fn is_later(self) -> bool {
        matches!(self, Way::Set | Way::ForcePush)
    }
}

/// One instance, with a counter that starts at 10. Its wfid tags its entries and names its counter.
pub struct Case {
    way: Way,
    pub wfid: String,
}

impl Case {
    #[track_caller]
    pub fn start(server: &Server, way: Way, wfid: &str) -> Self {
        server.db().run(&format!("insert into counters values ('{wfid}', 10)"));
        let started = server.admin().start(&format!("{way:?}"), wfid, &Message::new().variable("tag", wfid));
        assert_eq!(started.expect(201).activities(), ["Enter"]);
        Self { way, wfid: wfid.to_owned() }
    }

    pub fn path(&self) -> String {
        format!("/workflows/{:?}/{}", self.way, self.wfid)
    }

    pub fn href(&self, pid: usize) -> String {
        format!("/activities/{:?}/{}/{pid}", self.way, self.wfid)
    }

    /// The result of `Enter`, with further fields for its entries.
    pub fn result_with(&self, fields: &str) -> String {
        let entry = format!("<tag>{}</tag>{fields}", self.wfid);
        let documents = match self.way {
            Way::Page => format!("<row>{entry}</row>").repeat(2),
            Way::Push => format!("<counter><n>9</n></counter><entry>{entry}</entry>"),
            Way::Set => String::new(),
            Way::ForcePush => format!("<entry>{entry}</entry>"),
        };
        Message::new().document(documents).to_result()
    }

    pub fn try_post(&self, server: &Server) -> Result<Reply, TransportError> {
        server.client(CLERK).try_post(&self.href(1), &self.result_with(""))
    }

    #[track_caller]
    pub fn post(&self, server: &Server) -> Reply {
        self.try_post(server).unwrap()
    }

    /// Posts the result for as long as the answer is 503.
    #[track_caller]
    pub fn insist(&self, server: &Server) -> Reply {
        insist(server, &self.href(1), &self.result_with(""))
    }

    /// The source has the step's writes exactly once, or none of them.
    #[track_caller]
    pub fn assert_written(&self, server: &Server, written: bool) {
        let expected = match self.way {
            _ if !written => "0|10",
            Way::Page => "2|10",
            Way::Push => "1|9",
            Way::Set => "0|9",
            Way::ForcePush => "1|10",
        };
        let sql = "select (select count(*) from entries where tag = c.id), n from counters c where id =";
        assert_eq!(server.db().row(&format!("{sql} '{}'", self.wfid)), expected, "entries|counter of {}", self.path());
    }

    /// Neither the source nor the instance has the step, and the activity can be fetched.
    #[track_caller]
    pub fn assert_not_taken(&self, server: &Server) {
        past_503(|| server.client(CLERK).get(&self.href(1))).expect(200);
        assert_eq!(server.admin().get(&self.path()).activities(), ["Enter"], "{}", self.path());
        self.assert_written(server, false);
    }

    /// Both come to have the step, once, without any request for the instance.
    #[track_caller]
    pub fn await_taken(&self, server: &Server) {
        await_offer(server, &self.href(2));
        self.assert_written(server, true);
        let history = server.admin().get(&format!("{}/history", self.path()));
        assert_eq!(history.texts("event[@kind = 'activity-completed']/@activity"), ["Enter"], "{history:?}");
        assert_eq!(history.texts("event[@kind = 'activity-opened']/@activity"), ["Enter", "Next"], "{history:?}");
    }

    /// Whatever became of the result before, sending it leaves it taken once.
    #[track_caller]
    pub fn assert_taken_on_sending(&self, server: &Server) {
        self.insist(server).expect(200);
        self.await_taken(server);
    }
}

#[track_caller]
pub fn past_503(request: impl Fn() -> Reply) -> Reply {
    eventually("an answer other than 503", || Some(request()).filter(|reply| reply.status != 503))
}

#[track_caller]
pub fn insist(server: &Server, href: &str, result: &str) -> Reply {
    past_503(|| server.client(CLERK).post(href, result))
}

/// Looks at the worklist, which sets off no recovery.
#[track_caller]
pub fn await_offer(server: &Server, href: &str) {
    let (clerk, offer) = (server.client(CLERK), format!("activity[@href = '{href}']"));
    eventually(&format!("{href} to be offered"), || clerk.get("/worklist").find(&offer));
}

/// The one open incident, as `GET /incidents/{id}` shows it.
#[track_caller]
pub fn await_incident(server: &Server, exception: &str) -> Reply {
    let admin = server.admin();
    let listed = eventually("an incident", || Some(admin.get("/incidents")).filter(|list| list.count("incident") > 0));
    assert_eq!(listed.texts("incident/@exception"), [exception], "{listed:?}");
    admin.get(&listed.text("incident/@href")).expect(200)
}

/// Posts `retry` or `confirm`.
#[track_caller]
pub fn repair(server: &Server, incident: &Reply, how: &str) -> Reply {
    server.admin().post(&format!("{}/{how}", incident.text("@href")), "")
}

#[track_caller]
pub fn assert_no_incident(server: &Server) {
    let listed = server.admin().get("/incidents").expect(200);
    assert_eq!(listed.count("incident"), 0, "{listed:?}");
}

pub fn has_receipts_table(database: &Database) -> bool {
    database.session().try_run("select 1 from mediator_receipts").is_ok()
}

/// Waits until this many PostgreSQL sessions wait for a lock in the source.
#[track_caller]
pub fn await_lock_waiters(server: &Server, count: usize) {
    let waiting = "select 1 from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'";
    eventually("sessions to wait for a lock", || (server.db().rows(waiting).len() == count).then_some(()));
}

/// Copies the only receipt in a PostgreSQL source for the instances `WFTYPE/1` to `WFTYPE/COUNT`.
pub fn forge_receipts(server: &Server, wftype: &str, count: usize) {
    server.db().run(&format!(
        "insert into mediator_receipts select repository, '{wftype}/' || n, step, attempt, created_ms, kept
         from mediator_receipts, generate_series(1, {count}) n"
    ));
}

/// The text of an incident's screen, and the repairs that it has buttons for.
#[track_caller]
pub fn screen_of(server: &Server, incident: &Reply) -> (String, Vec<&'static str>) {
    let href = incident.text("@href");
    let screen = server.signed_in("admin").get(&href).expect(200);
    let has_button = |how: &&str| screen.body.contains(&format!("action=\"{href}/{how}\""));
    (crate::console::words(&screen), ["retry", "confirm"].into_iter().filter(has_button).collect())
}
