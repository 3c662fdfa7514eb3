//! A TCP proxy on loopback in front of a test's PostgreSQL database. It can catch a COMMIT or its reply.

use std::io::{Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;

use mediator_tests::*;

/// The end of a message that sends the statement, prepares it, or says that it is done.
const COMMIT: &[u8] = b"COMMIT\0";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Leg {
    Request,
    Reply,
}

pub struct Proxy {
    address: SocketAddr,
    url: String,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    is_down: bool,
    is_dropped: bool,
    clients: Vec<TcpStream>,
    trap: Option<Trap>,
}

struct Trap {
    marker: String,
    skip: usize,
    leg: Leg,
    catch: mpsc::Sender<Caught>,
}

/// A message that is held back. Dropping this lets it go on.
pub struct Caught {
    client: TcpStream,
    server: TcpStream,
    _hold: mpsc::Sender<()>,
}

impl Caught {
    /// The message never arrives.
    pub fn cut(self) {
        self.server.shutdown(Shutdown::Both).ok();
        self.cut_client();
    }

    /// Mediator sees the connection end, and the database does not.
    pub fn cut_client(&self) {
        self.client.shutdown(Shutdown::Both).ok();
    }
}

impl Proxy {
    pub fn to(database: &Database) -> Self {
        let (account, rest) = database.url().split_once('@').unwrap();
        let target = rest.split_once('/').unwrap().0.to_owned();
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (address, state) = (listener.local_addr().unwrap(), Arc::<Mutex<State>>::default());
        let shared = state.clone();
        thread::spawn(move || accept(&listener, &target, &shared));
        Self { address, url: format!("{account}@{address}/{}?sslmode=disable", database.name()), state }
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    /// While it is down, every connection is closed at once.
    pub fn set_down(&self, is_down: bool) {
        let mut state = self.state.lock().unwrap();
        state.is_down = is_down;
        if is_down {
            state.clients.drain(..).for_each(|client| drop(client.shutdown(Shutdown::Both)));
        }
    }

    /// Runs `request`, and hands `fate` the COMMIT of a transaction that sent `marker`, after letting `skip` such pass.
    pub fn intercept<T: Send>(
        &self,
        (marker, skip, leg): (&str, usize, Leg),
        request: impl FnOnce() -> T + Send,
        fate: impl FnOnce(Caught),
    ) -> T {
        let (catch, caught) = mpsc::channel();
        self.state.lock().unwrap().trap = Some(Trap { marker: marker.to_owned(), skip, leg, catch });
        thread::scope(|scope| {
            let answer = scope.spawn(request);
            fate(caught.recv_timeout(PATIENCE).expect("no such COMMIT came"));
            answer.join().unwrap()
        })
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.set_down(true);
        self.state.lock().unwrap().is_dropped = true;
        // Wakes the listener.
        TcpStream::connect(self.address).ok();
    }
}

fn accept(listener: &TcpListener, target: &str, shared: &Arc<Mutex<State>>) {
    for client in listener.incoming().map(Result::unwrap) {
        let mut state = shared.lock().unwrap();
        if state.is_dropped {
            return;
        }
        if !state.is_down {
            state.clients.push(client.try_clone().unwrap());
            let link = Link { client, server: TcpStream::connect(target).unwrap(), awaiting_reply: Mutex::default() };
            let shared = shared.clone();
            thread::spawn(move || link.run(&shared));
        }
    }
}

struct Link {
    client: TcpStream,
    server: TcpStream,
    awaiting_reply: Mutex<Option<Trap>>,
}

impl Link {
    fn run(&self, state: &Mutex<State>) {
        thread::scope(|scope| {
            scope.spawn(|| {
                pump(&self.server, &self.client, |bytes| {
                    let trap = self.awaiting_reply.lock().unwrap().take_if(|_| contains(bytes, COMMIT));
                    trap.inspect(|trap| self.hold_back(trap));
                });
            });
            let (mut transaction, mut commit) = (Vec::new(), COMMIT.to_vec());
            pump(&self.client, &self.server, |bytes| {
                transaction.extend_from_slice(bytes);
                if bytes[0] == b'P' && contains(bytes, COMMIT) {
                    // Once it is prepared, the statement goes by its name, which follows the message's type and length.
                    commit = [b"\0", bytes[5..].split_inclusive(|byte| *byte == 0).next().unwrap()].concat();
                } else if contains(bytes, &commit) {
                    match spring(state, &std::mem::take(&mut transaction)) {
                        Some(trap) if trap.leg == Leg::Request => self.hold_back(&trap),
                        trap => *self.awaiting_reply.lock().unwrap() = trap,
                    }
                }
            });
        });
    }

    fn hold_back(&self, trap: &Trap) {
        let (_hold, released) = mpsc::channel();
        let (client, server) = (self.client.try_clone().unwrap(), self.server.try_clone().unwrap());
        trap.catch.send(Caught { client, server, _hold }).ok();
        released.recv().ok();
    }
}

/// The trap, if it is set for this transaction.
fn spring(state: &Mutex<State>, transaction: &[u8]) -> Option<Trap> {
    let mut state = state.lock().unwrap();
    let trap = state.trap.as_mut().filter(|trap| contains(transaction, trap.marker.as_bytes()))?;
    if trap.skip == 0 {
        return state.trap.take();
    }
    trap.skip -= 1;
    None
}

fn pump(mut from: &TcpStream, mut to: &TcpStream, mut before_sending: impl FnMut(&[u8])) {
    to.set_nodelay(true).ok();
    let mut buffer = vec![0; 1 << 16];
    while let Ok(length @ 1..) = from.read(&mut buffer) {
        before_sending(&buffer[..length]);
        if to.write_all(&buffer[..length]).is_err() {
            break;
        }
    }
    to.shutdown(Shutdown::Write).ok();
}

fn contains(bytes: &[u8], part: &[u8]) -> bool {
    bytes.windows(part.len()).any(|window| window == part)
}
