//! Top-level variables and parameters. Each is worked out when it is first used.

use std::cell::{Cell, OnceCell};

use mediator_xpath::Value;

use super::Run;
use super::fault::{Fault, Result};
use super::machine::{Context, Machine};
use crate::program::Global;

#[derive(Default)]
pub struct GlobalValue<'t> {
    value: OnceCell<Value<'t>>,
    is_begun: Cell<bool>,
}

impl<'t> Run<'t> {
    pub(super) fn global(&self, index: usize) -> Result<Value<'t>> {
        let state = &self.globals[index];
        if let Some(value) = state.value.get() {
            return Ok(value.clone());
        }
        let global = &self.program.globals[index];
        if state.is_begun.replace(true) {
            return Err(Fault::from(format!("the value of `${}` depends on itself", global.name)).at(global.site));
        }
        let value = self.budget.deeper(|| self.secondary.within(None, || self.initial_value(global)));
        state.is_begun.set(false);
        let value = value.map_err(|fault| fault.at(global.site))?;
        Ok(state.value.get_or_init(|| value).clone())
    }

    fn initial_value(&self, global: &'t Global) -> Result<Value<'t>> {
        let given = self.job.options.parameters.iter().rfind(|(name, _)| global.is_parameter && *name == global.name);
        if let Some((_, text)) = given {
            return Ok(Value::String(text.as_str().into()));
        }
        let value = Machine::new(self).bind(&global.value, &Context::alone(self.source.root()))?;
        self.budget.keep(value.own_bytes())?;
        Ok(value)
    }
}
