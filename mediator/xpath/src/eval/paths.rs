//! Location paths.

use std::ops::Range;

use super::{EXPRESSION_COST, Evaluator};
use crate::error::Result;
use crate::syntax::{Expr, Kind, Path, Start, Step, Test};
use crate::value::{Collector, put_in_order};
use crate::{Axis, Focus, NodeRef, NodeSet, Value, parse_double};

/// Which of an expression's nodes the caller needs. It may be given more.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Demand {
    /// In document order, each once.
    All,
    /// All, in any order and any number of times.
    Unordered,
    First,
    Any,
}

/// Is handed the nodes as they are found, some or none at a time. It returns true when it has seen enough.
pub(super) type Visitor<'v, 't> = &'v mut dyn FnMut(NodeSet<'t>) -> Result<bool>;

impl Test {
    #[inline(always)]
    pub fn matches(&self, node: NodeRef<'_>) -> bool {
        self.local.as_ref().is_none_or(|(_, hash)| *hash == node.name_hash())
            && self.kind.is_none_or(|kind| kind == node.kind())
            && node.has_name(self.local.as_ref().map(|(local, _)| &**local), self.namespace.as_deref())
    }
}

impl<'t> Evaluator<'_, 't> {
    pub fn nodes(&self, expr: &Expr, focus: &Focus<'t>) -> Result<NodeSet<'t>> {
        if matches!(expr.kind, Kind::Path(_) | Kind::Filter(..)) {
            return self.spend(EXPRESSION_COST).and_then(|()| self.collect(expr, focus));
        }
        match self.value(expr, focus)? {
            Value::Nodes(nodes) => Ok(nodes),
            other => self.blame(&expr.span, Err(other.not_nodes())),
        }
    }

    #[inline]
    pub fn first(&self, expr: &Expr, focus: &Focus<'t>) -> Result<Option<NodeRef<'t>>> {
        match self.nearby(expr, focus)? {
            Some(mut nodes) => Ok(nodes.next()),
            None => self.first_visited(expr, focus),
        }
    }

    fn first_visited(&self, expr: &Expr, focus: &Focus<'t>) -> Result<Option<NodeRef<'t>>> {
        let mut first = None;
        // The exact dialect raises the errors of all nodes.
        self.visit(expr, focus, if self.is_exact() { Demand::All } else { Demand::First }, &mut |nodes| {
            first = nodes.first().copied();
            Ok(first.is_some())
        })?;
        Ok(first)
    }

    pub fn count(&self, expr: &Expr, focus: &Focus<'t>) -> Result<usize> {
        // XSLT 1.0 tests for identity and membership with `count(. | $nodes)`.
        if let Kind::Union(operands) = &expr.kind
            && let [left, right] = &operands[..]
        {
            let (left, right) = (self.nodes(left, focus)?, self.nodes(right, focus)?);
            self.spend(left.len().min(right.len()))?;
            return Ok(left.len() + right.len() - left.overlap(&right));
        }
        let mut count = 0;
        self.visit(expr, focus, Demand::All, &mut |nodes| {
            count += nodes.len();
            Ok(false)
        })?;
        Ok(count)
    }

    pub fn sum(&self, expr: &Expr, focus: &Focus<'t>) -> Result<f64> {
        let nodes = self.nodes(expr, focus)?;
        let add_up = || nodes.iter().try_fold(0.0, |sum, node| Ok(sum + parse_double(self.read(node.text())?)));
        self.known_sum(&nodes, add_up).map_or_else(add_up, Ok)
    }

    pub(super) fn collect(&self, expr: &Expr, focus: &Focus<'t>) -> Result<NodeSet<'t>> {
        match self.nearby(expr, focus)? {
            Some(nodes) => Ok(NodeSet::in_order(nodes)),
            None => gather(|visitor| self.find(expr, focus, Demand::All, visitor)),
        }
    }

    /// The nodes of a path such as `.`, `name` or `@id`, where there are few to look at. Most paths are of this kind.
    #[inline(always)]
    pub(super) fn nearby(&self, expr: &Expr, focus: &Focus<'t>) -> Result<Option<impl Iterator<Item = NodeRef<'t>>>> {
        let (Kind::Path(Path { start: Start::Context, steps, streams: true, .. }), Some(origin)) =
            (&expr.kind, focus.node)
        else {
            return Ok(None);
        };
        let [step @ Step { axis: Axis::Itself | Axis::Child | Axis::Attribute, .. }] = &steps[..] else {
            return Ok(None);
        };
        let children = if step.axis == Axis::Child { origin.child_count() } else { 0 };
        if !step.predicates.is_empty() || children == u8::MAX {
            return Ok(None);
        }
        self.spend(EXPRESSION_COST + usize::from(children))?;
        let mut nodes = origin.axis(step.axis);
        Ok(Some(std::iter::from_fn(
            #[inline(always)]
            move || nodes.find(|&node| step.test.matches(node)),
        )))
    }

    /// Whether the visitor saw enough.
    #[inline]
    pub(super) fn visit(
        &self,
        expr: &Expr,
        focus: &Focus<'t>,
        demand: Demand,
        visitor: Visitor<'_, 't>,
    ) -> Result<bool> {
        self.spend(EXPRESSION_COST)?;
        self.find(expr, focus, demand, visitor)
    }

    #[inline]
    fn find(&self, expr: &Expr, focus: &Focus<'t>, demand: Demand, visitor: Visitor<'_, 't>) -> Result<bool> {
        match &expr.kind {
            Kind::Path(path) => self.path(path, &expr.span, focus, demand, visitor),
            Kind::Filter(primary, predicates) => {
                visitor(self.filter(self.nodes(primary, focus)?, predicates, false, demand)?)
            }
            _ => visitor(self.nodes(expr, focus)?),
        }
    }

    #[inline]
    fn path(
        &self,
        path: &Path,
        span: &Range<usize>,
        focus: &Focus<'t>,
        demand: Demand,
        visitor: Visitor<'_, 't>,
    ) -> Result<bool> {
        let origins = match &path.start {
            Start::Context if path.streams => {
                return self.stream(&path.steps, self.context(focus, span)?, demand, visitor);
            }
            Start::Context => self.context(focus, span)?.into(),
            Start::Root => self.context(focus, span)?.tree().root().into(),
            Start::Nodes(expr) => self.nodes(expr, focus)?,
        };
        let select_all = || gather(|visitor| self.follow(path, origins.clone(), Demand::All, visitor));
        match path.memo.and_then(|id| self.known_selection(id, &origins, select_all)) {
            Some(nodes) => visitor(nodes),
            None => self.follow(path, origins, demand, visitor),
        }
    }

    fn follow(&self, path: &Path, mut origins: NodeSet<'t>, demand: Demand, visitor: Visitor<'_, 't>) -> Result<bool> {
        if let (true, &[origin]) = (path.streams, &*origins) {
            return self.stream(&path.steps, origin, demand, visitor);
        }
        let Some((last, leading)) = path.steps.split_last() else { return visitor(origins) };
        for step in leading {
            origins = self.step(step, &origins)?;
        }
        if matches!(demand, Demand::All | Demand::First) || last.is_positional() {
            return visitor(self.step(last, &origins)?);
        }
        for origin in widest(last, &origins) {
            if self.stream(std::slice::from_ref(last), origin, demand, visitor)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Follows each node that a step finds to the end of the path before it looks for the next.
    fn stream(&self, steps: &[Step], origin: NodeRef<'t>, demand: Demand, visitor: Visitor<'_, 't>) -> Result<bool> {
        let Some((step, rest)) = steps.split_first() else { return visitor(origin.into()) };
        let listed = self.listed(step, origin);
        let order_suits = !step.axis.is_reverse() || matches!(demand, Demand::Unordered | Demand::Any);
        if listed.is_none() && order_suits && !step.is_positional() {
            return self.walk(step, origin, |node| match self.meets(&step.predicates, node)? {
                true if rest.is_empty() => visitor(node.into()),
                true => self.stream(rest, node, demand, visitor),
                false => Ok(false),
            });
        }
        if rest.is_empty() {
            return visitor(self.select(step, origin, listed, demand)?);
        }
        for node in self.select(step, origin, listed, Demand::All)? {
            self.spend(1)?;
            if self.stream(rest, node, demand, visitor)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub(super) fn step(&self, step: &Step, origins: &[NodeRef<'t>]) -> Result<NodeSet<'t>> {
        if let &[origin] = origins {
            return self.spend(1).and_then(|()| self.select(step, origin, self.listed(step, origin), Demand::All));
        }
        let mut found = Vec::new();
        let mut tidy_at = 1 << 16;
        for origin in widest(step, origins) {
            self.spend(1)?;
            self.stream(std::slice::from_ref(step), origin, Demand::All, &mut |nodes| {
                found.extend_from_slice(&nodes);
                self.spend(nodes.len().saturating_sub(1)).map(|()| false)
            })?;
            // Walks may overlap, and their duplicates must not pile up.
            if found.len() > tidy_at {
                put_in_order(&mut found);
                tidy_at = tidy_at.max(2 * found.len());
            }
        }
        Ok(found.into())
    }

    /// Hands `found` the nodes on the step's axis that pass its test, nearest first, until it returns true.
    #[inline(always)]
    pub(super) fn walk(
        &self,
        step: &Step,
        origin: NodeRef<'t>,
        mut found: impl FnMut(NodeRef<'t>) -> Result<bool>,
    ) -> Result<bool> {
        let mut passed = 0;
        for node in origin.axis(step.axis) {
            passed += 1;
            if step.test.matches(node) {
                self.spend(std::mem::take(&mut passed))?;
                if found(node)? {
                    return Ok(true);
                }
            }
        }
        self.spend(passed).map(|()| false)
    }
}

/// The nodes that `find` hands over in document order.
#[inline]
fn gather<'t>(find: impl FnOnce(Visitor<'_, 't>) -> Result<bool>) -> Result<NodeSet<'t>> {
    let mut all = Collector::default();
    find(&mut |nodes| {
        all.add(nodes);
        Ok(false)
    })?;
    Ok(all.finish())
}

/// The origins, less those from which the step could find nothing new. That keeps `*/following-sibling::*` linear.
fn widest<'t>(step: &Step, origins: &[NodeRef<'t>]) -> impl Iterator<Item = NodeRef<'t>> {
    let may_skip = !step.is_positional();
    let mut last_kept: Option<NodeRef<'t>> = None;
    origins.iter().enumerate().filter_map(move |(index, &origin)| {
        let wider = if step.axis.is_reverse() { origins.get(index + 1).copied() } else { last_kept };
        if may_skip && wider.is_some_and(|wider| step.axis.covers(wider, origin)) {
            return None;
        }
        last_kept = Some(origin);
        last_kept
    })
}
