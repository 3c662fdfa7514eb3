use std::borrow::Cow;

use mediator_xml::{Element, Invalid, Node, Shape};

/// Checks a document against its type, if it has one. A document leaves NULL out, so a nillable field that is absent
/// counts as nil.
pub fn validate(root: &Element, shape: Option<&Shape>) -> Result<(), Invalid> {
    let Some(shape) = shape else { return Ok(()) };
    let mut filled = Cow::Borrowed(root);
    for field in shape.fields().filter(|field| field.required && field.nillable) {
        if root.child(&field.name.local).is_none() {
            let is_later =
                |other: &Element| shape.field(&other.name.local).is_some_and(|it| it.position > field.position);
            let children = &mut filled.to_mut().children;
            let next = children.iter().position(|node| matches!(node, Node::Element(other) if is_later(other)));
            children.insert(next.unwrap_or(children.len()), Node::Element(Element::nil(field.name)));
        }
    }
    shape.validate(&filled)
}
