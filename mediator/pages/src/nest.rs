//! `m:nest="address(street, city)"`: flat columns that stand together under one element.

use std::collections::HashSet;
use std::iter::Peekable;

const MAX_DEPTH: usize = 16;

#[derive(Debug, PartialEq)]
pub(crate) struct Group {
    pub name: String,
    pub members: Vec<Member>,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Member {
    Column(String),
    Group(Group),
}

/// The groups. Spaces or commas separate names, so a name that has one is written as its element's is.
pub(crate) fn parse(text: &str) -> Result<Vec<Group>, String> {
    let spaced = text.replace('(', " ( ").replace(')', " ) ").replace(',', " ");
    let mut words = spaced.split_whitespace().peekable();
    let members = members(&mut words, &mut HashSet::new(), 0)?;
    if words.next().is_some() {
        return Err("m:nest has a `)` too many".to_owned());
    }
    let group = |member| match member {
        Member::Group(group) => Ok(group),
        Member::Column(name) => Err(format!("in m:nest, `{name}` needs its columns in parentheses")),
    };
    members.into_iter().map(group).collect()
}

fn members<'a>(
    words: &mut Peekable<impl Iterator<Item = &'a str>>,
    columns: &mut HashSet<&'a str>,
    depth: usize,
) -> Result<Vec<Member>, String> {
    let mut found = Vec::new();
    while let Some(word) = words.next_if(|word| *word != ")") {
        let name = mediator_xml::unescape_name(word).into_owned();
        if word == "(" {
            return Err("m:nest has a `(` without a name before it".to_owned());
        } else if words.next_if_eq(&"(").is_none() {
            if !columns.insert(word) {
                return Err(format!("m:nest names the column `{name}` twice"));
            }
            found.push(Member::Column(name));
        } else if depth == MAX_DEPTH {
            return Err(format!("m:nest is deeper than {MAX_DEPTH} levels"));
        } else {
            let members = members(words, columns, depth + 1)?;
            if words.next().is_none() || members.is_empty() {
                return Err(format!("in m:nest, `{name}(` needs columns and then `)`"));
            }
            found.push(Member::Group(Group { name, members }));
        }
    }
    Ok(found)
}
