//! An instance's path and position, in terms of a flowchart.

use mediator_engine::{Mark, Presence, Progress};

use crate::flowchart::{Flowchart, Reason, Shape};

pub struct Overlay {
    /// By arrow.
    pub followed: Vec<bool>,
    /// By shape.
    pub reached: Vec<bool>,
    pub present: Vec<Presence>,
}

impl Overlay {
    pub fn blank(chart: &Flowchart) -> Self {
        let shapes = chart.shapes.len();
        Self {
            followed: vec![false; chart.arrows.len()],
            reached: vec![false; shapes],
            present: vec![Presence::default(); shapes],
        }
    }

    pub fn of(chart: &Flowchart, process: usize, progress: &Progress) -> Self {
        let mut overlay = Self::blank(chart);
        for (arrow, followed) in chart.arrows.iter().zip(&mut overlay.followed) {
            *followed = match arrow.trace {
                None => progress.entered(process),
                Some((node, mark)) => {
                    // A fork that met again after starting branches leaves the same mark as one that had no items.
                    let had_items = arrow.reason == Reason::Empty && progress.has(process, node, Mark::WentOn);
                    progress.has(process, node, mark)
                        && !had_items
                        && is_handled(chart.shapes[arrow.to], process, progress)
                }
            };
            overlay.reached[arrow.from] |= *followed;
            overlay.reached[arrow.to] |= *followed;
        }
        for (node, presence) in progress.positions(process) {
            if let Some(shape) = chart.shape_at[node] {
                overlay.reached[shape] = true;
                overlay.present[shape].waiting += presence.waiting;
                overlay.present[shape].failed += presence.failed;
            }
        }
        overlay
    }
}

/// False for a handler that never ran: a statement may have raised something other than what it names.
fn is_handled(target: Shape, process: usize, progress: &Progress) -> bool {
    if let Shape::Catch(_, handler) = target { progress.has(process, handler, Mark::Caught) } else { true }
}
