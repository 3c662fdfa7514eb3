use std::fmt::Display;

use mediator_xml::Writer;

/// The data of a start or a result.
#[derive(Clone, Debug, Default)]
pub struct Message {
    documents: String,
    variables: Vec<(String, String)>,
    version: Option<String>,
}

impl Message {
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds XML to `business-data` as it is. It may use the prefix `xsi`.
    pub fn document(mut self, xml: impl AsRef<str>) -> Self {
        self.documents += xml.as_ref();
        self
    }

    pub fn variable(mut self, name: &str, value: impl Display) -> Self {
        self.variables.push((name.to_owned(), value.to_string()));
        self
    }

    /// The version that a result echoes.
    pub fn version(self, version: impl Into<String>) -> Self {
        Self { version: Some(version.into()), ..self }
    }

    pub fn to_start(&self, wfid: &str) -> String {
        self.to_xml("start", Some(("wfid", wfid)))
    }

    pub fn to_result(&self) -> String {
        self.to_xml("activity", self.version.as_deref().map(|version| ("version", version)))
    }

    fn to_xml(&self, root: &str, attribute: Option<(&str, &str)>) -> String {
        let mut xml = Writer::new();
        xml.start(root).attribute("xmlns:xsi", mediator_xml::XSI);
        if let Some((name, value)) = attribute {
            xml.attribute(name, value);
        }
        xml.start("business-data").raw(&self.documents).end().start("workflow-ctrl");
        for (name, value) in &self.variables {
            xml.start("variable").attribute("name", name).attribute("value", value).end();
        }
        xml.finish()
    }
}
