//! The fields of a posted form or a query string.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};
use percent_encoding::percent_decode;

use super::Problem;

const MAX_FIELDS: usize = 100_000;

/// Browsers declare no charset, but fill in a hidden field of this name.
const CHARSET_FIELD: &[u8] = b"_charset_";

/// Bytes that are not text in the form's encoding are refused, since a page might store their replacement.
pub fn fields(encoded: &[u8], charset: Option<&str>) -> Result<Vec<(String, String)>, Problem> {
    let pairs = encoded.split(|byte| *byte == b'&').filter(|pair| !pair.is_empty()).map(|pair| {
        let mut halves = pair.splitn(2, |byte| *byte == b'=');
        (halves.next().unwrap_or_default(), halves.next().unwrap_or_default())
    });
    if pairs.clone().nth(MAX_FIELDS).is_some() {
        return Err(Problem::over_limit(format!("the form has over {MAX_FIELDS} fields")));
    }
    let in_field = || pairs.clone().find(|(name, value)| *name == CHARSET_FIELD && !value.is_empty());
    let encoding = charset.map(str::as_bytes).or_else(|| Some(in_field()?.1)).map_or(Ok(UTF_8), labelled)?;
    let decode = |name: &[u8], part| {
        text(part, encoding).ok_or_else(|| {
            let (name, encoding) = (String::from_utf8_lossy(name), encoding.name());
            Problem::bad_request(format!(
                "the parameter `{name:.80}` is not valid {encoding}; give the form accept-charset=\"UTF-8\""
            ))
        })
    };
    pairs.map(|(name, value)| Ok((decode(name, name)?, decode(name, value)?))).collect()
}

fn labelled(label: &[u8]) -> Result<&'static Encoding, Problem> {
    Encoding::for_label_no_replacement(label).map(Encoding::output_encoding).ok_or_else(|| {
        Problem::bad_request(format!("the encoding `{:.40}` is not supported", String::from_utf8_lossy(label)))
    })
}

fn text(encoded: &[u8], encoding: &'static Encoding) -> Option<String> {
    let mut spaced = Cow::Borrowed(encoded);
    if encoded.contains(&b'+') {
        spaced.to_mut().iter_mut().filter(|byte| **byte == b'+').for_each(|plus| *plus = b' ');
    }
    let bytes = Cow::from(percent_decode(&spaced));
    encoding.decode_without_bom_handling_and_without_replacement(&bytes).map(Cow::into_owned)
}

#[cfg(test)]
mod tests {
    #[test]
    fn fields_are_those_of_the_standard_parser_or_refused() {
        let pieces = ["a", "=", "&", "+", "%", "%2B", "%26", "%C3%AB", "%C3", "%zz", "é"];
        for seed in 0..5000 {
            let mut random = fastrand::Rng::with_seed(seed);
            let form: String = (0..random.usize(..10)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let lossy: Vec<_> = form_urlencoded::parse(form.as_bytes()).into_owned().collect();
            let is_valid = lossy.iter().all(|(name, value)| !format!("{name}{value}").contains('\u{FFFD}'));
            assert_eq!(super::fields(form.as_bytes(), None).ok(), is_valid.then_some(lossy), "{form}");
        }
    }
}
