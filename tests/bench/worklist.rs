//! Fills a real server with open activities over HTTP, and times each kind of worklist page. `run-worklist` starts it.

use std::time::{Duration, Instant};
use std::{env, thread};

use fastrand::Rng;
use mediator_tests::{App, Kind, Message, Server, Setup, Xml, token};

const ROLES: [&str; 3] = ["Clerk", "Manager", "Cashier"];
const SCRIPT: &str = "
    process Refund(in who : string, in rank : integer) startedBy role Clerk {
      activity Review() by role Manager subject concat('Refund for ', $who) priority $rank within 30d;
    }
    process Order(in who : string, in rank : integer) startedBy role Clerk {
      activity Pack() by role Clerk subject concat('Order from ', $who);
    }
    process Payment(in who : string, in rank : integer) startedBy role Clerk {
      activity Pay() by role Cashier;
    }";
const WFTYPES: [&str; 3] = ["Refund", "Order", "Payment"];
const NAMES: [&str; 6] = ["Åse Bråten", "Jürgen Groß", "Maria Silva", "Wei Chen", "Olga Petrova", "John Smith"];

const QUERIES: [&str; 15] = [
    "sort=oldest",
    "sort=newest",
    "sort=priority",
    "sort=due",
    "claim=mine",
    "claim=unclaimed",
    "wftype=Order",
    "activity=Review",
    "activity=Nothing",
    "due=overdue",
    "q=e",
    "q=GROSS",
    "q=case-77",
    "q=zebra",
    "q=refund+smith&wftype=Refund&claim=unclaimed&sort=due",
];
const FILLERS: usize = 32;
const CLAIM_EVERY: usize = 100;
const SAMPLES: usize = 200;
const XML: &str = "application/xml";
const HTML: &str = "text/html";

fn main() {
    let count = env::args().nth(1).map_or(100_000, |count| count.parse().expect("a number of activities"));
    let postgres = env::var_os("MEDIATOR_TEST_POSTGRES").map(|_| Kind::Postgres);
    for repository in [Kind::Sqlite].into_iter().chain(postgres) {
        let app = App::new(Setup { repository, ..Setup::SQLITE }).agent("ada", &ROLES).agent("bo", &ROLES);
        let server = app.workflow(SCRIPT).serve();
        fill(&server, count);
        println!("\n{count} open activities, {}\n", repository.name());
        measure(&Reader::of(&server), count);
    }
}

fn client() -> ureq::Agent {
    ureq::Agent::config_builder().proxy(None).build().into()
}

fn fill(server: &Server, count: usize) {
    let fill_share = |first: usize| {
        let (client, url, mut random) = (client(), server.url(), Rng::with_seed(first as u64));
        let post = |agent: &str, path: &str, body: &str| {
            let request = client.post(url.clone() + path).header("Authorization", format!("Bearer {}", token(agent)));
            request.send(body).unwrap().body_mut().read_to_vec().unwrap();
        };
        for number in (first..count).step_by(FILLERS) {
            let (wftype, wfid) = (WFTYPES[number % WFTYPES.len()], format!("case-{number}"));
            let who = format!("{}, customer {}", random.choice(NAMES).unwrap(), random.u32(..100_000));
            let input = Message::new().variable("who", who).variable("rank", random.i8(-1..4));
            post("ada", &format!("/workflows/{wftype}"), &input.to_start(&wfid));
            if number % CLAIM_EVERY == 0 {
                post(random.choice(["ada", "bo"]).unwrap(), &format!("/activities/{wftype}/{wfid}/1/claim"), "");
            }
        }
    };
    thread::scope(|scope| (0..FILLERS).for_each(|first| drop(scope.spawn(move || fill_share(first)))));
}

/// Somebody who is signed in, and has every role.
struct Reader {
    client: ureq::Agent,
    url: String,
    cookies: String,
}

impl Reader {
    fn of(server: &Server) -> Self {
        Self { client: client(), url: server.url(), cookies: server.signed_in("ada").cookies() }
    }

    fn get(&self, path: &str, accept: &str) -> (String, Duration) {
        let request = self.client.get(self.url.clone() + path).header("Cookie", &self.cookies).header("Accept", accept);
        let start = Instant::now();
        (request.call().unwrap().body_mut().read_to_string().unwrap(), start.elapsed())
    }

    /// Median and 99th percentile.
    fn time(&self, path: &str, accept: &str) -> String {
        let mut times: Vec<_> = (0..SAMPLES).map(|_| self.get(path, accept).1).collect();
        times.sort();
        format!("{:.1} / {:.1}", milliseconds(times[SAMPLES / 2]), milliseconds(times[SAMPLES * 99 / 100 - 1]))
    }

    /// The address of a page about nine tenths of the way through the list.
    fn deep(&self, query: &str, count: usize) -> String {
        let limit = format!("&limit={}", (count / 100).clamp(1, 1_000));
        let next = |path: &String| Xml::new(self.get(path, XML).0).find("@next");
        let pages = std::iter::successors(Some(format!("/worklist?{query}{limit}")), next);
        pages.take(91).last().unwrap().replace(&limit, "")
    }
}

fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1000.0
}

fn measure(reader: &Reader, count: usize) {
    println!("The first screen, which reads the activities: {:.0} ms\n", milliseconds(reader.get("/worklist", HTML).1));
    println!("| Page | HTML, median / 99th percentile, ms | XML |\n|---|--:|--:|");
    let first = QUERIES.map(|query| (format!("`{query}`"), format!("/worklist?{query}")));
    let deep = QUERIES[..4].iter().map(|query| (format!("`{query}`, deep"), reader.deep(query, count)));
    for (name, path) in first.into_iter().chain(deep).chain([("`/workflows`".into(), "/workflows".into())]) {
        println!("| {name} | {} | {} |", reader.time(&path, HTML), reader.time(&path, XML));
    }
}
