//! Arrows, with round corners and their labels.

use mediator_xml::Writer;

use super::text::SANS;
use super::{LINE, QUIET_INK, numbers};
use crate::flowchart::Reason;
use crate::layout::{Point, Port, Route};

const RADIUS: i32 = 6;
const HEAD: i32 = 7;

pub fn draw(svg: &mut Writer, reason: Reason, route: &Route, followed: bool) {
    let [start, .., tip] = route.points[..] else { return };
    svg.start("g").attribute("class", if followed { "diagram-arrow is-followed" } else { "diagram-arrow" });
    svg.start("path").attribute("d", path(&route.points)).attribute("fill", "none");
    svg.attribute("stroke", LINE).attribute("stroke-width", "1.25");
    if matches!(reason, Reason::Raises | Reason::Guards) {
        svg.attribute("stroke-dasharray", "5 4");
    }
    let Point { x, y } = tip;
    let head = format!("{x},{y} {},{back} {},{back}", x - 4, x + 4, back = y - HEAD);
    svg.end().start("polygon").attribute("points", head).attribute("fill", LINE).end();
    if let Some(label) = label(reason) {
        let (x, y, anchor) = match route.port {
            Port::Bottom => (start.x + 8, start.y + 14, "start"),
            Port::Right => (start.x + 6, start.y - 6, "start"),
            Port::Left => (start.x - 6, start.y - 6, "end"),
        };
        numbers(svg.start("text"), [("x", x), ("y", y), ("font-size", 11)]).attribute("text-anchor", anchor);
        svg.attribute("font-family", SANS).attribute("fill", QUIET_INK).text(label).end();
    }
    svg.end();
}

fn label(reason: Reason) -> Option<&'static str> {
    match reason {
        Reason::Yes => Some("yes"),
        Reason::No => Some("no"),
        Reason::Done => Some("done"),
        Reason::Empty => Some("none"),
        Reason::Sequence | Reason::Raises | Reason::Guards => None,
    }
}

fn path(points: &[Point]) -> String {
    let [start, .., tip] = points else { return String::new() };
    let near = |corner: Point, other: Point| {
        let step = |from: i32, to: i32| from + ((to - from) / 2).clamp(-RADIUS, RADIUS);
        format!("{},{}", step(corner.x, other.x), step(corner.y, other.y))
    };
    let corner = |three: &[Point]| {
        format!("L{}Q{},{} {}", near(three[1], three[0]), three[1].x, three[1].y, near(three[1], three[2]))
    };
    format!("M{},{}{}V{}", start.x, start.y, points.windows(3).map(corner).collect::<String>(), tip.y - HEAD)
}
