//! Applying the DTD of a trusted file: a stylesheet or a local document. Posted XML never comes here.

mod cursor;
mod declarations;
mod entities;
mod expand;
mod source;

use std::sync::Arc;

use mediator_diagnostic::{Diagnostic, Place};
use roxmltree::Document;

use crate::parse::parse_to_depth;
use crate::{Files, MAX_FILE_DEPTH, XmlError, stream};
use cursor::{CORRECT_THE_XML, Cursor, Fault};
use declarations::{AttributeType, Declarations};
use entities::Entities;
use expand::Expander;
use source::{Origin, Segment, Source};

/// A document with its entities expanded and its default attributes written in. One without a DTD is not copied.
///
/// Offsets are those of [`text`](Self::text), as the parsed document reports them.
#[derive(Debug)]
pub struct Flattened {
    text: Arc<String>,
    /// The document first.
    sources: Vec<Source>,
    /// In order. The first starts at 0.
    segments: Vec<Segment>,
    declarations: Declarations,
    warnings: Vec<Diagnostic>,
}

impl Flattened {
    pub fn read(location: &str, files: &dyn Files) -> Result<Self, Diagnostic> {
        let unreadable = |why| Diagnostic::error(Place::new(location, 1, 1), why, "check the file's name and place");
        Self::from_bytes(location, files.read(location).map_err(unreadable)?, files)
    }

    pub fn from_bytes(location: &str, bytes: Vec<u8>, files: &dyn Files) -> Result<Self, Diagnostic> {
        let document = Source::decode(location, bytes)?;
        let cursor = Cursor::in_file(document.text.clone(), 0);
        let mut entities = Entities::new(document, files);
        let (text, segments, declarations) =
            flatten(cursor, &mut entities).map_err(|fault| entities.diagnose(fault))?;
        Ok(Self { text, sources: entities.sources, segments, declarations, warnings: entities.warnings })
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn parse(&self) -> Result<Document<'_>, Diagnostic> {
        parse_to_depth(&self.text, MAX_FILE_DEPTH).map_err(|error| self.diagnose(error))
    }

    pub fn stream(&self, handler: &mut impl stream::Handler) -> Result<(), Diagnostic> {
        stream::read_to_depth(&self.text, MAX_FILE_DEPTH, handler).map_err(|error| self.diagnose(error))
    }

    fn diagnose(&self, error: XmlError) -> Diagnostic {
        let place = self.place(offset_of(&self.text, error.line, error.column));
        Diagnostic::error(place, error.message, CORRECT_THE_XML)
    }

    /// The place in the true file. The text of an internal entity is placed at the reference to it.
    pub fn place(&self, offset: usize) -> Place {
        let Segment { start, origin, is_copy } = self.segment(offset);
        self.sources[origin.source].place(origin.offset + if is_copy { offset - start } else { 0 })
    }

    /// The location of the document or external entity that holds the offset.
    pub fn base(&self, offset: usize) -> &str {
        &self.sources[self.segment(offset).origin.source].location
    }

    /// The offsets at which the base changes, starting with 0.
    pub fn bases(&self) -> impl Iterator<Item = (usize, &str)> {
        let runs = self.segments.chunk_by(|a, b| a.origin.source == b.origin.source);
        runs.map(|run| (run[0].start, self.sources[run[0].origin.source].location.as_str()))
    }

    /// Of every file that was read: the document, then the parts of its DTD and its external entities.
    pub fn locations(&self) -> impl Iterator<Item = &str> {
        self.sources.iter().map(|source| source.location.as_str())
    }

    /// Takes qualified names as they are written.
    pub fn is_id(&self, element: &str, attribute: &str) -> bool {
        let list = self.declarations.attributes.get(element);
        list.and_then(|list| list.types.get(attribute)) == Some(&AttributeType::Id)
    }

    pub fn has_ids(&self) -> bool {
        self.declarations.has_ids
    }

    /// Names and locations.
    pub fn unparsed_entities(&self) -> impl Iterator<Item = (&str, &str)> {
        self.declarations.unparsed.iter().map(|(name, location)| (name.as_str(), location.as_str()))
    }

    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    fn segment(&self, offset: usize) -> Segment {
        self.segments[self.segments.partition_point(|segment| segment.start <= offset) - 1]
    }
}

fn flatten(mut cursor: Cursor, entities: &mut Entities) -> Result<(Arc<String>, Vec<Segment>, Declarations), Fault> {
    cursor.skip_declaration()?;
    // The parser knows a declaration only by a space after `xml`.
    let has_plain_start = cursor.at == 0 || cursor.text.starts_with("<?xml ");
    let mut prolog = cursor.clone();
    cursor.skip_space();
    while cursor.skip_comment_or_instruction()? {
        cursor.skip_space();
    }
    prolog.end = cursor.at;
    let declarations = if cursor.rest().starts_with("<!DOCTYPE") {
        declarations::read(&mut cursor, entities)?
    } else if has_plain_start {
        let whole = Segment { start: 0, origin: Origin { source: 0, offset: 0 }, is_copy: true };
        return Ok((cursor.text, vec![whole], Declarations::default()));
    } else {
        Declarations::default()
    };
    let (text, segments) = Expander::new(entities, &declarations).run(prolog, cursor)?;
    Ok((Arc::new(text), segments, declarations))
}

fn offset_of(text: &str, line: u32, column: u32) -> usize {
    let start: usize = text.split_inclusive('\n').take(line.saturating_sub(1) as usize).map(str::len).sum();
    start + text[start..].chars().take(column.saturating_sub(1) as usize).map(char::len_utf8).sum::<usize>()
}
