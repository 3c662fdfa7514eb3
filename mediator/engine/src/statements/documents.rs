//! `openDocument`, `forceRefresh`, `forcePush` and `deleteDocument`.
//!
//! A compiler checks these against the policies, but a process that is both called and started has a binding for
//! its parameters only when called, so they are checked here too.

use mediator_xml::ScalarType;

use super::Flow;
use crate::access::{Access, Locator, Next, Pull, Write, WriteKind};
use crate::copy::{Copy, Declared};
use crate::exceptions::Fault;
use crate::graph::{Formula, Push, Refresh};
use crate::instance::Instance;
use crate::state::{Address, BranchId};

fn forbidden(command: &str, declared: Declared) -> Fault {
    Fault::expression(format!("the declaration of `{}` does not allow {command}", declared.name))
}

/// Checks a copy and asks for its push. `None` if there is nothing to send.
pub(super) fn push(declared: Declared, address: Address, copy: &Copy) -> Result<Option<Flow>, Fault> {
    let mine = copy.current.as_ref().ok_or_else(|| Fault::unbound(declared.name))?.root();
    declared.validate_for(copy, mine, true)?;
    Ok(Write::push(declared, address, copy).map(|write| Flow::Needs(Next::Write(Box::new(write)))))
}

impl Instance {
    pub(super) fn open_document(&self, id: BranchId, document: usize, key: &Formula, now: i64) -> Result<Flow, Fault> {
        let (address, declared) = self.locate(&self.definition, id, document);
        let key = Locator::Key(self.scalar(id, key, ScalarType::String, now)?);
        let pull = Pull::new(declared, address, key).ok_or_else(|| forbidden("openDocument", declared))?;
        Ok(Flow::Needs(Next::Pull(Access { branch: id, pulls: vec![pull], writes: false, opens: true })))
    }

    /// The pull came before the statement, so only the reasons for there being none are left.
    pub(super) fn force_refresh(&self, id: BranchId, document: usize) -> Result<Flow, Fault> {
        let (address, declared) = self.locate(&self.definition, id, document);
        match self.copy(address) {
            _ if declared.binding.is_none_or(|b| b.refresh() != Refresh::OnDemand) => {
                Err(forbidden("forceRefresh", declared))
            }
            Copy { current: None, .. } => Err(Fault::unbound(declared.name)),
            Copy { base: None, .. } => Err(Fault::never_pushed(declared.name)),
            Copy { .. } => Ok(Flow::Next),
        }
    }

    pub(super) fn force_push(&self, id: BranchId, document: usize) -> Result<Flow, Fault> {
        let (address, declared) = self.locate(&self.definition, id, document);
        if declared.binding.is_none_or(|binding| binding.push() != Push::OnDemand) {
            return Err(forbidden("forcePush", declared));
        }
        Ok(push(declared, address, self.copy(address))?.unwrap_or(Flow::Next))
    }

    pub(super) fn delete_document(&mut self, id: BranchId, document: usize) -> Result<Flow, Fault> {
        let (address, declared) = self.locate(&self.definition, id, document);
        match self.copy(address).clone() {
            Copy { current: None, .. } => Err(Fault::unbound(declared.name)),
            Copy { base: None, .. } => {
                self.record_statement(id, |instance, changes| *changes = instance.differences_to(address, None));
                self.set_copy(address, Copy::default());
                Ok(Flow::Next)
            }
            Copy { base: Some(base), .. } => Write::new(declared, address, WriteKind::Delete { base }, Copy::default())
                .filter(|_| declared.binding.is_some_and(|binding| binding.push() != Push::Never))
                .map(|write| Flow::Needs(Next::Write(Box::new(write))))
                .ok_or_else(|| forbidden("deleteDocument", declared)),
        }
    }
}
