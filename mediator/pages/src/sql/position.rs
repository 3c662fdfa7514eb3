//! What the tokens around a parameter say about it: whether a value can stand there, and whether it has a type.

use super::SqlError;
use super::token::{Kind, Token};

const COMPARISONS: &str = "= == <> != < <= > >=";
/// Words that go on with an expression.
const OPERATOR_WORDS: &str =
    "and or not is isnull notnull in between like ilike glob regexp match similar to escape at";
/// Other words that an expression can follow.
const LEADING_WORDS: &str = "case when then else from zone by rows range groups";

/// The cast that a parameter needs where PostgreSQL would infer no type for it, or too narrow a one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Cast {
    None,
    /// `{@p} is null`
    Text,
    /// `{@p} = 0`, which would otherwise take 32-bit integers only.
    NumericIfNumber,
}

#[derive(Clone, Copy, PartialEq)]
enum Clause {
    /// Parentheses that hold no query, such as those of `extract(year from …)`.
    Expression,
    Query,
    From,
    /// ORDER BY, GROUP BY or PARTITION BY.
    Ordering,
}

/// Follows which clause the tokens of a query are in.
pub(super) struct Clauses {
    current: Clause,
    enclosing: Vec<Clause>,
}

impl Clauses {
    pub fn new() -> Self {
        Self { current: Clause::Query, enclosing: Vec::new() }
    }

    pub fn is_outermost(&self) -> bool {
        self.enclosing.is_empty()
    }

    pub fn pass(&mut self, at: &Around) {
        let token = at.token();
        if at.is(-1, ". as") && token.kind == Kind::Word && !token.is("select") {
            return;
        }
        if token.is("( [") {
            self.enclosing.push(std::mem::replace(&mut self.current, Clause::Expression));
        } else if token.is(") ]") {
            self.current = self.enclosing.pop().unwrap_or(Clause::Query);
        } else if token.is("by") {
            self.current = Clause::Ordering;
        } else if token.is("from") && self.current == Clause::Query && !at.is(-1, "distinct") {
            self.current = Clause::From;
        } else if token.is("select values having limit offset fetch")
            || token.is("where") && self.current != Clause::Expression
        {
            self.current = Clause::Query;
        }
    }

    /// Refuses a parameter where a bound value would be a syntax error or, worse, a constant that does nothing.
    pub fn check_value(&self, at: &Around) -> Result<(), SqlError> {
        let names_table = self.current == Clause::From && at.is(-1, "from ,") && !at.is(-2, "distinct");
        if names_table || at.is(-1, "join table as collate .") || at.is(1, ". (") || at.is_part_of_word() {
            return Err(as_name());
        }
        if self.current == Clause::Ordering && (at.is_whole_item() || at.follows_operand()) {
            return Err(SqlError::new(
                "a parameter is a value, so it cannot choose the order or the grouping",
                "compare it instead: order by case {@sort} when 'city' then city else name end",
            ));
        }
        if at.is(-1, "date time timestamp timestamptz interval") {
            return Err(SqlError::new(
                "a typed literal cannot hold a parameter",
                "write '{@name}' alone, or on PostgreSQL cast('{@name}' as date)",
            ));
        }
        Ok(())
    }
}

pub(super) fn as_name() -> SqlError {
    SqlError::new(
        "a parameter is a value, so it cannot be a name or part of one",
        "write the name out; text goes in single quotes, as in '{@name}'",
    )
}

/// A token among its neighbours.
pub(super) struct Around<'a> {
    pub tokens: &'a [Token<'a>],
    pub index: usize,
}

impl<'a> Around<'a> {
    pub fn token(&self) -> &'a Token<'a> {
        &self.tokens[self.index]
    }

    fn get(&self, distance: isize) -> Option<&Token<'a>> {
        self.tokens.get(self.index.checked_add_signed(distance)?)
    }

    pub fn is(&self, distance: isize, any_of: &str) -> bool {
        self.get(distance).is_some_and(|token| token.is(any_of))
    }

    fn has_kind(&self, distance: isize, kind: Kind) -> bool {
        self.get(distance).is_some_and(|token| token.kind == kind)
    }

    fn is_operator_symbol(&self, distance: isize) -> bool {
        self.has_kind(distance, Kind::Symbol) && !self.is(distance, "( ) , [ ]")
    }

    /// A `?` that `bind-params` fills, as opposed to PostgreSQL's operator in `tags ? 'new'`.
    pub fn is_mark(&self) -> bool {
        let before_value =
            self.get(1).is_some_and(|next| matches!(next.kind, Kind::Text | Kind::Template(_) | Kind::Parameter(_)));
        self.token().is("?") && !before_value && !self.is(1, "?")
    }

    pub fn cast(&self) -> Cast {
        let tests_null = self.is(1, "isnull notnull")
            || self.is(1, "is") && (self.is(2, "null") || self.is(2, "not") && self.is(3, "null"));
        let compared_with_number = |side: isize| {
            self.is(side, COMPARISONS) && self.has_kind(2 * side, Kind::Number) && !self.is_operator_symbol(-side)
        };
        if tests_null && !self.is_operator_symbol(-1) {
            Cast::Text
        } else if compared_with_number(1) || compared_with_number(-1) {
            Cast::NumericIfNumber
        } else {
            Cast::None
        }
    }

    /// As in `orders_{@year}`.
    fn is_part_of_word(&self) -> bool {
        let token = self.token();
        let touches = |other: &Token| {
            matches!(other.kind, Kind::Word | Kind::Number | Kind::Parameter(_))
                && (other.end() == token.start || other.start == token.end())
        };
        !matches!(token.kind, Kind::Template(_)) && [-1, 1].into_iter().filter_map(|side| self.get(side)).any(touches)
    }

    /// As in `order by {@column} desc`.
    fn is_whole_item(&self) -> bool {
        self.is(-1, "by ,") && !self.is_operator_symbol(1) && !self.is(1, OPERATOR_WORDS)
    }

    /// As in `order by name {@direction}`.
    fn follows_operand(&self) -> bool {
        let after_operator = self.is_operator_symbol(-1) || self.is(-1, OPERATOR_WORDS);
        !(after_operator || self.is(-1, LEADING_WORDS) || self.is(-1, ","))
    }
}
