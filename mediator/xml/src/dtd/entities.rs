//! The declared entities, the files that they bring in, and the limits on expanding them.

use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;
use mediator_diagnostic::Diagnostic;

use super::cursor::{Cursor, Fault, Reference};
use super::source::{Origin, Source};
use crate::Files;
use crate::names::is_space;

/// Entities inside one another.
const MAX_NESTING: usize = 40;
/// Entities and default attributes may add this many bytes, and `GROWTH` times the size of the files.
const ALLOWANCE: usize = 10 << 20;
const GROWTH: usize = 10;
/// What a reference counts as besides its text, since expanding an empty entity takes time too.
const REFERENCE_COST: usize = 20;

pub(super) const SUPPLY_THE_FILE: &str = "keep a copy of the file, and give its path or map its URL to its folder";

pub(super) enum Definition {
    Internal(Arc<String>),
    /// The system identifier, and the source that it is relative to.
    External(String, usize),
    Unparsed,
}

pub(super) struct Entity {
    /// As it is referred to: `&name;` or `%name;`.
    reference: String,
    definition: Definition,
}

pub(super) struct Entities<'f> {
    files: &'f dyn Files,
    pub sources: Vec<Source>,
    pub warnings: Vec<Diagnostic>,
    /// By reference.
    declared: HashMap<String, Rc<Entity>>,
    /// Each file is read once, and starts after its text declaration.
    loaded: HashMap<String, Cursor>,
    /// The entities being expanded, outermost first.
    active: Vec<Rc<Entity>>,
    budget: usize,
    /// Why the first part of the DTD that was passed over could not be read.
    unread: Option<String>,
}

impl<'f> Entities<'f> {
    pub fn new(document: Source, files: &'f dyn Files) -> Self {
        Self {
            files,
            budget: ALLOWANCE + GROWTH * document.text.len(),
            sources: vec![document],
            warnings: Vec::new(),
            declared: HashMap::default(),
            loaded: HashMap::default(),
            active: Vec::new(),
            unread: None,
        }
    }

    pub fn diagnose(&self, Fault { origin, message, hint }: Fault) -> Diagnostic {
        Diagnostic::error(self.sources[origin.source].place(origin.offset), message, hint)
    }

    /// The first declaration binds. Tells whether this is it.
    pub fn declare(&mut self, reference: String, definition: Definition) -> bool {
        let is_first = !self.declared.contains_key(&reference);
        if is_first {
            self.declared.insert(reference.clone(), Rc::new(Entity { reference, definition }));
        }
        is_first
    }

    pub fn locate(&self, system: &str, source: usize) -> Result<String, String> {
        self.files.locate(system, &self.sources[source].location)
    }

    pub fn spend(&mut self, bytes: usize, origin: Origin) -> Result<(), Fault> {
        self.budget = self.budget.checked_sub(bytes).ok_or_else(|| {
            let limit = format!("{} MiB and {GROWTH} times the size of the files", ALLOWANCE >> 20);
            Fault::new(origin, format!("entities and default attributes add more than the limit of {limit}"))
                .hint("use fewer or shorter entities")
        })?;
        Ok(())
    }

    /// Starts on the text of the entity that `reference` names. Call [`leave`](Self::leave) at its end.
    ///
    /// A parameter entity that is not available counts as empty, as a DTD that cannot be read does.
    pub fn enter(&mut self, reference: &str, origin: Origin) -> Result<Cursor, Fault> {
        let is_parameter = reference.starts_with('%');
        let entity = match self.declared.get(reference) {
            Some(entity) => entity.clone(),
            None if is_parameter && self.unread.is_some() => {
                Rc::new(Entity { reference: reference.to_owned(), definition: Definition::Internal(Arc::default()) })
            }
            None => return Err(self.undeclared(reference, origin)),
        };
        let refuse = |problem: &str| Err(Fault::new(origin, format!("the entity `{}` {problem}", entity.reference)));
        if self.active.iter().any(|outer| Rc::ptr_eq(outer, &entity)) {
            return refuse("refers to itself");
        } else if self.active.len() == MAX_NESTING {
            return refuse(&format!("is nested deeper than the limit of {MAX_NESTING}"));
        }
        let cursor = match &entity.definition {
            Definition::Internal(text) => Cursor::in_entity(text.clone(), origin),
            Definition::External(system, source) if is_parameter => self.load_declarations(system, *source, origin)?,
            Definition::External(system, source) => {
                self.load(system, *source, origin)?.map_err(|why| Fault::new(origin, why).hint(SUPPLY_THE_FILE))?
            }
            Definition::Unparsed => return refuse("is unparsed, so only an attribute can name it"),
        };
        self.spend(REFERENCE_COST + cursor.rest().len(), origin)?;
        self.active.push(entity);
        Ok(cursor)
    }

    pub fn leave(&mut self) {
        self.active.pop();
    }

