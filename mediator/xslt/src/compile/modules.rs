//! Follows `xsl:import` and `xsl:include`.

use std::ops::Range;
use std::sync::Arc;

use mediator_diagnostic::Diagnostic;
use mediator_xml::roxmltree::Document;
use mediator_xml::{Files, Flattened};
use typed_arena::Arena;

use super::Compiler;
use super::element::Element;
use super::lexical::Lexical;
use crate::names::XSLT;
use crate::program::{Module, Site};
use crate::with_stack;

/// A file counts each time that it is imported or included.
const MAX_MODULES: usize = 1000;

/// Keeps the files for as long as the compiler refers to them.
#[derive(Clone, Copy)]
pub struct Storage<'s, 't> {
    pub files: &'s dyn Files,
    pub texts: &'t Arena<Arc<Flattened>>,
    pub documents: &'s Arena<Document<'t>>,
}

/// A top-level element, or the root of a simplified stylesheet.
pub struct Declaration<'d> {
    pub element: Element<'d>,
    pub lexical: Lexical<'d>,
    /// The precedences of what its stylesheet imports. They end at its own.
    pub imported: Range<u32>,
}

impl Declaration<'_> {
    pub fn precedence(&self) -> u32 {
        self.imported.end
    }

    pub fn is_simplified_stylesheet(&self) -> bool {
        self.element.ancestors().next().is_none()
    }
}

struct Reader<'c, 'd, 't> {
    compiler: &'c mut Compiler<'d>,
    storage: Storage<'d, 't>,
    /// The root element of each module.
    roots: Vec<Element<'d>>,
    /// The modules that are being read, the outermost first.
    open: Vec<u32>,
    uses: usize,
    precedence: u32,
    declarations: Vec<Declaration<'d>>,
}

impl<'d> Compiler<'d> {
    /// The declarations in the order of rising precedence, and within one precedence as they are written.
    pub(super) fn read_modules(&mut self, location: &str, storage: Storage<'d, '_>) -> Vec<Declaration<'d>> {
        let (roots, open, declarations) = Default::default();
        let mut reader = Reader { compiler: self, storage, roots, open, uses: 0, precedence: 0, declarations };
        match reader.root(location) {
            Ok(root) => {
                reader.compiler.program.output_site = root.site();
                reader.import(root);
            }
            Err(diagnostic) => {
                reader.compiler.lacks_module = true;
                reader.compiler.diagnostics.push(diagnostic);
            }
        }
        reader.declarations
    }
}

impl<'d> Reader<'_, 'd, '_> {
    fn import(&mut self, root: Element<'d>) {
        let lowest = self.precedence;
        let mut own = Vec::new();
        self.include(root, &mut own);
        let imported = lowest..self.precedence;
        self.precedence += 1;
        let declare = |(element, lexical)| Declaration { element, lexical, imported: imported.clone() };
        self.declarations.extend(own.into_iter().map(declare));
    }

    fn include(&mut self, root: Element<'d>, own: &mut Vec<(Element<'d>, Lexical<'d>)>) {
        if root.is("stylesheet") || root.is("transform") {
            self.open.push(root.module);
            with_stack(|| self.top_level(root, own));
            self.open.pop();
        } else if root.attribute_in(XSLT, "version").is_some() {
            own.push((root, Lexical::default()));
        } else {
            let hint = format!("its root must be xsl:stylesheet with xmlns:xsl=\"{XSLT}\", or have an xsl:version");
            let message = match root.expanded() {
                (found, "stylesheet" | "transform") if !found.is_empty() => {
                    format!("`{found}` is not the namespace of XSLT")
                }
                _ => "this is not a stylesheet".into(),
            };
            self.lack(root.site(), message, &hint);
        }
    }

    fn top_level(&mut self, root: Element<'d>, own: &mut Vec<(Element<'d>, Lexical<'d>)>) {
        self.compiler.lexical = Lexical::default();
        self.compiler.enter(root);
        self.compiler.required(root, "version");
        let lexical = self.compiler.lexical.clone();
        let mut may_import = true;
        for element in self.compiler.child_elements(root) {
            self.compiler.lexical = lexical.clone();
            may_import &= element.is("import") || element.xslt_name().is_none();
            if element.is("import") && !may_import {
                self.compiler.error(
                    element.site(),
                    "xsl:import comes too late",
                    "put it before all other declarations",
                );
            }
            match element.xslt_name() {
                Some("import") => self.target(element).into_iter().for_each(|target| self.import(target)),
                Some("include") => self.target(element).into_iter().for_each(|target| self.include(target, own)),
                _ => own.push((element, lexical.clone())),
            }
        }
    }

    /// The root of the file that an `xsl:import` or `xsl:include` names.
    fn target(&mut self, element: Element<'d>) -> Option<Element<'d>> {
        self.compiler.check_attributes(element);
        self.compiler.check_empty(element);
        let href = self.compiler.required(element, "href")?;
        self.uses += 1;
        let outcome = if self.uses > MAX_MODULES {
            Err((format!("more than {MAX_MODULES} files are imported or included"), "import each file once".into()))
        } else {
            self.follow(href.value(), element.site())
        };
        outcome.map_err(|(message, hint)| self.lack(href.site(), message, &hint)).ok()
    }

    /// Fails with a message and a hint.
    fn follow(&mut self, href: &str, site: Site) -> Result<Element<'d>, (String, String)> {
        let failed = |cause| format!("`{href}` cannot be loaded: {cause}");
        let location = (self.storage.files.locate(href, self.compiler.base(site)))
            .map_err(|cause| (failed(cause), "name a file, relative to this one".to_owned()))?;
        let root = self
            .root(&location)
            .map_err(|fault| (failed(format!("{}: {}", fault.place, fault.message)), fault.hint))?;
        if self.open.contains(&root.module) {
            return Err((format!("`{location}` imports or includes itself"), "break the circle".into()));
        }
        Ok(root)
    }

    fn root(&mut self, location: &str) -> Result<Element<'d>, Diagnostic> {
        let modules = &mut self.compiler.program.modules;
        if let Some(known) = modules.iter().position(|module| module.location == location) {
            return Ok(self.roots[known]);
        }
        let text: &Arc<Flattened> = self.storage.texts.alloc(Arc::new(Flattened::read(location, self.storage.files)?));
        let document: &'d Document<'d> = self.storage.documents.alloc(text.parse()?);
        let root = Element { node: document.root_element(), module: modules.len() as u32 };
        modules.push(Module { location: location.to_owned(), text: text.clone() });
        self.compiler.diagnostics.extend_from_slice(text.warnings());
        self.roots.push(root);
        Ok(root)
    }

    fn lack(&mut self, site: Site, message: String, hint: &str) {
        self.compiler.lacks_module = true;
        self.compiler.error(site, message, hint);
    }
}

impl Compiler<'_> {
    /// The location against which references at `site` are resolved.
    pub(super) fn base(&self, site: Site) -> &str {
        self.program.modules[site.module as usize].text.base(site.offset as usize)
    }
}
