//! Finding what was built, and running programs.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

/// A path from the root of the checkout.
pub fn project_path(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(relative)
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

/// Runs a program to its end.
#[track_caller]
pub fn run(command: &mut Command) -> Finished {
    let output = command.output().unwrap_or_else(|error| panic!("cannot run {:?}: {error}", command.get_program()));
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Finished { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
}

impl Finished {
    #[track_caller]
    pub fn expect(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "the exit status, after:\n{}{}", self.stdout, self.stderr);
        self
    }
}
