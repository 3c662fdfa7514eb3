//! The forms that a value in `mediator.toml` can take.

use std::env::VarError;
use std::ops::RangeInclusive;
use std::time::Duration;

use toml::de::DeValue;

use super::DAY;

pub(crate) type Environment<'a> = &'a dyn Fn(&str) -> Result<String, VarError>;

/// Why a value will not do.
pub(super) struct Refusal {
    /// Continues a sentence that starts with the key.
    pub reason: String,
    pub hint: String,
}

impl Refusal {
    pub fn new(reason: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { reason: reason.into(), hint: hint.into() }
    }
}

/// Replaces each `${NAME}`, and `$${` with `${`. What the environment gives is not looked at again.
pub(super) fn substitute(text: &str, environment: Environment) -> Result<String, Vec<Refusal>> {
    let mut result = String::new();
    let mut refusals = Vec::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once("${") {
        if let Some(before) = before.strip_suffix('$') {
            result.extend([before, "${"]);
            rest = after;
            continue;
        }
        let Some((name, after)) = after.split_once('}').filter(|(name, _)| is_variable_name(name)) else {
            let hint = "write `${NAME}` with letters, digits and `_`, or `$${` for a literal `${`";
            refusals.push(Refusal::new("has a `${` that starts no variable", hint));
            break;
        };
        match variable(name, environment) {
            Ok(value) => result.extend([before, &value]),
            Err(refusal) => refusals.push(refusal),
        }
        rest = after;
    }
    if refusals.is_empty() { Ok(result + rest) } else { Err(refusals) }
}

/// Objects to a shell's `$NAME`, as the whole value or as the start of a path.
pub(super) fn bare_variable(value: &DeValue) -> Option<Refusal> {
    let text = value.as_str()?.strip_prefix('$')?;
    let name = text.split('/').next().filter(|name| is_variable_name(name))?;
    // Other text may be a secret that happens to start with `$`.
    let is_usual = name.starts_with(|c: char| c.is_ascii_uppercase()) && name == name.to_ascii_uppercase();
    let hint = format!("write `${{{}}}` to take it from the environment", if is_usual { name } else { "NAME" });
    (is_usual || name == text).then(|| Refusal::new("names a variable without braces", hint))
}

fn is_variable_name(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

fn variable(name: &str, environment: Environment) -> Result<String, Refusal> {
    environment(name).map_err(|error| {
        let fault = if error == VarError::NotPresent { "not set" } else { "not UTF-8" };
        Refusal::new(
            format!("needs the environment variable `{name}`, which is {fault}"),
            format!("set it with `export {name}=…`, or write the value here"),
        )
    })
}

/// Whether `text` is a bare name, and so neither a URL nor a connection string.
pub(super) fn is_word(text: &str) -> bool {
    text.chars().all(|character| character.is_alphanumeric() || "_-.".contains(character))
}

pub(super) fn filled(text: String) -> Result<String, Refusal> {
    if text.is_empty() { Err(Refusal::new("is empty", "give it a value")) } else { Ok(text) }
}

pub(super) fn is_postgres_url(text: &str) -> bool {
    matches!(text.split_once("://"), Some(("postgres" | "postgresql", _)))
}

pub(super) fn postgres_url(text: String) -> Result<String, Refusal> {
    let refusal = || Refusal::new("is not a PostgreSQL URL", "write postgres://user:password@host/database");
    Some(without_jdbc(text)?).filter(|text| is_postgres_url(text)).ok_or_else(refusal)
}

pub(super) fn without_jdbc(text: String) -> Result<String, Refusal> {
    let Some(rest) = text.strip_prefix("jdbc:") else { return Ok(text) };
    let hint = if rest.starts_with("sqlite:") { "drop `jdbc:sqlite:`" } else { "drop `jdbc:`" };
    Err(Refusal::new("is a JDBC URL", hint))
}

/// Names end up in XML, logs and the repository, and must read the same in all of them.
pub fn is_plain_name(text: &str) -> bool {
    !text.is_empty() && !text.contains(char::is_control) && mediator_xml::legal_text(text) == text
}

pub(super) fn plain_name(text: String) -> Result<String, Refusal> {
    if !is_plain_name(&text) {
        return Err(Refusal::new("has a name that is empty or holds a control character", "use a plain name"));
    }
    if mediator_engine::is_guest(&text) {
        return Err(Refusal::new("has a name that stands for people without an account", "choose another"));
    }
    Ok(text)
}

pub(super) fn boolean(text: String) -> Result<bool, Refusal> {
    text.parse().map_err(|_| Refusal::new("is not a boolean", "write true or false"))
}

pub(super) fn count(range: RangeInclusive<usize>) -> impl Fn(String) -> Result<usize, Refusal> {
    move |text| {
        text.parse().ok().filter(|count| range.contains(count)).ok_or_else(|| {
            let allowed = format!("a whole number from {} to {}", range.start(), range.end());
            Refusal::new(format!("is not {allowed}"), format!("write {allowed}, or leave the key out"))
        })
    }
}

/// Such as `30s` or `90d`.
pub fn parse_duration(text: &str) -> Option<Duration> {
    u64::try_from(mediator_wdlx::parse_duration(text)?).ok().map(Duration::from_millis)
}

pub(super) fn duration(range: RangeInclusive<Duration>) -> impl Fn(String) -> Result<Duration, Refusal> {
    move |text| {
        parse_duration(&text).filter(|duration| range.contains(duration)).ok_or_else(|| {
            let (shortest, longest) = (range.start().as_millis(), range.end().as_secs() / DAY.as_secs());
            Refusal::new(
                format!("is not a duration from {shortest}ms to {longest}d"),
                "write a whole number and one of ms, s, m, h or d, such as \"30s\"",
            )
        })
    }
}

pub(super) fn size(text: String) -> Result<usize, Refusal> {
    let (number, unit) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    let factor = match unit.trim_start().to_ascii_uppercase().as_str() {
        "" | "B" => Some(1),
        "KB" | "KIB" => Some(1 << 10),
        "MB" | "MIB" => Some(1 << 20),
        "GB" | "GIB" => Some(1 << 30),
        _ => None,
    };
    let bytes = number.parse::<usize>().ok().zip(factor).and_then(|(number, factor)| number.checked_mul(factor));
    bytes.filter(|bytes| (1..=1 << 30).contains(bytes)).ok_or_else(|| {
        Refusal::new(
            "is not a size from 1B to 1GB",
            "write a whole number and one of B, KB, MB or GB, such as \"16MB\"",
        )
    })
}
