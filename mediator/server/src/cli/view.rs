//! `mediator view`.

use mediator_diagnostic::suggest;
use mediator_views::{built_in, built_in_names};

use super::{Result, unless_pipe_closed, write_out};

pub fn run(name: Option<&str>) -> Result<()> {
    let text = match name {
        Some(name) => stylesheet(name)?.to_owned(),
        None => built_in_names().flat_map(|name| [name, "\n"]).collect(),
    };
    Ok(write_out(text.as_bytes()).or_else(unless_pipe_closed)?)
}

fn stylesheet(name: &str) -> Result<&'static str> {
    let file = format!("{}.xsl", name.strip_suffix(".xsl").unwrap_or(name));
    built_in(&file).ok_or_else(|| {
        let hint = suggest(&file, built_in_names(), "`mediator view` lists those that are");
        format!("no stylesheet `{file}` is built in; {hint}").into()
    })
}
