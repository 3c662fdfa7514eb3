//! Generated schemas and documents, through a form and back.

use std::collections::HashSet;

use fastrand::Rng;
use mediator_xml::Node;

use super::*;

/// A type, awkward values of it, and one that no document has.
const TYPES: [(&str, &[&str], &str); 9] = [
    ("xs:string", &["", " ", " a ", "a&#13;&#10;b", "\na\n", "a&#13;b", "&lt;b>&amp;", "a\tb"], "new"),
    ("xs:decimal", &["1.50", "+01.0", " 2 ", "1.234", ".5"], "77.7"),
    ("xs:int", &["007", "-0", "\n1\n"], "777"),
    ("xs:boolean", &["1", "0", " true "], "false"),
    ("xs:date", &["2027-01-02", "2027-01-02Z", "2027-01-02-05:00", "12027-01-02", "-0044-03-15"], "1977-07-07"),
    ("xs:time", &["01:02:03.456789", "24:00:00", "10:00:00+01:00", "10:00:00"], "07:07:07"),
    (
        "xs:dateTime",
        &["2027-01-02T03:04:05.123456Z", "2027-01-02T03:04:00", "2027-01-02T24:00:00"],
        "1977-07-07T07:07:07",
    ),
    ("xs:anyURI", &[" a:b ", "a:ü"], "urn:new"),
    ("Size", &["S", " L "], "XL"),
];
const SIZE: &str = "<xs:simpleType name='Size'><xs:restriction base='xs:token'>
    <xs:enumeration value='S'/><xs:enumeration value='L'/><xs:enumeration value='XL'/></xs:restriction></xs:simpleType>";

enum Model {
    Value { name: String, kind: usize, occurs: (usize, usize), nillable: bool },
    Group { name: String, parts: Vec<Model>, occurs: (usize, usize), attribute: usize, is_open: bool },
    Choice(Vec<Model>),
}

fn generate(random: &mut Rng, depth: usize, names: &mut usize) -> Model {
    *names += 1;
    let (name, occurs) = (format!("e{names}"), random.choice([(1, 1), (1, 1), (0, 1), (0, 3), (1, 3)]).unwrap());
    let kind = random.usize(..TYPES.len());
    let mut parts = |random: &mut Rng| (0..random.usize(2..4)).map(|_| generate(random, depth + 1, names)).collect();
    match random.usize(..if depth < 3 { 6 } else { 3 }) {
        0..3 => Model::Value { name, kind, occurs, nillable: random.bool() },
        3 => Model::Choice(parts(random)),
        _ => Model::Group { name, parts: parts(random), occurs, attribute: kind, is_open: random.bool() },
    }
}

impl Model {
    fn schema(&self) -> String {
        let all = |parts: &[Self]| parts.iter().map(Self::schema).collect::<String>();
        let start = |name, (min, max)| format!("<xs:element name='{name}' minOccurs='{min}' maxOccurs='{max}'");
        match self {
            Self::Value { name, kind, occurs, nillable } => {
                format!("{} type='{}' nillable='{nillable}'/>", start(name, *occurs), TYPES[*kind].0)
            }
            Self::Choice(parts) => format!("<xs:choice>{}</xs:choice>", all(parts)),
            Self::Group { name, parts, occurs, attribute, is_open } => {
                let wildcard =
                    if *is_open { "<xs:any namespace='urn:x' processContents='skip' minOccurs='0'/>" } else { "" };
                format!(
                    "{}><xs:complexType><xs:sequence>{}{wildcard}</xs:sequence><xs:attribute name='{name}a' type='{}'/>
                     <xs:anyAttribute namespace='urn:x' processContents='skip'/></xs:complexType></xs:element>",
                    start(name, *occurs),
                    all(parts),
                    TYPES[*attribute].0
                )
            }
        }
    }

    fn instance(&self, random: &mut Rng) -> String {
        let (name, (min, max)) = match self {
            Self::Choice(parts) => return parts[random.usize(..parts.len())].instance(random),
            Self::Value { name, occurs, .. } | Self::Group { name, occurs, .. } => (name, *occurs),
        };
        (0..random.usize(min..=max)).map(|_| format!("<t:{name}{}</t:{name}>", self.occurrence(random))).collect()
    }

