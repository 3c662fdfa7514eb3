//! `mediator page`.

use std::io;
use std::path::PathBuf;
use std::pin::Pin;
use std::{fs, future};

use clap::Args;
use mediator_app::App;
use mediator_diagnostic::suggest;
use mediator_pages::{Closed, Output};
use mediator_runtime::{LocalVisit, run_page};

use super::{Result, check, parameter, start_logging, unless_pipe_closed, write_out};

#[derive(Args)]
pub struct Arguments {
    /// The folder that holds mediator.toml
    app: PathBuf,
    /// The path under pages/, such as customers.xsql
    page: String,
    /// Parameters; a repeated name makes an array. posted-xml=FILE posts a document, and useragent=TEXT is matched
    /// against a stylesheet's media
    #[arg(value_name = "NAME=VALUE", value_parser = parameter)]
    parameters: Vec<(String, String)>,
    /// Run as this agent, with their roles [default: as nobody, and without checking roles]
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
}

pub fn run(Arguments { app: folder, page, mut parameters, agent }: Arguments) -> Result<()> {
    start_logging()?;
    if take(&mut parameters, "xml-stylesheet")?.is_some() {
        return Err("`xml-stylesheet` is not supported: the page alone chooses its stylesheet".into());
    }
    let user_agent = take(&mut parameters, "useragent")?.unwrap_or_default();
    let posted = take(&mut parameters, "posted-xml")?.map(|file| read_document(&file)).transpose()?;
    let app = check::load(&folder, "run a page of")?;
    let visit = LocalVisit {
        path: find_page(&app, &page)?,
        parameters: &parameters,
        agent: agent.map(|name| app.config.agents.named(&name).map(AsRef::as_ref)).transpose()?,
        posted: posted.as_deref(),
        user_agent: &user_agent,
    };
    let mut out = StandardOutput { failure: None };
    let outcome = tokio::runtime::Runtime::new()?.block_on(run_page(&app, &visit, &mut out));
    match out.failure {
        Some(error) => unless_pipe_closed(error).map_err(|error| format!("cannot write the page: {error}").into()),
        None => outcome.map_err(|error| error.message.into()),
    }
}

/// Removes an argument that is no parameter of the page.
fn take(parameters: &mut Vec<(String, String)>, name: &str) -> Result<Option<String>> {
    let mut values: Vec<_> = parameters.extract_if(.., |(key, _)| key == name).map(|(_, value)| value).collect();
    if values.len() > 1 { Err(format!("`{name}` is given more than once").into()) } else { Ok(values.pop()) }
}

fn read_document(file: &str) -> Result<String> {
    let bytes = fs::read(file).map_err(|error| format!("cannot read {file}: {error}"))?;
    Ok(mediator_xml::decode(&bytes, None).map_err(|error| format!("{file}: {error}"))?.into_owned())
}

/// Also takes the page's address, and its path from the app's folder.
fn find_page<'a>(app: &App, name: &'a str) -> Result<&'a str> {
    let mut readings = [Some(name), name.strip_prefix('/'), name.strip_prefix("pages/")].into_iter().flatten();
    readings.find(|path| app.pages.contains_key(*path)).ok_or_else(|| {
        let hint = suggest(name, app.pages.keys().map(String::as_str), "name a file under pages/");
        format!("there is no page `{name}`; {hint}").into()
    })
}

struct StandardOutput {
    failure: Option<io::Error>,
}

impl Output for StandardOutput {
    /// It blocks only the main thread, which has nothing else to do.
    fn send(&mut self, chunk: Vec<u8>) -> Pin<Box<dyn Future<Output = std::result::Result<(), Closed>> + Send + '_>> {
        self.failure = write_out(&chunk).err();
        Box::pin(future::ready(if self.failure.is_none() { Ok(()) } else { Err(Closed) }))
    }
}
