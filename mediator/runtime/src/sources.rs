//! The app's sources and collections as they are configured now, and the engine's pulls and pushes on them.

use std::collections::BTreeMap;

use mediator_app::Config;
use mediator_document::{Conflict, Document, OnConflict, changed_fields, merge};
use mediator_engine::{Fault, Locator, Pull, Write, WriteKind};
use mediator_sources::{Collection, ErrorKind, Source, SourceError, Transaction, receipts};
use mediator_xml::{Element, Invalid, Node, Shape};
use tokio::sync::OnceCell;

use crate::error::{Code, Error};

pub(crate) struct Sources {
    /// Each with whether its receipts table is known to exist.
    by_name: BTreeMap<String, (Source, OnceCell<()>)>,
    collections: BTreeMap<String, Collection>,
}

/// Why a pull or a push did not happen.
pub(crate) enum Failure {
    Source(SourceError),
    Missing(String),
    /// An insert met a row that is there already.
    Taken(SourceError),
    Conflict {
        document: String,
        theirs: Element,
        fields: Vec<Conflict>,
    },
    Invalid(Invalid),
}

impl From<SourceError> for Failure {
    fn from(error: SourceError) -> Self {
        Failure::Source(error)
    }
}

impl Failure {
    /// For a script. `retry_at` applies if the source was merely out of reach.
    pub fn into_fault(self, retry_at: i64) -> Fault {
        match self {
            Failure::Source(error) => {
                let retry_at = error.is_transient().then_some(retry_at);
                Fault::source_failure(Error::from(error).message, retry_at)
            }
            Failure::Missing(message) => Fault::missing_original(message),
            Failure::Invalid(invalid) => invalid.into(),
            conflict @ (Failure::Taken(_) | Failure::Conflict { .. }) => {
                Fault::push_conflict(Error::from(conflict).message)
            }
        }
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Source(error) | Failure::Taken(error) => error.into(),
            Failure::Missing(message) => Error::new(Code::MissingOriginal, message),
            Failure::Invalid(invalid) => Error::new(Code::Invalid, invalid.to_string()),
            Failure::Conflict { document, fields, .. } => Error::conflict(&document, &fields),
        }
    }
}

/// An instance that started under an earlier script may name what the configuration has since dropped.
fn unconfigured(kind: &str, name: &str) -> SourceError {
    SourceError::new(ErrorKind::Other, name, format!("the app no longer has this {kind}"))
}

fn missing(document: &str, collection: &str, key: &str) -> Failure {
    Failure::Missing(format!("the collection `{collection}` has no original for `{document}` with the key `{key}`"))
}

fn key_of(collection: &Collection, root: &Element) -> Result<String, SourceError> {
    let lacking = || format!("`{}` lacks the key of its collection", root.name.local);
    collection.key_of(root).ok_or_else(|| SourceError::new(ErrorKind::Other, collection.source().name(), lacking()))
}

impl Sources {
    pub fn open(config: &Config) -> Result<Self, SourceError> {
        let mut sources = Self { by_name: BTreeMap::new(), collections: BTreeMap::new() };
        for (name, settings) in &config.sources {
            sources.by_name.insert(name.clone(), (Source::open(settings)?, OnceCell::new()));
        }
        for (name, settings) in &config.collections {
            let collection = Collection::new(sources.get(&settings.source)?.clone(), &settings.table, &settings.key);
            sources.collections.insert(name.clone(), collection);
        }
        Ok(sources)
    }

    pub fn get(&self, name: &str) -> Result<&Source, SourceError> {
        self.by_name.get(name).map(|(source, _)| source).ok_or_else(|| unconfigured("source", name))
    }

    /// A source that a step can write to: one that uses receipts has its table.
    pub async fn writable(&self, name: &str) -> Result<&Source, SourceError> {
        let (source, prepared) = self.by_name.get(name).ok_or_else(|| unconfigured("source", name))?;
        if source.uses_receipts() && !prepared.initialized() {
            // Not `get_or_try_init`, which would make callers queue behind a source that is down.
            Box::pin(receipts::ensure_table(source)).await?;
            prepared.set(()).ok();
        }
        Ok(source)
    }

    /// The sources that are known to hold a receipts table.
    pub fn with_receipts(&self) -> impl Iterator<Item = &Source> {
        self.by_name.values().filter(|(_, prepared)| prepared.initialized()).map(|(source, _)| source)
    }

    fn collection(&self, name: &str) -> Result<&Collection, SourceError> {
        self.collections.get(name).ok_or_else(|| unconfigured("collection", name))
    }

    pub fn source_of(&self, collection: &str) -> Result<&str, SourceError> {
        Ok(self.collection(collection)?.source().name())
    }

