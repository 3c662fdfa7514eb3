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
/// The two programs take turns until there have been this many rounds and this much time has passed.
const LEAST_ROUNDS: usize = 5;
const LEAST_TIME: Duration = Duration::from_secs(3);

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
            let mut commands = [(&**binary, "transform"), ("xsltproc", "--nonet")]
                .map(|(program, first)| transformation(program, first, &stylesheet, document.path()));
            let [(our_result, our_memory), (their_result, their_memory)] =
                commands.each_ref().map(result_and_megabytes);
            assert!(our_result.trim_ascii() == their_result.trim_ascii(), "{name}.xsl: results differ at {rows} rows");
            let [ours, theirs] = median_milliseconds(&mut commands);
            let ratio = theirs / ours;
            println!(
                "| {name} | {rows} | {ours:.1} | {theirs:.1} | {ratio:.1} | {our_memory:.0} | {their_memory:.0} |"
            );
        }
    }
}

fn transformation(program: &str, first_argument: &str, stylesheet: &Path, document: &Path) -> Command {
    let mut command = Command::new(program);
    command.arg(first_argument).args([stylesheet, document]).stdout(Stdio::null());
    command
}

/// The output and the peak resident memory. This run also brings the files into the system's cache.
fn result_and_megabytes(command: &Command) -> (Vec<u8>, f64) {
    let mut measured = Command::new("/usr/bin/time");
    let output = measured.arg("--format=%M").arg(command.get_program()).args(command.get_args()).output().unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    let kibibytes: f64 = stderr.trim().parse().unwrap_or_else(|_| panic!("{command:?}: {stderr}"));
    (output.stdout, kibibytes * 1024.0 / 1e6)
}

fn median_milliseconds(commands: &mut [Command; 2]) -> [f64; 2] {
    let mut times = [Vec::new(), Vec::new()];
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
