//! A compiled page.

use std::collections::BTreeSet;

use mediator_diagnostic::{Diagnostic, Place, suggest};
use mediator_xml::roxmltree::Node;

use crate::MEDIATOR;
use crate::action::Action;
use crate::audience::Audience;
use crate::compile::{Compiler, plain_attribute};
use crate::content::Content;
use crate::needs::Needs;
use crate::parameter::listed::Listed;
use crate::parameter::{Choice, check_name, split_list};
use crate::site::{FOLDER, Site};
use crate::stylesheet::Selection;
use crate::uptake::Uptake;

/// Includes multiply: ten pages that each include the next ten times would run for ever.
const MAX_ACTIONS: usize = 10_000;

#[derive(Debug)]
pub struct Page {
    /// Under `pages/`.
    pub(crate) path: String,
    place: Place,
    audience: Audience,
    pub(crate) connection: Option<Choice<String>>,
    pub(crate) listed: Vec<Listed>,
    /// The cookies that count as parameters.
    pub(crate) cookies: BTreeSet<String>,
    /// The parameters that no client can give.
    pub(crate) trusted: BTreeSet<String>,
    pub(crate) stylesheets: Selection,
    pub(crate) content: Content,
    /// These four count the included pages too.
    pub(crate) needs: Needs,
    pub(crate) uptake: Uptake,
    pub(crate) depth: usize,
    pub(crate) actions: usize,
}

impl Page {
    /// `None` if the page has errors, which the site has been told.
    pub(crate) fn compile(site: &Site, path: &str, text: &str) -> Option<Page> {
        let file = format!("{FOLDER}{path}");
        let document = mediator_xml::parse(text).map_err(|error| {
            let hint = "a page is well-formed XML; write `<` as `&lt;` and `&` as `&amp;`, or put the SQL in CDATA";
            site.report([Diagnostic::error(error.place(&file), error.message, hint)]);
        });
        let document = document.ok()?;
        let root = document.root_element();
        let mut compiler = Compiler::new(site, &file, text);
        let mut page = Page {
            path: path.to_owned(),
            place: compiler.place(root.range().start),
            audience: Audience::compile(&mut compiler, root),
            connection: connection(&mut compiler, root),
            listed: Listed::compile_all(&mut compiler, root),
            cookies: cookies(&mut compiler, root),
            trusted: site.names.trusted.clone(),
            stylesheets: Selection::compile(&mut compiler, root),
            content: Content::compile(&mut compiler, document.root()),
            needs: Needs::default(),
            uptake: Uptake::default(),
            depth: 0,
            actions: 0,
        };
        page.sum_up(&mut compiler, root);
        compiler.finish().then_some(page)
    }

    fn sum_up(&mut self, compiler: &mut Compiler, root: Node) {
        self.needs = self.content.needs();
        self.needs.changes_head |= self.stylesheets.may_show_errors();
        for action in self.content.actions() {
            self.uptake.add_action(action);
            self.actions += 1;
            let Action::IncludePage(include) = action else { continue };
            self.actions += include.pages().map(|page| page.actions).max().unwrap_or(0);
            for page in include.pages() {
                self.uptake.add(&page.uptake);
                self.depth = self.depth.max(page.depth + 1);
            }
        }
        if self.actions > MAX_ACTIONS {
            let message = format!("with the pages that it includes, this page has over {MAX_ACTIONS} actions");
            compiler.error(root.range().start, message, "include fewer pages");
        }
    }

    /// The place of the root element.
    pub fn place(&self) -> Place {
        self.place.clone()
    }

    pub fn audience(&self) -> &Audience {
        &self.audience
    }

    /// The names of the sources that the page can run on. With several, a listed parameter chooses.
    pub fn connections(&self) -> &[String] {
        self.connection.as_ref().map_or(&[], Choice::all)
    }

    /// The pages that this one includes itself, each with its path under `pages/` and the place of the action.
    pub fn includes(&self) -> impl Iterator<Item = (&str, &Page, &Place)> {
        let includes = self.content.actions().filter_map(|action| match action {
            Action::IncludePage(include) => Some(include),
            _ => None,
        });
        includes.flat_map(|include| include.pages().map(|page| (page.path.as_str(), page, &include.place)))
    }

    /// Whether the page can write to its source.
    pub fn writes(&self) -> bool {
        self.needs.writes
    }

    /// Whether the page needs [`Request::flow`](crate::Request::flow).
    pub fn reads_flow(&self) -> bool {
        self.needs.reads_flow
    }

    /// Whether the page asks for the posted flow-control data to go to the engine, which is the caller's to do.
    pub fn puts_flow(&self) -> bool {
        self.needs.puts_flow
    }

    /// The errors that the page, or one that it includes, has if it can run for an activity's result.
    pub fn unfit_for_results(&self) -> impl Iterator<Item = &Diagnostic> {
        self.uptake.unfit_for_results()
    }

    /// What the page takes of a posted document if all its actions run.
    pub fn uptake(&self) -> &Uptake {
        &self.uptake
    }
}

fn connection(compiler: &mut Compiler, root: Node) -> Option<Choice<String>> {
    let attribute = plain_attribute(root, "connection")?;
    Some(Choice::compile(compiler, root, attribute, |compiler, name| {
        let sources = &compiler.site.surroundings.sources;
        if !sources.contains(name) {
            let otherwise = format!("add [sources.{name}] to mediator.toml");
            let hint = suggest(name, sources.iter().map(String::as_str), &otherwise);
            compiler.error(attribute.range().start, format!("there is no source `{name}`"), hint);
        }
        name.to_owned()
    }))
}

/// Other programs on the host set cookies too, and those must not change a page unasked.
fn cookies(compiler: &mut Compiler, root: Node) -> BTreeSet<String> {
    let mut names = compiler.site.names.cookies.clone();
    if let Some(listed) = root.attribute_node((MEDIATOR, "cookies")) {
        for name in split_list(listed.value()) {
            compiler.accept(listed.range().start, check_name(name));
            names.insert(name.to_owned());
        }
    }
    names
}
