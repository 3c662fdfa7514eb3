//! An instance's data as an operator sees it: every scope's variables and copies. Looking changes nothing.

use mediator_document::{Differences, Document};
use mediator_xml::{Element, Shape};

use crate::access::{Locator, Pull};
use crate::graph::Binding;
use crate::instance::Instance;
use crate::state::{Address, BranchId, ROOT, Transfers};

/// The data that one branch declares: the started process's, a call's or a parallel branch's.
pub struct Scope {
    pub process: String,
    pub kind: ScopeKind,
    pub variables: Vec<(String, String)>,
    pub documents: Vec<HeldDocument>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ScopeKind {
    Started,
    Called,
    Branch,
}

pub struct HeldDocument {
    pub name: String,
    pub content: Document,
    pub is_file: bool,
    pub binding: Option<Binding>,
    /// The original's key, once there is one.
    pub key: Option<String>,
    pub transfers: Transfers,
    /// Reads the original, once there is one.
    pub pull: Option<Pull>,
    base: Option<Document>,
    shape: Option<Shape>,
}

impl HeldDocument {
    /// What the instance has changed since the copy was last pulled or pushed.
    pub fn unpushed(&self) -> Differences {
        let base = self.base.as_ref().map(Document::root);
        Differences::between(&self.name, base, Some(self.content.root()), self.shape.as_ref())
    }

    /// From the copy to its original.
    pub fn compared_with(&self, original: &Element) -> Differences {
        Differences::between(&self.name, Some(self.content.root()), Some(original), self.shape.as_ref())
    }
}

impl Instance {
    /// The started process first, and then each call and branch that holds data.
    pub fn scopes(&self) -> impl Iterator<Item = Scope> {
        let holding =
            self.branches.iter().filter(|(_, branch)| !(branch.values.is_empty() && branch.copies.is_empty()));
        holding.map(|(id, _)| self.scope(*id))
    }

    /// The name of the process that was started.
    pub fn process_name(&self) -> &str {
        &self.process(&self.definition, ROOT).name
    }

    fn scope(&self, id: BranchId) -> Scope {
        let (branch, process) = (self.branch(id), self.process(&self.definition, id));
        let variable = |(index, value): (&usize, &String)| (process.variables[*index].name.clone(), value.clone());
        let document = |document: &usize| self.held_document(Address { branch: id, document: *document });
        Scope {
            process: process.name.clone(),
            kind: match (branch.parent, branch.depth) {
                (None, _) => ScopeKind::Started,
                (_, 0) => ScopeKind::Called,
                _ => ScopeKind::Branch,
            },
            variables: branch.values.iter().map(variable).collect(),
            documents: branch.copies.keys().filter_map(document).collect(),
        }
    }

    fn held_document(&self, address: Address) -> Option<HeldDocument> {
        let (copy, declared) = (self.copy(address), self.declared(&self.definition, address));
        Some(HeldDocument {
            name: declared.name.to_owned(),
            content: copy.current.clone()?,
            is_file: declared.is_file,
            binding: declared.binding.cloned(),
            key: copy.base.as_ref().and_then(|base| declared.key_of(base.root())).map(|key| key.text().into_owned()),
            transfers: self.transfers(address),
            pull: copy.base.clone().and_then(|base| Pull::new(declared, address, Locator::Copy(base))),
            base: copy.base.clone(),
            shape: declared.shape.cloned(),
        })
    }
}
