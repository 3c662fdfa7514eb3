//! Differences for people to read: single values at any depth, bounded in number and length.

use std::collections::BTreeMap;

use mediator_xml::{Element, Node, Shape};
use serde::{Deserialize, Serialize};

use crate::fields::same_text;

const MAX_DIFFERENCES: usize = 100;
const MAX_CHARACTERS: usize = 200;
const MAX_NAME_CHARACTERS: usize = 100;

/// How much of what two long values have in common stays in front of the place where they part.
const CONTEXT_CHARACTERS: usize = 20;

/// One value, before and after. Stored in histories, and so part of the repository's format.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Difference {
    /// Such as `approved`, `order/line[2]/quantity` or `order/@id`.
    pub path: String,
    /// `None` for what is absent or nil.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Differences {
    pub list: Vec<Difference>,
    /// There were more than are listed.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub truncated: bool,
}

impl Differences {
    pub fn between(name: &str, before: Option<&Element>, after: Option<&Element>, shape: Option<&Shape>) -> Self {
        let mut differences = Self::default();
        differences.add_element(name, before, after, shape);
        differences
    }

    pub fn is_empty(&self) -> bool {
        self.list.is_empty() && !self.truncated
    }

    /// Compares in the value's type, so `5.0` is `5.00`.
    pub fn add_value(&mut self, path: &str, before: Option<&str>, after: Option<&str>, shape: Option<&Shape>) {
        let (before, after) = match (before, after) {
            (None, None) => return,
            (Some(before), Some(after)) if same_text(before, after, shape) => return,
            (Some(before), Some(after)) => {
                let start = excerpt_start(before, after);
                (Some(excerpt(before, start)), Some(excerpt(after, start)))
            }
            _ => (before.map(|text| excerpt(text, 0)), after.map(|text| excerpt(text, 0))),
        };
        self.push(Difference { path: path.to_owned(), before, after });
    }

    pub fn add_element(
        &mut self,
        path: &str,
        before: Option<&Element>,
        after: Option<&Element>,
        shape: Option<&Shape>,
    ) {
        let [before, after] = [before, after].map(|side| side.filter(|element| !element.is_nil()));
        if self.truncated || before == after {
            return;
        }
        let is_group = !path.contains('/') || [before, after].into_iter().flatten().any(|e| e.elements().count() > 0);
        let [old, new] = [before, after].map(|side| side.map(own_text).filter(|text| !(is_group && text.is_empty())));
        self.add_value(path, old.as_deref(), new.as_deref(), shape);
        let attributes = [before, after]
            .map(|side| side.into_iter().flat_map(|e| &e.attributes).map(|a| (&*a.name.local, &*a.value)));
        for (name, [old, new]) in by_name(attributes) {
            let shape = shape.and_then(|shape| shape.attribute(name)).map(|field| field.shape);
            self.add_value(
                &format!("{path}/@{name:.MAX_NAME_CHARACTERS$}"),
                old.first().copied(),
                new.first().copied(),
                shape.as_ref(),
            );
        }
        let children =
            [before, after].map(|side| side.into_iter().flat_map(Element::elements).map(|e| (&*e.name.local, e)));
        for (name, [old, new]) in by_name(children) {
            self.add_occurrences(path, name, &old, &new, shape);
        }
    }

    /// Leaves out the rows that both lists end with, so that adding or removing one does not change all after it.
    fn add_occurrences(&mut self, path: &str, name: &str, old: &[&Element], new: &[&Element], parent: Option<&Shape>) {
        let count = old.len().max(new.len());
        let leading = old.iter().zip(new).take_while(|(a, b)| a == b).count();
        let (old, new) = (&old[leading..], &new[leading..]);
        let trailing = old.iter().rev().zip(new.iter().rev()).take_while(|(a, b)| a == b).count();
        let (old, new) = (&old[..old.len() - trailing], &new[..new.len() - trailing]);
        for index in 0..old.len().max(new.len()) {
            if self.truncated {
                return;
            }
            let (path, shape) = child_path(path, parent, name, leading + index + 1, count);
            self.add_element(&path, old.get(index).copied(), new.get(index).copied(), shape.as_ref());
        }
    }

    /// Adds what happened next. A value that changes again keeps its one entry, so that a loop does not fill the list.
    pub fn follow_with(&mut self, later: Differences) {
        for next in later.list {
            let continues = |earlier: &Difference| earlier.after.is_some() && earlier.after == next.before;
            match self.list.iter_mut().rfind(|earlier| earlier.path == next.path) {
                Some(earlier) if continues(earlier) && earlier.before != next.after => earlier.after = next.after,
                _ => self.push(next),
            }
        }
        self.truncated |= later.truncated;
    }

    fn push(&mut self, difference: Difference) {
        if self.list.len() < MAX_DIFFERENCES {
            self.list.push(difference);
        } else {
            self.truncated = true;
        }
    }
}

