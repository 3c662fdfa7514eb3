//! Times whole processes of `mediator transform` and xsltproc on the stylesheets in this folder. `run` starts it with
//! the binary and the numbers of rows.

mod orders;

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs};

use mediator_tests::project_path;
use tempfile::NamedTempFile;

const STYLESHEETS: [&str; 4] = ["table", "report", "siblings", "join"];
/// The programs take turns until there have been this many rounds and this much time has passed.
const LEAST_ROUNDS: usize = 5;
const LEAST_TIME: Duration = Duration::from_secs(3);
/// xsltproc takes quadratic time on `siblings`.
const PATIENCE_SECONDS: u32 = 30;
/// The exit status of `timeout` when it has ended its program.
const TIMED_OUT: i32 = 124;

fn main() {
    let arguments: Vec<String> = env::args().collect();
    let [_, binary, sizes @ ..] = &arguments[..] else { panic!("start this with tests/bench/run") };
    println!("| Stylesheet | Rows | Mediator, ms | xsltproc, ms | Times as fast | Mediator, MB | xsltproc, MB |");
    println!("|---|--:|--:|--:|--:|--:|--:|");
    let document = NamedTempFile::new().unwrap();
    for name in STYLESHEETS {
        let stylesheet = project_path(&format!("tests/bench/{name}.xsl"));
        for rows in sizes {
            fs::write(&document, orders::document(rows.parse().expect("a number of rows"))).unwrap();
            let ours = transformation(binary, "transform", &stylesheet, document.path());
            let theirs = transformation("xsltproc", "--nonet", &stylesheet, document.path());
            println!("| {name} | {rows} | {} |", compare(ours, theirs));
        }
    }
}

fn transformation(program: &str, first_argument: &str, stylesheet: &Path, document: &Path) -> Command {
    let mut command = Command::new(program);
    command.arg(first_argument).args([stylesheet, document]).stdout(Stdio::null());
    command
}

/// The table's cells for the measurements.
fn compare(ours: Command, theirs: Command) -> String {
    let (our_result, our_memory) = result_and_megabytes(&ours).unwrap_or_else(|| panic!("{ours:?} takes too long"));
    let Some((their_result, their_memory)) = result_and_megabytes(&theirs) else {
        let [our_time] = median_milliseconds([ours]);
        return format!("{our_time:.1} | stopped after {PATIENCE_SECONDS} s | | {our_memory:.0} |");
    };
    assert!(our_result.trim_ascii() == their_result.trim_ascii(), "{ours:?} gives another result than xsltproc");
    let [our_time, their_time] = median_milliseconds([ours, theirs]);
    format!("{our_time:.1} | {their_time:.1} | {:.1} | {our_memory:.0} | {their_memory:.0}", their_time / our_time)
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

fn median_milliseconds<const N: usize>(mut commands: [Command; N]) -> [f64; N] {
    let mut times = [const { Vec::new() }; N];
    let start = Instant::now();
    while times[0].len() < LEAST_ROUNDS || start.elapsed() < LEAST_TIME {
        for (command, times) in commands.iter_mut().zip(&mut times) {
            let before = Instant::now();
            assert!(command.status().unwrap().success());
            times.push(before.elapsed());
        }
    }
    times.map(|mut times| {
        times.sort();
        times[times.len() / 2].as_secs_f64() * 1000.0
    })
}
