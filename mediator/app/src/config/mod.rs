//! `mediator.toml`.
//!
//! A wrong value is reported and a stand-in takes its place, so one run finds every problem. No message quotes a
//! value that is more than a name, since a secret may have been put under any key.

mod agents;
mod guests;
mod section;
mod server;
mod sign_in;
mod sources;
mod stylesheets;
mod values;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use mediator_diagnostic::{Diagnostic, Place};
use mediator_repository::Location;
use mediator_sources::SourceSettings;
use toml::de::DeTable;

use crate::{Agents, files};
pub use guests::GuestSettings;
use section::{Reader, Section};
pub use server::ServerSettings;
pub use sign_in::{ProviderSettings, SignInSettings};
pub(crate) use values::Environment;
use values::Refusal;
pub use values::{is_plain_name, parse_duration};

pub const CONFIG_FILE: &str = "mediator.toml";

const MILLISECOND: Duration = Duration::from_millis(1);
const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// Not `Debug`, because it holds passwords.
#[derive(Clone)]
pub struct Config {
    pub repository: Location,
    pub receipt_retention: Duration,
    pub sources: BTreeMap<String, SourceSettings>,
    pub collections: BTreeMap<String, CollectionSettings>,
    pub agents: Agents,
    pub providers: BTreeMap<String, ProviderSettings>,
    pub sign_in: SignInSettings,
    pub server: ServerSettings,
    pub guests: GuestSettings,
    pub limits: Limits,
    /// Prefixes of URLs, each with the folder that stands in for it.
    pub stylesheet_urls: Vec<(String, PathBuf)>,
}

