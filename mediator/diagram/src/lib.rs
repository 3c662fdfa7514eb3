//! Processes as diagrams.
//!
//! `flowchart` turns the engine's graph into shapes and arrows, `captions` words them, `layout` places them, `overlay`
//! finds an instance's path and position on them, and `drawing` writes the SVG.

mod captions;
mod drawing;
mod flowchart;
mod layout;
mod overlay;

use mediator_engine::Progress;
use mediator_engine::graph::Graph;

use crate::flowchart::Flowchart;
use crate::overlay::Overlay;

/// An `<svg>` element that needs no style sheet, and has classes for one that wants to restyle it.
pub fn svg(graph: &Graph, process: usize, progress: Option<&Progress>) -> String {
    let chart = Flowchart::of(graph, process);
    let overlay = progress.map_or_else(|| Overlay::blank(&chart), |progress| Overlay::of(&chart, process, progress));
    let captions: Vec<_> = chart.shapes.iter().map(|shape| captions::of(graph, process, shape)).collect();
    drawing::draw(&graph.processes[process].name, &chart, &captions, &overlay)
}
