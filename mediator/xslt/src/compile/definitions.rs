//! Compiles templates, global variables, keys, attribute sets and functions.

use mediator_xpath::parse_double;

use super::Compiler;
use super::declarations::Definition;
use super::element::{Attribute, Element};
use super::modules::Declaration;
use crate::program::{
    Binding, Body, Declared, Global, Instruction, KeyDefinition, Match, Mode, Operation, Parameter, Program, Rule,
    Template,
};
use crate::with_stack;

impl<'d> Compiler<'d> {
    pub(super) fn define_all(&mut self, declarations: &[Declaration<'d>]) {
        self.program.attribute_sets.resize_with(self.names.attribute_sets.0.len(), Vec::new);
        for declaration in declarations {
            let Some(definition) = Definition::of(declaration) else { continue };
            self.lexical = declaration.lexical.clone();
            self.locals.clear();
            self.enter(declaration.element);
            match definition {
                Definition::Template => self.template(declaration),
                Definition::SimplifiedStylesheet => self.simplified_stylesheet(declaration),
                Definition::Function => self.function(declaration),
                Definition::Global => self.global(declaration.element),
                Definition::Key => _ = self.key(declaration.element),
                Definition::AttributeSet => _ = self.attribute_set(declaration.element),
            }
        }
        let modes = 0..self.names.modes.0.len();
        self.program.modes = modes.map(|mode| Mode::new(self.rules.remove(&mode).unwrap_or_default())).collect();
        let mut visits = vec![Visit::Due; self.program.attribute_sets.len()];
        (0..visits.len()).for_each(|set| self.check_for_circles(set, &mut visits));
    }

    fn template(&mut self, declaration: &Declaration<'d>) {
        let element = declaration.element;
        if let Some(attribute) = element.attribute("match") {
            let (mode, priority) =
                (self.mode_of(element), element.attribute("priority").and_then(|a| self.priority(a)));
            if let Some(pattern) = self.pattern(attribute) {
                self.add_rules(pattern, mode, priority, declaration);
            }
        } else if element.attribute("name").is_none() {
            self.required(element, "match");
        } else if let Some(mode) = element.attribute("mode") {
            self.warning(
                mode.site(),
                "`mode` has no effect on a template without `match`",
                "remove it, or add `match`",
            );
        }
        let (parameters, mut body) = self.parameters_and_body(element);
        mark_last_calls(&mut body);
        self.add_template(declaration, parameters, body);
    }

    fn priority(&mut self, attribute: Attribute<'d>) -> Option<f64> {
        // Adding zero turns -0 into 0, so that the two tie.
        let priority = parse_double(attribute.value()) + 0.0;
        if priority.is_nan() {
            self.unless_later_version(
                attribute.site(),
                "the priority is not a number".into(),
                "write 2 or -0.5".into(),
            );
        }
        Some(priority).filter(|priority| !priority.is_nan())
    }

    /// Adds the rules of the template that is added next.
    fn add_rules(&mut self, Match { site, pattern }: Match, mode: usize, priority: Option<f64>, of: &Declaration) {
        let (template, precedence) = (self.program.templates.len(), of.precedence());
        self.rules.entry(mode).or_default().extend(pattern.into_alternatives().into_iter().map(|pattern| {
            let priority = priority.unwrap_or_else(|| pattern.default_priority());
            Rule { site, pattern, template, precedence, priority }
        }));
    }

    fn add_template(&mut self, declaration: &Declaration, parameters: Box<[Parameter]>, body: Body) {
        let (site, imported) = (declaration.element.site(), declaration.imported.clone());
        self.program.templates.push(Template { site, parameters, body, imported });
    }

    fn parameters_and_body(&mut self, element: Element<'d>) -> (Box<[Parameter]>, Body) {
        self.leading_and_body(element, "param", |compiler, element| {
            let (name, value) = (compiler.name_of(element), compiler.binding(element));
            if compiler.locals.contains(&name?) {
                compiler.error(element.site(), format!("there are two parameters named `{}`", name?.1), "remove one");
            }
            compiler.locals.push(name?);
            Some(Parameter { name: compiler.names.parameters.number(name?), value: value? })
        })
    }

    fn simplified_stylesheet(&mut self, declaration: &Declaration<'d>) {
        let pattern = self.root_pattern(declaration.element);
        self.add_rules(pattern, Program::DEFAULT_MODE, None, declaration);
        let body = self.instruction(declaration.element).into_iter().collect();
        self.add_template(declaration, Box::default(), body);
    }

    fn function(&mut self, declaration: &Declaration<'d>) {
        let element = declaration.element;
        if self.name_of(element).is_some_and(|(namespace, _)| namespace.is_empty()) {
            self.error(element.site(), "the name of a function needs a prefix", "declare a namespace of your own");
        }
        let (parameters, body) = self.parameters_and_body(element);
        self.add_template(declaration, parameters, body);
    }

    fn global(&mut self, element: Element<'d>) {
        let (namespace, local) = self.name_of(element).unwrap_or_default();
        let name = mediator_xml::Name::new(local, Some(namespace)).to_string();
        let value = self.binding(element).unwrap_or(Binding::Empty);
        let wins =
            self.names.globals.get(&(namespace, local)).is_some_and(|won| won.index == self.program.globals.len());
        let is_parameter = wins && element.is("param");
        self.program.globals.push(Global { site: element.site(), name, is_parameter, value });
    }

    fn key(&mut self, element: Element<'d>) -> Option<()> {
        self.check_empty(element);
        let pattern = self.required(element, "match").and_then(|attribute| self.pattern(attribute));
        let value = self.required_expression(element, "use");
        let name = self.name_of(element)?;
        let index = Declared::position(&self.program.keys, name)?;
        self.program.keys[index].item.push(KeyDefinition { pattern: pattern?, value: value? });
        Some(())
    }

    /// The definitions of one name run one after the other, so the attributes of a later one replace the others.
    fn attribute_set(&mut self, element: Element<'d>) -> Option<()> {
        let mut instructions = self.attribute_sets(element.attribute("use-attribute-sets")).into_vec();
        for child in self.child_elements(element) {
            if child.is("attribute") { instructions.extend(self.instruction(child)) } else { self.misplaced(child) }
        }
        let name = self.name_of(element)?;
        self.program.attribute_sets[self.names.attribute_sets.number(name)].extend(instructions);
        Some(())
    }

    fn check_for_circles(&mut self, set: usize, visits: &mut [Visit]) {
        if visits[set] != Visit::Due {
            return;
        }
        visits[set] = Visit::Open;
        for index in 0..self.program.attribute_sets[set].len() {
            let Instruction { site, operation: Operation::UseAttributeSet(used) } =
                self.program.attribute_sets[set][index]
            else {
                continue;
            };
            if visits[used] == Visit::Open {
                self.error(site, "an attribute set uses itself", "break the circle");
            }
            with_stack(|| self.check_for_circles(used, visits));
        }
        visits[set] = Visit::Done;
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Visit {
    Due,
    Open,
    Done,
}

/// Marks the calls after which a template has nothing left to do. They need not return to it.
fn mark_last_calls(body: &mut [Instruction]) {
    match body.last_mut().map(|instruction| &mut instruction.operation) {
        Some(Operation::CallTemplate { is_last, .. }) => *is_last = true,
        Some(Operation::ApplyTemplates(apply)) => apply.is_last = true,
        Some(Operation::Choose(branches)) => branches.iter_mut().for_each(|branch| mark_last_calls(&mut branch.body)),
        _ => {}
    }
}
