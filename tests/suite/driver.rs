//! Drives one instance as an admin who also has the role `Clerk`, so that every answer shows all of its data.

use std::ops::Deref;
use std::sync::atomic::{AtomicUsize, Ordering};

use mediator_tests::*;
use mediator_xml::Element;

pub fn app(setup: Setup) -> App {
    App::new(setup).agent("admin", &["admin", "Clerk"]).agent("ada", &["Clerk"]).agent("bob", &["Clerk"])
}

/// The seed of the random tests. `MEDIATOR_TEST_SEED` chooses another.
pub fn seed() -> u64 {
    let seed = std::env::var("MEDIATOR_TEST_SEED").map_or(1, |seed| seed.parse().unwrap());
    println!("MEDIATOR_TEST_SEED={seed}");
    seed
}

/// A message with one document.
pub fn document(xml: &str) -> Message {
    Message::new().document(xml)
}

/// A message with one variable.
pub fn variable(name: &str, value: impl std::fmt::Display) -> Message {
    Message::new().variable(name, value)
}

/// A document under `business-data` as XML, or nothing if it is not there.
pub fn xml_of(reply: &Reply, name: &str) -> String {
    let root = Element::parse(&reply.body).unwrap();
    root.child("business-data").and_then(|data| data.child(name)).map(Element::to_xml).unwrap_or_default()
}

/// Dereferences to its server.
pub struct Instance<'s> {
    server: &'s Server,
    admin: Client,
    pub path: String,
}

impl<'s> Instance<'s> {
    #[track_caller]
    pub fn start(server: &'s Server, wftype: &str) -> Self {
        Self::start_with(server, wftype, &Message::new())
    }

    #[track_caller]
    pub fn start_with(server: &'s Server, wftype: &str, input: &Message) -> Self {
        static STARTED: AtomicUsize = AtomicUsize::new(0);
        let (admin, wfid) = (server.admin(), STARTED.fetch_add(1, Ordering::Relaxed).to_string());
        admin.start(wftype, &wfid, input).expect(201);
        Self { server, admin, path: format!("/workflows/{wftype}/{wfid}") }
    }

    #[track_caller]
    pub fn show(&self) -> Reply {
        self.admin.get(&self.path).expect(200)
    }

    /// Waits until an XPath finds something in the `<workflow>`.
    #[track_caller]
    pub fn until(&self, xpath: &str) -> Reply {
        eventually(xpath, || {
            let shown = self.show();
            let found = shown.find(xpath).is_some();
            let is_stuck = shown.count("activity") == 0 && shown.count("incident[@exception != 'SourceFailure']") > 0;
            assert!(found || !is_stuck, "no {xpath} in {shown:?}, because of {:?}", self.incident());
            assert!(found || !["completed", "cancelled"].contains(&&*shown.state()), "no {xpath} in {shown:?}");
            found.then_some(shown)
        })
    }

    #[track_caller]
    pub fn completed(&self) -> Reply {
        self.until("@state[. = 'completed']")
    }

    /// The address of the first activity of this name, once there is one.
    #[track_caller]
    pub fn href(&self, activity: &str) -> String {
        self.until(&format!("activity[@name = '{activity}']")).href(activity)
    }

    #[track_caller]
    pub fn fetch(&self, activity: &str) -> Reply {
        self.admin.get(&self.href(activity)).expect(200)
    }

    /// Posts a result, which may be refused.
    #[track_caller]
    pub fn post(&self, activity: &str, result: &Message) -> Reply {
        self.admin.complete(&self.href(activity), result)
    }

    #[track_caller]
    pub fn perform(&self, activity: &str, result: &Message) -> Reply {
        self.post(activity, result).expect(200)
    }

    /// Performs an activity with an empty result.
    #[track_caller]
    pub fn pass(&self, activity: &str) -> Reply {
        self.perform(activity, &Message::new())
    }

    /// `suspend`, `resume` or `cancel`.
    #[track_caller]
    pub fn control(&self, command: &str) -> Reply {
        self.admin.post(&format!("{}/{command}", self.path), "").expect(200)
    }

    /// The first open incident, once there is one.
    #[track_caller]
    pub fn incident(&self) -> Reply {
        self.admin.get(&self.until("incident").text("incident/@href")).expect(200)
    }

    #[track_caller]
    pub fn expect_incident(&self, exception: &str, cause: &str) -> Reply {
        let incident = self.incident();
        assert_eq!(incident.text("@exception"), exception, "{incident:?}");
        assert!(incident.text("message").contains(cause), "no `{cause}` in {incident:?}");
        incident
    }

    #[track_caller]
    pub fn retry(&self) -> Reply {
        self.admin.post(&(self.incident().text("@href") + "/retry"), "").expect(200)
    }

    #[track_caller]
    pub fn history(&self) -> Reply {
        self.admin.get(&format!("{}/history?limit=1000", self.path)).expect(200)
    }
}

impl Deref for Instance<'_> {
    type Target = Server;

    fn deref(&self) -> &Server {
        self.server
    }
}
