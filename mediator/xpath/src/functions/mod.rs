//! The function library.

mod call;
mod nodes;
mod numbers;
mod strings;
mod time;

pub(crate) use call::Call;

use crate::error::Result;
use crate::exact::Rounding;
use crate::syntax::Uses;
use crate::{Dialect, NodeRef, Type, Value, round_double};

type Body = for<'t> fn(&Call<'_, 't>) -> Result<Value<'t>>;

#[derive(Debug)]
pub(crate) struct Function {
    pub name: &'static str,
    /// As shown to users. `?` marks one that is optional, and `…` any number more.
    parameters: &'static [&'static str],
    reads: Uses,
    pub returns: Type,
    pub run: Body,
}

/// Whether XPath 1.0 has a function of this name.
pub fn is_core_function(name: &str) -> bool {
    Function::all(Dialect::Standard).any(|function| function.name == name)
}

impl Function {
    const fn new(name: &'static str, parameters: &'static [&'static str], returns: Type, run: Body) -> Self {
        Self { name, parameters, reads: Uses::NOTHING, returns, run }
    }

    const fn string(name: &'static str, parameters: &'static [&'static str], run: Body) -> Self {
        Self::new(name, parameters, Type::String, run)
    }

    const fn boolean(name: &'static str, parameters: &'static [&'static str], run: Body) -> Self {
        Self::new(name, parameters, Type::Boolean, run)
    }

    /// It gives a number, a date or a duration.
    const fn numeric(name: &'static str, parameters: &'static [&'static str], run: Body) -> Self {
        Self::new(name, parameters, Type::Number, run)
    }

    const fn reading(self, reads: Uses) -> Self {
        Self { reads, ..self }
    }

    pub fn all(dialect: Dialect) -> impl Iterator<Item = &'static Self> {
        COMMON.iter().chain(if dialect == Dialect::Exact { EXACT } else { STANDARD })
    }

    pub fn accepts(&self, arguments: usize) -> bool {
        let required = self.parameters.iter().filter(|parameter| !parameter.ends_with(['?', '…'])).count();
        arguments >= required && (arguments <= self.parameters.len() || self.parameters.last() == Some(&"…"))
    }

    pub fn signature(&self) -> String {
        format!("{}({})", self.name, self.parameters.join(", "))
    }

    pub fn uses(&self, arguments: usize) -> Uses {
        // A first argument that is left out is the context node.
        if arguments == 0 && !self.parameters.is_empty() { Uses::NODE } else { self.reads }
    }
}

static COMMON: &[Function] = &[
    Function::numeric("last", &[], |call| Ok(call.integer(call.focus.size))).reading(Uses::SIZE),
    Function::numeric("position", &[], |call| Ok(call.integer(call.focus.position))).reading(Uses::POSITION),
    Function::numeric("count", &["nodes"], |call| Ok(call.integer(nodes::present(call)?))),
    Function::new("id", &["ids"], Type::Nodes, nodes::id).reading(Uses::DOCUMENT),
    Function::string("local-name", &["nodes?"], |call| nodes::name(call, NodeRef::local_name)),
    Function::string("namespace-uri", &["nodes?"], |call| nodes::name(call, NodeRef::namespace_uri)),
    Function::string("name", &["nodes?"], |call| nodes::name(call, NodeRef::qualified_name)),
    Function::boolean("lang", &["language"], nodes::lang).reading(Uses::NODE),
    Function::string("string", &["value?"], |call| Ok(Value::String(call.text(0)?))),
    Function::string("concat", &["text", "text", "…"], strings::concat),
    Function::boolean("starts-with", &["text", "start"], |call| {
        strings::test(call, |text, part| text.starts_with(part))
    }),
    Function::boolean("contains", &["text", "part"], |call| strings::test(call, |text, part| text.contains(part))),
    Function::string("substring-before", &["text", "separator"], |call| {
        strings::split(call, |found, _| 0..found.start)
    }),
    Function::string("substring-after", &["text", "separator"], |call| {
        strings::split(call, |found, length| found.end..length)
    }),
    Function::string("substring", &["text", "start", "length?"], strings::substring),
    Function::numeric("string-length", &["text?"], |call| Ok(call.integer(call.string(0)?.chars().count()))),
    Function::string("normalize-space", &["text?"], strings::normalize_space),
    Function::string("translate", &["text", "from", "to"], strings::translate),
    Function::boolean("boolean", &["value"], |call| Ok(Value::Boolean(call.boolean(0)?))),
    Function::boolean("not", &["value"], |call| Ok(Value::Boolean(!call.boolean(0)?))),
    Function::boolean("true", &[], |_| Ok(Value::Boolean(true))),
    Function::boolean("false", &[], |_| Ok(Value::Boolean(false))),
];

static STANDARD: &[Function] = &[
    Function::numeric("number", &["value?"], |call| Ok(Value::Double(call.double(0)?))),
    Function::numeric("sum", &["nodes"], numbers::sum_doubles),
    Function::numeric("floor", &["number"], |call| Ok(Value::Double(call.double(0)?.floor()))),
    Function::numeric("ceiling", &["number"], |call| Ok(Value::Double(call.double(0)?.ceil()))),
    Function::numeric("round", &["number"], |call| Ok(Value::Double(round_double(call.double(0)?)))),
];

static EXACT: &[Function] = &[
    Function::numeric("number", &["value?"], |call| Ok(Value::Decimal(call.exact(0, Value::into_decimal)?))),
    Function::numeric("sum", &["nodes"], numbers::sum),
    Function::numeric("floor", &["number"], |call| numbers::round(call, Rounding::Floor)),
    Function::numeric("ceiling", &["number"], |call| numbers::round(call, Rounding::Ceiling)),
    Function::numeric("round", &["number", "places?"], |call| numbers::round(call, Rounding::HalfToCeiling)),
    Function::numeric("round-half-away", &["number", "places?"], |call| numbers::round(call, Rounding::HalfFromZero)),
    Function::numeric("round-half-even", &["number", "places?"], |call| numbers::round(call, Rounding::HalfToEven)),
    Function::numeric("abs", &["number"], numbers::abs),
    Function::numeric("min", &["values", "…"], |call| numbers::extreme(call, std::cmp::Ordering::Less)),
    Function::numeric("max", &["values", "…"], |call| numbers::extreme(call, std::cmp::Ordering::Greater)),
    Function::boolean("exists", &["nodes"], |call| Ok(Value::Boolean(nodes::present(call)? > 0))),
    Function::boolean("empty", &["nodes"], |call| Ok(Value::Boolean(nodes::present(call)? == 0))),
    Function::boolean("ends-with", &["text", "end"], |call| strings::test(call, |text, part| text.ends_with(part))),
    Function::string("upper-case", &["text"], |call| call.built(call.string(0)?.to_uppercase())),
    Function::string("lower-case", &["text"], |call| call.built(call.string(0)?.to_lowercase())),
    Function::numeric("now", &[], |call| Ok(Value::Moment(time::now(call)?))).reading(Uses::LOCALS),
    Function::numeric("today", &[], |call| Ok(Value::Moment(time::now(call)?.to_date()))).reading(Uses::LOCALS),
    Function::numeric("date", &["value"], |call| Ok(Value::Moment(call.exact(0, Value::into_moment)?.to_date()))),
    Function::numeric("dateTime", &["value"], |call| {
        Ok(Value::Moment(call.exact(0, Value::into_moment)?.to_date_time()))
    }),
    Function::numeric("duration", &["text"], |call| Ok(Value::Duration(call.exact(0, Value::into_duration)?))),
    Function::numeric("days-between", &["from", "to"], time::days_between),
    Function::numeric("add-months", &["date", "months"], time::add_months),
    Function::numeric("year", &["date"], |call| time::part(call, |date| date.year())),
    Function::numeric("month", &["date"], |call| time::part(call, |date| date.month().into())),
    Function::numeric("day", &["date"], |call| time::part(call, |date| date.day().into())),
];
