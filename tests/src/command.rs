//! Finding what was built, and running programs.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use tempfile::NamedTempFile;

use crate::wait::within_patience;

/// A path from the root of the checkout.
pub fn project_path(relative: &str) -> PathBuf {
    // Checkouts may share a target folder, so the one that compiled this need not be the one that runs it.
    let package = env::var_os("CARGO_MANIFEST_DIR").unwrap_or(env!("CARGO_MANIFEST_DIR").into());
    Path::new(&package).with_file_name(relative)
}

/// A file in the target folder that this test was built in.
pub fn built(file: &str) -> PathBuf {
    let test = env::current_exe().unwrap();
    let found = test.ancestors().map(|folder| folder.join(file)).find(|path| path.is_file());
    found.unwrap_or_else(|| panic!("{file} has not been built; run the tests with tests/run"))
}

/// The binary, free of the settings of whoever runs the tests.
pub fn mediator() -> Command {
    let mut command = Command::new(built("mediator"));
    command.env_remove("MEDIATOR_LOG");
    command
}

#[derive(Debug)]
pub struct Finished {
    /// `None` if a signal ended it.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

/// Runs a program to its end. One that takes too long is killed.
#[track_caller]
pub fn run(command: &mut Command) -> Finished {
    let (stdout, stderr) = (NamedTempFile::new().unwrap(), NamedTempFile::new().unwrap());
    command.stdin(Stdio::null()).stdout(stdout.reopen().unwrap()).stderr(stderr.reopen().unwrap());
    let mut child = command.spawn().unwrap_or_else(|error| panic!("cannot run {:?}: {error}", command.get_program()));
    within_patience(|| child.try_wait().unwrap());
    child.kill().unwrap();
    let text = |file| fs::read_to_string(file).unwrap();
    Finished { code: child.wait().unwrap().code(), stdout: text(stdout), stderr: text(stderr) }
}

/// Runs a bash script that must succeed, and gives its output. Its `curl` fails on an error's status, and heeds no
/// proxy or configuration file.
#[track_caller]
pub fn shell<'a>(script: &str, environment: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
    let curl = "curl() { command curl --disable --noproxy '*' --silent --show-error --fail \"$@\"; }";
    run(Command::new("bash").arg("-euc").arg(format!("{curl}\n{script}")).envs(environment)).expect(0).stdout
}

impl Finished {
    #[track_caller]
    pub fn expect(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "the exit status, after:\n{}{}", self.stdout, self.stderr);
        self
    }
}
