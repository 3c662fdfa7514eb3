//! Statements that change a variable or a document, and the document commands.

use mediator_engine::graph::{Edit, EditAction, Op, Slot};

use super::{Lowering, Symbol};
use crate::facts::{AccessKind, Action};
use crate::report::At;
use crate::syntax::{Expr, Name, Path, Target};

impl Lowering<'_, '_> {
    pub(super) fn set(&mut self, at: At, target: &Target, value: &Expr) {
        match self.visible.get(target.path.root.text).cloned() {
            Some(symbol @ Symbol { slot: Slot::Variable(_), .. }) if target.path.steps.is_empty() => {
                self.assign(at, &symbol, value);
            }
            _ => {
                let action = EditAction::Set(self.formula(value));
                self.edit(at, target, action, Some(value));
            }
        }
    }

    pub(super) fn assign(&mut self, at: At, symbol: &Symbol, value: &Expr) {
        let formula = self.formula(value);
        if let (Slot::Variable(variable), false) = (symbol.slot, symbol.is_broken) {
            self.check_literal(value, self.process.variables[variable].scalar_type);
            self.written.insert(symbol.slot);
            self.emit(at, Op::Assign { variable, value: formula });
        }
    }

    pub(super) fn append(&mut self, at: At, target: &Target, value: Option<&Expr>) {
        let last = target.path.steps.last();
        if !last.is_some_and(|step| step.is_plain && !step.name.text.starts_with('@')) {
            let message = "the target of `append` must end in the name of the element to add";
            let place = last.map_or(target.path.root, |step| step.name).at;
            self.report.error(place, message, "write `append $document/line = value;`");
        }
        let action = EditAction::Append(value.map(|value| self.formula(value)));
        self.edit(at, target, action, value);
    }

    pub(super) fn remove(&mut self, at: At, target: &Target) {
        if target.path.steps.is_empty() {
            let advice = "write `remove $document/field;`, or use `deleteDocument` for a whole document";
            self.report.error(target.path.root.at, "the target of `remove` must be a field", advice);
        }
        self.edit(at, target, EditAction::Remove, None);
    }

    fn edit(&mut self, at: At, Target { path, anchor }: &Target, action: EditAction, value: Option<&Expr>) {
        let Some(symbol) = self.resolve_written(path.root) else { return };
        if self.is_file(symbol.slot) {
            self.check_file_edit(path, value);
        }
        let shape = self.follow(&symbol, path.steps.iter().map(|step| step.name));
        if let Some((value, scalar)) = value.zip(shape.and_then(|shape| shape.scalar())) {
            self.check_literal(value, scalar);
        }
        let Slot::Document(document) = symbol.slot else { return };
        let anchor = anchor.as_ref().map(|anchor| self.formula_in_target(anchor, Some(symbol.slot)));
        let anchored = path.steps.iter().rposition(|step| !step.is_plain).map_or(0, |last| last + 1);
        let names = path.steps[anchored..].iter().map(|step| step.name.text.to_owned()).collect();
        self.access(symbol.slot, path.root.at, AccessKind::Direct(Action::Write));
        self.emit(at, Op::Edit(Edit { document, anchor, path: names, action }));
    }

    /// A file's fields describe stored content, so a script can only make it refer to another file's.
    fn check_file_edit(&mut self, path: &Path, value: Option<&Expr>) {
        let source = value.and_then(|value| self.visible.get(value.text.trim().strip_prefix('$')?));
        if !path.steps.is_empty() || !source.is_some_and(|source| self.is_file(source.slot)) {
            let message = format!("`{}` is a file, which a script cannot change", path.root.text);
            let advice = "pass it `out` to an activity, or set the whole of it to another file: `set $a = $b;`";
            self.report.error(path.root.at, message, advice);
        }
    }

    pub(super) fn open(&mut self, at: At, name: Name, key: &Expr) {
        let key = self.formula(key);
        self.command(at, name, Action::Open, |document| Op::Open { document, key });
    }

    pub(super) fn command(&mut self, at: At, name: Name, action: Action, op: impl FnOnce(usize) -> Op) {
        match self.resolve(name) {
            Some(Symbol { slot: slot @ Slot::Document(document), .. }) => {
                self.access(slot, at, AccessKind::Direct(action));
                self.emit(at, op(document));
            }
            Some(Symbol { is_broken: false, .. }) => {
                let advice = "name one that is declared under `documents`, with `accessedBy`";
                self.report.error(name.at, format!("`{}` is not a document", name.text), advice);
            }
            _ => {}
        }
    }
}
