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
use crate::{Dialect, NodeRef, Value};

type Body = for<'t> fn(&Call<'_, 't>) -> Result<Value<'t>>;

#[derive(Debug)]
pub(crate) struct Function {
    pub name: &'static str,
    /// As shown to users. `?` marks one that is optional, and `…` any number more.
    parameters: &'static [&'static str],
    context: Context,
    pub may_give_number: bool,
    pub run: Body,
}

/// What a function reads of its context.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Context {
    Nothing,
    Node,
    NodeWithoutArguments,
    Position,
}

impl Function {
    const fn new(name: &'static str, parameters: &'static [&'static str], run: Body) -> Self {
        Self { name, parameters, context: Context::Nothing, may_give_number: false, run }
    }

    const fn numeric(name: &'static str, parameters: &'static [&'static str], run: Body) -> Self {
        Self { may_give_number: true, ..Self::new(name, parameters, run) }
    }

    const fn reading(self, context: Context) -> Self {
        Self { context, ..self }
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
        let node = self.context == Context::Node || self.context == Context::NodeWithoutArguments && arguments == 0;
        Uses { node, position: self.context == Context::Position }
    }
}

static COMMON: &[Function] = &[
    Function::numeric("last", &[], |call| Ok(call.integer(call.focus.size))).reading(Context::Position),
    Function::numeric("position", &[], |call| Ok(call.integer(call.focus.position))).reading(Context::Position),
    Function::numeric("count", &["nodes"], |call| Ok(call.integer(nodes::present(call)?))),
    Function::new("id", &["ids"], nodes::id).reading(Context::Node),
    Function::new("local-name", &["nodes?"], |call| nodes::name(call, |node| node.local_name().into()))
        .reading(Context::NodeWithoutArguments),
    Function::new("namespace-uri", &["nodes?"], |call| nodes::name(call, |node| node.namespace_uri().into()))
        .reading(Context::NodeWithoutArguments),
    Function::new("name", &["nodes?"], |call| nodes::name(call, NodeRef::qualified_name))
        .reading(Context::NodeWithoutArguments),
    Function::new("lang", &["language"], nodes::lang).reading(Context::Node),
    Function::new("string", &["value?"], |call| Ok(Value::String(call.value(0)?.into_text())))
        .reading(Context::NodeWithoutArguments),
    Function::new("concat", &["text", "text", "…"], strings::concat),
    Function::new("starts-with", &["text", "start"], |call| strings::test(call, |text, part| text.starts_with(part))),
    Function::new("contains", &["text", "part"], |call| strings::test(call, |text, part| text.contains(part))),
    Function::new("substring-before", &["text", "separator"], |call| strings::split(call, |before, _| before)),
    Function::new("substring-after", &["text", "separator"], |call| strings::split(call, |_, after| after)),
    Function::new("substring", &["text", "start", "length?"], strings::substring),
    Function::numeric("string-length", &["text?"], |call| Ok(call.integer(call.string(0)?.chars().count())))
        .reading(Context::NodeWithoutArguments),
    Function::new("normalize-space", &["text?"], strings::normalize_space).reading(Context::NodeWithoutArguments),
    Function::new("translate", &["text", "from", "to"], strings::translate),
    Function::new("boolean", &["value"], |call| Ok(Value::Boolean(call.boolean(0)?))),
    Function::new("not", &["value"], |call| Ok(Value::Boolean(!call.boolean(0)?))),
    Function::new("true", &[], |_| Ok(Value::Boolean(true))),
    Function::new("false", &[], |_| Ok(Value::Boolean(false))),
];

static STANDARD: &[Function] = &[
    Function::numeric("number", &["value?"], |call| Ok(Value::Double(call.double(0)?)))
        .reading(Context::NodeWithoutArguments),
    Function::numeric("sum", &["nodes"], numbers::sum_doubles),
    Function::numeric("floor", &["number"], |call| Ok(Value::Double(call.double(0)?.floor()))),
    Function::numeric("ceiling", &["number"], |call| Ok(Value::Double(call.double(0)?.ceil()))),
    Function::numeric("round", &["number"], |call| Ok(Value::Double(numbers::round_double(call.double(0)?)))),
];

static EXACT: &[Function] = &[
    Function::numeric("number", &["value?"], |call| Ok(Value::Decimal(call.exact(0, Value::into_decimal)?)))
        .reading(Context::NodeWithoutArguments),
    Function::numeric("sum", &["nodes"], numbers::sum),
    Function::numeric("floor", &["number"], |call| numbers::round(call, Rounding::Floor)),
    Function::numeric("ceiling", &["number"], |call| numbers::round(call, Rounding::Ceiling)),
    Function::numeric("round", &["number", "places?"], |call| numbers::round(call, Rounding::HalfToCeiling)),
    Function::numeric("round-half-away", &["number", "places?"], |call| numbers::round(call, Rounding::HalfFromZero)),
    Function::numeric("round-half-even", &["number", "places?"], |call| numbers::round(call, Rounding::HalfToEven)),
    Function::numeric("abs", &["number"], numbers::abs),
    Function::numeric("min", &["values", "…"], |call| numbers::extreme(call, std::cmp::Ordering::Less)),
    Function::numeric("max", &["values", "…"], |call| numbers::extreme(call, std::cmp::Ordering::Greater)),
    Function::new("exists", &["nodes"], |call| Ok(Value::Boolean(nodes::present(call)? > 0))),
    Function::new("empty", &["nodes"], |call| Ok(Value::Boolean(nodes::present(call)? == 0))),
    Function::new("ends-with", &["text", "end"], |call| strings::test(call, |text, part| text.ends_with(part))),
    Function::new("upper-case", &["text"], |call| call.built(call.string(0)?.to_uppercase())),
    Function::new("lower-case", &["text"], |call| call.built(call.string(0)?.to_lowercase())),
    Function::new("now", &[], |call| Ok(Value::Moment(time::now(call)?))),
    Function::new("today", &[], |call| Ok(Value::Moment(time::now(call)?.to_date()))),
    Function::new("date", &["value"], |call| Ok(Value::Moment(call.exact(0, Value::into_moment)?.to_date()))),
    Function::new("dateTime", &["value"], |call| Ok(Value::Moment(call.exact(0, Value::into_moment)?.to_date_time()))),
    Function::new("duration", &["text"], |call| Ok(Value::Duration(call.exact(0, Value::into_duration)?))),
    Function::numeric("days-between", &["from", "to"], time::days_between),
    Function::new("add-months", &["date", "months"], time::add_months),
    Function::numeric("year", &["date"], |call| time::part(call, |date| date.year())),
    Function::numeric("month", &["date"], |call| time::part(call, |date| date.month().into())),
    Function::numeric("day", &["date"], |call| time::part(call, |date| date.day().into())),
];
