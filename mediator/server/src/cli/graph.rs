//! `mediator graph`.

use std::path::Path;

use mediator_diagnostic::suggest;
use mediator_engine::graph::Process;

use super::{Result, check, unless_pipe_closed, write_out};

pub fn run(folder: &Path, name: Option<&str>) -> Result<()> {
    let app = check::load(folder, "draw")?;
    let graph = app.definition.graph();
    let svg = mediator_diagram::svg(graph, find(&graph.processes, name)?, None);
    let written = write_out(format!("{svg}\n").as_bytes()).or_else(unless_pipe_closed);
    written.map_err(|error| format!("cannot write the diagram: {error}").into())
}

fn find(processes: &[Process], name: Option<&str>) -> Result<usize> {
    let names = || processes.iter().map(|process| process.name.as_str());
    let choice = || format!("name one of {}", names().collect::<Vec<_>>().join(", "));
    match (name, processes) {
        (_, []) => Err("the app has no process; scripts are the .wdlx files in workflows/".into()),
        (None, [_]) => Ok(0),
        (None, _) => Err(format!("the app has several processes; {}", choice()).into()),
        (Some(name), _) => (names().position(|known| known == name))
            .or_else(|| processes.iter().position(|process| process.wftype == name))
            .ok_or_else(|| format!("there is no process `{name}`; {}", suggest(name, names(), &choice())).into()),
    }
}
