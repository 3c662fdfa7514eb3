//! `xsql:dml`: statements that write.

use mediator_diagnostic::Diagnostic;
use mediator_xml::roxmltree::Node;

use crate::action::push_status;
use crate::compile::Compiler;
use crate::run::{PageError, Run};
use crate::sql::Sql;

const ACTION: &str = "xsql:dml";
const DDL: &str = "create alter drop truncate comment grant revoke reindex vacuum analyze cluster import security";
const TRANSACTION_CONTROL: &str = "begin start commit end rollback abort savepoint release";

#[derive(Debug)]
pub(crate) struct Dml {
    steps: Vec<Step>,
    pub(super) unfit_for_results: Option<Diagnostic>,
}

#[derive(Debug)]
enum Step {
    Run(Sql),
    /// It changes nothing, since the page commits at its end.
    Commit,
    Rollback,
}

impl Dml {
    pub fn compile(compiler: &mut Compiler, action: Node) -> Self {
        compiler.refuse_reserved(action, &[]);
        let at = action.range().start;
        let steps: Vec<_> = Sql::of_statements(compiler, action).into_iter().map(Step::of).collect();
        if steps.iter().any(|step| matches!(step, Step::Run(sql) if sql.starts_with(TRANSACTION_CONTROL))) {
            let hint = "remove it; only a plain COMMIT or ROLLBACK is understood";
            compiler.error(at, "a page is one transaction, which a statement cannot begin or divide", hint);
        }
        let unfit_for_results = steps.iter().find_map(Step::unfit_for_results).map(|what| {
            let hint = "remove it: the page commits together with the workflow's step, or not at all";
            Diagnostic::error(
                compiler.place(at),
                format!("a page that runs for an activity's result cannot hold {what}"),
                hint,
            )
        });
        Self { steps, unfit_for_results }
    }

    pub async fn run(&self, run: &mut Run<'_>) -> Result<(), PageError> {
        let mut rows = None;
        for step in &self.steps {
            match step {
                Step::Run(sql) => *rows.get_or_insert(0) += execute(sql, run).await?,
                Step::Commit => {}
                Step::Rollback => {
                    run.roll_back();
                    push_status(&mut run.out.text, ACTION, "result", "Rolled back");
                    return Ok(());
                }
            }
        }
        match rows {
            Some(rows) => push_status(&mut run.out.text, ACTION, "rows", &rows.to_string()),
            None => push_status(&mut run.out.text, ACTION, "result", "A page commits at its end"),
        }
        Ok(())
    }
}

/// Each statement has a round trip of its own, so that it is prepared for the tables that the one before has left.
async fn execute(sql: &Sql, run: &mut Run<'_>) -> Result<u64, PageError> {
    let statement = sql.bind(run.connection.source()?, &run.parameters, None)?;
    let tx = run.writing()?;
    // Only `execute` is journalled, for a source that may have to repeat a step's writes.
    let outcomes = tx.execute(vec![statement]).await?;
    if sql.starts_with(DDL) || sql.starts_with("do") {
        tx.alters_tables();
    }
    Ok(outcomes.iter().map(|outcome| outcome.affected).sum())
}

impl Step {
    fn of(sql: Sql) -> Self {
        // It may be followed by WORK or TRANSACTION.
        match sql.token_count() {
            ..=2 if sql.starts_with("commit") => Self::Commit,
            ..=2 if sql.starts_with("rollback") => Self::Rollback,
            _ => Self::Run(sql),
        }
    }

    fn unfit_for_results(&self) -> Option<&'static str> {
        match self {
            Self::Run(sql) => sql.starts_with(DDL).then_some("DDL"),
            Self::Commit => Some("COMMIT"),
            Self::Rollback => Some("ROLLBACK"),
        }
    }
}