/// The path and type of the child at `position`, counted from 1, among `count` of its name.
pub fn child_path(
    path: &str,
    parent: Option<&Shape>,
    name: &str,
    position: usize,
    count: usize,
) -> (String, Option<Shape>) {
    let field = parent.and_then(|parent| parent.field(name));
    let repeats = count > 1 || field.as_ref().is_some_and(|field| field.repeats);
    // Each path below it repeats the name, which without a schema may be of any length.
    let path = format!("{path}/{name:.MAX_NAME_CHARACTERS$}");
    let path = if repeats { format!("{path}[{position}]") } else { path };
    (path, field.map(|field| field.shape))
}

/// Each side's items under each name, with the names in the order that they first occur.
fn by_name<'a, T>(sides: [impl Iterator<Item = (&'a str, T)>; 2]) -> Vec<(&'a str, [Vec<T>; 2])> {
    let (mut groups, mut places) = (Vec::new(), BTreeMap::new());
    for (side, items) in sides.into_iter().enumerate() {
        for (name, item) in items {
            let place = *places.entry(name).or_insert_with(|| {
                groups.push((name, [Vec::new(), Vec::new()]));
                groups.len() - 1
            });
            groups[place].1[side].push(item);
        }
    }
    groups
}

fn own_text(element: &Element) -> String {
    let texts = element.children.iter().filter_map(|node| match node {
        Node::Text(text) => Some(text.as_str()),
        Node::Element(_) => None,
    });
    texts.collect()
}

/// How many characters of two values to skip, so that their excerpts show where they part.
fn excerpt_start(a: &str, b: &str) -> usize {
    let common = a.chars().zip(b.chars()).take_while(|(a, b)| a == b).count();
    let is_long = |text: &str| text.chars().nth(MAX_CHARACTERS).is_some();
    if is_long(a) || is_long(b) { common.saturating_sub(CONTEXT_CHARACTERS) } else { 0 }
}

fn excerpt(text: &str, start: usize) -> String {
    let mut rest = text.chars().skip(start);
    let mut excerpt = String::from(if start > 0 { "…" } else { "" });
    excerpt.extend(rest.by_ref().take(MAX_CHARACTERS));
    excerpt.extend(rest.next().map(|_| '…'));
    excerpt
}

#[cfg(test)]
mod tests {
    use super::*;

    fn listed(differences: &Differences) -> Vec<String> {
        let side = |value: &Option<String>| value.clone().unwrap_or("-".into());
        differences.list.iter().map(|d| format!("{} {}>{}", d.path, side(&d.before), side(&d.after))).collect()
    }

    fn between(before: &str, after: &str) -> Differences {
        let [before, after] = [before, after].map(|text| Element::parse(text).unwrap());
        Differences::between("d", Some(&before), Some(&after), None)
    }

    #[test]
    fn values_are_named_at_any_depth() {
        let differences = between(
            "<d id='1'><z>1</z><gone/><g><a>x</a><b>same</b></g></d>",
            "<d id='2'><z>2</z><g><a>y</a><b>same</b></g><new><n k='v'>3</n></new></d>",
        );
        assert_eq!(
            listed(&differences),
            ["d/@id 1>2", "d/z 1>2", "d/gone >-", "d/g/a x>y", "d/new/n ->3", "d/new/n/@k ->v"]
        );
    }

    #[test]
    fn one_row_more_or_less_is_one_difference() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let rows: Vec<_> = (0..random.usize(2..300)).map(|n| format!("<r><n>{n}</n></r>")).collect();
            let (mut fewer, index) = (rows.clone(), random.usize(..rows.len()));
            fewer.remove(index);
            let [all, fewer] = [rows, fewer].map(|rows| format!("<d>{}</d>", rows.concat()));
            assert_eq!(listed(&between(&all, &fewer)), [format!("d/r[{}]/n {index}>-", index + 1)]);
            assert_eq!(listed(&between(&fewer, &all)), [format!("d/r[{}]/n ->{index}", index + 1)]);
        }
    }

    #[test]
    fn a_huge_change_is_cut_short() {
        let differences = between("<d/>", &format!("<d>{}</d>", "<r>1</r>".repeat(10_000)));
        assert_eq!((differences.list.len(), differences.truncated), (MAX_DIFFERENCES, true));

        let differences = between("<d/>", &format!("<d><{}/></d>", "n".repeat(10_000)));
        assert_eq!(listed(&differences), [format!("d/{} ->", "n".repeat(MAX_NAME_CHARACTERS))]);

        let text = |middle| format!("<d>{0}{middle}{0}</d>", "é".repeat(5_000));
        let shown = |middle| format!("…{}{middle}{}…", "é".repeat(20), "é".repeat(179));
        assert_eq!(listed(&between(&text("a"), &text("b"))), [format!("d {}>{}", shown("a"), shown("b"))]);
    }

    #[test]
    fn a_value_that_changes_again_keeps_one_entry() {
        let mut differences = between("<d><n>0</n></d>", "<d><n>1</n></d>");
        differences.follow_with(between("<d><n>1</n></d>", "<d><n>2</n><m>5</m></d>"));
        assert_eq!(listed(&differences), ["d/n 0>2", "d/m ->5"]);
    }
}
