//! `document()`.

use mediator_xpath::{NodeRef, NodeSet, Tree, Value};

use super::Run;
use super::fault::Result;
use crate::program::Site;

impl<'t> Run<'t> {
    /// `base` is that of the call, which stands at `site`.
    pub(super) fn document(&self, arguments: &[Value<'t>], base: &str, site: Site) -> Result<NodeSet<'t>> {
        // A node that the stylesheet made, or of a document that came from no file, has no base of its own.
        let base_of = |node: &NodeRef<'t>| Some(node.base()).filter(|own| !own.is_empty()).unwrap_or(base);
        let given_base = match arguments.get(1) {
            Some(nodes) => match nodes.as_nodes()?.first() {
                Some(node) => Some(base_of(node)),
                None => {
                    self.warn(site, "the second argument of document() is empty, so it gives no nodes");
                    return Ok(NodeSet::default());
                }
            },
            None => None,
        };
        let Value::Nodes(references) = &arguments[0] else {
            return Ok(self.follow(&arguments[0].to_text(), given_base.unwrap_or(base), site)?.into());
        };
        let follow = |node: &NodeRef<'t>| self.follow(node.text(), given_base.unwrap_or_else(|| base_of(node)), site);
        references.iter().filter_map(|node| follow(node).transpose()).collect()
    }

    fn follow(&self, reference: &str, base: &str, site: Site) -> Result<Option<NodeRef<'t>>> {
        let (file, id) = reference.split_once('#').unwrap_or((reference, ""));
        if !id.is_empty() && !mediator_xml::is_name(id) {
            return Err(format!("in `{reference:.200}`, only an ID can follow the `#`").into());
        }
        let location = match file {
            "" => base.to_owned(),
            _ => (self.job.documents.files.locate(file, base))
                .map_err(|cause| format!("`{file:.200}` cannot be loaded: {cause:.500}"))?,
        };
        let Some(tree) = self.tree_at(location, site)? else {
            self.warn(site, &format!("there is no document `{file:.200}`, so document() gives no nodes for it"));
            return Ok(None);
        };
        Ok(if id.is_empty() { Some(tree.root()) } else { tree.element_with_id(id) })
    }

    fn tree_at(&self, location: String, site: Site) -> Result<Option<&'t Tree>> {
        if let Some(&known) = self.loaded.borrow().get(&location) {
            return Ok(known);
        }
        self.budget.check_time()?;
        let entry = (self.job.documents.load(&location, self.program))
            .map_err(|error| format!("a document cannot be loaded: {}: {}", error.place, error.message))?;
        for warning in entry.iter().flat_map(|entry| &entry.warnings) {
            self.warn(site, &format!("{}: {}", warning.place, warning.message));
        }
        let tree = entry.map(|entry| self.keep(entry.tree.clone())).transpose()?;
        self.budget.keep(location.len())?;
        self.loaded.borrow_mut().insert(location, tree);
        Ok(tree)
    }
}
