//! What actions take of a posted document. What none of them takes is refused, never dropped.

use std::sync::Arc;

use mediator_diagnostic::Diagnostic;
use mediator_xml::Element;

use crate::action::Action;
use crate::action::write::Write;
use crate::posted;
use crate::run::{PageError, is_activity};

#[derive(Clone, Debug, Default)]
pub struct Uptake {
    writes: Vec<Arc<Write>>,
    /// Some action picks what it wants from a document of any shape.
    reads: bool,
    /// Some action copies the document to the output, or shows it to a plugin.
    shows: bool,
}

impl Uptake {
    pub(crate) fn add_action(&mut self, action: &Action) {
        match action {
            // Its actions count one by one.
            Action::IncludePage(_) => return,
            Action::Write(write) => self.add_write(write),
            Action::IncludePosted(_) | Action::Plugin(_) => self.shows = true,
            _ => {}
        }
        self.reads |= action.needs().reads_posted;
    }

    pub fn add(&mut self, other: &Self) {
        other.writes.iter().for_each(|write| self.add_write(write));
        self.reads |= other.reads;
        self.shows |= other.shows;
    }

    fn add_write(&mut self, write: &Arc<Write>) {
        if !self.writes.iter().any(|known| Arc::ptr_eq(known, write)) {
            self.writes.push(write.clone());
        }
    }

    pub(crate) fn unfit_for_results(&self) -> impl Iterator<Item = &Diagnostic> {
        self.writes.iter().filter_map(|write| write.unfit_for_results())
    }

    /// Whether the actions, between them, take all of a plain document or a child of `business-data`.
    ///
    /// False if it is not meant for them. If it is, the error names what they would leave.
    pub fn takes(&self, element: &Element) -> Result<bool, PageError> {
        let writes: Vec<_> = self.writes.iter().map(Arc::as_ref).collect();
        Ok(posted::consumes(&writes, element)? || self.reads)
    }

    /// Refuses an element that was meant for actions which an `xsql:if-param` then left out.
    pub fn require(&self, element: &Element) -> Result<(), PageError> {
        let name = &element.name.local;
        let refusal = || format!("the page would drop the posted <{name:.80}>: xsql:if-param skips what takes it");
        self.takes(element)?.then_some(()).ok_or_else(|| PageError::Invalid(refusal()))
    }

    /// Refuses a document, posted outside any result, unless all its data is taken.
    pub(crate) fn admit(&self, root: &Element, page_writes: bool) -> Result<(), PageError> {
        if self.shows && !page_writes {
            return Ok(());
        }
        // An `<activity>` may be posted just to name one. What it holds must not vanish with a 200.
        let control = root.elements().filter(|section| is_activity(root) && section.name.local != "business-data");
        let mut left = control.flat_map(Element::elements).next();
        for part in business_data(root) {
            left = left.or((!self.takes(part)?).then_some(part));
        }
        let Some(left) = left else { return Ok(()) };
        let advice = if is_activity(root) {
            "post a result to its activity, or to a page with mlite-ctrl-put"
        } else {
            "it must hold nothing but rows that the page writes"
        };
        Err(PageError::Invalid(format!("this page does not take the posted <{:.80}>: {advice}", left.name.local)))
    }
}

/// A plain document counts as the one child of `business-data`.
pub(crate) fn business_data(root: &Element) -> Vec<&Element> {
    if !is_activity(root) {
        return vec![root];
    }
    root.elements().filter(|section| section.name.local == "business-data").flat_map(Element::elements).collect()
}
