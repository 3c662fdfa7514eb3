//! Scripts as they were written, with names not yet resolved.

use mediator_document::OnConflict;
use mediator_engine::graph::{Mode, Push, Refresh, Retry};
use mediator_xpath::Expression;

use crate::report::At;

#[derive(Clone, Copy)]
pub struct Name<'s> {
    pub text: &'s str,
    pub at: At,
}

#[derive(Default)]
pub struct Program<'s> {
    pub exceptions: Vec<Exception<'s>>,
    pub processes: Vec<Process<'s>>,
    /// Processes of which a syntax error left only the name.
    pub unreadable: Vec<Name<'s>>,
}

pub struct Exception<'s> {
    pub name: Name<'s>,
    pub parent: Option<Name<'s>>,
}

pub struct Process<'s> {
    pub name: Name<'s>,
    pub id: Option<Name<'s>>,
    pub parameters: Vec<Parameter<'s>>,
    pub started_by: Option<Who<'s>>,
    /// Empty after a syntax error, since a lost declaration would make errors of all its uses.
    pub body: Block<'s>,
    /// The closing brace.
    pub end: At,
}

pub struct Parameter<'s> {
    pub mode: Mode,
    pub name: Name<'s>,
    pub type_name: Name<'s>,
}

#[derive(Clone, Copy)]
pub enum Who<'s> {
    Role(Name<'s>),
    Agent(Name<'s>),
    Starter,
    Guest,
    Anyone,
}

pub struct Expr<'s> {
    pub text: &'s str,
    pub at: At,
    pub parsed: Expression,
}

pub type Block<'s> = Vec<Statement<'s>>;

pub struct Statement<'s> {
    pub at: At,
    pub kind: Kind<'s>,
}

pub enum Kind<'s> {
    Variables(Vec<Variable<'s>>),
    Documents(Vec<Document<'s>>),
    Set(Target<'s>, Expr<'s>),
    Append(Target<'s>, Option<Expr<'s>>),
    Remove(Target<'s>),
    Open(Name<'s>, Expr<'s>),
    ForceRefresh(Name<'s>),
    ForcePush(Name<'s>),
    Delete(Name<'s>),
    Activity(Box<Activity<'s>>),
    Call(Name<'s>, Vec<Argument<'s>>),
    If { arms: Vec<(Expr<'s>, Block<'s>)>, otherwise: Block<'s> },
    While(Expr<'s>, Block<'s>),
    Repeat(Block<'s>, Expr<'s>),
    For(Loop<'s>),
    ParallelFor(Loop<'s>),
    Parallel(Vec<Block<'s>>),
    States(Vec<(Name<'s>, Block<'s>)>),
    Goto(Name<'s>, Option<Expr<'s>>),
    Try { body: Block<'s>, catches: Vec<(Vec<Name<'s>>, Block<'s>)> },
    Raise(Name<'s>),
    Wait(i64),
    Await(Expr<'s>),
    End,
}

pub struct Variable<'s> {
    pub name: Name<'s>,
    pub type_name: Name<'s>,
    pub initial: Option<Expr<'s>>,
}

pub struct Document<'s> {
    pub name: Name<'s>,
    pub type_name: Name<'s>,
    pub binding: Option<Binding<'s>>,
}

pub struct Binding<'s> {
    pub collection: Name<'s>,
    pub policies: Option<(Refresh, Push)>,
    pub on_conflict: OnConflict,
}

/// `$root`, then child steps with or without predicates, then perhaps an attribute.
pub struct Path<'s> {
    pub root: Name<'s>,
    pub steps: Vec<Step<'s>>,
}

pub struct Step<'s> {
    /// A child's name, `*` or `@attribute`.
    pub name: Name<'s>,
    /// It is a name alone, so what it names can be created.
    pub is_plain: bool,
    /// The offset after its predicates.
    pub end: usize,
}

pub struct Target<'s> {
    pub path: Path<'s>,
    /// The path up to its last step that is not plain.
    pub anchor: Option<Expr<'s>>,
}

pub struct Loop<'s> {
    pub item: Name<'s>,
    pub list: Expr<'s>,
    /// The list, if it is a path and nothing more, so that the item's type is known.
    pub path: Option<Path<'s>>,
    pub body: Block<'s>,
}

pub struct Activity<'s> {
    pub name: Name<'s>,
    pub arguments: Vec<Argument<'s>>,
    pub who: Who<'s>,
    pub except: Vec<Name<'s>>,
    pub page: Option<Name<'s>>,
    pub form: Option<Name<'s>>,
    pub subject: Option<Expr<'s>>,
    pub priority: Option<Expr<'s>>,
    pub within: Option<i64>,
    pub retry: Option<Retry>,
}

pub struct Argument<'s> {
    pub mode: Mode,
    pub name: Name<'s>,
    pub optional: bool,
    pub fields: Option<Vec<Name<'s>>>,
}
