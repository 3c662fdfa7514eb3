//! Reading a DTD. Nothing is validated, so of elements and notations only the extent of the declaration matters.

use std::sync::Arc;

use foldhash::HashMap;

use super::cursor::{Cursor, Fault, starts_name};
use super::entities::{Definition, Entities};
use super::source::Origin;
use crate::names::is_space;

/// What a DTD says besides its parsed entities.
#[derive(Debug, Default)]
pub(super) struct Declarations {
    /// By the element's qualified name.
    pub attributes: HashMap<String, AttributeList>,
    pub has_ids: bool,
    /// Names and locations.
    pub unparsed: Vec<(String, String)>,
}

#[derive(Debug, Default)]
pub(super) struct AttributeList {
    pub types: HashMap<String, AttributeType>,
    /// Names and values.
    pub defaults: Vec<(String, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum AttributeType {
    Text,
    Id,
    Tokens,
}

/// Moves `document` past the DOCTYPE that it is at, and reads both subsets.
pub(super) fn read(document: &mut Cursor, entities: &mut Entities) -> Result<Declarations, Fault> {
    let origin = document.origin();
    let declarations = Declarations::default();
    let mut reader = Reader { entities, cursor: document.clone(), outer: Vec::new(), sections: 0, declarations };
    reader.cursor.expect("<!DOCTYPE")?;
    reader.name()?;
    let system = reader.external_id()?;
    if reader.eat("[")? {
        reader.subset()?;
        reader.cursor.expect("]")?;
    }
    reader.expect(">")?;
    if !reader.outer.is_empty() {
        return Err(Fault::new(reader.cursor.origin(), "the DOCTYPE ends inside a parameter entity"));
    }
    document.at = reader.cursor.at;
    if let Some(system) = system {
        reader.cursor = reader.entities.load_declarations(&system, origin.source, origin)?;
        reader.subset()?;
        if reader.cursor.peek().is_some() {
            return Err(reader.cursor.expected("a declaration"));
        }
    }
    Ok(reader.declarations)
}

struct Reader<'a, 'f> {
    entities: &'a mut Entities<'f>,
    cursor: Cursor,
    /// Where to go on after each open parameter entity.
    outer: Vec<Cursor>,
    /// How many INCLUDE sections are open.
    sections: usize,
    declarations: Declarations,
}

impl Reader<'_, '_> {
    /// Moves to the next token, into and out of parameter entities. No token spans the edge of one.
    fn advance(&mut self) -> Result<(), Fault> {
        loop {
            self.cursor.skip_space();
            if self.cursor.rest().strip_prefix('%').is_some_and(|rest| rest.starts_with(starts_name)) {
                let (start, origin) = (self.cursor.at, self.cursor.origin());
                self.cursor.reference()?;
                let inner = self.entities.enter(&self.cursor.text[start..self.cursor.at], origin)?;
                self.outer.push(std::mem::replace(&mut self.cursor, inner));
            } else if let Some(outer) = self.outer.pop_if(|_| self.cursor.peek().is_none()) {
                self.cursor = outer;
                self.entities.leave();
            } else {
                return Ok(());
            }
        }
    }

    fn eat(&mut self, word: &str) -> Result<bool, Fault> {
        self.advance()?;
        Ok(self.cursor.eat(word))
    }

    fn expect(&mut self, word: &str) -> Result<(), Fault> {
        self.advance()?;
        self.cursor.expect(word)
    }

    fn name(&mut self) -> Result<String, Fault> {
        self.advance()?;
        let name = self.cursor.name()?;
        Ok(self.cursor.text[name].to_owned())
    }

    fn literal(&mut self) -> Result<Cursor, Fault> {
        self.advance()?;
        self.cursor.literal()
    }

    /// Reads declarations up to the first thing that is none.
    fn subset(&mut self) -> Result<(), Fault> {
        loop {
            self.advance()?;
            let origin = self.cursor.origin();
            if self.cursor.eat("<!ENTITY") {
                self.entity(origin)?;
            } else if self.cursor.eat("<!ATTLIST") {
                self.attribute_list()?;
            } else if self.cursor.eat("<!ELEMENT") || self.cursor.eat("<!NOTATION") {
                self.skip_past(">")?;
            } else if self.cursor.eat("<![") {
                self.conditional_section(origin)?;
            } else if self.sections > 0 && self.cursor.eat("]]>") {
                self.sections -= 1;
            } else if !self.cursor.skip_comment_or_instruction()? {
                let is_at_end = self.sections == 0 && matches!(self.cursor.peek(), None | Some(b']'));
                let wanted = if self.sections > 0 { "a declaration or `]]>`" } else { "a declaration" };
                return if is_at_end { Ok(()) } else { Err(self.cursor.expected(wanted)) };
            }
        }
    }

    /// Passes over tokens and literals up to and including `closing`, which is `>` or `)`.
    fn skip_past(&mut self, closing: &str) -> Result<(), Fault> {
        while !self.eat(closing)? {
            if matches!(self.cursor.peek(), Some(b'"' | b'\'')) {
                self.cursor.literal()?;
            } else if !self.cursor.eat(")")
                && self.cursor.take_until(|c| is_space(c) || matches!(c, '<' | '>' | ')' | '%' | '"' | '\'')).is_empty()
            {
                return Err(self.cursor.expected(&format!("`{closing}`")));
            }
        }
        Ok(())
    }

    fn conditional_section(&mut self, origin: Origin) -> Result<(), Fault> {
        if self.eat("INCLUDE")? {
            self.sections += 1;
            return self.expect("[");
        } else if !self.eat("IGNORE")? {
            return Err(self.cursor.expected("INCLUDE or IGNORE"));
        }
        self.expect("[")?;
        let mut depth = 1_usize;
        while depth > 0 {
            self.cursor.take_until(|c| matches!(c, '<' | ']'));
            if self.cursor.eat("<![") {
                depth += 1;
            } else if self.cursor.eat("]]>") {
                depth -= 1;
            } else if !self.cursor.eat("<") && !self.cursor.eat("]") {
                return Err(Fault::new(origin, "the IGNORE section is not closed by `]]>`"));
            }
        }
        Ok(())
    }

    /// The system identifier, if an external identifier is next.
    fn external_id(&mut self) -> Result<Option<String>, Fault> {
        if self.eat("PUBLIC")? {
            self.literal()?;
        } else if !self.eat("SYSTEM")? {
            return Ok(None);
        }
        Ok(Some(self.literal()?.rest().to_owned()))
    }

    fn entity(&mut self, origin: Origin) -> Result<(), Fault> {
        let sign = if self.eat("%")? { '%' } else { '&' };
        let name = self.name()?;
        let reference = format!("{sign}{name};");
        match self.external_id()? {
            Some(system) if sign == '&' && self.eat("NDATA")? => {
                self.name()?;
                if self.entities.declare(reference, Definition::Unparsed) {
                    // It is never read, so it may be anywhere.
                    let location = self.entities.locate(&system, origin.source).unwrap_or(system);
                    self.declarations.unparsed.push((name, location));
                }
            }
            Some(system) => _ = self.entities.declare(reference, Definition::External(system, origin.source)),
            None => {
                let (literal, mut text) = (self.literal()?, String::new());
                self.entities.replacement_text(literal, &mut text)?;
                self.entities.declare(reference, Definition::Internal(Arc::new(text)));
            }
        }
        self.expect(">")
    }

    fn attribute_list(&mut self) -> Result<(), Fault> {
        let element = self.name()?;
        let mut list = self.declarations.attributes.remove(&element).unwrap_or_default();
        while !self.eat(">")? {
            let (name, kind) = (self.name()?, self.attribute_type()?);
            let default = self.attribute_default(kind)?;
            // The first declaration binds.
            if !list.types.contains_key(&name) {
                list.defaults.extend(default.map(|value| (name.clone(), value)));
                list.types.insert(name, kind);
                self.declarations.has_ids |= kind == AttributeType::Id;
            }
        }
        self.declarations.attributes.insert(element, list);
        Ok(())
    }

    fn attribute_type(&mut self) -> Result<AttributeType, Fault> {
        if self.eat("NOTATION")? || self.cursor.peek() == Some(b'(') {
            self.expect("(")?;
            return self.skip_past(")").map(|()| AttributeType::Tokens);
        }
        let origin = self.cursor.origin();
        match self.name()?.as_str() {
            "CDATA" => Ok(AttributeType::Text),
            "ID" => Ok(AttributeType::Id),
            "IDREF" | "IDREFS" | "ENTITY" | "ENTITIES" | "NMTOKEN" | "NMTOKENS" => Ok(AttributeType::Tokens),
            other => Err(Fault::new(origin, format!("`{other}` is not a type of attribute, such as CDATA or ID"))),
        }
    }

    fn attribute_default(&mut self, kind: AttributeType) -> Result<Option<String>, Fault> {
        if self.eat("#REQUIRED")? || self.eat("#IMPLIED")? {
            return Ok(None);
        }
        self.eat("#FIXED")?;
        let literal = self.literal()?;
        self.entities.attribute_value(literal, kind != AttributeType::Text).map(Some)
    }
}
