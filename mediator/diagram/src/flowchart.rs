//! The graph of a process as people think of it: without jumps, with runs of automatic statements as one shape, and
//! with shapes of their own for joins and handlers.

use std::collections::{BTreeSet, HashMap, HashSet};

use mediator_engine::Mark;
use mediator_engine::graph::{Graph, NodeId, Op, Process};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    Start,
    Statement(NodeId),
    /// Statements that need nobody, from the first to the last.
    Automatic(NodeId, NodeId),
    /// Where the branches of this fork meet.
    Join(NodeId),
    /// A handler, by its scope and its first node.
    Catch(usize, NodeId),
}

/// Why an arrow is followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    Sequence,
    Yes,
    No,
    /// A loop has no more items.
    Done,
    /// A `parallel for` has no items at all.
    Empty,
    /// The statement raises what the handler catches.
    Raises,
    /// Any statement of the `try` that starts here may raise it.
    Guards,
}

#[derive(Clone, Copy, Debug)]
pub struct Arrow {
    pub from: usize,
    pub to: usize,
    pub reason: Reason,
    /// What an instance leaves behind when it follows the arrow. Every instance follows the one from the start.
    pub trace: Option<(NodeId, Mark)>,
}

/// Holds what can be reached from the start, which is the first shape. A shape's main arrow comes before its others.
pub struct Flowchart {
    pub shapes: Vec<Shape>,
    pub arrows: Vec<Arrow>,
    /// For each node, the shape that a branch standing there is at, or is about to reach.
    pub shape_at: Vec<Option<usize>>,
}

impl Flowchart {
    pub fn of(graph: &Graph, process: usize) -> Self {
        let outline = Outline::of(graph, process);
        let (mut shapes, mut arrows) = (vec![Shape::Start], Vec::new());
        let mut known = HashMap::new();
        let mut from = 0;
        while let Some(&shape) = shapes.get(from) {
            for (target, reason, trace) in outline.exits(shape) {
                let to = *known.entry(target).or_insert_with(|| {
                    shapes.push(target);
                    shapes.len() - 1
                });
                arrows.push(Arrow { from, to, reason, trace });
            }
            from += 1;
        }
        let shape_at = (0..outline.own.len()).map(|node| known.get(&outline.reached(node)?).copied()).collect();
        Self { shapes, arrows, shape_at }
    }
}

type Exit = (Shape, Reason, Option<(NodeId, Mark)>);

struct Outline<'g> {
    process: &'g Process,
    /// The shape that each node is part of. Jumps and bookkeeping have none.
    own: Vec<Option<Shape>>,
    to_handlers: HashMap<Shape, Vec<Exit>>,
}

impl<'g> Outline<'g> {
    fn of(graph: &'g Graph, index: usize) -> Self {
        let process = &graph.processes[index];
        let forks = forks_around(process);
        let mut outline = Self { process, own: own_shapes(process, &forks), to_handlers: HashMap::new() };
        outline.connect_handlers(graph, index, &forks);
        outline
    }

    /// A handler is reached from the statements that name its exception, or else from the start of its `try`.
    fn connect_handlers(&mut self, graph: &Graph, index: usize, forks: &[Option<NodeId>]) {
        let mut raisers = HashMap::<NodeId, Vec<NodeId>>::new();
        let mut first_shapes = vec![None; self.process.scopes.len()];
        for (node, shape) in self.own.iter().enumerate().filter_map(|(node, shape)| Some((node, (*shape)?))) {
            // What a branch does not catch is raised at its fork.
            let mut outwards = std::iter::successors(Some(node), |node| forks[*node]);
            let handler = named_exception(&self.process.nodes[node].op)
                .and_then(|exception| outwards.find_map(|node| graph.handler(index, node, exception)));
            handler.into_iter().for_each(|handler| raisers.entry(handler).or_default().push(node));
            self.process.scopes_around(node).for_each(|scope| _ = first_shapes[scope].get_or_insert(shape));
        }
        for (scope, first_shape) in first_shapes.into_iter().enumerate() {
            let handlers: BTreeSet<_> = self.process.scopes[scope].catches.iter().map(|(_, start)| *start).collect();
            for handler in handlers {
                let mut connect = |from, reason, trace| {
                    self.to_handlers.entry(from).or_default().push((Shape::Catch(scope, handler), reason, Some(trace)));
                };
                match (raisers.get(&handler), first_shape) {
                    (Some(nodes), _) => {
                        nodes
                            .iter()
                            .for_each(|&node| connect(Shape::Statement(node), Reason::Raises, (node, Mark::Raised)));
                    }
                    (None, Some(first)) => connect(first, Reason::Guards, (handler, Mark::Caught)),
                    (None, None) => {}
                }
            }
        }
    }

    /// The first shape on the way from a node. There is none if jumps only lead to each other.
    fn reached(&self, node: NodeId) -> Option<Shape> {
        let next = |node: &NodeId| Some(if let Op::Jump(to) = self.process.nodes[*node].op { to } else { node + 1 });
        std::iter::successors(Some(node), next).take(self.own.len()).find_map(|node| self.own[node])
    }

