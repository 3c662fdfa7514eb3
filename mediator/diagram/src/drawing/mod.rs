//! Writes the SVG. Colours are presentation attributes, which any rule of a style sheet overrides.

mod arrows;
mod shapes;
mod text;

use mediator_forms::label;
use mediator_xml::Writer;

use self::shapes::Figure;
use crate::captions::Caption;
use crate::flowchart::Flowchart;
use crate::layout::{Layout, Size};
use crate::overlay::Overlay;

const INK: &str = "#1c2430";
const QUIET_INK: &str = "#525d6e";
const LINE: &str = "#7b8698";
const PAPER: &str = "#ffffff";

pub fn draw(name: &str, chart: &Flowchart, captions: &[Caption], overlay: &Overlay) -> String {
    let figures: Vec<_> = captions.iter().map(Figure::of).collect();
    let sizes: Vec<_> = figures.iter().map(|figure| figure.size).collect();
    let layout = Layout::of(&sizes, &chart.arrows.iter().map(|arrow| (arrow.from, arrow.to)).collect::<Vec<_>>());
    let Size { width, height } = layout.size;

    let mut svg = Writer::new();
    svg.start("svg").attribute("xmlns", "http://www.w3.org/2000/svg").attribute("class", "diagram");
    numbers(&mut svg, [("width", width), ("height", height)]).attribute("viewBox", format!("0 0 {width} {height}"));
    svg.attribute("role", "img").attribute("aria-label", description(name, captions, overlay));
    svg.start("rect").attribute("class", "diagram-paper").attribute("fill", PAPER);
    numbers(&mut svg, [("width", width), ("height", height)]).end();
    // Arrows to one shape share their last stretch, so the followed ones go on top.
    for followed in [false, true] {
        for index in (0..chart.arrows.len()).filter(|index| overlay.followed[*index] == followed) {
            arrows::draw(&mut svg, chart.arrows[index].reason, &layout.routes[index], followed);
        }
    }
    for (index, figure) in figures.iter().enumerate() {
        figure.draw(&mut svg, layout.centres[index], overlay.reached[index], overlay.present[index]);
    }
    svg.finish()
}

/// For those who cannot see the diagram.
fn description(name: &str, captions: &[Caption], overlay: &Overlay) -> String {
    let occupied = captions.iter().zip(&overlay.present).filter(|(_, present)| present.waiting + present.failed > 0);
    let places: Vec<_> = occupied.filter_map(|(caption, _)| Some(caption.lines.first()?.text())).collect();
    match places.as_slice() {
        [] => format!("Diagram of {}", label(name)),
        places => format!("Diagram of {}. Now at: {}", label(name), places.join("; ")),
    }
}

fn numbers<'w, const N: usize>(svg: &'w mut Writer, attributes: [(&str, i32); N]) -> &'w mut Writer {
    attributes.into_iter().fold(svg, |svg, (name, value)| svg.attribute(name, value.to_string()))
}
