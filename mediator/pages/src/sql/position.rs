//! What the tokens around a parameter say about it: whether a value can stand there, and whether it has a type.

use super::SqlError;
use super::token::{Kind, Token};

const COMPARISONS: &str = "= == <> != < <= > >=";
const ARITHMETIC: &str = "+ - * / %";
/// Words that go on with an expression.
pub(super) const OPERATOR_WORDS: &str =
    "and or not is isnull notnull in between like ilike glob regexp match similar to escape at";
/// Other words that an expression can follow.
const LEADING_WORDS: &str = "case when then else from zone by rows range groups";

/// What a parameter needs where a database would infer no type for it, or too narrow a one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Cast {
    None,
    /// `{@p} is null`
    Text,
    /// `{@p} = 0`, which would otherwise take 32-bit integers only.
    NumericIfNumber,
    /// `count * {@p}`, which would otherwise take no fraction. SQLite needs it to divide by `2.0` as it is written.
    Operand,
    /// `limit {@p}`, where the databases disagree about NULL and negative numbers.
    RowCount {
        only_reads: bool,
    },
}

/// How a list of values can stand at a place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Room {
    One,
    /// `in ({@p[]})` and `array[{@p[]}]`
    Items,
    /// `= any({@p[]})`
    Array,
}

#[derive(Clone, Copy, PartialEq)]
enum Clause {
    /// Parentheses that hold no query, such as those of `extract(year from …)`.
    Expression,
    /// The brackets of `in (…)` or `array[…]`.
    List,
    /// A row of VALUES.
    Row,
    SelectList,
    Values,
    /// Any other clause.
    Query,
    From,
    /// ORDER BY, GROUP BY or PARTITION BY.
    Ordering,
}

/// Follows which clause the tokens of a query are in.
#[derive(Clone)]
pub(super) struct Clauses {
    current: Clause,
    enclosing: Vec<Clause>,
    /// The statement has tables, and so columns that a parameter could name.
    has_tables: bool,
}

impl Clauses {
    pub fn new(tokens: &[Token]) -> Self {
        let has_tables =
            !tokens[0].is("call") && tokens.iter().any(|token| token.is("from update into table index truncate"));
        Self { current: Clause::Query, enclosing: Vec::new(), has_tables }
    }

