//! Look-ups: a page that gives a field's options, or one that checks its value. The caller runs the pages.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::iter::successors;

use mediator_xml::{Element, Notes};

use crate::label;
use crate::node::{Input, Kind, Node, Options};
use crate::value::{Control, lead_options};

const MAX_LOOKUPS: usize = 100;
const ANNOTATIONS: [&str; 2] = ["options", "check"];

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Lookup {
    /// Under `pages/`.
    pub page: String,
    pub parameters: Vec<(String, String)>,
}

/// `stores.xsql?product={item/prod_id}&open=1`
pub(crate) struct Address<'a> {
    pub page: &'a str,
    pub parameters: Vec<(&'a str, &'a str)>,
}

impl<'a> Address<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let (page, query) = text.trim().split_once('?').unwrap_or((text.trim(), ""));
        let is_value = |value: &str| !reference(value).unwrap_or(value).contains(['{', '}']) && value != "{}";
        let pairs = query.split('&').filter(|pair| !pair.is_empty());
        let parameters = pairs.map(|pair| pair.split_once('=').filter(|(_, value)| is_value(value)));
        Some(Self { page: page.trim_start_matches('/'), parameters: parameters.collect::<Option<_>>()? })
    }

    /// Those of the other fields that it refers to.
    pub fn paths(self) -> impl Iterator<Item = &'a str> {
        self.parameters.into_iter().filter_map(|(_, value)| reference(value)).filter(|path| *path != ".")
    }
}

fn reference(value: &str) -> Option<&str> {
    value.strip_prefix('{')?.strip_suffix('}')
}

/// The values that addresses may refer to.
struct Values {
    by_name: HashMap<String, Referent>,
    /// The name of the one row of each optional group, or of its blank row while it is closed.
    only_rows: HashMap<String, String>,
}

struct Referent {
    clean: Option<String>,
    touched: bool,
}

impl Values {
    fn of(nodes: &[Node]) -> Self {
        let (mut by_name, mut only_rows) = (HashMap::new(), HashMap::new());
        let referent = |input: &Input| Referent { clean: input.clean.clone(), touched: input.touched };
        for node in nodes {
            node.visit(&mut |node| {
                by_name.extend(node.input().map(|input| (node.name.clone(), referent(input))));
                if let Kind::List { is_single: true, .. } = node.kind {
                    let mut wrappers = successors(node.children.first(), |wrapper| wrapper.children.first());
                    let row = wrappers.find(|row| !matches!(row.kind, Kind::Row { .. } | Kind::Blank { .. }));
                    only_rows.extend(row.map(|row| (node.name.clone(), row.name.clone())));
                }
            });
        }
        Self { by_name, only_rows }
    }

    /// `None` while a value that the page needs is blank or faulty.
    fn lookup(&self, name: &str, input: &Input, annotation: &str) -> Option<Lookup> {
        let address = Address::parse(input.details.notes.get(annotation)?)?;
        let parameter = |&(key, value): &(&str, &str)| {
            let value = match reference(value) {
                None => value.to_owned(),
                Some(".") => input.clean.clone()?,
                Some(path) => self.nearest(name, path)?.1.clean.clone()?,
            };
            Some((key.to_owned(), value))
        };
        let parameters = address.parameters.iter().map(parameter).collect::<Option<_>>()?;
        Some(Lookup { page: address.page.to_owned(), parameters })
    }

    /// The other fields that this one's addresses refer to.
    fn referents<'v>(&'v self, name: &'v str, input: &'v Input) -> impl Iterator<Item = (&'v String, &'v Referent)> {
        let addresses = ANNOTATIONS.into_iter().filter_map(|name| Address::parse(input.details.notes.get(name)?));
        addresses.flat_map(Address::paths).filter_map(move |path| self.nearest(name, path))
    }

    /// Whether the person answers for the value: they changed it, or what it must fit.
    fn is_in_question(&self, node: &Node) -> bool {
        let Some(input) = node.input().filter(|input| !node.readonly && !input.is_discarded) else { return false };
        input.touched || self.referents(&node.name, input).any(|(_, referent)| referent.touched)
    }

    fn nearest(&self, from: &str, path: &str) -> Option<(&String, &Referent)> {
        let scopes = from.rmatch_indices('/').map(|(at, _)| &from[..=at]).chain([""]);
        scopes.filter_map(|scope| self.by_name.get_key_value(&self.field_name(scope, path))).next()
    }

    /// A path need not number the row of an optional group, though a field's name does.
    fn field_name(&self, scope: &str, path: &str) -> String {
        let mut name = scope.to_owned();
        for step in path.split('/') {
            name += step;
            name = self.only_rows.get(&name).cloned().unwrap_or(name) + "/";
        }
        name.pop();
        name
    }
}

/// Marks the fields that the address of another field's look-up refers to.
pub(crate) fn mark_references(nodes: &mut [Node]) {
    let (values, mut referred) = (Values::of(nodes), HashSet::new());
    let mut collect = |node: &Node| {
        let Some(input) = node.input() else { return };
        referred.extend(values.referents(&node.name, input).map(|(name, _)| name.clone()));
    };
    nodes.iter().for_each(|node| node.visit(&mut collect));
    let mut mark = |node: &mut Node| {
        if let Kind::Field(input) = &mut node.kind {
            input.refreshes = referred.contains(&node.name);
        }
    };
    nodes.iter_mut().for_each(|node| node.visit_mut(&mut mark));
}

