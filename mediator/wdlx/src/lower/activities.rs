//! Activities and calls, with their arguments.

use std::collections::{HashMap, HashSet};

use mediator_diagnostic::suggest;
use mediator_engine::graph::{Activity, Argument, Mode, Op, Slot, Who};
use mediator_xml::ScalarType;

use super::declarations::{ANY, FILE, scalar_type};
use super::{Lowering, Symbol};
use crate::facts::{AccessKind, Action, Pass};
use crate::report::{At, Warning};
use crate::syntax::{self, Name};

impl<'s> Lowering<'s, '_> {
    pub(super) fn activity(&mut self, at: At, activity: &syntax::Activity<'s>) {
        let mut seen = HashSet::new();
        for name in activity.arguments.iter().map(|argument| argument.name).filter(|name| !seen.insert(name.text)) {
            self.report.error(
                name.at,
                format!("`{}` is passed twice", name.text),
                "pass it once, as `inout` if need be",
            );
        }
        if let (syntax::Who::Guest, Some(other)) = (activity.who, activity.except.first()) {
            let advice = "remove it; nobody can tell who holds a guest's link";
            self.report.error(other.at, "`except` cannot go with `by guest`", advice);
        }
        self.facts.excepted.extend(&activity.except);
        // Before the arguments, since a node's reads are noted before its writes.
        let subject = activity.subject.as_ref().map(|subject| self.formula(subject));
        let priority = activity.priority.as_ref().map(|priority| {
            self.check_literal(priority, ScalarType::Integer);
            self.formula(priority)
        });
        let activity = Activity {
            name: activity.name.text.to_owned(),
            arguments: activity.arguments.iter().filter_map(|argument| self.activity_argument(argument)).collect(),
            who: self.who(activity.who),
            except: texts(&activity.except),
            page: activity.page.map(|page| self.page(page)),
            within_milliseconds: activity.within,
            retry: activity.retry,
            subject,
            priority,
            form: activity.form.map(|form| self.form(form)),
        };
        self.emit(at, Op::Activity(activity));
    }

    fn activity_argument(&mut self, argument: &syntax::Argument) -> Option<Argument> {
        let &syntax::Argument { mode, name, optional, ref fields } = argument;
        let symbol = self.resolve_argument(argument)?;
        if !mode.writes() && (optional || fields.is_some()) {
            let message = format!("`{}` is only passed `in`, so it takes no `?` and no list of fields", name.text);
            self.report.error(name.at, message, "those describe a result, so they go with `out` and `inout`");
        } else if fields.as_ref().is_some_and(Vec::is_empty) {
            let message = format!("the list of fields of `{}` is empty", name.text);
            self.report.error(name.at, message, "name the fields that may change, or pass it `in`");
        }
        if fields.is_some() && self.is_file(symbol.slot) {
            let message = format!("`{}` is a file, so it takes no list of fields", name.text);
            self.report.error(name.at, message, "a result replaces a file as a whole");
        }
        for field in fields.iter().flatten() {
            self.follow(&symbol, [*field]);
        }
        for (action, applies) in [(Action::Read, mode.reads()), (Action::Write, mode.writes())] {
            if applies {
                self.access(symbol.slot, name.at, AccessKind::Direct(action));
            }
        }
        Some(Argument { mode, slot: symbol.slot, optional, fields: fields.as_deref().map(texts) })
    }

    fn resolve_argument(&mut self, argument: &syntax::Argument) -> Option<Symbol> {
        if argument.mode.writes() { self.resolve_written(argument.name) } else { self.resolve(argument.name) }
    }

    pub(super) fn who(&mut self, who: syntax::Who) -> Who {
        let crate::Surroundings { agents, roles, .. } = self.globals.surroundings;
        match who {
            syntax::Who::Starter => Who::Starter,
            syntax::Who::Guest => Who::Guest,
            syntax::Who::Anyone => Who::Anyone,
            syntax::Who::Role(Name { text, at }) => {
                if !roles.contains(text) {
                    let advice = suggest(text, roles.iter().map(String::as_str), "give it to one in mediator.toml");
                    self.report.warn(Warning::EMPTY_ROLE, at, format!("no agent has the role `{text}`"), &advice);
                }
                Who::Role(text.to_owned())
            }
            syntax::Who::Agent(name @ Name { text, .. }) => {
                if !agents.contains(text) {
                    let advice = format!("add `[agents.{text}]` to mediator.toml");
                    let candidates = agents.iter().map(String::as_str);
                    self.report.unknown(name, format!("unknown agent `{text}`"), candidates, &advice);
                }
                Who::Agent(text.to_owned())
            }
        }
    }

    fn page(&mut self, name: Name) -> String {
        let pages = self.globals.surroundings.pages;
        if !pages.contains_key(name.text) {
            let message = format!("unknown page `{}`", name.text);
            self.report.unknown(name, message, pages.keys().map(String::as_str), "give its path under pages/");
        }
        name.text.to_owned()
    }

    fn form(&mut self, name: Name) -> String {
        let stylesheets = self.globals.surroundings.stylesheets;
        if !stylesheets.contains(name.text) {
            let message = format!("unknown form `{}`", name.text);
            let advice = "give the path of a stylesheet under xsl/";
            self.report.unknown(name, message, stylesheets.iter().map(String::as_str), advice);
        }
        name.text.to_owned()
    }

    pub(super) fn call(&mut self, at: At, name: Name, arguments: &[syntax::Argument<'s>]) {
        let symbols: Vec<_> = arguments.iter().map(|argument| self.resolve_argument(argument)).collect();
        self.check_aliases(arguments);
        let Some(process) = self.callee(name, arguments.len()) else { return };
        let parameters = &self.globals.program.processes[process].parameters;
        let mut slots = Vec::new();
        for (position, (argument, symbol)) in arguments.iter().zip(symbols).enumerate() {
            let Some(symbol) = symbol.filter(|symbol| self.fits(argument, symbol, &parameters[position])) else {
                continue;
            };
            let pass = Pass { process, position };
            if let Slot::Item(_) = symbol.slot {
                self.facts.passed_items.push((argument.name, pass));
            }
            self.access(symbol.slot, argument.name.at, AccessKind::Pass(pass));
            slots.push(symbol.slot);
        }
        self.emit(at, Op::Call { process, arguments: slots });
    }

    /// With two names for one thing, a write through one would show or be lost through the other.
    fn check_aliases(&mut self, arguments: &[syntax::Argument]) {
        let mut modes = HashMap::new();
        for syntax::Argument { mode, name, .. } in arguments {
            if modes.insert(name.text, mode).is_some_and(|other| other.writes() || mode.writes()) {
                let advice = "only `in` arguments may repeat; pass a copy";
                self.report.error(name.at, format!("`{}` is passed twice", name.text), advice);
            }
        }
    }

    fn callee(&mut self, name: Name, arguments: usize) -> Option<usize> {
        let processes = &self.globals.processes;
        let Some(&index) = processes.get(name.text) else {
            let message = format!("unknown process `{}`", name.text);
            self.report.unknown(name, message, processes.keys().copied(), "define it in a script under workflows/");
            return None;
        };
        let callee = &self.globals.program.processes[index?];
        let parameters = callee.parameters.len();
        if parameters != arguments {
            let plural = if parameters == 1 { "" } else { "s" };
            let message = format!("`{}` takes {parameters} argument{plural}, not {arguments}", name.text);
            let advice = format!("pass one for each parameter, in the order at {}", self.report.place(callee.name.at));
            self.report.error(name.at, message, advice);
            return None;
        }
        index
    }

    fn fits(&mut self, argument: &syntax::Argument, symbol: &Symbol, parameter: &syntax::Parameter) -> bool {
        let (name, wanted) = (argument.name.text, parameter.name.text);
        let message = if argument.mode != parameter.mode {
            format!("`{name}` is passed `{}`, but `{wanted}` is `{}`", keyword(argument.mode), keyword(parameter.mode))
        } else if let Some(actual) = self.other_type(symbol, parameter.type_name.text) {
            format!("`{name}` is of type {actual}, but `{wanted}` is of type {}", parameter.type_name.text)
        } else {
            return true;
        };
        let advice =
            format!("an argument has the mode and type of its parameter, see {}", self.report.place(parameter.name.at));
        self.report.error(argument.name.at, message, advice);
        false
    }

    /// The symbol's type, unless a parameter of type `wanted` takes it.
    fn other_type(&self, symbol: &Symbol, wanted: &str) -> Option<String> {
        let scalar = scalar_type(wanted);
        let shape = self.shape_named(wanted);
        let is_unknown = scalar.is_none() && shape.is_none() && wanted != ANY;
        match symbol.slot {
            _ if symbol.is_broken || is_unknown => None,
            // Anybody may have written an item.
            Slot::Item(_) => (shape == Some(mediator_engine::file_shape())).then(|| ANY.to_owned()),
            Slot::Variable(index) => {
                let actual = self.process.variables[index].scalar_type;
                (scalar != Some(actual)).then(|| actual.to_string())
            }
            Slot::Document(index) => {
                let fits = (wanted == ANY && !self.is_file(symbol.slot)) || (scalar.is_none() && shape == symbol.shape);
                let built_in = if self.is_file(symbol.slot) { FILE } else { ANY };
                (!fits).then(|| self.process.documents[index].type_name.as_deref().unwrap_or(built_in).to_owned())
            }
        }
    }
}

fn texts(names: &[Name]) -> Vec<String> {
    names.iter().map(|name| name.text.to_owned()).collect()
}

fn keyword(mode: Mode) -> &'static str {
    match mode {
        Mode::In => "in",
        Mode::InOut => "inout",
        Mode::Out => "out",
    }
}
