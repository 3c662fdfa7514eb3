//! The order of text in `xsl:sort`: the Unicode collation algorithm, with the rules of a language.

use foldhash::{HashMap, HashMapExt};
use icu_collator::options::CollatorOptions;
use icu_collator::preferences::CollationCaseFirst;
use icu_collator::{CollatorBorrowed, CollatorPreferences};
use icu_locale_core::Locale;

/// Cheap to make: it only points into tables that are part of the program.
#[derive(Debug)]
pub struct Collation(CollatorBorrowed<'static>);

impl Collation {
    /// No language, or one without rules of its own, gets Unicode's root order.
    pub fn new(lang: Option<&str>, upper_first: Option<bool>) -> Result<Self, String> {
        let lang = lang.filter(|lang| !lang.is_empty()).unwrap_or("und");
        // DocBook's stylesheets, among others, write `pt_br`.
        let locale = Locale::try_from_str(&lang.replace('_', "-"))
            .map_err(|_| format!("`{lang:.80}` is not a language code, such as `sv` or `fr-CA`"))?;
        let mut preferences = CollatorPreferences::from(locale);
        if let Some(upper_first) = upper_first {
            preferences.case_first =
                Some(if upper_first { CollationCaseFirst::Upper } else { CollationCaseFirst::Lower });
        }
        CollatorBorrowed::try_new(preferences, CollatorOptions::default())
            .map(Self)
            .map_err(|error| format!("text cannot be sorted in the language `{lang:.80}`: {error}"))
    }

    /// For each text, how many different ones sort before it.
    pub fn ranks(&self, texts: &[&str]) -> Vec<u32> {
        let mut numbers = HashMap::new();
        let mut keys = Vec::new();
        let mut bounds = vec![0];
        let mut number_of = |text| {
            *numbers.entry(text).or_insert_with(|| {
                let Ok(()) = self.0.write_sort_key_to(text, &mut keys);
                bounds.push(keys.len());
                bounds.len() - 2
            })
        };
        let numbered: Vec<usize> = texts.iter().map(|&text| number_of(text)).collect();
        let ranks = ranks_of_keys(bounds.windows(2).map(|bound| &keys[bound[0]..bound[1]]));
        numbered.into_iter().map(|number| ranks[number]).collect()
    }
}

fn ranks_of_keys<'k>(keys: impl Iterator<Item = &'k [u8]>) -> Vec<u32> {
    // The first bytes, as a number, decide most comparisons without a visit to the key.
    let head = |key: &[u8]| u64::from_be_bytes(std::array::from_fn(|index| key.get(index).copied().unwrap_or(0)));
    let mut sorted: Vec<_> = keys.enumerate().map(|(number, key)| ((head(key), key), number)).collect();
    sorted.sort_unstable_by_key(|&(key, _)| key);
    let mut ranks = vec![0; sorted.len()];
    for (rank, equals) in (0..).zip(sorted.chunk_by(|left, right| left.0 == right.0)) {
        for &(_, number) in equals {
            ranks[number] = rank;
        }
    }
    ranks
}
