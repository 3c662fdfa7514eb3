//! Whether pages write all of a posted element. What they would pass over is refused, never dropped.

use mediator_xml::Element;

use crate::action::write::{Rows, Write, holder_of_rows, stray};
use crate::parameter::Parameters;
use crate::run::PageError;

/// Whether these actions, between them, take all that is in a plain document or a child of `business-data`.
///
/// False if it is not meant for them. If it is, the error names what they would leave.
pub(crate) fn consumes(writes: &[&Write], element: &Element) -> Result<bool, PageError> {
    let actions = writes.iter().filter_map(|write| if let Write::Rows(rows) = write { Some(&**rows) } else { None });
    let actions: Vec<_> = actions.filter(|action| action.takes_from(element)).collect();
    let Some(first) = actions.first() else { return Ok(false) };
    if actions.iter().any(|action| action.transforms()) {
        return Ok(true);
    }
    let is_row = |element: &Element| actions.iter().any(|action| action.layout.is_row(element));
    if is_row(element) {
        return refuse_untaken(&actions, [element].into_iter(), None).map(|()| true);
    }
    let holder = holder_of_rows(element, is_row);
    match stray(holder, is_row) {
        None => {
            actions.iter().try_for_each(|action| action.layout.refuse_outer_attributes(element))?;
            refuse_untaken(&actions, holder.elements(), None).map(|()| true)
        }
        Some(stray) if looks_like_rows(holder, is_row) || actions.iter().any(|action| action.names(element)) => {
            let (name, row) = (&holder.name.local, &first.layout.row);
            Err(PageError::Invalid(format!(
                "<{name:.80}> holds {stray}, but must hold nothing but rows, each a <{row}>"
            )))
        }
        Some(_) => Ok(false),
    }
}

/// Tells rows, perhaps misnamed, from a misnamed document, some of whose fields hold values.
fn looks_like_rows(element: &Element, is_row: impl Fn(&Element) -> bool) -> bool {
    let has_children = |element: &Element| element.elements().next().is_some();
    element.elements().any(is_row) || has_children(element) && element.elements().all(has_children)
}

/// See [`Rows::takes`] for `parameters`.
pub(crate) fn refuse_untaken<'e>(
    actions: &[&Rows],
    rows: impl Iterator<Item = &'e Element>,
    parameters: Option<&Parameters>,
) -> Result<(), PageError> {
    for (index, row) in rows.enumerate() {
        let actions = || actions.iter().filter(|action| action.layout.is_row(row));
        let is_taken =
            |child: &&Element| actions().any(|it| it.layout.all_columns(child, &|name| it.takes(name, parameters)));
        let mut attributes = actions().flat_map(|action| action.layout.attributes(row)).map(|(name, _)| name);
        let untaken = match row.elements().find(|child| !is_taken(child)) {
            Some(child) => Some(format!("<{:.80}>", child.name.local)),
            None => attributes
                .find(|name| !actions().any(|action| action.takes(name, parameters)))
                .map(|name| format!("the attribute `{name:.80}`")),
        };
        let lost = || actions().find_map(|it| it.layout.lost_attribute(row));
        if let Some(untaken) = untaken.or_else(lost) {
            let number = index + 1;
            let message = format!("row {number} holds {untaken}, which is not among the columns that the page writes");
            return Err(PageError::Invalid(message));
        }
    }
    Ok(())
}
