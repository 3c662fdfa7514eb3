//! Compiles the pages of an app together, since they include one another and share stylesheets and cookies.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use mediator_diagnostic::{Diagnostic, suggest};
use mediator_xml::Files;
use mediator_xslt::Limits;

use crate::action::setter::SharedNames;
use crate::action::write::PrintedAttributes;
use crate::page::Page;
use crate::stylesheet::Sheet;

/// Where the pages are in an app.
pub(crate) const FOLDER: &str = "pages/";

/// How deep pages may include one another.
pub(crate) const MAX_INCLUDE_DEPTH: usize = 16;

/// What pages can refer to.
pub struct Surroundings {
    pub sources: BTreeSet<String>,
    pub files: Arc<dyn Files>,
    pub limits: Limits,
}

/// Pages by their paths under `pages/`. One that is broken, which has been reported, is `None`.
pub type ByPath<T> = BTreeMap<String, Option<T>>;

pub fn compile_pages(texts: &ByPath<String>, surroundings: &Surroundings) -> (ByPath<Arc<Page>>, Vec<Diagnostic>) {
    let parsed: Vec<_> = texts.values().flatten().filter_map(|text| mediator_xml::parse(text).ok()).collect();
    let site = Site {
        surroundings,
        texts,
        names: SharedNames::of_pages(&parsed),
        printed: Arc::new(PrintedAttributes::of_pages(&parsed)),
        pages: RefCell::default(),
        under_way: RefCell::default(),
        sheets: RefCell::default(),
        problems: RefCell::default(),
    };
    for path in texts.keys() {
        site.compiled(path);
    }
    (site.pages.into_inner(), site.problems.into_inner())
}

pub(crate) struct Site<'a> {
    pub surroundings: &'a Surroundings,
    texts: &'a ByPath<String>,
    pub names: SharedNames,
    pub printed: Arc<PrintedAttributes>,
    pages: RefCell<ByPath<Arc<Page>>>,
    /// Each of these pages includes the next.
    under_way: RefCell<Vec<String>>,
    sheets: RefCell<BTreeMap<String, Option<Arc<Sheet>>>>,
    problems: RefCell<Vec<Diagnostic>>,
}

impl Site<'_> {
    /// A page for the one under way to include. It is `None` if it has errors of its own.
    pub fn included(&self, path: &str) -> Result<Option<Arc<Page>>, (String, String)> {
        if !self.texts.contains_key(path) {
            let hint = suggest(path, self.texts.keys().map(String::as_str), "name a file under pages/");
            return Err((format!("there is no page `{path}`"), hint));
        }
        let under_way = self.under_way.borrow().clone();
        if let Some(start) = under_way.iter().position(|outer| outer == path) {
            let message = format!("a page includes itself: {} includes {path}", under_way[start..].join(" includes "));
            return Err((message, "move what they share into a page of its own".to_owned()));
        }
        let page = (under_way.len() <= MAX_INCLUDE_DEPTH).then(|| self.compiled(path));
        page.filter(|page| page.as_ref().is_none_or(|page| page.depth < MAX_INCLUDE_DEPTH)).ok_or_else(|| {
            (format!("pages include one another over {MAX_INCLUDE_DEPTH} deep"), "include fewer levels".to_owned())
        })
    }

    fn compiled(&self, path: &str) -> Option<Arc<Page>> {
        if let Some(known) = self.pages.borrow().get(path) {
            return known.clone();
        }
        self.under_way.borrow_mut().push(path.to_owned());
        let page = self.texts[path].as_ref().and_then(|text| Page::compile(self, path, text)).map(Arc::new);
        self.under_way.borrow_mut().pop();
        self.pages.borrow_mut().insert(path.to_owned(), page.clone());
        page
    }

    /// The stylesheet at a location, or `None` if it has errors.
    pub fn sheet(&self, location: &str) -> Option<Arc<Sheet>> {
        let compile = || Sheet::compile(location, self.surroundings, &mut self.problems.borrow_mut()).map(Arc::new);
        self.sheets.borrow_mut().entry(location.to_owned()).or_insert_with(compile).clone()
    }

    pub fn report(&self, problems: impl IntoIterator<Item = Diagnostic>) {
        self.problems.borrow_mut().extend(problems);
    }
}
