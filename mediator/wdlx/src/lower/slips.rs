//! Hints for unknown names that are no misspellings, but habits from other languages.

/// Bounds the search in a very long name.
const MAX_CUTS: usize = 16;

/// `.` and `-` are name characters, so `$c.city` and `$n-1` are each one name.
pub fn run_together(name: &str, is_known: impl Fn(&str) -> bool) -> Option<String> {
    name.rmatch_indices(['.', '-']).take(MAX_CUTS).find_map(|(cut, sign)| {
        let (first, rest) = (&name[..cut], &name[cut + 1..]);
        match sign {
            _ if !is_known(first) => None,
            "." => Some(format!("select a field with `/`, as in `{first}/{}`", rest.replace('.', "/"))),
            _ if rest.starts_with(|c: char| c.is_ascii_digit()) || is_known(rest) => {
                Some(format!("a name may hold `-`, so put spaces around a minus: `{first} - …`"))
            }
            _ => None,
        }
    })
}
