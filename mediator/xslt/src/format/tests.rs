use super::{Collation, DecimalFormat, Numbering, Picture};

fn formatted_with(number: f64, pattern: &str, format: &DecimalFormat) -> Result<String, String> {
    let mut out = String::new();
    Picture::parse(pattern, format)?.write(number, format, &mut out);
    Ok(out)
}

fn formatted(number: f64, pattern: &str) -> String {
    formatted_with(number, pattern, &DecimalFormat::default()).unwrap()
}

fn numbered(numbers: &[u64], format: &str, grouping: Option<(char, usize)>) -> String {
    let mut out = String::new();
    Numbering::new(format, None, grouping).unwrap().write(numbers, &mut out);
    out
}

fn sorted(words: &str, lang: Option<&str>, upper_first: Option<bool>) -> String {
    let words: Vec<&str> = words.split(' ').collect();
    let mut ranked: Vec<_> = Collation::new(lang, upper_first).unwrap().ranks(&words).into_iter().zip(words).collect();
    ranked.sort_by_key(|&(rank, _)| rank);
    ranked.into_iter().map(|(_, word)| word).collect::<Vec<_>>().join(" ")
}

#[test]
fn patterns_lay_numbers_out() {
    for (number, pattern, expected) in [
        (1234567.891, "#,##0.00", "1,234,567.89"),
        (12.0, "0,000.0#", "0,012.0"),
        (123456.0, "#,###,##", "12,34,56"),
        (0.5, "#.##", "0.5"),
        (0.5, "#.00", ".50"),
        (0.0, ".##", ".0"),
        (0.0, "#", "0"),
        (-0.0, "0.0", "0.0"),
        (5.0, "#.", "5."),
        (0.07, "0.################%", "7%"),
        (0.0123, "0.0‰", "12.3‰"),
        (-5.0, "$0", "-$5"),
        (-5.0, "0.0;(#)", "(5.0)"),
        (-5.0, "0;0", "-5"),
        (5.0, "'#'0 o''clock '%;'", "#5 o'clock %;"),
        (5.0, "Rs. 0 kr.", "Rs. 5 kr."),
        (1e21, "#,###", "1,000,000,000,000,000,000,000"),
        (9007199254740991.0, "0", "9007199254740991"),
        (f64::NAN, "$0", "NaN"),
        (f64::NEG_INFINITY, "0;(0)", "(Infinity)"),
    ] {
        assert_eq!(formatted(number, pattern), expected, "{pattern}");
    }
}

#[test]
fn halves_round_away_from_zero_as_they_are_written() {
    for (number, expected) in
        [(0.125, "0.13"), (1.005, "1.01"), (-2.675, "-2.68"), (99.995, "100.00"), (0.005, "0.01"), (5e-324, "0.00")]
    {
        assert_eq!(formatted(number, "0.00"), expected);
    }
}

#[test]
fn rounding_agrees_with_integer_arithmetic() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..5000 {
        let limit = 10_u64.pow(random.u32(1..15));
        let thousandths = random.u64(..limit);
        let cents = (thousandths + 5) / 10;
        assert_eq!(formatted(thousandths as f64 / 1000.0, "0.00"), format!("{}.{:02}", cents / 100, cents % 100));
    }
}

#[test]
fn enough_optional_digits_keep_any_number() {
    let pattern = format!("0.{}", "#".repeat(400));
    let mut random = fastrand::Rng::with_seed(2);
    for number in (0..500).map(|_| f64::from_bits(random.u64(..))).filter(|number| number.is_finite()) {
        assert_eq!(formatted(number, &pattern), number.to_string());
    }
}

#[test]
fn a_decimal_format_changes_pattern_and_result() {
    let swiss = DecimalFormat { grouping_separator: '\'', minus_sign: '−', ..DecimalFormat::default() };
    assert_eq!(formatted_with(-1234.5, "#'##0.00", &swiss).unwrap(), "−1'234.50");
    let arabic = DecimalFormat { zero_digit: '٠', decimal_separator: '٫', ..DecimalFormat::default() };
    assert_eq!(formatted_with(19.5, "٠٫٠٠", &arabic).unwrap(), "١٩٫٥٠");
}

#[test]
fn malformed_patterns_are_refused() {
    for (pattern, fault) in [
        ("", "is empty"),
        ("0;0;0", "two parts"),
        ("0.0.0", "two decimal separators"),
        ("0.0,0", "grouping separator"),
        ("0#", "optional digit"),
        ("0.#0", "optional digit"),
        ("0.0E0", "text between"),
        ("0%%", "percent"),
        ("0'", "quote"),
        ("¤0", "currency"),
    ] {
        let error = formatted_with(1.0, pattern, &DecimalFormat::default()).unwrap_err();
        assert!(error.contains(fault), "{error}");
    }
}

#[test]
fn tokens_choose_sequences() {
    for (number, format, expected) in [
        (7, "001", "007"),
        (1200, "01", "1200"),
        (0, "1", "0"),
        (27, "٠٠١", "٠٢٧"),
        (20, "𝟙", "𝟚𝟘"),
        (26, "a", "z"),
        (703, "A", "AAA"),
        (3, "α", "γ"),
        (2, "イ", "ロ"),
        (1994, "I", "MCMXCIV"),
        (49, "i", "xlix"),
        (u64::MAX, "I", "18446744073709551615"),
        (0, "a", "0"),
        (5, "x", "5"),
        (5, "21", "5"),
        (5, "", "5"),
    ] {
        assert_eq!(numbered(&[number], format, None), expected, "{format}");
    }
}

#[test]
fn separators_join_levels() {
    assert_eq!(numbered(&[1, 2, 3, 4], "(A-1/i) ", None), "(A-2/iii/iv) ");
    assert_eq!(numbered(&[1], "(A-1/i) ", None), "(A) ");
    assert_eq!(numbered(&[1, 2], "[a]", None), "[a.b]");
    assert_eq!(numbered(&[], "[a]", None), "");
    assert_eq!(numbered(&[1234567], "1", Some((' ', 3))), "1 234 567");
    assert_eq!(numbered(&[1234], "1", Some((' ', 0))), "1234");
    assert!(Numbering::new("1", Some("roman"), None).is_err());
}

#[test]
fn text_sorts_by_language_and_case_order() {
    assert_eq!(sorted("z B ä b a A", None, None), "a A ä b B z");
    assert_eq!(sorted("z B ä b a A", Some(""), Some(true)), "A a ä B b z");
    assert_eq!(sorted("ä z a", Some("sv_se"), None), "a z ä");
    assert_eq!(sorted("a A", Some("da"), None), "A a");
    assert_eq!(sorted("A a", Some("da"), Some(false)), "a A");
    assert!(Collation::new(Some("not a language"), None).is_err());
}

#[test]
fn equivalent_texts_share_a_rank() {
    let ranks = Collation::new(None, None).unwrap().ranks(&["z", "é", "", "e\u{301}", "z"]);
    assert_eq!(ranks, [2, 1, 0, 1, 2]);
}
