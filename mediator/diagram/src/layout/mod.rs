//! Lays out a flowchart from top to bottom, with arrows of right angles that pass through no shape.

mod columns;
mod rows;
mod skyline;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use self::columns::Lane;

const MARGIN: i32 = 16;
/// Under each row: room for a label, and for an arrow that turns back.
const BELOW_ROW: i32 = 14;
/// Over each row: room for an arrowhead.
const ABOVE_ROW: i32 = 16;
/// Between the horizontal parts of arrows that lead to different shapes of one row.
const TRACK: i32 = 10;

#[derive(Clone, Copy, Debug)]
pub struct Size {
    pub width: i32,
    pub height: i32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Point {
    pub x: i32,
    pub y: i32,
}

/// Where an arrow leaves its shape. All arrows enter at the top.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Port {
    Bottom,
    Left,
    Right,
}

pub struct Route {
    pub port: Port,
    pub points: Vec<Point>,
}

pub struct Layout {
    pub size: Size,
    pub centres: Vec<Point>,
    pub routes: Vec<Route>,
}

struct Network<'a> {
    arrows: &'a [(usize, usize)],
    /// The arrows of each shape.
    outgoing: Vec<Vec<usize>>,
}

impl Network<'_> {
    fn targets(&self, shape: usize) -> impl DoubleEndedIterator<Item = usize> {
        self.outgoing[shape].iter().map(|arrow| self.arrows[*arrow].1)
    }
}

#[derive(Clone, Default)]
struct Row {
    top: i32,
    height: i32,
    /// For each shape, how far above the row its arrows run sideways.
    tracks: BTreeMap<usize, i32>,
}

impl Layout {
    /// Every shape must be reachable from the first, and sizes must be even.
    pub fn of(sizes: &[Size], arrows: &[(usize, usize)]) -> Self {
        let mut network = Network { arrows, outgoing: vec![Vec::new(); sizes.len()] };
        arrows.iter().enumerate().for_each(|(arrow, (from, _))| network.outgoing[*from].push(arrow));
        let row_of = rows::assign(&network);
        let columns = columns::assign(&network, sizes, &row_of);

        let mut rows = vec![Row::default(); row_of.iter().max().map_or(0, |last| last + 1)];
        row_of.iter().zip(sizes).for_each(|(row, size)| rows[*row].height = rows[*row].height.max(size.height));
        for (&(_, to), _) in arrows.iter().zip(&columns.lanes).filter(|((_, to), lane)| lane.x != columns.centres[*to])
        {
            let tracks = &mut rows[row_of[to]].tracks;
            let next = ABOVE_ROW + TRACK * tracks.len() as i32;
            tracks.entry(to).or_insert(next);
        }
        let mut bottom = MARGIN - BELOW_ROW - ABOVE_ROW;
        for row in &mut rows {
            row.top = bottom + BELOW_ROW + TRACK * row.tracks.len() as i32 + ABOVE_ROW;
            bottom = row.top + row.height;
        }

        let place = |shape: usize| {
            let row = &rows[row_of[shape]];
            Placed { centre: Point { x: columns.centres[shape], y: row.top + row.height / 2 }, size: sizes[shape], row }
        };
        let routes = arrows.iter().zip(&columns.lanes).map(|(&(from, to), lane)| {
            let track = place(to).row.tracks.get(&to).copied().unwrap_or(ABOVE_ROW);
            route(&place(from), &place(to), *lane, track)
        });
        Self {
            size: Size { width: columns.width, height: bottom + BELOW_ROW + MARGIN },
            centres: (0..sizes.len()).map(|shape| place(shape).centre).collect(),
            routes: routes.collect(),
        }
    }
}

struct Placed<'a> {
    centre: Point,
    size: Size,
    row: &'a Row,
}

fn route(from: &Placed, to: &Placed, lane: Lane, track: i32) -> Route {
    let Point { x, y } = from.centre;
    let (start, turn) = match lane.port {
        Port::Bottom => ((x, y + from.size.height / 2), from.row.top + from.row.height + BELOW_ROW),
        Port::Left => ((x - from.size.width / 2, y), y),
        Port::Right => ((x + from.size.width / 2, y), y),
    };
    let (track, end) = (to.row.top - track, (to.centre.x, to.centre.y - to.size.height / 2));
    let mut points: Vec<Point> = Vec::new();
    for (x, y) in [start, (start.0, turn), (lane.x, turn), (lane.x, track), (end.0, track), end] {
        // Only corners are kept.
        if let [.., before, last] = points[..]
            && (before.x == last.x && last.x == x || before.y == last.y && last.y == y)
        {
            points.pop();
        }
        points.push(Point { x, y });
    }
    Route { port: lane.port, points }
}