    /// Reads an original. With a transaction, it stays locked until that ends.
    pub async fn pull(&self, pull: &Pull, transaction: Option<&mut Transaction>) -> Result<Element, Failure> {
        let collection = self.collection(&pull.collection)?;
        let key = match &pull.locator {
            Locator::Key(key) => key.clone(),
            Locator::Copy(copy) => key_of(collection, copy.root())?,
        };
        let row = match transaction {
            Some(transaction) => collection.select_for_update(transaction, &key, pull.shape.as_ref()).await?,
            None => collection.select(&key, pull.shape.as_ref()).await?,
        };
        row.ok_or_else(|| missing(&pull.document, &pull.collection, &key))
    }

    /// Makes a write, and tells it what was stored. `locked` says that its base was read in this transaction.
    pub async fn push(&self, transaction: &mut Transaction, write: &mut Write, locked: bool) -> Result<(), Failure> {
        let collection = self.collection(&write.collection)?;
        let (base, mine) = match write.kind.clone() {
            WriteKind::Insert { mine } => {
                let stored =
                    insert(collection, transaction, &write.document, mine.root(), write.shape.as_ref()).await?;
                return write.stored(None, stored).map_err(Failure::Invalid);
            }
            WriteKind::Update { base, mine } => (base, Some(mine)),
            WriteKind::Delete { base } => (base, None),
        };
        let (key, shape) = (key_of(collection, base.root())?, write.shape.as_ref());
        let found = if locked {
            Some(base.root().clone())
        } else {
            collection.select_for_update(transaction, &key, shape).await?
        };
        let existed = found.is_some();
        let theirs = match (found, &mine) {
            (Some(theirs), _) => theirs,
            (None, Some(mine)) if write.on_conflict == OnConflict::Overwrite => {
                let (spared, mut row) = (left_to_source(collection, &base, mine, shape).await?, mine.root().clone());
                row.children.retain(|node| !matches!(node, Node::Element(field) if spared(&field.name.local)));
                // Overwriting goes on from here, since the insert gives defaults where the copy has NULL.
                insert(collection, transaction, &write.document, &row, shape).await?
            }
            (None, _) => return Err(missing(&write.document, &write.collection, &key)),
        };
        let mut fields =
            match merge(base.root(), mine.as_ref().unwrap_or(&base).root(), &theirs, write.on_conflict, shape) {
                Ok(fields) => Vec::from_iter(fields),
                Err(fields) => return Err(Failure::Conflict { document: write.document.clone(), theirs, fields }),
            };
        let Some(mine) = mine else {
            let deleted = collection.delete(transaction, &key).await;
            return deleted.map(drop).map_err(|error| name_write(error, "deleting", &write.document, &[]).into());
        };
        if write.on_conflict == OnConflict::Overwrite {
            let spared = left_to_source(collection, &base, &mine, shape).await?;
            fields.retain(|field| !spared(field));
        }
        let stored = if fields.is_empty() {
            theirs.clone()
        } else {
            let updated = collection.update(transaction, &key, mine.root(), &fields, shape).await;
            updated.map_err(|error| name_write(error, "updating", &write.document, &fields))?
        };
        write.stored(existed.then_some(&theirs), stored).map_err(Failure::Invalid)
    }
}

/// Tells the fields that overwriting leaves out: a computed one differs whenever what it is computed from does. One
/// that the workflow has changed stays in, so that the change is refused and not dropped.
async fn left_to_source(
    collection: &Collection,
    base: &Document,
    mine: &Document,
    shape: Option<&Shape>,
) -> Result<impl Fn(&str) -> bool + use<>, SourceError> {
    let (computed, changed) = (collection.computed().await?, changed_fields(base.root(), mine.root(), shape));
    Ok(move |field: &str| computed(field) && !changed.contains(field))
}

async fn insert(
    collection: &Collection,
    transaction: &mut Transaction,
    document: &str,
    row: &Element,
    shape: Option<&Shape>,
) -> Result<Element, Failure> {
    collection.create(transaction, row, shape).await.map_err(|error| {
        let fields: Vec<_> = row.elements().map(|field| field.name.local.clone()).collect();
        let error = name_write(error, "inserting", document, &fields);
        if error.kind == ErrorKind::Duplicate { Failure::Taken(error) } else { error.into() }
    })
}

/// A source's own words for a refusal, such as "numeric field overflow", may name nothing.
fn name_write(mut error: SourceError, doing: &str, document: &str, fields: &[String]) -> SourceError {
    if error.is_refusal() {
        let fields = if fields.is_empty() { String::new() } else { format!(" ({:.300})", fields.join(", ")) };
        error.message = format!("{doing} `{document}`{fields}: {}", error.message);
    }
    error
}
