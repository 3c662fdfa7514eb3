//! `set`, `append` and `remove` on a document.
//!
//! An edit is worked out in full first and then cannot fail, so it can be made in place.

mod apply;
mod describe;
mod plan;
mod target;

use mediator_document::{Document, changed_fields, weight};

use self::apply::Planned;
use self::plan::Editor;
use super::Flow;
use super::documents::push;
use crate::exceptions::Fault;
use crate::graph::Edit;
use crate::instance::Instance;
use crate::state::BranchId;

impl Instance {
    pub(super) fn edit(&mut self, id: BranchId, edit: &Edit, now: i64) -> Result<Flow, Fault> {
        let definition = &*self.definition.clone();
        let (address, declared) = self.locate(definition, id, edit.document);
        let empty = declared.empty();
        let current = self.copy(address).current.as_ref();
        let editor = Editor { instance: self, id, edit, now, declared, root: current.map_or(&empty, Document::root) };
        let planned = editor.plan()?;
        // Reading the document again will cost as much as it is large.
        let rereading =
            current.filter(|document| document.has_tree()).map_or(0, |document| weight(document.root()) / 64);
        let removes_nothing = matches!(&planned, Planned::Remove(paths, _) if paths.is_empty());
        if removes_nothing && current.is_none() {
            return Err(Fault::unbound(declared.name));
        }
        self.head.work.add(rereading + planned.weight());

        if self.copy(address).base.is_none() && !declared.pushes_at_once() {
            self.record_statement(id, |instance, changes| {
                let root = instance.copy(address).current.as_ref().map_or(&empty, Document::root);
                planned.describe(declared, root, changes);
            });
            let document = self.copy_mut(address).current.get_or_insert_with(|| Document::new(empty));
            planned.apply(document.edit(), declared.shape);
            return Ok(Flow::Next);
        }
        let mut copy = self.copy(address).clone();
        let root = copy.current.get_or_insert_with(|| Document::new(empty)).edit();
        planned.apply(root, declared.shape);
        if let Some(base) = &copy.base
            && let Some(key) =
                changed_fields(base.root(), root, declared.shape).iter().find(|field| declared.is_key(field))
        {
            return Err(Fault::invalid_document(format!("{}/{key}: the key cannot be changed", declared.name)));
        }
        if declared.pushes_at_once()
            && let Some(flow) = push(declared, address, &copy)?
        {
            return Ok(flow);
        }
        self.record_statement(id, |instance, changes| {
            *changes = instance.differences_to(address, copy.current.as_ref())
        });
        self.set_copy(address, copy);
        Ok(Flow::Next)
    }
}