    fn undeclared(&self, reference: &str, origin: Origin) -> Fault {
        let message = format!("the entity `{reference}` is not declared");
        match &self.unread {
            Some(why) => {
                Fault::new(origin, format!("{message} in what was read of the DTD: {why}")).hint(SUPPLY_THE_FILE)
            }
            None => Fault::new(origin, message).hint("declare it in the DTD, or write the text that it stands for"),
        }
    }

    /// A part of the DTD. One that cannot be read is empty, with a warning.
    pub fn load_declarations(&mut self, system: &str, source: usize, origin: Origin) -> Result<Cursor, Fault> {
        Ok(self.load(system, source, origin)?.unwrap_or_else(|why| {
            if self.unread.is_none() {
                let message = format!("a part of the DTD is left out, with its entities and defaults: {why}");
                let place = self.sources[origin.source].place(origin.offset);
                self.warnings.push(Diagnostic::warning(place, message, SUPPLY_THE_FILE));
                self.unread = Some(why);
            }
            Cursor::in_entity(Arc::default(), origin)
        }))
    }

    /// The inner error tells why the file is not available.
    fn load(&mut self, system: &str, source: usize, origin: Origin) -> Result<Result<Cursor, String>, Fault> {
        self.spend(system.len(), origin)?;
        let location = match self.locate(system, source) {
            Ok(location) => location,
            Err(why) => return Ok(Err(why)),
        };
        if let Some(cursor) = self.loaded.get(&location) {
            return Ok(Ok(cursor.clone()));
        }
        let file = match self.files.read(&location) {
            Ok(bytes) => Source::decode(&location, bytes)
                .map_err(|error| Fault::new(origin, format!("{}: {}", error.place, error.message)))?,
            Err(why) => return Ok(Err(why)),
        };
        let mut cursor = Cursor::in_file(file.text.clone(), self.sources.len());
        self.budget += GROWTH * file.text.len();
        self.sources.push(file);
        cursor.skip_declaration()?;
        self.loaded.insert(location, cursor.clone());
        Ok(Ok(cursor))
    }

    /// Appends an entity's replacement text: characters and parameter entities are replaced, general entities stay.
    pub fn replacement_text(&mut self, mut literal: Cursor, out: &mut String) -> Result<(), Fault> {
        loop {
            out.push_str(literal.take_until(|c| matches!(c, '&' | '%')));
            let (Some(sign), start) = (literal.peek(), literal.at) else { return Ok(()) };
            match literal.reference()? {
                Reference::Character(c) => out.push(c),
                Reference::Entity(_) if sign == b'&' => out.push_str(&literal.text[start..literal.at]),
                Reference::Entity(_) => {
                    let inner = self.enter(&literal.text[start..literal.at], literal.origin_at(start))?;
                    self.replacement_text(inner, out)?;
                    self.leave();
                }
            }
        }
    }

    /// An attribute's value, normalised as section 3.3.3 of XML 1.0 says.
    pub fn attribute_value(&mut self, literal: Cursor, is_tokenized: bool) -> Result<String, Fault> {
        let mut value = String::new();
        self.append_value(literal, &mut value)?;
        if is_tokenized {
            value = value.split(' ').filter(|token| !token.is_empty()).collect::<Vec<_>>().join(" ");
        }
        Ok(value)
    }

    fn append_value(&mut self, mut literal: Cursor, out: &mut String) -> Result<(), Fault> {
        loop {
            out.push_str(literal.take_until(|c| matches!(c, '&' | '<') || is_space(c)));
            match literal.peek() {
                None => return Ok(()),
                Some(b'<') => return Err(Fault::new(literal.origin(), "write `&lt;` for `<` in an attribute's value")),
                Some(b'&') => self.append_reference(&mut literal, out)?,
                Some(_) => {
                    out.push(' ');
                    literal.at += 1;
                }
            }
        }
    }

    fn append_reference(&mut self, literal: &mut Cursor, out: &mut String) -> Result<(), Fault> {
        let (start, origin) = (literal.at, literal.origin());
        if let Some(c) = character(literal)? {
            out.push(c);
            return Ok(());
        }
        let reference = &literal.text[start..literal.at];
        if self.declared.get(reference).is_some_and(|entity| matches!(entity.definition, Definition::External(..))) {
            return Err(Fault::new(origin, format!("the external entity `{reference}` cannot stand in an attribute")));
        }
        let inner = self.enter(reference, origin)?;
        self.append_value(inner, out)?;
        self.leave();
        Ok(())
    }
}

/// Moves past a reference, and gives its character unless it is to an entity that needs a declaration.
pub(super) fn character(cursor: &mut Cursor) -> Result<Option<char>, Fault> {
    Ok(match cursor.reference()? {
        Reference::Character(c) => Some(c),
        Reference::Entity(name) => match &cursor.text[name] {
            "lt" => Some('<'),
            "gt" => Some('>'),
            "amp" => Some('&'),
            "apos" => Some('\''),
            "quot" => Some('"'),
            _ => None,
        },
    })
}
