//! What evaluations leave for those after them.

use std::cell::{Cell, RefCell};
use std::hash::{Hash, Hasher};
use std::rc::Rc;
use std::sync::{Arc, Weak};

use foldhash::HashMap;

use crate::error::Result;
use crate::syntax::Id;
use crate::{NodeRef, NodeSet, Text, Value};

/// Remembers selections, indexes and values that are asked for again and again, as they are for every row of a table.
/// Give all evaluations of one transformation the same cache. It never changes a result.
#[derive(Default)]
pub struct Cache<'t> {
    pub(super) invariants: Values<'t>,
    pub(super) selections: Memos<'t, NodeSet<'t>>,
    pub(super) text_indexes: Memos<'t, Rc<Index<'t>>>,
    pub(super) number_indexes: Memos<'t, Rc<Index<'t>>>,
    pub(super) sums: Memos<'t, f64>,
}

/// By the expression, and by the serial of the context node's tree if that matters.
pub(super) type Values<'t> = RefCell<HashMap<(Id, Option<u64>), Value<'t>>>;

/// The nodes of a list that have each key.
pub(super) struct Index<'t>(pub HashMap<Text<'t>, NodeSet<'t>>);

impl<'t> Index<'t> {
    /// Those in a part of the list.
    pub fn among(&self, key: &str, part: &NodeSet<'t>) -> NodeSet<'t> {
        self.0.get(key).map(|nodes| nodes.within(part)).unwrap_or_default()
    }
}

/// What a memo is about.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum Subject<'t> {
    Node(NodeRef<'t>),
    List(ListId<'t>),
}

/// Tells a list by its address, which it keeps from being used again. It does not keep the nodes.
pub(super) struct ListId<'t>(Weak<Vec<NodeRef<'t>>>);

impl<'t> Subject<'t> {
    pub fn list(list: &Arc<Vec<NodeRef<'t>>>) -> Self {
        Self::List(ListId(Arc::downgrade(list)))
    }

    fn is_alive(&self) -> bool {
        !matches!(self, Self::List(list) if list.0.strong_count() == 0)
    }
}

impl PartialEq for ListId<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.0.ptr_eq(&other.0)
    }
}

impl Eq for ListId<'_> {}

impl Hash for ListId<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.as_ptr().hash(state);
    }
}

/// How many nodes it takes to answer a question without a memo, and how many to make the memo.
#[derive(Clone, Copy)]
pub(super) struct Costs {
    pub without: usize,
    pub making: usize,
}

enum Memo<T> {
    /// What doing without it has cost so far.
    Wanted(usize),
    Made(T),
    /// Making it met an error, perhaps at a node that plain evaluation never gets to.
    Failed,
}

pub(super) struct Memos<'t, T> {
    memos: RefCell<HashMap<(Id, Subject<'t>), Memo<T>>>,
    /// The costs since memos about dropped lists were last removed. They pay for the next time.
    unswept: Cell<usize>,
}

impl<T> Default for Memos<'_, T> {
    fn default() -> Self {
        Self { memos: RefCell::default(), unswept: Cell::new(0) }
    }
}

impl<'t, T: Clone> Memos<'t, T> {
    /// A memo is made only once doing without it has cost as much, so that one-off questions pay for none.
    pub fn get(&self, id: Id, subject: Subject<'t>, costs: Costs, make: impl FnOnce() -> Result<T>) -> Option<T> {
        let key = (id, subject);
        let spent = match self.memos.borrow().get(&key) {
            Some(Memo::Made(made)) => return Some(made.clone()),
            Some(Memo::Failed) => return None,
            Some(Memo::Wanted(spent)) => *spent,
            None => 0,
        };
        let (memo, made) = match (spent >= costs.making).then(make) {
            None => (Memo::Wanted(spent + costs.without), None),
            Some(Ok(made)) => (Memo::Made(made.clone()), Some(made)),
            Some(Err(_)) => (Memo::Failed, None),
        };
        let mut memos = self.memos.borrow_mut();
        self.unswept.set(self.unswept.get() + if made.is_some() { costs.making } else { 1 });
        if self.unswept.get() > memos.capacity() {
            memos.retain(|(_, subject), _| subject.is_alive());
            self.unswept.set(0);
        }
        memos.insert(key, memo);
        made
    }
}
