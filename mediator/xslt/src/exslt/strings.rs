//! Splitting, replacing and padding.

use std::borrow::Cow;
use std::ops::Range;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};
use foldhash::HashSet;
use mediator_xml::output::QName;
use mediator_xpath::{Builder, Type, Value};

use super::common::text_node;
use super::{Function, Host, Outcome, check_length, node_set, nodes, string, uri};

/// Each token is two nodes, which are far larger than the one character that it may hold.
const MAX_TOKENS: usize = 1_000_000;

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("tokenize", 1..=2, Type::Nodes, tokenize),
    Function::new("split", 1..=2, Type::Nodes, |host, arguments| {
        tokens(host, arguments[0].to_text().split(&*text_or(arguments, 1, " ")))
    }),
    Function::new("replace", 3..=3, Type::Nodes, |host, arguments| {
        text_node(host, &replace(&arguments[0].to_text(), &texts(&arguments[1]), &texts(&arguments[2]))?)
    }),
    Function::new("concat", 1..=1, Type::String, |_, arguments| {
        let parts = nodes(&arguments[0])?.iter().map(|node| node.text());
        check_length(parts.clone().map(str::len).sum())?;
        string(parts.collect())
    }),
    Function::new("padding", 1..=2, Type::String, |_, arguments| {
        padding(arguments[0].to_double() as usize, &text_or(arguments, 1, " "))
    }),
    Function::new("align", 2..=3, Type::String, |_, arguments| {
        string(align(&arguments[0].to_text(), &arguments[1].to_text(), &text_or(arguments, 2, "left")))
    }),
    Function::new("encode-uri", 2..=3, Type::String, |_, arguments| {
        string(uri::encode(&arguments[0].to_text(), arguments[1].to_boolean(), &text_or(arguments, 2, "UTF-8"))?)
    }),
    Function::new("decode-uri", 1..=2, Type::String, |_, arguments| {
        string(uri::decode(&arguments[0].to_text(), &text_or(arguments, 1, "UTF-8"))?)
    }),
];

fn text_or<'v>(arguments: &'v [Value], index: usize, default: &'v str) -> Cow<'v, str> {
    arguments.get(index).map_or(default.into(), Value::to_text)
}

/// One for each node, or else just one.
fn texts<'v>(value: &'v Value) -> Vec<Cow<'v, str>> {
    match value {
        Value::Nodes(nodes) => nodes.iter().map(|node| node.text().into()).collect(),
        other => vec![other.to_text()],
    }
}

fn tokenize<'t>(host: &dyn Host<'t>, arguments: &[Value<'t>]) -> Outcome<'t> {
    let text = arguments[0].to_text();
    let delimiters: HashSet<char> = text_or(arguments, 1, " \t\r\n").chars().collect();
    if delimiters.is_empty() {
        return tokens(host, text.split(""));
    }
    tokens(host, text.split(|character| delimiters.contains(&character)))
}

/// A `token` element for each part that is not empty.
fn tokens<'t, 'p>(host: &dyn Host<'t>, parts: impl Iterator<Item = &'p str>) -> Outcome<'t> {
    let mut builder = Builder::new();
    for (index, part) in parts.filter(|part| !part.is_empty()).enumerate() {
        if index == MAX_TOKENS {
            return Err(format!("the string has more than {MAX_TOKENS} tokens"));
        }
        builder.start_element(QName { prefix: "", local: "token", namespace: "" });
        builder.text(part);
        builder.end_element();
    }
    node_set(host.keep(builder.finish().into())?.root().children())
}

/// As in libxslt, the longest match at each place wins, and nodes count by their text alone. An empty search string
/// matches between characters that nothing else replaces.
fn replace(text: &str, searches: &[Cow<str>], replacements: &[Cow<str>]) -> Result<String, String> {
    let replacement = |index: usize| replacements.get(index).map_or("", |replacement| replacement);
    let between = searches.iter().position(|search| search.is_empty()).map_or("", replacement);
    let mut result = String::new();
    let mut push = |part: &str| check_length(result.len() + part.len()).map(|()| result.push_str(part));
    let mut done = 0;
    let end = (text.len()..text.len(), usize::MAX);
    for (found, index) in matches(text, searches)?.into_iter().chain([end]) {
        let mut pieces = text[done..found.start].split_inclusive(|_| !between.is_empty());
        push(pieces.next().unwrap_or_default())?;
        pieces.flat_map(|piece| [between, piece]).try_for_each(&mut push)?;
        push(replacement(index))?;
        done = found.end;
    }
    Ok(result)
}

/// Where the search strings that are not empty occur, each time with the index of the one that does.
fn matches(text: &str, searches: &[Cow<str>]) -> Result<Vec<(Range<usize>, usize)>, String> {
    let candidates = searches.iter().map(|search| &**search).zip(0..);
    let (searches, indices): (Vec<&str>, Vec<usize>) =
        candidates.filter(|(search, _)| (1..=text.len()).contains(&search.len())).unzip();
    // Building an automaton takes longer than most searches for one string.
    if let [search] = searches[..] {
        return Ok(text.match_indices(search).map(|(at, _)| (at..at + search.len(), indices[0])).collect());
    }
    let automaton = AhoCorasick::builder()
        .match_kind(MatchKind::LeftmostLongest)
        .kind(Some(AhoCorasickKind::NoncontiguousNFA))
        .build(searches)
        .map_err(|error| error.to_string())?;
    Ok(automaton.find_iter(text).map(|found| (found.range(), indices[found.pattern().as_usize()])).collect())
}

fn padding<'t>(length: usize, filling: &str) -> Outcome<'t> {
    check_length(length)?;
    string(filling.chars().cycle().take(length).collect())
}

/// Lays the text over the padding, whose length the result has.
fn align(text: &str, padding: &str, alignment: &str) -> String {
    let (length, width) = (text.chars().count(), padding.chars().count());
    let before = match alignment {
        "right" => width.saturating_sub(length),
        "center" => width.saturating_sub(length) / 2,
        _ => 0,
    };
    padding.chars().take(before).chain(text.chars()).chain(padding.chars().skip(before + length)).take(width).collect()
}