    /// From the attributes to the end of the content.
    fn occurrence(&self, random: &mut Rng) -> String {
        let value = |random: &mut Rng, kind: usize| random.choice(TYPES[kind].1).unwrap().to_string();
        match self {
            Self::Value { nillable: true, .. } if random.bool() => " xsi:nil='true'>".into(),
            Self::Value { kind, .. } => format!(">{}", value(random, *kind)),
            Self::Group { name, parts, attribute, is_open, .. } => {
                let attribute = if random.bool() {
                    format!(" {name}a='{}' x:y='z'", value(random, *attribute))
                } else {
                    String::new()
                };
                let content: String = parts.iter().map(|part| part.instance(random)).collect();
                let extra = if *is_open && random.bool() { "<x:x x:a='1'> a <x:b/></x:x>" } else { "" };
                format!("{attribute}>{content}{extra}")
            }
            Self::Choice(_) => unreachable!(),
        }
    }

    fn new_value(&self, local: &str) -> Option<&'static str> {
        match self {
            Self::Value { name, kind, .. } => (name == local).then_some(TYPES[*kind].2),
            Self::Group { name, attribute, .. } if local == format!("@{name}a") => Some(TYPES[*attribute].2),
            Self::Group { parts, .. } | Self::Choice(parts) => parts.iter().find_map(|part| part.new_value(local)),
        }
    }
}

fn case(random: &mut Rng) -> (Vec<Model>, Case) {
    let mut names = 0;
    let parts: Vec<_> = (0..4).map(|_| generate(random, 0, &mut names)).collect();
    let sequence: String = parts.iter().map(Model::schema).collect();
    let body = format!("<xs:complexType name='D'><xs:sequence>{sequence}</xs:sequence></xs:complexType>{SIZE}");
    let schemas = schemas("targetNamespace='urn:t' xmlns='urn:t' elementFormDefault='qualified'", &body);
    let content: String = parts.iter().map(|part| part.instance(random)).collect();
    let shown = Element::parse(&format!("<d {XSI} xmlns:t='urn:t' xmlns:x='urn:x'>{content}</d>")).unwrap();
    (parts, Case { schemas, shown: Some(shown), latest: None })
}

/// Sets the value that a field name stands for, if the document has it.
fn set(element: &mut Element, path: &str, value: &str) -> Option<()> {
    if let Some(local) = path.strip_prefix('@') {
        element.attributes.iter_mut().find(|attribute| attribute.name.local == local)?.value = value.into();
        return Some(());
    }
    let (step, rest) = path.split_once('/').unwrap_or((path, ""));
    let (local, key) = step.trim_end_matches(']').split_once('[').unwrap_or((step, "1"));
    let children = element
        .children
        .iter_mut()
        .filter_map(|child| if let Node::Element(child) = child { Some(child) } else { None });
    let child = children.filter(|child| child.name.local == local).nth(key.parse::<usize>().unwrap() - 1)?;
    if !rest.is_empty() {
        return set(child, rest, value);
    }
    *child = Element::with_text(child.name.clone(), value);
    Some(())
}

#[test]
fn what_is_not_touched_does_not_change() {
    let mut random = Rng::with_seed(4);
    for _ in 0..40 {
        let (_, case) = case(&mut random);
        let again = case.submit(&[("m:refresh", "")]);
        assert_eq!(case.outcome(&case.type_into(&again, &[])).to_xml(), case.shown.as_ref().unwrap().to_xml());
        let form = xml(&case.form());
        let ids: Vec<_> = descendants(&form).into_iter().filter_map(|node| node.attribute("id")).collect();
        assert_eq!(ids.iter().collect::<HashSet<_>>().len(), ids.len());
    }
}

#[test]
fn one_edit_changes_one_value() {
    let (mut random, mut edits) = (Rng::with_seed(5), 0);
    for _ in 0..20 {
        let (parts, case) = case(&mut random);
        let mut fields = browser_fields(&xml(&case.form()));
        random.shuffle(&mut fields);
        for (name, shown) in fields.iter().filter(|(name, _)| name.starts_with("d/")).take(8) {
            let local = name.rsplit('/').next().unwrap().split('[').next().unwrap();
            let typed = parts.iter().find_map(|part| part.new_value(local)).unwrap();
            let form = case.submit(&[(name, typed)]);
            let zone = node(&form, name)
                .attribute("zone")
                .map(|zone| if zone == "UTC" { "Z".into() } else { zone[3..].to_owned() });
            let mut expected = case.shown.clone().unwrap();
            if shown == typed
                || set(&mut expected, &name[2..], &(typed.to_owned() + &zone.unwrap_or_default())).is_none()
            {
                continue;
            }
            assert_eq!(case.outcome(&form).to_xml(), expected.to_xml(), "{name}");
            edits += 1;
        }
    }
    assert!(edits > 40, "{edits}");
}