impl Config {
    /// Every role that somebody can hold.
    pub(crate) fn roles(&self) -> BTreeSet<String> {
        let mapped = self.providers.values().flat_map(|provider| provider.roles.values().flatten().cloned());
        self.agents.roles().into_iter().chain(mapped).collect()
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CollectionSettings {
    pub source: String,
    pub table: String,
    pub key: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// The largest request body.
    pub body_bytes: usize,
    /// The largest attachment.
    pub file_bytes: usize,
    /// How much one agent may have uploaded that no start or result has taken.
    pub unused_upload_bytes: usize,
    /// How long an upload waits to be taken.
    pub keep_uploads: Duration,
    /// How long the answer to a start or a result waits for the instance to wait or end.
    pub answer_wait: Duration,
    /// How often an incident caused by an unreachable source is retried unaided.
    pub source_retry: Duration,
    /// How long a client may stall while it sends or reads.
    pub slow_client: Duration,
    /// How long one stylesheet may run.
    pub transform_time: Duration,
    /// The largest result of one stylesheet.
    pub transform_bytes: usize,
}

impl Limits {
    pub(crate) fn of_transformations(&self) -> mediator_xslt::Limits {
        mediator_xslt::Limits { time: self.transform_time, output_bytes: self.transform_bytes, ..Default::default() }
    }
}

/// `None` if the file is not TOML. Otherwise the result is only fit to serve if no error was added to `problems`.
pub(crate) fn read(folder: &Path, environment: Environment, problems: &mut Vec<Diagnostic>) -> Option<Config> {
    let text = files::read(folder, CONFIG_FILE).map_err(|problem| problems.push(problem)).ok()?;
    let (table, syntax_errors) = DeTable::parse_recoverable(&text);
    if !syntax_errors.is_empty() {
        problems.extend(report_syntax(&text, &syntax_errors));
        return None;
    }
    let reader = Reader::new(&text, environment);
    let config = read_sections(Section::root(&reader, table.get_ref()), folder);
    problems.extend(reader.into_problems());
    Some(config)
}

/// The first error of each line; the rest follow from it.
fn report_syntax(text: &str, errors: &[toml::de::Error]) -> Vec<Diagnostic> {
    let hint = "write `[section]` or `key = \"text\"`, each only once; text with a backslash goes in 'single quotes'";
    let place = |error: &toml::de::Error| Place::at(CONFIG_FILE, text, error.span().map_or(0, |span| span.start));
    let mut problems: Vec<_> =
        errors.iter().map(|error| Diagnostic::error(place(error), error.message(), hint)).collect();
    problems.sort();
    problems.dedup_by_key(|problem| problem.place.line);
    problems
}

fn read_sections(mut root: Section, folder: &Path) -> Config {
    let (repository, receipt_retention) = read_repository(root.section("repository"), folder);
    let sources = sources::read_sources(root.section("sources"), folder);
    let collections = sources::read_collections(root.section("collections"), &sources);
    let agents = agents::read(root.section("agents"));
    let providers = sign_in::read_providers(root.section("providers"), &agents);
    let (sign_in, server) = (sign_in::read(root.section("sign_in")), server::read(root.section("server")));
    let guests = guests::read(root.section("guests"));
    let limits = read_limits(root.section("limits"));
    let stylesheet_urls = stylesheets::read(root.section("stylesheets"), folder);
    root.unsupported("programs", "remove it, and let an agent with a token perform those activities");
    root.unsupported("partners", "remove it; another engine can sign in as an agent with a token");
    root.finish();
    Config {
        repository,
        receipt_retention,
        sources,
        collections,
        agents,
        providers,
        sign_in,
        server,
        guests,
        limits,
        stylesheet_urls,
    }
}

fn read_repository(mut section: Section, folder: &Path) -> (Location, Duration) {
    section.screen("url", values::bare_variable);
    let location = section.optional("url", |url| repository_location(url, folder));
    let retention = section.optional("keep_receipts", values::duration(MILLISECOND..=DAY * 3650));
    section.finish();
    (location.unwrap_or_else(|| Location::Sqlite(folder.join(".mediator/repository.db"))), retention.unwrap_or(DAY * 7))
}

fn repository_location(url: String, folder: &Path) -> Result<Location, Refusal> {
    match values::without_jdbc(url)? {
        url if values::is_postgres_url(&url) => Ok(Location::Postgres(url)),
        url if !url.is_empty() && !url.contains("://") => Ok(Location::Sqlite(folder.join(url))),
        _ => Err(Refusal::new("names no repository", "write postgres://… or the path of a SQLite file")),
    }
}

fn read_limits(mut section: Section) -> Limits {
    let file_bytes = section.optional("file", values::size).unwrap_or(25 << 20);
    let mut duration = |key, shortest, default_seconds| {
        section.optional(key, values::duration(shortest..=DAY)).unwrap_or(Duration::from_secs(default_seconds))
    };
    let transform = mediator_xslt::Limits::default();
    let limits = Limits {
        answer_wait: duration("answer_wait", Duration::ZERO, 5),
        source_retry: duration("source_retry", MILLISECOND, 30),
        slow_client: duration("slow_client", MILLISECOND, 30),
        transform_time: duration("transform_time", MILLISECOND, transform.time.as_secs()),
        keep_uploads: duration("keep_uploads", Duration::from_secs(1), DAY.as_secs()),
        file_bytes,
        unused_upload_bytes: section.optional("unused_uploads", values::size).unwrap_or(file_bytes.saturating_mul(10)),
        transform_bytes: section.optional("transform_output", values::size).unwrap_or(transform.output_bytes),
        body_bytes: section.optional("body", values::size).unwrap_or(16 << 20),
    };
    section.finish();
    limits
}

/// Whether a line of the file is safe to show: a heading, or one key that is known to be harmless. A misspelt key, a
/// comment or a URL might give a secret away.
pub(crate) fn holds_no_secret(line: &str) -> bool {
    const HARMLESS_KEYS: &str = "keep_receipts plugin pool_size timeout receipts names empty_is_null source table roles idle lifetime body answer_wait \
         file unused_uploads keep_uploads starts starts_per_address source_retry slow_client transform_time transform_output";
    let line = line.trim();
    match line.split_once('=') {
        Some((key, value)) => {
            HARMLESS_KEYS.split(' ').any(|harmless| harmless == key.trim_end()) && !value.contains(['=', '#', ':'])
        }
        None => line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).is_some_and(values::is_word),
    }
}
