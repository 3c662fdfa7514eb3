//! Indentation. Whether an element has mixed content is known only at its end, so line breaks are noted as the
//! output is written, withdrawn when text turns up, and put in last.

use std::ops::Range;

use super::Method;
use super::html::Kind;
use crate::names::is_space;

/// Deeper levels are not indented further, so that the output grows no faster than the tree.
const BREAK: &str = "\n                                                            ";

pub(super) struct Layout {
    /// HTML gets line breaks only, and only where a browser does not show them.
    is_html: bool,
    /// In order, offsets and how many bytes of `BREAK` go there.
    breaks: Vec<(usize, usize)>,
    bytes: usize,
    current: Level,
    outer: Vec<Level>,
}

/// An open element, or the document.
#[derive(Default)]
struct Level {
    /// The index of the first break in its content.
    first_break: usize,
    children: usize,
    /// Nothing is added to its content, at any depth.
    keeps_space: bool,
    /// White space at the ends of its content, and after it, is harmless.
    is_block: bool,
    /// White space between its children is harmless.
    hides_space: bool,
    /// White space after the last child is harmless.
    may_break: bool,
}

impl Layout {
    pub fn new(method: Method) -> Self {
        let is_html = method == Method::Html;
        let current = Level { hides_space: !is_html, ..Level::default() };
        Self { is_html, breaks: Vec::new(), bytes: 0, current, outer: Vec::new() }
    }

    /// How much the output will grow.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// An element, comment or instruction starts at `offset`.
    pub fn child(&mut self, offset: usize) {
        if self.current.may_break && !self.current.keeps_space {
            self.add(offset, self.outer.len());
        }
        self.current.children += 1;
        self.current.may_break = self.current.hides_space;
    }

    /// The child is an element.
    pub fn open(&mut self, html: Option<Kind>) {
        let is_block = !self.is_html || html.is_some_and(Kind::is_block);
        let is_verbatim = matches!(html, Some(Kind::Paragraph | Kind::Script | Kind::Opaque));
        let level = Level {
            first_break: self.breaks.len(),
            children: 0,
            keeps_space: is_verbatim || self.current.keeps_space,
            is_block,
            hides_space: !self.is_html || html == Some(Kind::Head),
            may_break: is_block,
        };
        self.outer.push(std::mem::replace(&mut self.current, level));
    }

    /// The end tag starts at `offset`.
    pub fn close(&mut self, offset: usize) {
        let Some(parent) = self.outer.pop() else { return };
        let level = std::mem::replace(&mut self.current, parent);
        self.current.may_break |= level.is_block;
        match level.children {
            _ if level.keeps_space || !level.is_block => {}
            0 => {}
            // `<td><a/></td>` stays on one line.
            1 if self.is_html => self.withdraw(level.first_break),
            _ => self.add(offset, self.outer.len()),
        }
    }

    #[inline]
    pub fn text(&mut self, text: &str) {
        if self.outer.is_empty() && text.chars().all(is_space) {
            self.current.may_break = false
        } else {
            self.keep_space()
        }
    }

    #[inline]
    pub fn keep_space(&mut self) {
        self.current.keeps_space = true;
        self.bytes -= self.breaks.drain(self.current.first_break..).map(|(_, length)| length).sum::<usize>();
    }

    /// Follows the removal of a child from the output, and withdraws the break after it.
    pub fn close_gap(&mut self, gap: Range<usize>) {
        for index in self.breaks.partition_point(|(offset, _)| *offset < gap.end)..self.breaks.len() {
            if self.breaks[index].0 == gap.end {
                self.withdraw(index);
            }
            self.breaks[index].0 -= gap.len();
        }
    }

    pub fn apply(mut self, text: String) -> String {
        self.child(text.len());
        let mut indented = String::with_capacity(text.len() + self.bytes);
        let mut copied = 0;
        for (offset, length) in self.breaks {
            indented.push_str(&text[copied..offset]);
            indented.push_str(&BREAK[..length]);
            copied = offset;
        }
        indented.push_str(&text[copied..]);
        indented
    }

    fn add(&mut self, offset: usize, depth: usize) {
        let length = if self.is_html { 1 } else { BREAK.len().min(1 + 2 * depth) };
        self.breaks.push((offset, length));
        self.bytes += length;
    }

    fn withdraw(&mut self, index: usize) {
        self.bytes -= std::mem::take(&mut self.breaks[index].1);
    }
}