    pub fn depth(&self) -> usize {
        self.enclosing.len()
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
            let inner = match self.current {
                _ if at.is(-1, "in") || at.is(-1, "array") && token.is("[") => Clause::List,
                Clause::Values => Clause::Row,
                _ => Clause::Expression,
            };
            self.enclosing.push(std::mem::replace(&mut self.current, inner));
        } else if token.is(") ]") {
            self.current = self.enclosing.pop().unwrap_or(Clause::Query);
        } else if token.is("by") {
            self.current = Clause::Ordering;
        } else if token.is("from")
            && matches!(self.current, Clause::SelectList | Clause::Query)
            && !at.is(-1, "distinct")
        {
            self.current = Clause::From;
        } else if token.is("select") {
            self.current = Clause::SelectList;
        } else if token.is("values") {
            self.current = Clause::Values;
        } else if token.is("having limit offset fetch set returning conflict")
            || token.is("where") && self.current != Clause::Expression
        {
            self.current = Clause::Query;
        }
    }

    pub fn room(&self, at: &Around) -> Room {
        if self.current == Clause::List && at.is(-1, "( [ ,") && at.is(1, ") ] ,") {
            Room::Items
        } else if at.is(-2, "any all some") && at.is(-1, "(") && at.is(1, ") :") {
            Room::Array
        } else {
            Room::One
        }
    }

    pub fn ends_selected_item(&self, at: &Around) -> bool {
        (self.current == Clause::SelectList || at.is(-1, "as") && self.current != Clause::From)
            && (at.get(1).is_none() || at.is(1, ", ) from where union intersect except order limit"))
    }

    /// Whether a parameter with these `listed` values is meant as a value here, and not as SQL.
    pub fn is_plainly_value(&self, at: &Around, listed: &[String]) -> bool {
        let is_own_value = |distance| {
            at.get(distance).is_some_and(|token| {
                listed.iter().any(|value| token.text == format!("'{}'", value.replace('\'', "''")))
            })
        };
        let is_compared = at.is(-1, COMPARISONS)
            || at.is(-1, "like ilike glob between limit offset")
            || at.is(-1, "and") && at.is(-3, "between")
            || (at.is(1, COMPARISONS) || at.is(1, "when")) && is_own_value(2)
            || at.is(1, "in") && is_own_value(3)
            || at.is(1, "not") && at.is(2, "in") && is_own_value(4);
        let is_item = self.current == Clause::Row || self.room(at) != Room::One;
        (is_compared || is_item || !self.has_tables && at.index > 0) && self.check_value(at).is_ok()
    }

    /// Refuses a parameter where a bound value would be a syntax error or, worse, a constant that does nothing.
    pub fn check_value(&self, at: &Around) -> Result<(), SqlError> {
        let names_table = self.current == Clause::From && at.is(-1, "from ,") && !at.is(-2, "distinct");
        if at.tokens[0].is("do") || at.tokens[0].is("create") && at.is(-1, "as") {
            return Err(SqlError::new(
                "a parameter cannot be bound in a block of code",
                "pass it to a function or procedure",
            ));
        }
        if names_table
            || at.is(-1, "join table into update set as collate .")
            || at.is(1, ". (")
            || at.is_part_of_word()
        {
            return Err(as_name());
        }
        if self.current == Clause::Ordering && (at.is_whole_item() || at.follows_operand()) {
            return Err(SqlError::new(
                "a parameter is a value, so it cannot choose the order or the grouping",
                "list its values under the root: <m:parameter name=\"sort\" values=\"name, city desc\"/>",
            ));
        }
        if at.is(-1, "date time timestamp timestamptz interval") {
            return Err(SqlError::new(
                "a typed literal cannot hold a parameter",
                "write '{@name}' alone, or on PostgreSQL a cast, such as cast('{@name}' as date)",
            ));
        }
        Ok(())
    }
}

pub(super) fn as_name() -> SqlError {
    SqlError::new(
        "a parameter is a value, so it cannot be a name or part of one",
        "list its values with m:parameter; text goes in single quotes, as in '{@name}'",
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

    /// The `:` of Oracle's `:name` or `:1`, as opposed to one in `a::text`, `a[1:n]` or `json_object(k:v)`.
    pub fn starts_placeholder(&self) -> bool {
        let token = self.token();
        let is_name = |next: &Token| matches!(next.kind, Kind::Word | Kind::Number) && next.start == token.end();
        let ends_operand = |previous: &Token| match previous.kind {
            Kind::Word => previous.end() == token.start,
            Kind::Symbol => previous.is(") ] :"),
            _ => true,
        };
        let count = |bracket| self.tokens[..self.index].iter().filter(|token| token.is(bracket)).count();
        token.is(":")
            && self.get(1).is_some_and(is_name)
            && !self.get(-1).is_some_and(ends_operand)
            && count("[") == count("]")
    }

    pub fn cast(&self, only_reads: bool) -> Cast {
        let tests_null = self.is(1, "isnull notnull")
            || self.is(1, "is") && (self.is(2, "null") || self.is(2, "not") && self.is(3, "null"));
        let compared_with_number = |side: isize| {
            self.is(side, COMPARISONS) && self.has_kind(2 * side, Kind::Number) && !self.is_operator_symbol(-side)
        };
        if tests_null && !self.is_operator_symbol(-1) {
            Cast::Text
        } else if compared_with_number(1) || compared_with_number(-1) {
            Cast::NumericIfNumber
        } else if (self.is(-1, ARITHMETIC) || self.is(1, ARITHMETIC)) && !self.is(1, ":") {
            Cast::Operand
        } else if (self.is(-1, "limit offset") || self.is(-2, "fetch")) && !self.is_operator_symbol(1) {
            Cast::RowCount { only_reads }
        } else {
            Cast::None
        }
    }

    /// As in `orders_{@year}`.
    pub fn is_part_of_word(&self) -> bool {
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
