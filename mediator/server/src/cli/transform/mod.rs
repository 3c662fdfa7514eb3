//! `mediator transform`.

mod output_folder;

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use clap::Args;
use mediator_diagnostic::{Diagnostic, Place};
use mediator_xml::{Flattened, LocalFiles};
use mediator_xslt::{Failure, Input, Limits, Options, Stylesheet, TransformError};

use self::output_folder::OutputFolder;
use super::{check, parameter, show, unless_pipe_closed, write_out};

/// What messages call the document `-`. References in it start at the current folder.
const STANDARD_INPUT: &str = "<stdin>";

#[derive(Args)]
pub struct Arguments {
    /// A file
    stylesheet: String,
    /// A file, or - for standard input
    document: String,
    /// Strings for the stylesheet's top-level parameters
    #[arg(value_name = "NAME=VALUE", value_parser = parameter)]
    parameters: Vec<(String, String)>,
    /// Read URLs that start with PREFIX from FOLDER; may be repeated
    #[arg(long, value_name = "PREFIX=FOLDER", value_parser = mapping)]
    map: Vec<(String, PathBuf)>,
    /// Where exsl:document may write files
    #[arg(long, value_name = "FOLDER", default_value = ".")]
    output_dir: PathBuf,
}

pub fn run(arguments: Arguments) -> ExitCode {
    match transform(arguments).map(|result| write_out(&result).or_else(unless_pipe_closed)) {
        Ok(Ok(())) => return ExitCode::SUCCESS,
        Ok(Err(error)) => show(io::stderr(), &format!("error: cannot write the result: {error}\n")),
        Err(diagnostics) => report(&diagnostics),
    }
    ExitCode::FAILURE
}

fn transform(arguments: Arguments) -> Result<Vec<u8>, Vec<Diagnostic>> {
    let files = Arc::new(LocalFiles::new(arguments.map));
    let stylesheet = Stylesheet::compile_with_secondary_results(&arguments.stylesheet, files.clone())?;
    report(stylesheet.warnings());
    for (name, _) in arguments.parameters.iter().filter(|(name, _)| !stylesheet.declares_parameter(name)) {
        show(io::stderr(), &format!("warning: {} has no top-level parameter `{name}`\n", arguments.stylesheet));
    }
    let document = read_document(&arguments.document, &files).map_err(|error| vec![error])?;
    report(document.warnings());
    let messages = |message: &str| show(io::stderr(), &format!("{message}\n"));
    let options = Options { parameters: &arguments.parameters, limits: Limits::LOCAL, messages: &messages };
    let results =
        stylesheet.transform(Input::Document(&document), &options).map_err(|error| vec![diagnostic(error)])?;
    if results.secondary.is_empty() {
        return Ok(results.main.bytes);
    }
    // Standard input may be a file too.
    let source = if arguments.document == "-" { "/dev/stdin" } else { &arguments.document };
    let folder = OutputFolder::new(&arguments.output_dir, stylesheet.locations().chain([source]));
    folder.write(&results.secondary).map_err(|error| vec![error])?;
    Ok(results.main.bytes)
}

fn read_document(location: &str, files: &LocalFiles) -> Result<Flattened, Diagnostic> {
    if location != "-" {
        return Flattened::read(location, files);
    }
    let bytes = read_standard_input().map_err(|error| {
        Diagnostic::error(
            Place::new(STANDARD_INPUT, 1, 1),
            format!("this cannot be read: {error}"),
            "check what feeds it",
        )
    })?;
    Flattened::from_bytes(STANDARD_INPUT, bytes, files)
}

fn read_standard_input() -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut input = io::stdin().take((LocalFiles::LIMIT_MEGABYTES << 20) + 1);
    input.read_to_end(&mut bytes)?;
    if input.limit() == 0 {
        return Err(io::Error::other(format!("it is larger than the limit of {} MiB", LocalFiles::LIMIT_MEGABYTES)));
    }
    Ok(bytes)
}

fn diagnostic(error: TransformError) -> Diagnostic {
    let hint = match error.kind {
        Failure::Terminated => "the stylesheet itself ended the transformation",
        Failure::Limit => "look for a recursion or a loop that does not end",
        Failure::Other => "correct the stylesheet, or the document that it was given",
    };
    Diagnostic::error(error.place, error.message, hint)
}

fn report(diagnostics: &[Diagnostic]) {
    show(io::stderr(), &check::report(Path::new(""), diagnostics));
}

fn mapping(argument: &str) -> Result<(String, PathBuf), String> {
    let (prefix, folder) = parameter(argument).map_err(|_| "expected the start of a URL, `=` and a folder")?;
    if !Path::new(&folder).is_dir() {
        return Err(format!("`{folder}` is not a folder"));
    }
    Ok((prefix, folder.into()))
}
