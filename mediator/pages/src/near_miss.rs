//! Markup that is nearly ours. Taken at its word, it would leave a page open, serve its SQL or lose a setting.

use mediator_diagnostic::nearest;
use mediator_xml::roxmltree::{Attribute, Namespace, Node};

use crate::compile::{Compiler, is_root, plain_attribute};
use crate::parameter::split_brackets;
use crate::{MEDIATOR, XSQL};

const NAMESPACES: [(&str, &str); 2] = [("xsql", XSQL), ("m", MEDIATOR)];
const AUDIENCE: [&str; 2] = ["roles", "public"];
const OF_ANY_ACTION: [&str; 3] = ["connection", "error-param", "error-statement"];

/// Refuses the declarations on `element` that have our prefix or nearly our namespace, but not our namespace.
pub(crate) fn refuse_namespaces(compiler: &mut Compiler, element: Node) {
    for namespace in element.namespaces() {
        let inherited = element.parent_element().and_then(|parent| parent.lookup_namespace_uri(namespace.name()));
        if let Some(meant) = meant_namespace(namespace).filter(|_| inherited != Some(namespace.uri())) {
            let declaration = namespace.name().map_or("xmlns".to_owned(), |prefix| format!("xmlns:{prefix}"));
            let written = &element.document().input_text()[element.range()];
            let offset = element.range().start + written.find(&format!("{declaration}=")).unwrap_or(0);
            let hint =
                format!("write {declaration}=\"{meant}\"; a namespace of your own needs another prefix and name");
            compiler.error(offset, format!("the namespace `{}` is not `{meant}`", namespace.uri()), hint);
        }
    }
}

fn meant_namespace(namespace: &Namespace) -> Option<&'static str> {
    let uri = namespace.uri();
    let is_near = |ours: &str| uri.len() < 2 * ours.len() && strsim::osa_distance(&uri.to_lowercase(), ours) <= 2;
    let by_prefix = NAMESPACES.iter().find(|(prefix, _)| namespace.name() == Some(prefix));
    let (_, meant) = by_prefix.or_else(|| NAMESPACES.iter().find(|(_, ours)| is_near(ours)))?;
    (*meant != uri).then_some(meant)
}

/// Refuses `roles` and `public` on the root outside our namespace.
pub(crate) fn refuse_audience(compiler: &mut Compiler, root: Node) {
    for attribute in root.attributes() {
        let Some(meant) = AUDIENCE.iter().find(|name| name.eq_ignore_ascii_case(attribute.name())) else { continue };
        let is_mistake = match attribute.namespace() {
            None => !is_default(root, attribute),
            // These have errors of their own.
            Some(XSQL | MEDIATOR) => false,
            Some(uri) => !root.namespaces().any(|bound| bound.uri() == uri && meant_namespace(bound).is_some()),
        };
        if is_mistake {
            let name = &root.document().input_text()[attribute.range_qname()];
            let hint = format!("write m:{meant}, with xmlns:m=\"{MEDIATOR}\"");
            compiler.error(attribute.range().start, format!("`{name}` does not say who may run the page"), hint);
        }
    }
}

/// Refuses an attribute of `action` that is no parameter's default and is near one of those that it `knows`.
pub(crate) fn refuse_attributes(compiler: &mut Compiler, action: Node, knows: &[&str]) {
    let known = || knows.iter().copied().chain(OF_ANY_ACTION);
    for attribute in action.attributes().filter(|attribute| attribute.namespace().is_none()) {
        let name = attribute.name();
        let is_audience = is_root(action) && AUDIENCE.iter().any(|audience| audience.eq_ignore_ascii_case(name));
        if is_audience || known().any(|known| known == name) || is_default(action, attribute) {
            continue;
        }
        let hint = match nearest(name, known().chain(AUDIENCE).chain(["from"])) {
            Some(meant @ ("roles" | "public")) => format!("did you mean `m:{meant}`, on the root element?"),
            Some("from") => "did you mean `m:from`, on xsql:insert-request?".to_owned(),
            Some(meant) => format!("did you mean `{meant}`?"),
            None => continue,
        };
        let message = format!("xsql:{} has no attribute `{name}`, and no parameter uses it", action.tag_name().name());
        compiler.error(attribute.range().start, message, hint);
    }
}

/// Whether `element`, or an action in it, refers to the parameter that `attribute` is a default for.
fn is_default(element: Node, attribute: Attribute) -> bool {
    let name = attribute.name();
    let references = [format!("{{@{name}}}"), format!("{{@{name}[]}}")];
    element.descendants().filter(|node| node.tag_name().namespace() == Some(XSQL)).any(|action| {
        let content = action.children().filter(Node::is_text).filter_map(|child| child.text());
        let others = action.attributes().filter(|other| other.range() != attribute.range()).map(|other| other.value());
        let named = ["bind-params", "name"].into_iter().filter_map(|list| plain_attribute(action, list));
        content.chain(others).any(|text| references.iter().any(|reference| text.contains(reference)))
            || named.flat_map(|list| list.value().split_whitespace()).any(|used| split_brackets(used).0 == name)
    })
}
