//! Shapes with their captions, and the badge that counts the branches at one.

use mediator_engine::Presence;
use mediator_xml::Writer;

use super::text::{self, LINE_HEIGHT, Row, SANS};
use super::{INK, LINE, PAPER, numbers};
use crate::captions::{Caption, Kind, Line};
use crate::layout::{Point, Size};

/// How far the points of a decision stick out.
const POINT: i32 = 12;

pub struct Figure<'c> {
    caption: &'c Caption,
    rows: Vec<Row>,
    pub size: Size,
}

struct Look {
    class: &'static str,
    fill: &'static str,
    /// Around the text: beside it, and over it.
    padding: (i32, i32),
    least_width: i32,
    corner: i32,
}

fn look(kind: Kind) -> Look {
    let (class, fill, padding, least_width, corner) = match kind {
        Kind::Start => ("diagram-start", PAPER, (14, 6), 76, 15),
        Kind::End => ("diagram-end", PAPER, (14, 6), 76, 15),
        Kind::Activity => ("diagram-activity", "#eef3fc", (12, 9), 168, 8),
        Kind::Call => ("diagram-call", "#eef3fc", (20, 12), 168, 2),
        Kind::Automatic => ("diagram-automatic", "#f4f5f7", (10, 5), 96, 2),
        Kind::Decision => ("diagram-decision", PAPER, (POINT + 6, 7), 96, 0),
        Kind::Gateway => ("diagram-gateway", "#e4e7ec", (12, 3), 96, 2),
        Kind::Event => ("diagram-event", PAPER, (14, 5), 76, 14),
    };
    Look { class, fill, padding, least_width, corner }
}

impl<'c> Figure<'c> {
    pub fn of(caption: &'c Caption) -> Self {
        let (rows, look) = (text::rows(&caption.lines), look(caption.kind));
        let even = |length: i32| length + length % 2;
        let width = rows.iter().map(|row| row.width() + 2 * look.padding.0).fold(look.least_width, i32::max);
        let height = rows.len() as i32 * LINE_HEIGHT + 2 * look.padding.1;
        Self { caption, rows, size: Size { width: even(width), height: even(height) } }
    }

    pub fn draw(&self, svg: &mut Writer, centre: Point, reached: bool, present: Presence) {
        let look = look(self.caption.kind);
        let state = match present {
            Presence { failed: 1.., .. } => " is-failed",
            Presence { waiting: 1.., .. } => " is-current",
            _ if reached => " is-reached",
            _ => "",
        };
        svg.start("g").attribute("class", format!("diagram-shape {}{state}", look.class));
        svg.attribute("transform", format!("translate({} {})", centre.x, centre.y)).attribute("text-anchor", "middle");
        let whole_text = self.caption.lines.iter().map(Line::text).chain(self.caption.place.as_deref());
        svg.start("title").text(whole_text.collect::<Vec<_>>().join("\n")).end();
        self.outline(svg, &look);
        self.text(svg);
        self.badge(svg, present);
        svg.end();
    }

    fn outline(&self, svg: &mut Writer, look: &Look) {
        let Size { width, height } = self.size;
        let (x, y) = (width / 2, height / 2);
        match self.caption.kind {
            Kind::Decision => {
                svg.start("path").attribute("d", format!("M-{x},0L-{0},-{y}H{0}L{x},0L{0},{y}H-{0}Z", x - POINT))
            }
            // A flowchart's sign for a process that is drawn elsewhere.
            Kind::Call => {
                svg.start("path").attribute("d", format!("M-{x},-{y}H{x}V{y}H-{x}ZM-{0},-{y}V{y}M{0},-{y}V{y}", x - 8))
            }
            _ => numbers(
                svg.start("rect"),
                [("x", -x), ("y", -y), ("width", width), ("height", height), ("rx", look.corner)],
            ),
        };
        svg.attribute("class", "diagram-outline").attribute("fill", look.fill).attribute("stroke", LINE);
        svg.attribute("stroke-width", if self.caption.kind == Kind::End { "2.5" } else { "1.25" }).end();
    }

    fn text(&self, svg: &mut Writer) {
        let first_baseline = 4 - (self.rows.len() as i32 - 1) * LINE_HEIGHT / 2;
        for (index, Row { font, text }) in (0..).zip(&self.rows) {
            numbers(svg.start("text"), [("y", first_baseline + index * LINE_HEIGHT)]).attribute("class", font.class);
            svg.attribute("font-family", font.family)
                .attribute("font-size", font.size)
                .attribute("font-weight", font.weight);
            svg.attribute("fill", font.ink).text(text).end();
        }
    }

    fn badge(&self, svg: &mut Writer, present: Presence) {
        let text = match (present.failed, present.waiting) {
            (0, 0) => return,
            (0, 1) => "now".to_owned(),
            (0, waiting) => format!("now {waiting}"),
            (1, _) => "failed".to_owned(),
            (failed, _) => format!("{failed} failed"),
        };
        let (half, top) = (4 * text.len() as i32 + 4, -self.size.height / 2 - 12);
        // On the corner, and clear of the arrow that comes in.
        let right = (self.size.width / 2 + 8).max(2 * half + 10);
        svg.start("g").attribute("class", "diagram-badge");
        numbers(
            svg.start("rect"),
            [("x", right - 2 * half), ("y", top), ("width", 2 * half), ("height", 16), ("rx", 8)],
        );
        svg.attribute("fill", INK).end();
        numbers(svg.start("text"), [("x", right - half), ("y", top + 12), ("font-size", 11), ("font-weight", 600)]);
        svg.attribute("font-family", SANS).attribute("fill", PAPER).text(text).end().end();
    }
}
