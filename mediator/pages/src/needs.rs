//! What actions need of a run. A page needs what its actions, and those of the pages that it includes, do.

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Needs {
    /// The most statements that it runs. Several share a transaction, even in a GET.
    pub statements: usize,
    pub writes: bool,
    /// It uses a posted document of any shape, so that nothing in one counts as dropped.
    pub reads_posted: bool,
    pub reads_flow: bool,
    pub puts_flow: bool,
    /// It can set a cookie or the status, so no output may be sent before it has run.
    pub changes_head: bool,
}

impl Needs {
    pub fn and(self, other: Self) -> Self {
        Self {
            statements: self.statements.saturating_add(other.statements),
            writes: self.writes || other.writes,
            reads_posted: self.reads_posted || other.reads_posted,
            reads_flow: self.reads_flow || other.reads_flow,
            puts_flow: self.puts_flow || other.puts_flow,
            changes_head: self.changes_head || other.changes_head,
        }
    }
}
