//! Whatever the engine does to activities, the copy in memory lists what the repository does.

use fastrand::Rng;
use mediator_tests::*;

on_each_database!(the_copy_follows_random_work);

const SCRIPT: &str = "
    exception Stop;
    process Mix() {
      try {
        parallel {
          branch { activity First() by role Clerk; activity Own() by agent ada; }
          branch { activity Second() by role Clerk except performer(First); raise Stop; }
          branch { try { activity Brief() by role Clerk within 40ms retry 2 every 10ms; } catch Timeout { } }
          branch { call Inner(); }
        }
      } catch Stop { activity Last() by role Clerk; }
    }
    process Inner() { parallel { branch { activity Quit() by role Clerk; end; } branch { activity Stay() by role Clerk; } } }";

const CLERKS: [&str; 2] = ["ada", "bo"];

/// Oldest first, from the repository's index and from the copy.
fn both_lists(client: &Client) -> [Vec<String>; 2] {
    let list = |path| client.get(path).expect(200).texts("activity/@href | activity/@holder");
    [list("/worklist?limit=1000"), list("/worklist?limit=1000&sort=priority")]
}

fn the_copy_follows_random_work(setup: Setup) {
    let app = CLERKS.iter().fold(App::new(setup), |app, name| app.agent(name, &["Clerk"])).workflow(SCRIPT);
    let nodes = Vec::from_iter((0..if setup.repository == Kind::Postgres { 2 } else { 1 }).map(|_| app.serve()));
    let (mut random, mut started) = (Rng::with_seed(7), 0);
    for _ in 0..150 {
        let node = random.choice(&nodes).unwrap();
        let clerk = node.client(random.choice(CLERKS).unwrap());
        let reply = match (random.u8(..10), random.choice(clerk.get("/worklist").texts("activity/@href"))) {
            (0, _) | (_, None) => {
                started += 1;
                node.admin().start("Mix", &started.to_string(), &Message::new())
            }
            (1..=3, _) => {
                let control = random.choice(["suspend", "suspend", "resume", "resume", "resume", "cancel"]).unwrap();
                node.admin().post(&format!("/workflows/Mix/{}/{control}", random.i32(1..=started)), "")
            }
            (4..=6, Some(href)) => {
                clerk.post(&format!("{href}/{}", random.choice(["claim", "claim", "release"]).unwrap()), "")
            }
            (_, Some(href)) => clerk.complete(&href, &Message::new()),
        };
        assert!(reply.status < 300 || reply.status == 409 || reply.body.contains("Own is yours alone"), "{reply:?}");
        for name in CLERKS {
            // A timer may fire between the two requests.
            let client = random.choice(&nodes).unwrap().client(name);
            eventually("equal lists", || Some(both_lists(&client)).filter(|[table, copy]| table == copy));
        }
    }
}
