//! A source that is out of reach for a while.

use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::{fs, io, thread};

use super::*;

const SCRIPT: &str = "process Sell() {
      documents item : any accessedBy stock refresh immediatePush;
      activity Begin() by role Clerk;
      openDocument(item, 1);
      activity Correct(inout item) by role Clerk;
      set $item/count = $item/count - 1;
    }
    process Careful(out outcome : string) {
      documents item : any accessedBy stock;
      try { openDocument(item, 1); set $outcome = 'opened'; } catch SourceFailure { set $outcome = 'down'; }
    }";

fn impatient_app(setup: Setup) -> App {
    app(setup, SCRIPT).set("limits.source_retry", "100ms")
}

/// Relays connections to the tests' PostgreSQL server, except while it is cut.
struct Proxy {
    url: String,
    /// The connections that it has taken, or `None` while it is cut.
    connections: Arc<Mutex<Option<Vec<TcpStream>>>>,
}

impl Proxy {
    fn to(url: &str) -> Self {
        let target = url.rsplit(['/', '@']).nth(1).unwrap().to_owned();
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = url.replace(&target, &listener.local_addr().unwrap().to_string());
        let proxy = Self { url, connections: Arc::new(Mutex::new(Some(Vec::new()))) };
        let connections = proxy.connections.clone();
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                if let Some(connections) = &mut *connections.lock().unwrap() {
                    let server = TcpStream::connect(&target).unwrap();
                    relay(&client, &server);
                    relay(&server, &client);
                    connections.push(client);
                }
            }
        });
        proxy
    }

    fn cut(&self) {
        for connection in self.connections.lock().unwrap().take().unwrap() {
            connection.shutdown(Shutdown::Both).ok();
        }
    }

    fn mend(&self) {
        *self.connections.lock().unwrap() = Some(Vec::new());
    }
}

fn relay(from: &TcpStream, to: &TcpStream) {
    let (mut from, mut to) = (from.try_clone().unwrap(), to.try_clone().unwrap());
    thread::spawn(move || {
        io::copy(&mut from, &mut to).ok();
        to.shutdown(Shutdown::Both).ok();
    });
}

#[test]
fn a_server_that_comes_back_is_retried_unaided() {
    let app = impatient_app(Setup { source: Kind::Postgres, ..Setup::SQLITE });
    let proxy = Proxy::to(app.db().url());
    let server = app.set("sources.db.url", proxy.url.as_str()).serve();
    let instance = Instance::start(&server, "Sell");

    proxy.cut();
    assert_eq!(instance.pass("Begin").text("incident/@exception"), "SourceFailure");
    assert_eq!(Instance::start(&server, "Careful").completed().variable("outcome"), "down");
    proxy.mend();
    let correct = instance.href("Correct");

    proxy.cut();
    server.admin().get(&correct).problem(503, "source-unavailable");
    instance.post("Correct", &document("<item><count>9</count></item>")).problem(503, "source-unavailable");
    assert_eq!(instance.pass("Correct").text("incident/@exception"), "SourceFailure");
    server.restart();
    proxy.mend();
    assert_eq!(instance.completed().count("incident"), 0);
    assert_eq!(server.db().row("select count from stock where id = 1"), "4");
}

#[test]
fn a_file_that_appears_is_retried_unaided() {
    let app = impatient_app(Setup::SQLITE);
    let (path, away) = (app.db().url(), format!("{}.away", app.db().url()));
    app.db().disconnect();
    fs::rename(path, &away).unwrap();
    let server = app.serve();
    let instance = Instance::start(&server, "Sell");
    assert_eq!(instance.pass("Begin").text("incident/@exception"), "SourceFailure");

    fs::rename(&away, path).unwrap();
    assert_eq!(instance.pass("Correct").state(), "completed");
    assert_eq!(server.db().row("select count from stock where id = 1"), "4");
    assert_eq!(instance.history().count("event[@kind = 'incident']"), 1);
}
