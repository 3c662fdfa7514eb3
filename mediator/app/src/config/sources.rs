//! `[sources.*]` and `[collections.*]`.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use mediator_diagnostic::suggest;
use mediator_sources::{LINKED_PLUGINS, PluginChoice, SourceSettings, linked_plugin_options};

use super::section::Section;
use super::values::{self, Refusal};
use super::{CollectionSettings, DAY, MILLISECOND};

const UNSUPPORTED_PLUGINS: [&str; 3] = ["mysql", "files", "http"];

pub(super) fn read_sources(section: Section, folder: &Path) -> BTreeMap<String, SourceSettings> {
    let sections = section.named_sections().into_iter();
    sections.map(|(name, section)| (name.clone(), read_source(name, section, folder))).collect()
}

fn read_source(name: String, mut section: Section, folder: &Path) -> SourceSettings {
    let plugin = section.required("plugin", "sqlite", |plugin| choose_plugin(plugin, folder));
    let pool_size = section.optional("pool_size", values::count(2..=1024)).unwrap_or(16);
    let timeout = section.optional("timeout", values::duration(MILLISECOND..=DAY)).unwrap_or(Duration::from_secs(10));
    let receipts = section.optional("receipts", values::boolean).unwrap_or(true);
    let upper_cases_names = section.optional("names", is_upper).unwrap_or(false);
    let empty_is_null = section.optional("empty_is_null", values::boolean).unwrap_or(false);
    let options = read_options(&mut section, plugin.as_ref());
    section.finish();
    let plugin = plugin.unwrap_or(PluginChoice::Linked(String::new()));
    SourceSettings {
        name,
        plugin,
        app_folder: folder.to_owned(),
        options,
        pool_size,
        timeout,
        receipts,
        upper_cases_names,
        empty_is_null,
    }
}

fn is_upper(names: String) -> Result<bool, Refusal> {
    match names.as_str() {
        "upper" => Ok(true),
        "reported" => Ok(false),
        _ => Err(Refusal::new("is no way to write names", "write \"upper\" or \"reported\"")),
    }
}

fn choose_plugin(plugin: String, folder: &Path) -> Result<PluginChoice, Refusal> {
    let choices = format!("use {} or the path of a shared library", LINKED_PLUGINS.join(", "));
    if LINKED_PLUGINS.contains(&plugin.as_str()) {
        Ok(PluginChoice::Linked(plugin))
    } else if UNSUPPORTED_PLUGINS.contains(&plugin.as_str()) {
        Err(Refusal::new(format!("is `{plugin}`, which is not supported by this version"), choices))
    } else if !plugin.contains(['/', '\\', '.']) {
        Err(Refusal::new("names no plugin", suggest(&plugin, LINKED_PLUGINS, &choices)))
    } else if folder.join(&plugin).is_file() {
        Ok(PluginChoice::Library(folder.join(plugin)))
    } else {
        Err(Refusal::new("names a file that is not there", "build the library; a relative path starts at the app"))
    }
}

/// Checking an app runs no library's code, so only a linked plugin can say which keys it takes.
fn read_options(section: &mut Section, plugin: Option<&PluginChoice>) -> BTreeMap<String, String> {
    let (url, keys) = match plugin {
        Some(PluginChoice::Linked(name)) => {
            let mut keys = linked_plugin_options(name).unwrap_or_default();
            keys.retain(|key| key != "url");
            let url = if name == "postgres" { values::postgres_url } else { values::without_jdbc };
            section.screen("url", values::bare_variable);
            (section.required("url", "…", |text| values::filled(text).and_then(url)), keys)
        }
        _ => (section.optional("url", Ok), section.other_keys()),
    };
    let others = keys.into_iter().filter_map(|key| section.optional(&key, Ok).map(|value| (key, value)));
    others.chain(url.map(|url| ("url".to_owned(), url))).collect()
}

pub(super) fn read_collections(
    section: Section,
    sources: &BTreeMap<String, SourceSettings>,
) -> BTreeMap<String, CollectionSettings> {
    section.named_sections().into_iter().map(|(name, section)| (name, read_collection(section, sources))).collect()
}

fn read_collection(mut section: Section, sources: &BTreeMap<String, SourceSettings>) -> CollectionSettings {
    let known_source = |source: String| {
        if sources.contains_key(&source) {
            return Ok(source);
        }
        let hint = suggest(&source, sources.keys().map(String::as_str), "declare it in a section `[sources.NAME]`");
        Err(Refusal::new("names no source of this app", hint))
    };
    section.screen("key", |key| {
        let hint = "only one key column is supported; name one that is unique, as in `key = \"id\"`";
        key.as_array().map(|_| Refusal::new("is a list", hint))
    });
    let settings = CollectionSettings {
        source: section.required("source", "…", known_source).unwrap_or_default(),
        table: section.required("table", "…", values::filled).unwrap_or_default(),
        key: section.required("key", "id", values::filled).unwrap_or_default(),
    };
    section.unsupported("roles", "remove it; collections are reached through workflows, and tables through pages");
    section.finish();
    settings
}
