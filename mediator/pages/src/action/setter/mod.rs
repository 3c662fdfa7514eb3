//! The four actions that set parameters: of the page, of the session, in cookies and of stylesheets.

mod cookie;
mod shared;
mod value;

use mediator_xml::roxmltree::Node;

use self::cookie::SetCookie;
pub(crate) use self::shared::SharedNames;
use self::value::Value;
use super::refuse_as_root;
use crate::compile::{Compiler, plain_attribute};
use crate::needs::Needs;
use crate::parameter::{Mistake, Setting, check_name, split_brackets, split_list};
use crate::run::{PageError, Run};

#[derive(Debug)]
pub(crate) struct Setter {
    target: Target,
    names: Vec<Name>,
    value: Value,
    ignores_empty: bool,
    only_if_unset: bool,
    quotes_items: bool,
}

#[derive(Debug)]
enum Target {
    Page,
    Session,
    Cookie(SetCookie),
    Stylesheet,
}

#[derive(Debug)]
struct Name {
    name: String,
    is_array: bool,
    /// The value is a list.
    splits: bool,
}

impl Setter {
    pub fn compile(compiler: &mut Compiler, element: Node) -> Self {
        refuse_as_root(compiler, element, "it gives no element");
        let target = match element.tag_name().name() {
            "set-page-param" => Target::Page,
            "set-session-param" => Target::Session,
            "set-cookie" => Target::Cookie(SetCookie::compile(compiler, element)),
            _ => Target::Stylesheet,
        };
        refuse_misplaced(compiler, element, &target);
        compiler.refuse_reserved(element, &[]);
        let names = compile_names(compiler, element, &target);
        Self {
            value: Value::compile(compiler, element),
            ignores_empty: compiler.flag(element, "ignore-empty-value"),
            only_if_unset: compiler.flag(element, "only-if-unset"),
            quotes_items: compiler.flag(element, "quote-array-values"),
            names,
            target,
        }
    }

    pub fn attributes(&self) -> &'static [&'static str] {
        &[
            "name",
            "names",
            "value",
            "xpath",
            "bind-params",
            "ignore-empty-value",
            "only-if-unset",
            "treat-list-as-array",
            "quote-array-values",
            "max-age",
            "domain",
            "path",
            "immediate",
        ]
    }

    pub fn needs(&self) -> Needs {
        Needs { changes_head: matches!(self.target, Target::Session | Target::Cookie(_)), ..self.value.needs() }
    }

    pub async fn run(&self, run: &mut Run<'_>) -> Result<(), PageError> {
        if self.needs().changes_head && !run.parameters.has_browser() {
            return Ok(());
        }
        let outcome = self.set_all(run).await;
        // The page may go on, and must not then take the request's word for what it failed to look up.
        if outcome.is_err() && !matches!(self.target, Target::Stylesheet) {
            self.names.iter().for_each(|name| run.parameters.hide(&name.name));
        }
        outcome
    }

    async fn set_all(&self, run: &mut Run<'_>) -> Result<(), PageError> {
        // A sign-in page looks up the form's `user` to set the session's.
        if matches!(self.target, Target::Session) {
            run.parameters.scope.being_set = self.names.iter().map(|name| name.name.clone()).collect();
        }
        let values = self.value.evaluate(run, self.names.len()).await;
        run.parameters.scope.being_set.clear();
        for (name, value) in self.names.iter().zip(values?) {
            if !(self.ignores_empty && value.as_deref().is_none_or(str::is_empty)) {
                self.set(run, name, value)?;
            }
        }
        Ok(())
    }

    fn set(&self, run: &mut Run<'_>, name: &Name, value: Option<String>) -> Result<(), PageError> {
        match &self.target {
            Target::Page => run.parameters.set(&name.name, self.setting(run, name, value)),
            Target::Session if self.only_if_unset && run.parameters.session().contains_key(&name.name) => Ok(()),
            Target::Session => run.parameters.set_in_session(&name.name, self.setting(run, name, value)),
            Target::Cookie(_) if self.only_if_unset && run.parameters.has_cookie(&name.name) => Ok(()),
            Target::Cookie(cookie) => cookie.set(&mut run.parameters, &name.name, value.unwrap_or_default()),
            Target::Stylesheet => {
                run.parameters.scope.of_stylesheets.insert(name.name.clone(), value.unwrap_or_default());
                Ok(())
            }
        }
    }

    fn setting(&self, run: &Run<'_>, name: &Name, value: Option<String>) -> Setting {
        if !name.splits {
            return Setting::Values(value.into_iter().collect());
        }
        let text = value.unwrap_or_default();
        let items = self.value.items(&run.parameters).unwrap_or_else(|| split_list(&text).collect());
        let items: Vec<_> = items.into_iter().map(str::to_owned).collect();
        if name.is_array {
            return Setting::Values(items);
        }
        let spell =
            |item: &String| if self.quotes_items { format!("'{}'", item.replace('\'', "''")) } else { item.clone() };
        Setting::List { text: items.iter().map(spell).collect::<Vec<_>>().join(","), items }
    }
}

/// Refuses the attributes that only the other setters have.
fn refuse_misplaced(compiler: &mut Compiler, element: Node, target: &Target) {
    let (is_page, is_session) = (matches!(target, Target::Page), matches!(target, Target::Session));
    let is_cookie = matches!(target, Target::Cookie(_));
    for (names, is_allowed, hint) in [
        (&["xpath"][..], is_page, "set a page parameter first, and use that"),
        (&["treat-list-as-array", "quote-array-values"], is_page || is_session, "remove it: this holds one value"),
        (&["only-if-unset"], is_session || is_cookie, "put the action inside <xsql:if-param exists=\"no\">"),
    ] {
        for attribute in names.iter().filter(|_| !is_allowed).filter_map(|name| plain_attribute(element, name)) {
            let message = format!("xsql:{} has no attribute `{}`", element.tag_name().name(), attribute.name());
            compiler.error(attribute.range().start, message, hint);
        }
    }
}

fn compile_names(compiler: &mut Compiler, element: Node, target: &Target) -> Vec<Name> {
    let (at, written) = (element.range().start, written_names(element));
    if written.is_empty() || plain_attribute(element, "name").and(plain_attribute(element, "names")).is_some() {
        let message = format!("xsql:{} needs either `name` or `names`", element.tag_name().name());
        compiler.error(at, message, "write name=\"a\", or names=\"a b\" for several");
    }
    let splits = plain_attribute(element, "treat-list-as-array").map(|splits| compiler.yes_or_no(splits));
    let compile = |written| {
        let (name, is_array) = split_brackets(written);
        let checked = check_name(name).and_then(|()| match target {
            Target::Cookie(_) | Target::Stylesheet if is_array => {
                Err(Mistake::new(format!("`{written}`: this holds one value"), "remove the brackets"))
            }
            Target::Cookie(_) => cookie::check_name(name),
            _ => Ok(()),
        });
        compiler.accept(at, checked);
        Name { name: name.to_owned(), is_array, splits: splits.unwrap_or(is_array) }
    };
    written.into_iter().map(compile).collect()
}

fn written_names<'a>(element: Node<'a, '_>) -> Vec<&'a str> {
    let value = |name| plain_attribute(element, name).map(|attribute| attribute.value());
    let several = value("names").unwrap_or_default().split([' ', ',']).filter(|name| !name.is_empty());
    value("name").into_iter().chain(several).collect()
}
