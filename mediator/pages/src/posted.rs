//! Whether pages insert all of a posted element. What they would pass over is refused, never dropped.

use mediator_xml::{Element, Node};

use crate::action::write::{Write, is_row};
use crate::run::PageError;

/// Whether these actions, between them, insert all that is in a plain document or a child of `business-data`.
///
/// False if it is not meant for them. If it is, the error names what they would leave.
pub(crate) fn consumes(writes: &[&Write], element: &Element) -> Result<bool, PageError> {
    let inserts: Vec<_> = writes.iter().copied().filter(|it| it.takes_from(element)).collect();
    if inserts.is_empty() {
        return Ok(false);
    }
    if is_row(element) {
        return refuse_unwritten(&inserts, element).map(|()| true);
    }
    match element.children.iter().find_map(stray) {
        None => element.elements().try_for_each(|row| refuse_unwritten(&inserts, row)).map(|()| true),
        Some(stray) if looks_like_rows(element) || inserts.iter().any(|insert| insert.names(element)) => {
            let name = &element.name.local;
            Err(PageError::Invalid(format!("<{name:.80}> holds {stray}, but must hold nothing but rows, each a <row>")))
        }
        Some(_) => Ok(false),
    }
}

/// Describes a child that is neither a row nor space.
fn stray(child: &Node) -> Option<String> {
    match child {
        Node::Element(child) => (!is_row(child)).then(|| format!("<{:.80}>", child.name.local)),
        Node::Text(text) => (!text.trim().is_empty()).then(|| format!("the text `{:.40}`", text.trim())),
    }
}

/// Tells rows, perhaps misnamed, from a misnamed document, some of whose fields hold values.
fn looks_like_rows(element: &Element) -> bool {
    let has_children = |element: &Element| element.elements().next().is_some();
    element.elements().any(is_row) || has_children(element) && element.elements().all(has_children)
}

fn refuse_unwritten(inserts: &[&Write], row: &Element) -> Result<(), PageError> {
    match row.elements().find(|cell| !inserts.iter().any(|insert| insert.writes(cell))) {
        Some(cell) => Err(PageError::Invalid(format!(
            "a row holds <{:.80}>, which is not among the columns that the page inserts",
            cell.name.local
        ))),
        None => Ok(()),
    }
}
