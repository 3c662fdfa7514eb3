//! Rewriting a document so that it means the same without its DTD.
//!
//! This pass checks only what the parser cannot see afterwards, such as that an entity's elements end within it.

use foldhash::HashSet;
use memchr::memchr3;

use super::cursor::{Cursor, Fault};
use super::declarations::{AttributeList, AttributeType, Declarations};
use super::entities::{Entities, character};
use super::source::{Origin, Segment};
use crate::escape_attribute;

pub(super) struct Expander<'a, 'f> {
    entities: &'a mut Entities<'f>,
    declarations: &'a Declarations,
    out: String,
    segments: Vec<Segment>,
    /// How many elements are open.
    depth: usize,
}

/// A cursor, and how much of its text has been written or replaced.
struct Input {
    cursor: Cursor,
    copied: usize,
}

impl<'a, 'f> Expander<'a, 'f> {
    pub fn new(entities: &'a mut Entities<'f>, declarations: &'a Declarations) -> Self {
        Self { entities, declarations, out: String::new(), segments: Vec::new(), depth: 0 }
    }

    /// Takes what comes before the DOCTYPE and what comes after it.
    pub fn run(mut self, prolog: Cursor, body: Cursor) -> Result<(String, Vec<Segment>), Fault> {
        let end = body.origin_at(body.end);
        self.out.reserve(body.text.len());
        self.content(prolog)?;
        self.content(body)?;
        self.mark(end, false);
        Ok((self.out, self.segments))
    }

    fn content(&mut self, cursor: Cursor) -> Result<(), Fault> {
        let outer_depth = self.depth;
        let mut input = Input { copied: cursor.at, cursor };
        while let Some(distance) = memchr3(b'<', b'&', b'\r', input.cursor.rest().as_bytes()) {
            input.cursor.at += distance;
            match input.cursor.peek() {
                Some(b'<') => self.markup(&mut input, outer_depth)?,
                Some(b'&') => self.reference(&mut input)?,
                // It came from a character reference, and the parser would take it for the end of a line.
                _ => {
                    input.cursor.at += 1;
                    let start = input.cursor.at - 1;
                    self.replace(&mut input, start);
                    self.out.push_str("&#13;");
                }
            }
        }
        self.copy(&input, input.cursor.end);
        Ok(())
    }

    fn markup(&mut self, input: &mut Input, outer_depth: usize) -> Result<(), Fault> {
        let cursor = &mut input.cursor;
        let origin = cursor.origin();
        if cursor.skip_between("</", ">")? {
            if self.depth == outer_depth {
                return Err(Fault::new(origin, "an end tag has no start tag in the same file or entity"));
            }
            self.depth -= 1;
        } else if !cursor.skip_comment_or_instruction()? && !cursor.skip_between("<![CDATA[", "]]>")? {
            self.start_tag(input)?;
        }
        Ok(())
    }

    fn reference(&mut self, input: &mut Input) -> Result<(), Fault> {
        let (start, origin, depth) = (input.cursor.at, input.cursor.origin(), self.depth);
        if character(&mut input.cursor)?.is_some() {
            return Ok(());
        } else if depth == 0 {
            return Err(Fault::new(origin, "an entity cannot be used outside the root element"));
        }
        self.replace(input, start);
        let reference = &input.cursor.text[start..input.cursor.at];
        let inner = self.entities.enter(reference, origin)?;
        self.guard_bracket();
        self.content(inner)?;
        self.guard_bracket();
        self.entities.leave();
        if self.depth != depth {
            return Err(Fault::new(origin, format!("an element that starts in `{reference}` does not end there")));
        }
        Ok(())
    }

    /// Text on both sides of an entity's edge must not join to form `]]>`.
    fn guard_bracket(&mut self) {
        if self.out.ends_with(']') {
            self.out.pop();
            self.out.push_str("&#93;");
        }
    }

    fn start_tag(&mut self, input: &mut Input) -> Result<(), Fault> {
        let text = input.cursor.text.clone();
        input.cursor.at += "<".len();
        let list = self.declarations.attributes.get(&text[input.cursor.name()?]);
        let with_defaults = list.filter(|list| !list.defaults.is_empty());
        let mut given = HashSet::default();
        loop {
            input.cursor.skip_space();
            if matches!(input.cursor.peek(), Some(b'>' | b'/')) {
                break;
            }
            let name = &text[input.cursor.name()?];
            given.extend(with_defaults.map(|_| name));
            let kind = list.and_then(|list| list.types.get(name));
            self.attribute_value(input, kind.is_some_and(|kind| *kind != AttributeType::Text))?;
        }
        if let Some(list) = with_defaults {
            self.add_defaults(input, list, &given)?;
        }
        self.depth += usize::from(!input.cursor.eat("/"));
        input.cursor.expect(">")
    }

    fn attribute_value(&mut self, input: &mut Input, is_tokenized: bool) -> Result<(), Fault> {
        input.cursor.skip_space();
        input.cursor.expect("=")?;
        input.cursor.skip_space();
        let start = input.cursor.at;
        let literal = input.cursor.literal()?;
        if is_tokenized || literal.rest().contains(['&', '\r']) {
            let value = self.entities.attribute_value(literal, is_tokenized)?;
            self.replace(input, start);
            self.write_value(&value);
        }
        Ok(())
    }

    fn add_defaults(&mut self, input: &mut Input, list: &AttributeList, given: &HashSet<&str>) -> Result<(), Fault> {
        self.replace(input, input.cursor.at);
        for (name, value) in list.defaults.iter().filter(|(name, _)| !given.contains(name.as_str())) {
            let before = self.out.len();
            self.out.extend([" ", name, "="]);
            self.write_value(value);
            self.entities.spend(self.out.len() - before, input.cursor.origin())?;
        }
        Ok(())
    }

    fn write_value(&mut self, value: &str) {
        self.out.push('"');
        escape_attribute(&mut self.out, value);
        self.out.push('"');
    }

    /// What is written next stands for the input from `start` up to the cursor.
    fn replace(&mut self, input: &mut Input, start: usize) {
        self.copy(input, start);
        self.mark(input.cursor.origin_at(start), false);
        input.copied = input.cursor.at;
    }

    fn copy(&mut self, Input { cursor, copied }: &Input, end: usize) {
        if *copied < end {
            self.mark(cursor.origin_at(*copied), cursor.is_in_file());
            self.out.push_str(&cursor.text[*copied..end]);
        }
    }

    fn mark(&mut self, origin: Origin, is_copy: bool) {
        self.segments.pop_if(|last| last.start == self.out.len());
        if is_copy || !self.segments.last().is_some_and(|last| !last.is_copy && last.origin == origin) {
            self.segments.push(Segment { start: self.out.len(), origin, is_copy });
        }
    }
}