    fn exits(&self, shape: Shape) -> impl Iterator<Item = Exit> {
        let after = |node, mark| Some((node, mark));
        let onward = match shape {
            Shape::Start => vec![(0, Reason::Sequence, None)],
            Shape::Catch(_, handler) => vec![(handler, Reason::Sequence, after(handler, Mark::Caught))],
            Shape::Automatic(_, last) => vec![(last + 1, Reason::Sequence, after(last, Mark::WentOn))],
            Shape::Join(fork) => Vec::from_iter(
                join_of(&self.process.nodes[fork].op).map(|join| (join, Reason::Sequence, after(fork, Mark::Jumped))),
            ),
            Shape::Statement(node) => (successors(&self.process.nodes[node].op, node).into_iter())
                .map(|(to, reason, mark)| (to, reason, after(node, mark)))
                .collect(),
        };
        let onward = onward.into_iter().filter_map(|(to, reason, trace)| Some((self.reached(to)?, reason, trace)));
        let bypass = match shape {
            Shape::Statement(node) if matches!(self.process.nodes[node].op, Op::ForkEach { .. }) => {
                Some((Shape::Join(node), Reason::Empty, after(node, Mark::Jumped)))
            }
            _ => None,
        };
        onward.chain(bypass).chain(self.to_handlers.get(&shape).into_iter().flatten().copied())
    }
}

fn successors(op: &Op, node: NodeId) -> Vec<(NodeId, Reason, Mark)> {
    match op {
        Op::Branch { otherwise, .. } => {
            vec![(node + 1, Reason::Yes, Mark::WentOn), (*otherwise, Reason::No, Mark::Jumped)]
        }
        Op::NextItem { done, .. } => {
            vec![(node + 1, Reason::Sequence, Mark::WentOn), (*done, Reason::Done, Mark::Jumped)]
        }
        Op::Fork { branches, join } if branches.is_empty() => vec![(*join, Reason::Sequence, Mark::Jumped)],
        Op::Fork { branches, .. } => branches.iter().map(|start| (*start, Reason::Sequence, Mark::WentOn)).collect(),
        Op::Jump(to) => vec![(*to, Reason::Sequence, Mark::Jumped)],
        Op::Raise { .. } | Op::End | Op::EndBranch => Vec::new(),
        _ => vec![(node + 1, Reason::Sequence, Mark::WentOn)],
    }
}

/// For each node in a parallel branch, the fork that starts the branch.
fn forks_around(process: &Process) -> Vec<Option<NodeId>> {
    let mut forks = vec![None; process.nodes.len()];
    for (fork, join) in process.nodes.iter().enumerate().filter_map(|(at, node)| Some((at, join_of(&node.op)?))) {
        forks[fork + 1..join].fill(Some(fork));
    }
    forks
}

fn own_shapes(process: &Process, forks: &[Option<NodeId>]) -> Vec<Option<Shape>> {
    let mut own = Vec::with_capacity(process.nodes.len());
    let entries = entries(process);
    while let Some(node) = process.nodes.get(own.len()) {
        let at = own.len();
        match &node.op {
            Op::Jump(_) | Op::Reset(_) | Op::BeginLoop { .. } => own.push(None),
            Op::EndBranch => own.push(forks[at].map(Shape::Join)),
            op if is_automatic(op) => {
                let continues = |next: &NodeId| {
                    let other = &process.nodes[*next];
                    (is_automatic(&other.op) || matches!(other.op, Op::Reset(_)))
                        && other.scope == node.scope
                        && !entries.contains(next)
                };
                let last = (at + 1..process.nodes.len()).take_while(continues).last().unwrap_or(at);
                own.resize(last + 1, Some(Shape::Automatic(at, last)));
            }
            _ => own.push(Some(Shape::Statement(at))),
        }
    }
    own
}

/// The nodes that can be reached other than from the one before.
fn entries(process: &Process) -> HashSet<NodeId> {
    let jumps = process.nodes.iter().enumerate().flat_map(|(at, node)| successors(&node.op, at));
    let jumps = jumps.filter(|(_, _, mark)| *mark == Mark::Jumped).map(|(to, ..)| to);
    let handlers = process.scopes.iter().flat_map(|scope| &scope.catches).map(|(_, start)| *start);
    jumps.chain(handlers).collect()
}

fn is_automatic(op: &Op) -> bool {
    matches!(
        op,
        Op::Assign { .. }
            | Op::Edit(_)
            | Op::Open { .. }
            | Op::ForceRefresh { .. }
            | Op::ForcePush { .. }
            | Op::Delete { .. }
    )
}

fn join_of(op: &Op) -> Option<NodeId> {
    if let Op::Fork { join, .. } | Op::ForkEach { join, .. } = op { Some(*join) } else { None }
}

fn named_exception(op: &Op) -> Option<&str> {
    match op {
        Op::Raise { exception } => Some(exception),
        Op::Activity(activity) => activity.within_milliseconds.map(|_| "Timeout"),
        _ => None,
    }
}
