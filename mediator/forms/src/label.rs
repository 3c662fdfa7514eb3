//! Names as people read them.

use mediator_xml::unescape_name;

const ABBREVIATIONS: [&str; 8] = ["id", "ok", "url", "uri", "vat", "iban", "sku", "xml"];

/// `NewOrder` gives "New order", and `customer_id` gives "Customer ID".
pub fn label(name: &str) -> String {
    let name = unescape_name(name);
    let is_shouted = !name.chars().any(char::is_lowercase);
    let parts = name.split(['_', '-', '.', ' ']).flat_map(words);
    let spelt: Vec<String> = parts.map(|word| spell(word, is_shouted)).collect();
    let text = spelt.join(" ");
    let mut letters = text.chars();
    letters.next().map_or_else(|| name.to_string(), |first| first.to_uppercase().chain(letters).collect())
}

/// Splits before a capital that starts a word, as in `parse|XML|File`.
fn words(part: &str) -> Vec<&str> {
    let letters: Vec<(usize, char)> = part.char_indices().collect();
    let starts_word = |&at: &usize| {
        let before_lowercase = letters.get(at + 1).is_some_and(|(_, next)| next.is_lowercase());
        at == 0 || letters[at].1.is_uppercase() && (!letters[at - 1].1.is_uppercase() || before_lowercase)
    };
    let starts = (0..letters.len()).filter(starts_word).map(|at| letters[at].0);
    let bounds: Vec<usize> = starts.chain([part.len()]).collect();
    bounds.windows(2).map(|pair| &part[pair[0]..pair[1]]).collect()
}

fn spell(word: &str, is_shouted: bool) -> String {
    let lowercase = word.to_lowercase();
    let is_capitals = !is_shouted && !word.chars().any(char::is_lowercase);
    if is_capitals || ABBREVIATIONS.contains(&lowercase.as_str()) { word.to_uppercase() } else { lowercase }
}
