//! Single values: the control for each, how it is shown, and how what was typed is read.

mod bounds;
mod moment;
mod number;
mod read;

use std::sync::{Arc, LazyLock};

use mediator_xml::{Details, Facets, ScalarType, Shape};

use crate::node::{Input, Options};
use moment::{Moment, split_zone};

/// A text that may be longer than this gets several lines.
const LONG_TEXT: u64 = 255;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Control {
    #[default]
    Text,
    TextArea,
    Xml,
    Email,
    Url,
    Telephone,
    Integer,
    Decimal,
    Moment(Moment),
    Select,
    Radio,
    File,
}

impl Control {
    pub fn name(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::TextArea => "textarea",
            Self::Xml => "xml",
            Self::Email => "email",
            Self::Url => "url",
            Self::Telephone => "tel",
            Self::Integer => "integer",
            Self::Decimal => "decimal",
            Self::Moment(Moment::Date) => "date",
            Self::Moment(Moment::Time) => "time",
            Self::Moment(Moment::DateTime) => "datetime",
            Self::Select => "select",
            Self::Radio => "radio",
            Self::File => "file",
        }
    }
}

/// All that is known about one value.
#[derive(Clone)]
pub(crate) struct Rules<'r> {
    /// The name of its element, attribute or variable.
    pub local: &'r str,
    pub scalar: ScalarType,
    pub shape: Option<&'r Shape>,
    pub details: &'r Arc<Details>,
}

impl<'r> Rules<'r> {
    pub fn new(local: &'r str, shape: Option<&'r Shape>, details: &'r Arc<Details>) -> Self {
        Self { local, scalar: shape.and_then(Shape::scalar).unwrap_or(ScalarType::String), shape, details }
    }

    fn facets(&self) -> &'r Facets {
        static NONE: LazyLock<Facets> = LazyLock::new(Facets::default);
        self.shape.and_then(Shape::facets).unwrap_or(&NONE)
    }

    pub fn is_readonly(&self) -> bool {
        self.details.fixed.is_some() || self.details.notes.get("control") == Some("readonly")
    }

    /// What a required field that is left blank gets. A decision is never made for the person.
    pub fn default(&self) -> Option<&'r str> {
        self.details.default.as_deref().filter(|_| self.scalar != ScalarType::Boolean)
    }

    fn moment(&self) -> Option<Moment> {
        match self.scalar {
            ScalarType::Date => Some(Moment::Date),
            ScalarType::DateTime => Some(Moment::DateTime),
            _ => (self.facets().built_in == "time").then_some(Moment::Time),
        }
    }

    fn options(&self) -> Options {
        if self.scalar == ScalarType::Boolean {
            return vec![("true".into(), "Yes".into()), ("false".into(), "No".into())];
        }
        let values = self.facets().enumeration.iter().filter(|(value, _)| !value.is_empty());
        values.map(|(value, notes)| (value.clone(), notes.get("label").unwrap_or(value).to_owned())).collect()
    }

    fn control(&self) -> Control {
        let facets = self.facets();
        match (self.scalar, self.details.notes.get("control")) {
            (_, Some("text")) => Control::Text,
            (ScalarType::Boolean, Some("select")) => Control::Select,
            (ScalarType::Boolean, _) => Control::Radio,
            (_, Some("radio")) if !facets.enumeration.is_empty() => Control::Radio,
            _ if !facets.enumeration.is_empty() => Control::Select,
            _ if let Some(moment) = self.moment() => Control::Moment(moment),
            (ScalarType::Integer, _) => Control::Integer,
            (ScalarType::Decimal, _) => Control::Decimal,
            (_, Some("textarea")) => Control::TextArea,
            (_, Some("email")) => Control::Email,
            (_, Some("url")) => Control::Url,
            (_, Some("tel")) => Control::Telephone,
            _ if facets.built_in == "anyURI" => Control::Url,
            _ if facets.max_length.is_some_and(|length| length > LONG_TEXT) => Control::TextArea,
            _ => match self.local.to_lowercase().replace(['_', '-'], "").as_str() {
                "email" | "mail" => Control::Email,
                "phone" | "telephone" => Control::Telephone,
                _ => Control::Text,
            },
        }
    }

    /// An input for a stored value, such that a browser sends back its `value` unless the person changes it.
    pub fn show(&self, stored: Option<&str>) -> Input {
        let text = line_feeds(stored.unwrap_or_default());
        let mut input = Input { control: self.control(), details: self.details.clone(), ..Input::default() };
        input.value = match (self.scalar, text.trim()) {
            (ScalarType::Boolean, "1") => "true".into(),
            (ScalarType::Boolean, "0") => "false".into(),
            (ScalarType::String, _) if self.moment().is_none() => text,
            (_, trimmed) => trimmed.to_owned(),
        };
        input.clean = Some(input.value.clone()).filter(|value| !value.trim().is_empty());
        input.default = self.default().map(|default| self.text(default));
        if let Control::Moment(moment) = input.control {
            let (local, zone) = split_zone(&input.value);
            let zone = zone.or(self.facets().needs_time_zone.then_some("Z")).map(zone_name);
            let local = local.split('.').next().unwrap_or_default().to_owned();
            if local.is_empty() || moment.read(&local).is_ok_and(|clean| clean == local) {
                input.has_seconds = local.contains(':') && !local.ends_with(":00");
                (input.value, input.zone) = (local.strip_suffix(":00").unwrap_or(&local).to_owned(), zone);
            } else {
                input.control = Control::Text;
            }
        }
        input
    }

    /// Completes an input once its value is settled, with a control that keeps that value as it is.
    pub fn equip(&self, input: &mut Input, required: bool) {
        let value = &input.value;
        match input.control {
            Control::Select | Control::Radio => offer(input, self.options(), required),
            _ if value.contains('\n') => input.control = Control::TextArea,
            Control::Email | Control::Url if !value.is_ascii() || value.trim() != value => {
                input.control = Control::Text
            }
            _ => {}
        }
    }

    /// A value for reading.
    pub fn text(&self, stored: &str) -> String {
        let value = match (self.scalar, stored.trim()) {
            (ScalarType::Boolean, "1") => "true",
            (ScalarType::Boolean, "0") => "false",
            (_, trimmed) => trimmed,
        };
        if let Some((_, label)) = self.options().into_iter().find(|(option, _)| option == value) {
            return label;
        }
        if self.moment().is_none() {
            return stored.to_owned();
        }
        let (local, zone) = split_zone(value);
        let local = local.replacen('T', " ", 1);
        zone.map_or(local.clone(), |zone| format!("{local} {}", zone_name(zone)))
    }
}

/// Gives an input its options, after the blank one and a value that is not among them.
fn offer(input: &mut Input, options: Options, required: bool) {
    lead_options(input, options.iter().any(|(value, _)| *value == input.value), required);
    input.options.extend(options);
}

pub(crate) fn lead_options(input: &mut Input, is_on_offer: bool, required: bool) {
    input.options.clear();
    if input.control == Control::Select || !required {
        let blank = match &input.default {
            Some(default) if required => format!("Default: {default}"),
            _ => if required { "Choose…" } else { "Not given" }.to_owned(),
        };
        input.options.push((String::new(), blank));
    }
    if !is_on_offer && !input.value.is_empty() {
        input.options.push((input.value.clone(), input.value.clone()));
    }
}

fn zone_name(zone: &str) -> String {
    format!("UTC{}", zone.trim_start_matches('Z'))
}

/// Browsers send every line end as CR LF.
pub(crate) fn line_feeds(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}
