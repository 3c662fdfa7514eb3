//! The tables of refresh and push policies, and the three conflict rules, for one row and one copy of it.

#[derive(Clone, Copy, PartialEq)]
pub enum When {
    Always,
    OnDemand,
    Never,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Rule {
    Merge,
    Fail,
    Overwrite,
}

#[derive(Clone, Copy)]
pub struct Policies {
    pub refresh: When,
    pub push: When,
    pub is_direct: bool,
    pub rule: Rule,
}

/// The fields `a` and `b`.
pub type Row = [Option<u32>; 2];

/// What the table gives `b` in a new row.
pub const DEFAULT: u32 = 9;

#[derive(Clone, Copy, Default)]
pub struct Copy {
    pub fields: Row,
    /// What it started from, if it has an original.
    pub base: Option<Row>,
    /// A result has sent `b` as nil, so an insert does not give it the default.
    pub b_was_cleared: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Failure {
    /// The document is unbound, or an operand is absent.
    NoValue,
    NoOriginal,
    KeyTaken,
    Conflict(Vec<usize>),
}

pub type Outcome<T = ()> = Result<T, Failure>;

pub struct Model {
    pub policies: Policies,
    pub original: Option<Row>,
    pub copy: Option<Copy>,
}

fn differences(a: Row, b: Row) -> Vec<usize> {
    (0..a.len()).filter(|field| a[*field] != b[*field]).collect()
}

impl Copy {
    pub fn of(row: Row) -> Self {
        Self { fields: row, base: Some(row), b_was_cleared: false }
    }

    pub fn with(mut self, field: usize, value: Option<u32>) -> Self {
        self.fields[field] = value;
        self
    }

    pub fn with_result(mut self, field: usize, value: Option<u32>) -> Self {
        self.b_was_cleared |= (field, value) == (1, None);
        self.with(field, value)
    }

    /// Takes these fields of the original as its starting point.
    pub fn taking(mut self, fields: &[usize], original: Row) -> Self {
        for &field in fields {
            self.fields[field] = original[field];
            self.base.as_mut().unwrap()[field] = original[field];
        }
        self
    }
}

impl Model {
    pub fn open(&mut self) -> Outcome {
        self.copy = Some(Copy::of(self.original.ok_or(Failure::NoOriginal)?));
        Ok(())
    }

    pub fn bound(&self) -> Outcome<Copy> {
        self.copy.ok_or(Failure::NoValue)
    }

    pub fn pull(&mut self) -> Outcome {
        self.bound()?.base.ok_or(Failure::NoOriginal)?;
        self.open()
    }

    pub fn read(&mut self) -> Outcome<Copy> {
        if self.policies.refresh == When::Always {
            self.pull()?;
        }
        self.bound()
    }

    /// What a write starts from.
    pub fn target(&mut self) -> Outcome<Copy> {
        if self.policies.is_direct && self.copy.is_some() {
            self.pull()?;
        }
        Ok(self.copy.unwrap_or_default())
    }

    pub fn set(&mut self, field: usize, value: Option<u32>) -> Outcome {
        let target = self.target()?;
        self.write(target.with(field, value))
    }

    pub fn write(&mut self, copy: Copy) -> Outcome {
        if self.policies.push == When::Always {
            return self.push(copy);
        }
        self.copy = Some(copy);
        Ok(())
    }

    pub fn push(&mut self, copy: Copy) -> Outcome {
        let (mut mine, rule) = (copy.fields, self.policies.rule);
        match (copy.base, self.original) {
            (None, Some(_)) => return Err(Failure::KeyTaken),
            (Some(base), _) if rule == Rule::Merge && base == mine => {}
            (None, None) => {
                mine[1] = mine[1].or((!copy.b_was_cleared).then_some(DEFAULT));
                self.original = Some(mine);
            }
            (Some(_), _) if rule == Rule::Overwrite => self.original = Some(mine),
            (Some(_), None) => return Err(Failure::NoOriginal),
            (Some(base), Some(mut theirs)) => {
                let (changed, mut contested) = (differences(base, mine), differences(base, theirs));
                contested.retain(|field| rule == Rule::Fail || changed.contains(field));
                if !contested.is_empty() {
                    return Err(Failure::Conflict(contested));
                }
                changed.into_iter().for_each(|field| theirs[field] = mine[field]);
                self.original = Some(theirs);
            }
        }
        self.copy = Some(Copy::of(mine));
        Ok(())
    }

    pub fn delete(&mut self) -> Outcome {
        if let Some(base) = self.bound()?.base {
            let contested = differences(base, self.original.ok_or(Failure::NoOriginal)?);
            if self.policies.rule == Rule::Fail && !contested.is_empty() {
                return Err(Failure::Conflict(contested));
            }
            self.original = None;
        }
        self.copy = None;
        Ok(())
    }
}