/// Those that judge what the person typed come first.
pub(crate) fn wanted(nodes: &[Node]) -> Vec<Lookup> {
    let (values, mut all) = (Values::of(nodes), Vec::new());
    for node in nodes {
        node.visit(&mut |node| {
            let Some(input) = node.input() else { return };
            all.extend(values.lookup(&node.name, input, "options").map(|lookup| (0, lookup)));
            let urgency = if values.is_in_question(node) { 1 } else { 2 };
            all.extend(values.lookup(&node.name, input, "check").map(|lookup| (urgency, lookup)));
        });
    }
    all.sort_by_key(|(urgency, _)| *urgency);
    let mut seen = HashSet::new();
    all.into_iter().map(|(_, lookup)| lookup).filter(|lookup| seen.insert(lookup.clone())).take(MAX_LOOKUPS).collect()
}

/// Returns the lists of options that the fields now refer to, and why some answers were of no use.
pub(crate) fn apply(nodes: &mut [Node], answers: &[(Lookup, Element)]) -> (Vec<Options>, BTreeSet<String>) {
    let (values, mut lists, mut unusable) = (Values::of(nodes), Lists::default(), BTreeSet::new());
    let answers: HashMap<_, _> = answers.iter().map(|(lookup, root)| (lookup, records(root))).collect();
    let mut answer = |node: &mut Node| {
        let is_in_question = values.is_in_question(node);
        let Kind::Field(input) = &mut node.kind else { return };
        let [options, check] = ANNOTATIONS.map(|annotation| values.lookup(&node.name, input, annotation));
        let mut fault = None;
        if let Some((records, lookup)) = options.and_then(|lookup| Some((answers.get(&lookup)?, lookup))) {
            match missing_column(records, &input.details.notes) {
                Some(name) => drop(unusable.insert(format!("`{}` has no column `{name}` for m:value", lookup.page))),
                None => fault = lists.offer(input, node.required, lookup, records).err(),
            }
        }
        if let Some(records) = check.and_then(|lookup| answers.get(&lookup)) {
            input.found = Some(records.first().map(|record| found(record, &input.details.notes)).unwrap_or_default());
            fault = fault.or(records.is_empty().then(|| format!("Nothing was found for “{:.80}”", input.value.trim())));
        }
        node.fault = node.fault.take().or(fault.filter(|_| is_in_question && input.clean.is_some()));
    };
    nodes.iter_mut().for_each(|node| node.visit_mut(&mut answer));
    (lists.options, unusable)
}

#[derive(Default)]
struct Lists {
    options: Vec<Options>,
    /// The label of each value, for each list.
    labels: Vec<HashMap<String, String>>,
    indices: HashMap<(Lookup, [Option<String>; 2]), usize>,
}

impl Lists {
    fn offer(&mut self, input: &mut Input, required: bool, lookup: Lookup, records: &[&Element]) -> Result<(), String> {
        let notes = &input.details.notes;
        let key = (lookup, ["value", "text"].map(|name| notes.get(name).map(str::to_owned)));
        let index = *self.indices.entry(key).or_insert_with(|| {
            let options: Options = records.iter().filter_map(|record| option(record, notes)).collect();
            self.labels.push(options.iter().cloned().collect());
            self.options.push(options);
            self.options.len() - 1
        });
        let offered = input.clean.as_ref().and_then(|clean| self.labels[index].get_key_value(clean));
        if let Some((value, label)) = offered {
            (input.value, input.text) = (value.clone(), label.clone());
        }
        input.control = if notes.get("control") == Some("radio") { Control::Radio } else { Control::Select };
        input.shared_options = Some(index);
        lead_options(input, offered.is_some(), required);
        offered.map(drop).ok_or_else(|| "Choose one of the options".into())
    }
}

/// The outermost elements that have fields with values, whatever wraps them.
fn records(element: &Element) -> Vec<&Element> {
    if columns(element).any(|column| !column.text().trim().is_empty()) {
        return vec![element];
    }
    element.elements().flat_map(records).collect()
}

fn columns(record: &Element) -> impl Iterator<Item = &Element> {
    record.elements().filter(|child| child.elements().next().is_none())
}

/// Sources differ in the case of their columns' names.
fn column<'e>(record: &'e Element, name: &str) -> Option<&'e Element> {
    columns(record).find(|column| column.name.local.eq_ignore_ascii_case(name))
}

fn missing_column<'n>(records: &[&Element], notes: &'n Notes) -> Option<&'n str> {
    let is_missing = |name: &&str| !records.is_empty() && records.iter().all(|record| column(record, name).is_none());
    notes.get("value").filter(is_missing)
}

fn texts<'e>(record: &'e Element, notes: &Notes) -> Option<Vec<&'e Element>> {
    Some(notes.get("text")?.split([' ', ',']).filter_map(|name| column(record, name)).collect())
}

fn option(record: &Element, notes: &Notes) -> Option<(String, String)> {
    let source = notes.get("value").map_or_else(|| columns(record).next(), |name| column(record, name))?;
    let value = source.text().trim().to_owned();
    let other = || columns(record).filter(|column| column.name != source.name).take(1).collect();
    let texts: Vec<_> = texts(record, notes).unwrap_or_else(other).into_iter().map(Element::text).collect();
    let label = if texts.is_empty() { value.clone() } else { texts.join(" · ") };
    (!value.is_empty()).then_some((value, label))
}

fn found(record: &Element, notes: &Notes) -> Vec<(String, String)> {
    let shown = texts(record, notes).unwrap_or_else(|| columns(record).collect());
    let items: Vec<_> =
        shown.into_iter().map(|column| (label(&column.name.local), column.text().into_owned())).collect();
    // No items would say that nothing was found.
    if items.is_empty() { vec![("Found".into(), "Yes".into())] } else { items }
}
