use std::time::SystemTime;

use mediator_diagnostic::Diagnostic;

use crate::{Files, Flattened, LocalFiles, MAX_FILE_DEPTH};

struct Memory<'a>(&'a [(&'a str, &'a [u8])]);

impl Files for Memory<'_> {
    fn locate(&self, reference: &str, base: &str) -> Result<String, String> {
        LocalFiles::new(Vec::new()).locate(reference, base)
    }

    fn read(&self, location: &str) -> Result<Vec<u8>, String> {
        let found = self.0.iter().find(|(name, _)| *name == location);
        found.map(|(_, bytes)| bytes.to_vec()).ok_or_else(|| format!("`{location}` does not exist"))
    }

    fn modified(&self, _location: &str) -> Option<SystemTime> {
        None
    }
}

fn flatten(text: &str, files: &[(&str, &[u8])]) -> Result<Flattened, Diagnostic> {
    let flattened = Flattened::from_bytes("a.xml", text.into(), &Memory(files))?;
    flattened.parse()?;
    Ok(flattened)
}

fn with_subset(subset: &str, body: &str) -> Result<Flattened, Diagnostic> {
    flatten(&format!("<!DOCTYPE a [{subset}]>{body}"), &[])
}

fn refusal(result: Result<Flattened, Diagnostic>) -> String {
    let error = result.unwrap_err();
    format!("{}: {}", error.place, error.message)
}

#[test]
fn a_document_without_a_dtd_is_not_copied() {
    let text = "<?xml version='1.1'?><!-- <!DOCTYPE --><a/>".to_owned();
    let address = text.as_ptr();
    let flattened = Flattened::from_bytes("a.xml", text.into(), &Memory(&[])).unwrap();
    assert_eq!(flattened.parse().unwrap().input_text().as_ptr(), address);
    assert_eq!(flattened.bases().collect::<Vec<_>>(), [(0, "a.xml")]);
}

#[test]
fn marks_declarations_and_line_ends_are_read_in_every_form() {
    let flattened = flatten("\u{FEFF}<?xml\tversion='1.0'?><a><!--\r\n\r--></a>", &[]).unwrap();
    assert_eq!(flattened.text(), "<a><!--\n\n--></a>");
    for (label, text) in [("latin1", "\u{80}æ"), ("ISO-8859-1", "\u{80}æ"), ("windows-1252", "€æ")] {
        let bytes = [b"<?xml version='1.0' encoding='", label.as_bytes(), b"'?><a>\x80\xE6</a>"].concat();
        let flattened = Flattened::read("a.xml", &Memory(&[("a.xml", &bytes)])).unwrap();
        assert_eq!(flattened.parse().unwrap().root_element().text(), Some(text));
    }
}

#[test]
fn entities_and_defaults_are_written_in() {
    for (subset, body, flat) in [
        ("<!ENTITY e '1'><!ENTITY e '2'>", "<a>&e;&amp;&#38;</a>", "<a>1&amp;&#38;</a>"),
        ("<!ENTITY e '<b x=\"&f;\">&f;</b>'><!ENTITY f 'F'>", "<a>&e;</a>", "<a><b x=\"F\">F</b></a>"),
        ("<!ENTITY e '&#60;b/>&#38;#60;&lt;'>", "<a>&e;</a>", "<a><b/>&#60;&lt;</a>"),
        ("<!ENTITY e '\"&#39;'>", "<a x='&e;'/>", "<a x=\"&quot;'\"/>"),
        ("<!ENTITY e '&#13;&#10;'>", "<a x='&e;&#10;'>&e;</a>", "<a x=\"  &#10;\">&#13;\n</a>"),
        ("<!ENTITY e ']'>", "<a>]&e;></a>", "<a>&#93;&#93;></a>"),
        ("<!--'--><?p ]>?>", "<a><![CDATA[&e;]]><!--&e;--><?p &e;?></a>", "<a><![CDATA[&e;]]><!--&e;--><?p &e;?></a>"),
        ("<!ENTITY % p '<!ENTITY e \"P\">'>%p;", "<a>&e;</a>", "<a>P</a>"),
        ("<!ENTITY % p '&#37;q;'><!ENTITY % q '&#60;!ENTITY e \"Q\">'>%p;", "<a>&e;</a>", "<a>Q</a>"),
        ("<!ATTLIST a x CDATA '1' y CDATA ' 2\t' z CDATA #IMPLIED>", "<a x='0'/>", "<a x='0' y=\" 2 \"/>"),
        ("<!ATTLIST a x (p|q) ' p '><!ATTLIST a x CDATA '2'>", "<a></a>", "<a x=\"p\"></a>"),
        ("<!ATTLIST a x NMTOKENS #REQUIRED>", "<a x = ' p \n q' y=' p'/>", "<a x = \"p q\" y=' p'/>"),
        ("<!ATTLIST p:a xmlns:p CDATA #FIXED 'urn:p'>", "<p:a/>", "<p:a xmlns:p=\"urn:p\"/>"),
        ("<!ELEMENT a (#PCDATA|b)*><!NOTATION n PUBLIC '>'><!ATTLIST a x NOTATION (n) #IMPLIED>", "<a/>", "<a/>"),
    ] {
        assert_eq!(with_subset(subset, body).unwrap().text(), flat);
    }
}

