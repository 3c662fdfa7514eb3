//! XSLT's patterns. They are matched from the last step back, so a match costs no more than a few steps.

use std::sync::Arc;

use crate::error::{Result, SyntaxError};
use crate::eval::Evaluator;
use crate::syntax::{Parser, Start, Step, Test};
use crate::{Axis, Dialect, Environment, Focus, NodeKind, NodeRef, Scope};

#[derive(Clone, Debug)]
pub struct Pattern {
    alternatives: Vec<Alternative>,
}

/// One of the parts that `|` joins.
#[derive(Clone, Debug)]
pub struct Alternative {
    source: Arc<str>,
    start: Start,
    /// The runs of steps that `//` separates. Only the first can be empty.
    segments: Vec<Vec<Step>>,
}

impl Pattern {
    pub fn compile(text: &str, scope: &mut dyn Scope) -> Result<Self, SyntaxError> {
        let source = Arc::<str>::from(text);
        let alternative = |(start, segments)| Alternative { source: source.clone(), start, segments };
        Ok(Self { alternatives: Parser::in_scope(text, scope).pattern()?.into_iter().map(alternative).collect() })
    }

    pub fn matches<'t>(&self, node: NodeRef<'t>, environment: &dyn Environment<'t>) -> Result<bool> {
        for alternative in &self.alternatives {
            if alternative.matches(node, environment)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn into_alternatives(self) -> Vec<Alternative> {
        self.alternatives
    }
}

impl Alternative {
    pub fn matches<'t>(&self, node: NodeRef<'t>, environment: &dyn Environment<'t>) -> Result<bool> {
        if self.last_step().is_some_and(|step| !step.may_select(node)) {
            return Ok(false);
        }
        if self.is_plain() {
            return Ok(true);
        }
        let evaluator = Evaluator::new(&self.source, Dialect::Standard, environment);
        let last = self.segments.len() - 1;
        let mut origin = self.origin(&evaluator, last, node)?;
        // Taking the nearest ancestor that fits leaves the most room for the segments before it.
        for index in (0..last).rev() {
            let ancestors = origin.into_iter().flat_map(|origin| origin.axis(Axis::AncestorOrSelf));
            origin =
                ancestors.map(|above| self.origin(&evaluator, index, above)).find_map(Result::transpose).transpose()?;
        }
        Ok(origin.is_some())
    }

    /// By section 5.5 of XSLT 1.0.
    pub fn default_priority(&self) -> f64 {
        match self.last_step().filter(|_| self.is_plain()).map(|step| &step.test) {
            None => 0.5,
            Some(Test { local: Some(_), .. }) => 0.0,
            Some(Test { namespace: Some(namespace), .. }) if !namespace.is_empty() => -0.25,
            Some(_) => -0.5,
        }
    }

    /// The kind of the nodes that match, if they are all of one.
    pub fn kind(&self) -> Option<NodeKind> {
        match self.last_step() {
            Some(step) if step.axis == Axis::Attribute => Some(NodeKind::Attribute),
            Some(step) => step.test.kind,
            None => matches!(self.start, Start::Root).then_some(NodeKind::Root),
        }
    }

    /// The local name of the nodes that match, if they all have the same.
    pub fn local_name(&self) -> Option<&str> {
        self.last_step()?.test.local.as_ref().map(|(local, _)| &**local)
    }

    /// Whether a node's kind and name are all that decide.
    fn is_plain(&self) -> bool {
        matches!((&self.start, &self.segments[..]), (Start::Context, [only]) if only.len() == 1 && only[0].predicates.is_empty())
    }

    fn last_step(&self) -> Option<&Step> {
        self.segments.last()?.last()
    }

    /// The node from which a segment selects `node`, if it does. For the first, the pattern must be able to start there.
    fn origin<'t>(
        &self,
        evaluator: &Evaluator<'_, 't>,
        segment: usize,
        mut node: NodeRef<'t>,
    ) -> Result<Option<NodeRef<'t>>> {
        evaluator.spend(1)?;
        for step in self.segments[segment].iter().rev() {
            match node.parent() {
                Some(parent)
                    if step.may_select(node)
                        && (step.predicates.is_empty() || evaluator.keeps(step, parent, node)?) =>
                {
                    node = parent
                }
                _ => return Ok(None),
            }
        }
        let fits = match &self.start {
            Start::Root if segment == 0 => node.kind() == NodeKind::Root,
            Start::Nodes(call) if segment == 0 => {
                evaluator.nodes(call, &Focus::new(node, 1, 1))?.binary_search(&node).is_ok()
            }
            _ => true,
        };
        Ok(fits.then_some(node))
    }
}

impl Step {
    /// Whether the step, predicates aside, selects the node from its parent.
    #[inline(always)]
    fn may_select(&self, node: NodeRef<'_>) -> bool {
        let on_axis = if self.axis == Axis::Attribute { node.kind() == NodeKind::Attribute } else { node.is_child() };
        on_axis && self.test.matches(node)
    }
}
