use super::DatePattern;

fn written(pattern: &str, iso: &str) -> String {
    let mut out = String::new();
    DatePattern::compile(pattern, "the pattern").unwrap().write(iso, &mut out);
    out
}

fn read(pattern: &str, text: &str) -> Option<String> {
    DatePattern::compile(pattern, "the pattern").unwrap().parse(text).ok()
}

#[test]
fn each_letter_is_written() {
    let moment = "2024-12-29T00:05:09.042+05:30";
    for (pattern, expected) in [
        ("M/d/yyyy H:m:s", "12/28/2024 18:35:9"),
        ("EEEE, MMMM d, ''yy G z", "Sunday, December 29, '24 AD GMT+05:30"),
        ("EEE MMM u D F W Z", "Sun Dec 7 364 5 5 +0530"),
        ("YYYY-'W'ww XX", "2025-W01 +0530"),
        ("H k K h 'o''clock' a XXX", "0 24 0 12 o'clock AM +05:30"),
        ("HH:mm:ss.SSS S X", "18:35:09.042 42 Z"),
    ] {
        assert_eq!(written(pattern, moment), expected);
    }
    assert_eq!(written("dd.MM.yyyy HH:mm z", "0987-04-07"), "07.04.0987 00:00 UTC");
    for other in ["infinity", "0044-03-15 BC", "20250407", "soon", ""] {
        assert_eq!(written("dd.MM.yyyy", other), other);
    }
}

#[test]
fn reading_is_strict() {
    assert_eq!(read("M/d/yyyy H:m:s", "3/9/2004 0:0:0").unwrap(), "2004-03-09T00:00:00");
    assert_eq!(read("d MMM yyyy h:mm a Z", "7 APRIL 2025 12:30 am -0330").unwrap(), "2025-04-07T00:30:00-03:30");
    assert_eq!(read("YYYY-ww-u", "2025-01-7").unwrap(), "2024-12-29T00:00:00");
    assert_eq!(read("dd.MM.yy", "07.04.25").unwrap(), "2025-04-07T00:00:00");
    for (pattern, text) in [
        ("dd.MM.yyyy", "30.02.2025"),
        ("dd.MM.yyyy", "07.04.25"),
        ("dd.MM.yyyy", "07.04.2025 x"),
        ("dd.MM.yyyy", "07.04.99999999999"),
        ("EEE dd.MM.yyyy", "Tue 07.04.2025"),
        ("yyyy h a", "2025 13 PM"),
        ("yyyy z", "2025 CST"),
    ] {
        assert_eq!(read(pattern, text), None, "{text}");
    }
    let pattern = DatePattern::compile("yyyyMMdd HH", "the pattern").unwrap();
    assert_eq!(pattern.parse_date("20250407 00").unwrap(), "2025-04-07");
    assert!(pattern.parse_date("20250407 01").is_err());
    for wrong in ["yyyy-MM-ddTHH", "XXXX", "'open"] {
        assert!(DatePattern::compile(wrong, "the pattern").is_err(), "{wrong}");
    }
}

#[test]
fn what_is_written_reads_back() {
    let mut random = fastrand::Rng::with_seed(7);
    let patterns =
        ["yyyyMMddHHmmssSSSXXX", "EEEE d MMMM yyyy G h:m:s.S a z", "yyyy/D k:m:s.S Z", "YYYY w u K a m s S XX"];
    for _ in 0..500 {
        let (year, month, day) = (random.u32(2..9999), random.u32(1..13), random.u32(1..29));
        let (hour, minute, fraction) = (random.u32(..24), random.u32(..60), random.u32(..100));
        let zone = random.choice(["Z", "+02:00", "-09:30"]).unwrap();
        let iso = format!("{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:59.{fraction:02}1{zone}");
        for pattern in patterns {
            assert_eq!(read(pattern, &written(pattern, &iso)).as_ref(), Some(&iso), "{pattern}");
        }
    }
}
