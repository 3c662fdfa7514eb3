//! Times Mediator and xsltproc on the stylesheets in this folder. `run` starts it with the binary and the numbers of rows.

mod orders;

use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{env, fs, iter};

use mediator_xml::{Flattened, LocalFiles};
use mediator_xslt::{Input, Limits, Options, Stylesheet};
use tempfile::NamedTempFile;

/// As in the binary.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const STYLESHEETS: [&str; 4] = ["table", "report", "siblings", "join"];
/// The contestants take turns until there have been this many rounds and this much time has passed.
const LEAST_ROUNDS: usize = 3;
const LEAST_TIME: Duration = Duration::from_secs(5);
/// A running process transforms the document so often that it sees about this many rows.
const ROWS_IN_A_BATCH: usize = 10_000;
/// xsltproc takes quadratic time on some of the stylesheets.
const PATIENCE_SECONDS: u32 = 20;
/// The exit status of `timeout` when it has ended its program.
const TIMED_OUT: i32 = 124;

fn main() {
    let arguments: Vec<String> = env::args().collect();
    let [_, binary, sizes @ ..] = &arguments[..] else { panic!("start this with tests/bench/run") };
    println!("| Stylesheet | Rows | Compiled once, ms | Times as fast | Whole process, ms | Times as fast | Peak MB |");
    println!("|---|--:|--:|--:|--:|--:|--:|");
    let file = NamedTempFile::new().unwrap();
    let document = file.path().to_str().unwrap();
    for name in STYLESHEETS {
        let stylesheet = &format!("tests/bench/{name}.xsl");
        for rows in sizes.iter().map(|rows| rows.parse().expect("a number of rows")) {
            fs::write(document, orders::document(rows)).unwrap();
            let case = Case { binary, stylesheet, document, batch: ROWS_IN_A_BATCH.div_ceil(rows) };
            println!("| {name} | {rows} | {} |", case.measure());
        }
    }
}

struct Case<'a> {
    binary: &'a str,
    stylesheet: &'a str,
    document: &'a str,
    batch: usize,
}

impl Case<'_> {
    /// The table's cells, each with Mediator's figure first.
    fn measure(&self) -> String {
        let (our_result, our_memory) = result_and_megabytes(&self.ours()).expect("Mediator finishes in time");
        let (our_batch, our_process) = (self.our_batch(), || run(self.ours()));
        let Some((their_result, their_memory)) = result_and_megabytes(&self.theirs(1)) else {
            let [batch, process] = median_milliseconds([&our_batch, &our_process]);
            let each = batch / self.batch as f64;
            return format!("{each:.2} | | {process:.2} / over {PATIENCE_SECONDS} s | | {our_memory:.0}");
        };
        assert!(our_result.trim_ascii() == their_result.trim_ascii(), "{} gives another result", self.stylesheet);
        let [our_batch, our_process, their_longer, their_process] =
            median_milliseconds([&our_batch, &our_process, &|| run(self.theirs(1 + self.batch)), &|| {
                run(self.theirs(1))
            }]);
        let each = pair(our_batch / self.batch as f64, (their_longer - their_process) / self.batch as f64);
        format!("{each} | {} | {our_memory:.0} / {their_memory:.0}", pair(our_process, their_process))
    }

    fn ours(&self) -> Command {
        let mut command = Command::new(self.binary);
        command.args(["transform", self.stylesheet, self.document]);
        command
    }

    /// xsltproc compiles once, however many documents it is given.
    fn theirs(&self, documents: usize) -> Command {
        let mut command = Command::new("xsltproc");
        command.args(["--nonet", self.stylesheet]).args(iter::repeat_n(self.document, documents));
        command
    }

    /// Reads, parses, transforms and serialises, as often as xsltproc does for its further documents.
    fn our_batch(&self) -> impl Fn() {
        let files = Arc::new(LocalFiles::new(Vec::new()));
        let stylesheet = Stylesheet::compile(self.stylesheet, files.clone()).unwrap();
        let options = Options { parameters: &[], limits: Limits::LOCAL, messages: &|message| panic!("{message}") };
        move || {
            for _ in 0..self.batch {
                let document = Flattened::read(self.document, &*files).unwrap();
                stylesheet.transform(Input::Document(&document), &options).unwrap();
            }
        }
    }
}

fn pair(ours: f64, theirs: f64) -> String {
    format!("{ours:.2} / {theirs:.2} | {:.1}", theirs / ours)
}

fn run(mut command: Command) {
    assert!(command.stdout(Stdio::null()).status().unwrap().success());
}

/// The output and the peak resident memory, unless it takes too long. This also brings the files into the cache.
fn result_and_megabytes(command: &Command) -> Option<(Vec<u8>, f64)> {
    let mut measured = Command::new("/usr/bin/time");
    measured.args(["--format=%M", "timeout", "--foreground", &PATIENCE_SECONDS.to_string()]);
    let output = measured.arg(command.get_program()).args(command.get_args()).output().unwrap();
    if output.status.code() == Some(TIMED_OUT) {
        return None;
    }
    let stderr = String::from_utf8_lossy(&output.stderr);
    let kibibytes: f64 = stderr.trim().parse().unwrap_or_else(|_| panic!("{command:?}: {stderr}"));
    Some((output.stdout, kibibytes * 1024.0 / 1e6))
}

fn median_milliseconds<const N: usize>(contestants: [&dyn Fn(); N]) -> [f64; N] {
    let mut times = [const { Vec::new() }; N];
    let start = Instant::now();
    while times[0].len() < LEAST_ROUNDS || start.elapsed() < LEAST_TIME {
        for (contestant, times) in contestants.iter().zip(&mut times) {
            let before = Instant::now();
            contestant();
            times.push(before.elapsed());
        }
    }
    times.map(|mut times| {
        times.sort();
        times[times.len() / 2].as_secs_f64() * 1000.0
    })
}
