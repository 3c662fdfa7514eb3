//! Places shapes and arrows from left to right.
//!
//! The main path is one straight *chain* of shapes. Each other arrow leaves by the side, and may begin a chain of its
//! own to the right of all that is placed. Taking the lowest of them first keeps nested blocks from crossing.

use std::collections::HashMap;
use std::ops::Range;

use super::skyline::Skyline;
use super::{Network, Port, Size};

/// Between a shape and whatever is beside it.
const SPACE: i32 = 22;
/// The least length of an arrow that leaves by the side: room for its label.
const STUB: i32 = 40;

/// How an arrow leaves its shape, and where it runs up or down.
#[derive(Clone, Copy)]
pub struct Lane {
    pub port: Port,
    pub x: i32,
}

pub struct Columns {
    /// The centre of each shape.
    pub centres: Vec<i32>,
    pub lanes: Vec<Lane>,
    pub width: i32,
}

pub fn assign(network: &Network, sizes: &[Size], rows: &[usize]) -> Columns {
    let mut placer = Placer {
        network,
        sizes,
        rows,
        filled: Skyline::default(),
        chain_of: vec![None; sizes.len()],
        centres: vec![0; sizes.len()],
        lanes: vec![Lane { port: Port::Right, x: 0 }; network.arrows.len()],
        leads_to: HashMap::new(),
        pending: Vec::new(),
    };
    placer.chain(0, 0);
    while let Some(arrow) = placer.pending.pop() {
        placer.side_arrow(arrow);
    }
    Columns { width: placer.filled.highest(0..usize::MAX) + SPACE, centres: placer.centres, lanes: placer.lanes }
}

struct Placer<'a> {
    network: &'a Network<'a>,
    sizes: &'a [Size],
    rows: &'a [usize],
    filled: Skyline,
    /// The first shape of each placed shape's chain.
    chain_of: Vec<Option<usize>>,
    centres: Vec<i32>,
    /// By row and x: the shape that a line there, at the top of the row, belongs to.
    leads_to: HashMap<(usize, i32), usize>,
    lanes: Vec<Lane>,
    /// The arrows that leave placed shapes by the right.
    pending: Vec<usize>,
}

/// Rows that a chain needs, and how far it reaches from its centre there.
struct Room {
    rows: Range<usize>,
    left: i32,
    right: i32,
}

impl Placer<'_> {
    fn row(&self, shape: usize) -> Range<usize> {
        self.rows[shape]..self.rows[shape] + 1
    }

    /// The rows that an arrow passes. One that goes up passes those of its own shapes too.
    fn passed(&self, arrow: usize) -> Range<usize> {
        let (from, to) = self.network.arrows[arrow];
        if self.goes_down(arrow) { self.rows[from] + 1..self.rows[to] } else { self.rows[to]..self.rows[from] + 1 }
    }

    fn goes_down(&self, arrow: usize) -> bool {
        let (from, to) = self.network.arrows[arrow];
        self.rows[to] > self.rows[from]
    }

    fn main_arrow(&self, shape: usize) -> Option<usize> {
        self.network.outgoing[shape].iter().copied().find(|arrow| self.goes_down(*arrow))
    }

    /// Places the chain that begins at `first`, no further left than `least`.
    fn chain(&mut self, first: usize, least: i32) {
        let (mut shapes, mut next) = (Vec::new(), Some(first));
        while let Some(shape) = next.filter(|shape| self.chain_of[*shape].is_none()) {
            self.chain_of[shape] = Some(first);
            shapes.push(shape);
            next = self.main_arrow(shape).map(|arrow| self.network.arrows[arrow].1);
        }
        let (mut rooms, mut own_arrows) = (Vec::new(), Vec::new());
        for &shape in &shapes {
            let half = self.sizes[shape].width / 2;
            rooms.push(Room { rows: self.row(shape), left: half, right: half });
            if let Some(arrow) = self.main_arrow(shape) {
                rooms.push(Room { rows: self.passed(arrow), left: 0, right: 0 });
                self.lanes[arrow].port = Port::Bottom;
                own_arrows.push(arrow);
            }
        }
        self.loops(&shapes, &mut rooms, &mut own_arrows);

        let fits = |room: &Room| self.filled.highest(room.rows.clone()) + SPACE + room.left;
        let mut centre = rooms.iter().map(fits).fold(least, i32::max);
        if let Some(merge) = next {
            centre = self.approach(merge, centre);
        }
        for room in rooms.into_iter().filter(|room| room.right >= 0) {
            self.filled.raise(room.rows, centre + room.right);
        }
        own_arrows.into_iter().for_each(|arrow| self.set_lane(arrow, self.lanes[arrow].x + centre));
        for shape in shapes {
            self.centres[shape] = centre;
            self.leads_to.insert((self.rows[shape], centre), shape);
            let arrows = self.network.outgoing[shape].iter().rev();
            self.pending.extend(arrows.filter(|arrow| self.lanes[**arrow].port == Port::Right));
        }
    }

    /// Gives the loops within a chain lanes on its left, counted from its centre. Inner loops lie closer.
    fn loops(&mut self, shapes: &[usize], rooms: &mut Vec<Room>, own_arrows: &mut Vec<usize>) {
        let mut reach = Skyline::default();
        for &shape in shapes {
            reach.raise(self.row(shape), self.sizes[shape].width / 2);
            let stays = |arrow: &usize| self.chain_of[self.network.arrows[*arrow].1] == self.chain_of[shape];
            let outgoing = self.network.outgoing[shape].iter().copied();
            let mut loops: Vec<_> = outgoing.filter(|arrow| !self.goes_down(*arrow)).filter(stays).collect();
            loops.sort_by_key(|arrow| self.passed(*arrow).len());
            let free_ports = if self.main_arrow(shape).is_some() { 1 } else { 2 };
            for (arrow, port) in loops.into_iter().zip([Port::Left, Port::Bottom]).take(free_ports) {
                let rows = self.passed(arrow);
                let left = (reach.highest(rows.clone()) + SPACE).max(self.sizes[shape].width / 2 + STUB);
                reach.raise(rows.clone(), left);
                self.lanes[arrow] = Lane { port, x: -left };
                rooms.push(Room { rows, left, right: -left });
                own_arrows.push(arrow);
            }
        }
    }

    fn side_arrow(&mut self, arrow: usize) {
        let (from, to) = self.network.arrows[arrow];
        let passed = self.passed(arrow);
        let clear = self.filled.highest(self.row(from)).max(self.filled.highest(passed.clone())) + SPACE;
        let mut x = clear.max(self.centres[from] + self.sizes[from].width / 2 + STUB);
        if self.chain_of[to].is_none() && self.goes_down(arrow) {
            // After a detour, such as around a loop, the path goes on where it was.
            self.chain(to, if passed.is_empty() { x } else { self.centres[from] });
            x = x.max(self.centres[to]);
        }
        x = self.approach(to, x);
        self.set_lane(arrow, x);
        self.filled.raise(self.row(from), x);
        self.filled.raise(passed, x);
    }

    fn set_lane(&mut self, arrow: usize, x: i32) {
        let (_, to) = self.network.arrows[arrow];
        self.lanes[arrow].x = x;
        self.leads_to.insert((self.rows[to], x), to);
    }

    /// Where a lane can end over the row of its target. Over another shape or lane it would seem to lead there.
    fn approach(&mut self, target: usize, mut x: i32) -> i32 {
        while self.leads_to.get(&(self.rows[target], x)).is_some_and(|shape| *shape != target) {
            x += SPACE;
        }
        self.filled.raise(self.row(target), x);
        x
    }
}
