//! What a worklist says of an activity: its subject and its priority.

use mediator_xml::ScalarType;

use crate::exceptions::Fault;
use crate::graph::Activity;
use crate::instance::Instance;
use crate::state::BranchId;

const MAX_SUBJECT_CHARACTERS: usize = 200;

impl Instance {
    /// Any value serves, even an absent one: a missing caption is no reason to stop the work.
    pub(super) fn subject(&self, id: BranchId, activity: &Activity, now: i64) -> Result<Option<String>, Fault> {
        let Some(formula) = &activity.subject else { return Ok(None) };
        let operands = self.operands(id, formula, None, now);
        Ok(one_line(&operands.evaluate(&self.definition, formula)?.to_text()))
    }

    pub(super) fn priority(&self, id: BranchId, activity: &Activity, now: i64) -> Result<Option<i64>, Fault> {
        let Some(formula) = &activity.priority else { return Ok(None) };
        let number = self.scalar(id, formula, ScalarType::Integer, now)?;
        // The range of an `i32` leaves a worklist room to negate or count past a priority.
        number.parse::<i32>().map(|number| Some(number.into())).map_err(|_| {
            Fault::expression(format!("a priority lies between {} and {}, and this is {number}", i32::MIN, i32::MAX))
        })
    }
}

fn one_line(text: &str) -> Option<String> {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    let mut characters = words.flat_map(|word| [' '].into_iter().chain(word.chars())).skip(1);
    let mut line: String = characters.by_ref().take(MAX_SUBJECT_CHARACTERS).collect();
    if characters.next().is_some() {
        line.pop();
        line.push('…');
    }
    (!line.is_empty()).then_some(line)
}
