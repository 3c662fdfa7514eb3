//! From what was typed to a valid value, or to a fault in plain words.

use mediator_xml::{Element, ScalarType, legal_text};

use super::moment::split_zone;
use super::number::Number;
use super::{Control, Rules, bounds, line_feeds};
use crate::node::Input;

const MAX_NUMBER_LENGTH: usize = 200;

impl Rules<'_> {
    /// What to say about a required field that is blank.
    pub fn request(&self) -> &'static str {
        match (self.scalar, self.control()) {
            (ScalarType::Boolean, _) => "Choose Yes or No",
            _ if self.details.notes.get("options").is_some() => "Choose one",
            (_, Control::Select | Control::Radio) => "Choose one",
            (_, Control::Moment(moment)) => moment.request(),
            (ScalarType::Integer, _) => Number::Whole.request(),
            (ScalarType::Decimal, _) => Number::Decimal.request(),
            _ => "Fill this in",
        }
    }

    /// Brings what was typed into an input that shows `stored`, unless it is what the input held.
    pub fn enter(&self, input: &mut Input, stored: Option<&str>, typed: &str) -> Result<(), String> {
        let typed = line_feeds(typed);
        let is_text = self.scalar == ScalarType::String && self.moment().is_none();
        let is_same = || self.spell(typed.trim()).is_ok_and(|new| self.spell(&input.value) == Ok(new));
        // Another spelling of an invalid value, as an old table may hold one, is its correction.
        let is_respelt = || !is_text && is_same() && stored.is_some_and(|stored| self.check(stored.trim()).is_ok());
        if typed == input.value || input.value.is_empty() && typed.trim().is_empty() || is_respelt() {
            return Ok(());
        }
        (input.touched, input.clean, input.value) = (true, None, typed.clone());
        if typed.trim().is_empty() {
            input.value.clear();
            return Ok(());
        }
        let spelt = self.spell(typed.trim());
        match (&spelt, input.control) {
            (Ok(spelt), Control::Select | Control::Radio) => input.value.clone_from(spelt),
            (Ok(spelt), Control::Moment(_)) if split_zone(spelt).1.is_none() && !spelt.contains('.') => {
                input.has_seconds |= spelt.contains(':') && !spelt.ends_with(":00");
                input.value = spelt.strip_suffix(":00").unwrap_or(spelt).to_owned();
            }
            // A browser's own date control would drop what it cannot read.
            (_, Control::Moment(_)) => input.control = Control::Text,
            _ => {}
        }
        let clean = self.with_zone(spelt?, stored);
        self.check(&clean)?;
        input.clean = Some(clean);
        Ok(())
    }

    /// XML's spelling of a text without surrounding space.
    fn spell(&self, typed: &str) -> Result<String, String> {
        if legal_text(typed) != typed {
            return Err("Remove the invisible control character from this text".into());
        }
        let options = self.options();
        if let Some(value) = pick(&options, typed) {
            return Ok(value.to_owned());
        }
        if let Some(moment) = self.moment() {
            let (local, zone) = split_zone(typed);
            return Ok(moment.read(local)? + zone.unwrap_or_default());
        }
        let is_floating = matches!(self.facets().built_in.as_str(), "float" | "double");
        // An option is spelt by its source, and not by a person.
        let is_amount = self.facets().fraction_digits.is_some_and(|places| places < 3)
            && self.details.notes.get("options").is_none();
        match self.scalar {
            ScalarType::Boolean => match typed.to_lowercase().as_str() {
                "y" | "1" | "on" => Ok("true".into()),
                "n" | "0" | "off" => Ok("false".into()),
                _ => Err(self.request().into()),
            },
            ScalarType::Integer | ScalarType::Decimal if typed.len() > MAX_NUMBER_LENGTH => {
                Err("This number is too long".into())
            }
            ScalarType::Integer => Number::Whole.read(typed),
            ScalarType::Decimal if is_floating && typed.contains(['e', 'E', 'N']) => Ok(typed.replace(',', ".")),
            ScalarType::Decimal if is_amount => Number::Amount.read(typed),
            ScalarType::Decimal => Number::Decimal.read(typed),
            _ => Ok(typed.to_owned()),
        }
    }

    /// A new time stays in the zone of the old one.
    fn with_zone(&self, spelt: String, stored: Option<&str>) -> String {
        if self.moment().is_none() || split_zone(&spelt).1.is_some() {
            return spelt;
        }
        let zone = stored.and_then(|stored| split_zone(stored.trim()).1);
        spelt + zone.or(self.facets().needs_time_zone.then_some("Z")).unwrap_or_default()
    }

    fn check(&self, clean: &str) -> Result<(), String> {
        let facets = self.facets();
        bounds::check(clean, self.scalar, facets)?;
        if self.details.notes.get("control") == Some("email") && !is_email(clean) {
            return Err("Enter an e-mail address, such as name@example.com".into());
        }
        // A reference can be judged only within its document, and attributes have inputs of their own.
        let shape = self.shape.filter(|_| !facets.built_in.starts_with("IDREF"));
        match shape.map(|shape| shape.validate(&Element::with_text("value", clean))) {
            Some(Err(invalid)) if !invalid.path.contains('@') && facets.enumeration.is_empty() => {
                // A regular expression tells most people nothing. The field's help is the place to explain it.
                if facets.description.contains(", matching ") {
                    return Err("This is not in the expected format".into());
                }
                Err(format!("Enter {}", facets.description.replace('`', "")))
            }
            Some(Err(invalid)) if !invalid.path.contains('@') => Err("Choose one of the options".into()),
            _ => Ok(()),
        }
    }
}

/// The option with this value, or else the only one whose value or label it is in another case.
fn pick<'o>(options: &'o [(String, String)], typed: &str) -> Option<&'o str> {
    let lowercase = typed.to_lowercase();
    let mut alike =
        options.iter().filter(|(value, label)| [value, label].iter().any(|it| it.trim().to_lowercase() == lowercase));
    let exact = options.iter().find(|(value, _)| value == typed);
    exact.or_else(|| alike.next().filter(|_| alike.next().is_none())).map(|(value, _)| value.as_str())
}

fn is_email(text: &str) -> bool {
    let parts = text.rsplit_once('@').filter(|_| !text.contains(char::is_whitespace));
    parts.is_some_and(|(name, host)| !name.is_empty() && !host.is_empty())
}
