use std::path::PathBuf;
use std::sync::Arc;

use mediator_diagnostic::{Diagnostic, Place};
use mediator_xml::output::{Method, Serialized, Settings};
use mediator_xml::{Files, Flattened};

use crate::documents::Documents;
use crate::program::Program;
use crate::run::Job;
use crate::{Limits, TransformError, compile};

/// A compiled stylesheet. Any number of threads may transform with it at once.
pub struct Stylesheet {
    program: Program,
    documents: Documents,
    warnings: Vec<Diagnostic>,
}

/// The document to transform.
#[derive(Clone, Copy)]
pub enum Input<'a> {
    /// XML without a DTD.
    Text(&'a str),
    Document(&'a Flattened),
}

pub struct Options<'a> {
    /// Strings for the top-level parameters, by name or `{namespace}name`. Those that are not declared are passed over.
    pub parameters: &'a [(String, String)],
    pub limits: Limits,
    /// Takes the text of each `xsl:message`, and a warning for each instruction whose error was recovered from.
    pub messages: &'a (dyn Fn(&str) + Sync),
}

pub struct Results {
    pub main: Serialized,
    /// In the order in which they were finished.
    pub secondary: Vec<SecondaryResult>,
}

/// What an `exsl:document` has made.
pub struct SecondaryResult {
    /// As the stylesheet chose it, so it may lead anywhere. A relative one starts where the main result lies.
    pub path: PathBuf,
    /// Of the instruction.
    pub place: Place,
    pub bytes: Vec<u8>,
}

impl Stylesheet {
    /// On failure, gives every error that was found, together with the warnings.
    pub fn compile(location: &str, files: Arc<dyn Files>) -> Result<Self, Vec<Diagnostic>> {
        Self::new(location, files, false)
    }

    /// Makes `exsl:document` available, for a caller that takes care of [`Results::secondary`].
    pub fn compile_with_secondary_results(location: &str, files: Arc<dyn Files>) -> Result<Self, Vec<Diagnostic>> {
        Self::new(location, files, true)
    }

    fn new(location: &str, files: Arc<dyn Files>, has_secondary_results: bool) -> Result<Self, Vec<Diagnostic>> {
        let (program, warnings) = compile::compile(location, &*files, has_secondary_results)?;
        Ok(Self { program, documents: Documents::new(files), warnings })
    }

    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// Of this file and those that it imports or includes.
    pub fn locations(&self) -> impl Iterator<Item = &str> {
        self.program.modules.iter().map(|module| module.location.as_str())
    }

    /// Whether some expression or pattern contains `text`, in this file or in one that it imports or includes.
    pub fn mentions(&self, text: &str) -> bool {
        self.program.expression_texts.contains(text)
    }

    pub fn declares_parameter(&self, name: &str) -> bool {
        self.program.globals.iter().any(|global| global.is_parameter && global.name == name)
    }

    pub fn transform(&self, input: Input<'_>, options: &Options<'_>) -> Result<Results, TransformError> {
        self.job(options, &self.program.output, true).run(input)
    }

    /// For a result that is processed further: XML without a declaration or indentation, whatever `xsl:output` says.
    /// With `reparse` off, `disable-output-escaping` has no effect.
    pub fn transform_to_xml(
        &self,
        input: Input<'_>,
        options: &Options<'_>,
        reparse: bool,
    ) -> Result<String, TransformError> {
        let settings = Settings { method: Some(Method::Xml), omit_declaration: true, ..Settings::default() };
        let result = self.job(options, &settings, reparse).run(input)?;
        Ok(String::from_utf8(result.main.bytes).expect("the default encoding is UTF-8"))
    }

    fn job<'a>(&'a self, options: &'a Options<'a>, settings: &'a Settings, writes_raw: bool) -> Job<'a> {
        Job { program: &self.program, documents: &self.documents, options, settings, writes_raw }
    }
}
