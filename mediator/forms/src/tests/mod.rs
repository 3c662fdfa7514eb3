mod annotations;
mod conflicts;
mod lookups;
mod parameters;
mod round_trip;
mod structure;
mod typing;

use mediator_document::{overlay, validate};
use mediator_xml::{Element, SchemaFile, Schemas, Writer};

use crate::{DocumentValue, Form, Mode, Parameter, Value};

type Fields = Vec<(String, String)>;

const XSI: &str = "xmlns:xsi='http://www.w3.org/2001/XMLSchema-instance'";

fn schemas(attributes: &str, body: &str) -> Schemas {
    let text = format!(
        "<xs:schema xmlns:xs='http://www.w3.org/2001/XMLSchema' xmlns:m='urn:mediator' {attributes}>{body}</xs:schema>"
    );
    Schemas::compile(&[SchemaFile { path: "schemas/a.xsd".into(), text }])
        .unwrap_or_else(|errors| panic!("{errors:?} in {body}"))
}

fn document(content: &str) -> Element {
    Element::parse(&format!("<d {XSI}>{content}</d>")).unwrap()
}

fn fields(pairs: &[(&str, &str)]) -> Fields {
    pairs.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect()
}

/// The `inout` document `d`, of the type `D`.
struct Case {
    schemas: Schemas,
    shown: Option<Element>,
    latest: Option<Element>,
}

impl Case {
    fn new(sequence: &str) -> Self {
        Self::with_types(sequence, "")
    }

    fn with_types(sequence: &str, types: &str) -> Self {
        let body = format!("<xs:complexType name='D'><xs:sequence>{sequence}</xs:sequence></xs:complexType>{types}");
        Self { schemas: schemas("", &body), shown: None, latest: None }
    }

    fn showing(self, content: &str) -> Self {
        Self { shown: Some(document(content)), ..self }
    }

    fn value(&self) -> DocumentValue<'_> {
        DocumentValue {
            shape: self.schemas.shape("D"),
            shown: self.shown.as_ref(),
            latest: self.latest.as_ref(),
            ..Default::default()
        }
    }

    fn parameters(&self) -> [Parameter<'_>; 1] {
        [Parameter { name: "d", mode: Mode::InOut, optional: false, value: Value::Document(self.value()) }]
    }

    fn form(&self) -> Form {
        Form::new(&self.schemas, &self.parameters())
    }

    fn post(&self, fields: &Fields) -> Form {
        Form::posted(&self.schemas, &self.parameters(), fields).unwrap()
    }

    /// What a browser posts for `form` once `typed` is typed into it.
    fn type_into(&self, form: &Form, typed: &[(&str, &str)]) -> Form {
        let mut all = browser_fields(&xml(form));
        all.retain(|(name, _)| typed.iter().all(|(other, _)| other != name));
        all.extend(fields(typed));
        self.post(&all)
    }

    fn submit(&self, typed: &[(&str, &str)]) -> Form {
        self.type_into(&self.form(), typed)
    }

    /// The document once the engine has taken the result.
    fn outcome(&self, form: &Form) -> Element {
        let result = form.result().unwrap_or_else(|| panic!("no result: {:?}", faults(form)));
        let (shape, empty) = (self.schemas.shape("D"), Element::new("d"));
        let sent = Element::parse(&result.documents[0].to_xml()).unwrap();
        let outcome = overlay(
            self.latest.as_ref().or(self.shown.as_ref()).unwrap_or(&empty),
            &sent,
            &result.literal[0].1,
            shape.as_ref(),
        );
        validate(&outcome, shape.as_ref()).unwrap_or_else(|invalid| panic!("{invalid} in {}", outcome.to_xml()));
        outcome
    }

    #[track_caller]
    fn gives(&self, typed: &[(&str, &str)], content: &str) {
        assert_eq!(self.outcome(&self.submit(typed)).to_xml(), document(content).to_xml());
    }
}

fn xml(form: &Form) -> Element {
    let mut writer = Writer::new();
    form.write(&mut writer);
    Element::parse(&writer.finish()).unwrap()
}

/// Without the blank rows, which are for scripts.
fn descendants(element: &Element) -> Vec<&Element> {
    let children = element.elements().filter(|child| child.name.local != "blank");
    [element].into_iter().chain(children.flat_map(descendants)).collect()
}

fn node(form: &Form, name: &str) -> Element {
    let xml = xml(form);
    let found = descendants(&xml).into_iter().rfind(|node| node.attribute("name") == Some(name));
    found.unwrap_or_else(|| panic!("no {name} in {}", xml.to_xml())).clone()
}

/// Each as `name: text`.
fn faults(form: &Form) -> Vec<String> {
    let fault = |node: &Element| Some(format!("{}: {}", node.attribute("name")?, node.child("fault")?.text()));
    descendants(&xml(form)).into_iter().filter_map(fault).collect()
}

/// What HTML's rules make of a form that nobody touches.
fn browser_fields(form: &Element) -> Fields {
    let field = |node: &Element| {
        let name =
            node.attribute("rows-name").or(node.attribute("name")).filter(|_| node.attribute("readonly").is_none())?;
        let value = match node.name.local.as_str() {
            "field" => control_value(node)?,
            "list" => node.attribute("rows")?.to_owned(),
            _ => node.elements().find(|child| child.attribute("selected").is_some())?.attribute("value")?.to_owned(),
        };
        Some((name.to_owned(), value))
    };
    descendants(form).into_iter().filter_map(field).collect()
}

fn control_value(field: &Element) -> Option<String> {
    let value = field.attribute("value")?;
    let is_offered =
        field.attribute("options").is_some() || field.elements().any(|option| option.attribute("value") == Some(value));
    match field.attribute("control")? {
        "select" | "radio" if !is_offered => None,
        "textarea" | "xml" | "select" | "radio" => Some(value.replace("\r\n", "\n").replace(['\r', '\n'], "\r\n")),
        "email" | "url" => Some(value.replace(['\r', '\n'], "").trim().to_owned()),
        "date" | "time" | "datetime" if value.contains(['Z', '+', ' ']) || value.starts_with("24:") => {
            Some(String::new())
        }
        _ => Some(value.replace(['\r', '\n'], "")),
    }
}