const DOCUMENT: &str = "<?xml version='1.0'?>
<!DOCTYPE a PUBLIC '-//A' 'dtd/a.dtd' [<!ENTITY % draft 'INCLUDE'><!ENTITY who 'inner'>]>
<a>&who;&state;&part;<c key=' k '/></a>";

const DTD: &str = "<?xml encoding='UTF-8'?>
<!ENTITY % draft 'IGNORE'><!ENTITY who 'outer'><!ENTITY % name 'c'><!ENTITY % key 'key ID #IMPLIED'>
<![%draft;[ <![ IGNORE [ <![INCLUDE[ ' ]]> <!ENTITY state 'no'> ]]> <!ENTITY state '-%name;-'> ]]>
<!ELEMENT %name; (%name;|b)+><!ATTLIST %name; %key; lang CDATA 'en'>
<!ENTITY % more SYSTEM 'more/b.ent'>%more;";

const MORE: &[u8] = b"<!ENTITY part SYSTEM '../part.xml'><!ENTITY logo SYSTEM 'logo.gif' NDATA gif>";
const PART: &[u8] = b"<?xml encoding='ISO-8859-1'?>\r\n\xE6<b>&who;</b>";

#[test]
fn external_subsets_and_entities_keep_their_own_places() {
    let files = [("dtd/a.dtd", DTD.as_bytes()), ("dtd/more/b.ent", MORE), ("dtd/part.xml", PART)];
    let flattened = flatten(DOCUMENT, &files).unwrap();
    assert_eq!(flattened.text(), "\n\n<a>inner-c-\næ<b>inner</b><c key=\"k\" lang=\"en\"/></a>");
    let at = |text| flattened.text().find(text).unwrap();
    let places = ["<a>", "-c-", "<b>", "<c ", "</a>"].map(|text| flattened.place(at(text)).to_string());
    assert_eq!(places, ["a.xml:3:1", "a.xml:3:9", "dtd/part.xml:2:2", "a.xml:3:22", "a.xml:3:36"]);
    assert_eq!(flattened.base(at("inner</b>")), "dtd/part.xml");
    let bases: Vec<_> = flattened.bases().collect();
    assert_eq!(bases, [(0, "a.xml"), (at("\næ"), "dtd/part.xml"), (at("<c "), "a.xml")]);
    assert!(flattened.has_ids() && flattened.is_id("c", "key") && !flattened.is_id("c", "lang"));
    assert_eq!(flattened.unparsed_entities().collect::<Vec<_>>(), [("logo", "dtd/more/logo.gif")]);
    assert_eq!(flattened.warnings(), []);
}

#[test]
fn places_count_characters_in_long_lines() {
    let flattened = flatten(&format!("<a>{}{}<b/></a>", "\n".repeat(300), "æ€".repeat(500)), &[]).unwrap();
    assert_eq!(flattened.place(flattened.text().find("<b").unwrap()).to_string(), "a.xml:301:1001");
}

#[test]
fn a_dtd_that_cannot_be_read_is_a_warning_until_an_entity_is_missed() {
    let doctype = "<!DOCTYPE a SYSTEM 'http://host/a.dtd'>\n";
    let flattened = flatten(&format!("{doctype}<a/>"), &[]).unwrap();
    assert!(matches!(flattened.warnings(), [only] if !only.is_error() && only.message.contains("http://host/a.dtd")));
    let error = refusal(flatten(&format!("{doctype}<a>&nbsp;</a>"), &[]));
    assert!(error.starts_with("a.xml:2:4: the entity `&nbsp;` is not declared") && error.contains("map a prefix"));
    assert_eq!(with_subset("<!ENTITY % p SYSTEM 'p'>%p;%from-p;", "<a/>").unwrap().warnings().len(), 1);
}

#[test]
fn faults_are_refused_with_their_cause() {
    for (subset, body, cause) in [
        ("<!ENTITY e '&f;'><!ENTITY f '&e;'>", "<a>&e;</a>", "`&e;` refers to itself"),
        ("<!ENTITY e '&e;'>", "<a x='&e;'/>", "`&e;` refers to itself"),
        ("<!ENTITY % p '&#37;p;'>%p;", "<a/>", "`%p;` refers to itself"),
        ("%p;", "<a/>", "`%p;` is not declared"),
        ("<!ENTITY e '<b>'>", "<a>&e;</b></a>", "does not end there"),
        ("<!ENTITY e '</b><b>'>", "<a><b>&e;</b></a>", "no start tag in the same"),
        ("<!ENTITY e '<!--'>", "<a>&e;--></a>", "not closed by `-->`"),
        ("<!ENTITY e '&#38;'>", "<a>&e;amp;</a>", "starts no valid reference"),
        ("<!ENTITY e '&#0;'>", "<a/>", "starts no valid reference"),
        ("<!ENTITY e '<'>", "<a x='&e;'/>", "write `&lt;`"),
        ("<!ENTITY e '<a/>'>", "&e;", "outside the root element"),
        ("<!ENTITY e SYSTEM 'e'>", "<a x='&e;'/>", "cannot stand in an attribute"),
        ("<!ENTITY e SYSTEM 'e'>", "<a>&e;</a>", "`e` does not exist"),
        ("<!ENTITY e SYSTEM 'e' NDATA n>", "<a>&e;</a>", "is unparsed"),
        ("<!ATTLIST a x TEXT #IMPLIED>", "<a/>", "`TEXT` is not a type"),
        ("<![IGNORE[", "<a/>", "not closed by `]]>`"),
        ("<!ELEMENT a ANY <!ENTITY e ''>", "<a/>", "expected `>`"),
    ] {
        let error = refusal(with_subset(subset, body));
        assert!(error.contains(cause), "{subset}{body}: {error}");
    }
}

#[test]
fn faults_are_placed_in_the_true_file() {
    let document = "<!DOCTYPE a SYSTEM 'a.dtd'>\n<a>&e;\n <b></a>";
    let refuse = |dtd: &str, entity: &[u8]| refusal(flatten(document, &[("a.dtd", dtd.as_bytes()), ("e", entity)]));
    let dtd = "<!ENTITY e SYSTEM 'e'>";
    assert_eq!(refuse("\n <!WHAT>", b""), "a.dtd:2:2: expected a declaration, found '<'");
    assert_eq!(refuse(dtd, b"\n\n<x></y>"), "e:3:4: expected `</x>`, found `</y>`");
    assert_eq!(refuse(dtd, b"\n\n\n"), "a.xml:3:5: expected `</b>`, found `</a>`");
    assert!(refuse(dtd, b"ab\xFF").contains("e:1:3: the bytes here are not valid UTF-8"));
}

#[test]
fn expansion_and_nesting_are_bounded() {
    let chain = |kind: &str, sign: &str, levels: usize, copies: usize| -> String {
        let level = |n| format!("<!ENTITY {kind}e{n} '{}'>", format!("{sign}e{};", n - 1).repeat(copies));
        (1..=levels).map(level).collect()
    };
    let leaf = "x".repeat(1000);
    for (subset, body) in [
        (format!("<!ENTITY e0 ''>{}", chain("", "&", 12, 10)), "<a>&e12;</a>".to_owned()),
        (format!("<!ENTITY e0 '{leaf}'>{}", chain("", "&", 12, 10)), "<a x='&e12;'/>".to_owned()),
        (format!("<!ENTITY % e0 '{leaf}'>{}", chain("% ", "%", 12, 10)), "<a/>".to_owned()),
        (format!("<!ATTLIST b x CDATA '{leaf}'>"), format!("<a>{}</a>", "<b/>".repeat(20_000))),
    ] {
        assert!(refusal(with_subset(&subset, &body)).contains("more than the limit of 10 MiB"));
    }
    let subset = format!("<!ENTITY e0 'x'>{}", chain("", "&", 40, 1));
    assert_eq!(with_subset(&subset, "<a>&e39;</a>").unwrap().text(), "<a>x</a>");
    assert!(refusal(with_subset(&subset, "<a>&e40;</a>")).contains("deeper than the limit of 40"));
    let nested = |depth| flatten(&("<a>".repeat(depth) + &"</a>".repeat(depth)), &[]);
    assert!(nested(MAX_FILE_DEPTH).is_ok());
    assert!(refusal(nested(MAX_FILE_DEPTH + 1)).contains("limit of 256"));
}

#[test]
fn damaged_files_never_panic() {
    let mut random = fastrand::Rng::with_seed(7);
    let scraps = ["<", ">", "%", "&", ";", "'", "\"", "]", "]]>", "<![", "%key;", "&part;", "&#13;", "æ", " ", ""];
    for _ in 0..4000 {
        let mut texts = [DOCUMENT.as_bytes(), DTD.as_bytes(), MORE, PART].map(<[u8]>::to_vec);
        for _ in 0..random.usize(1..4) {
            let text = &mut texts[random.usize(..4)];
            let start = random.usize(..=text.len());
            let end = text.len().min(start + random.usize(..6));
            text.splice(start..end, random.choice(scraps).unwrap().bytes());
        }
        let [document, dtd, more, part] = texts.each_ref().map(Vec::as_slice);
        let files = [("a.xml", document), ("dtd/a.dtd", dtd), ("dtd/more/b.ent", more), ("dtd/part.xml", part)];
        if let Ok(flattened) = Flattened::read("a.xml", &Memory(&files))
            && let Ok(document) = flattened.parse()
        {
            for start in document.descendants().map(|node| node.range().start) {
                assert_eq!(flattened.place(start).file, flattened.base(start));
            }
        }
    }
}
