//! `exsl:document`: results besides the main one, which are collected for the caller.

use std::cell::{Cell, RefCell};
use std::path::Path;

use foldhash::HashMap;
use mediator_xml::output::{Serializer, Settings};

use super::fault::{Fault, Result};
use super::machine::{Context, Machine};
use super::output::Output;
use crate::SecondaryResult;
use crate::names::{Named, Prefixes};
use crate::program::{Program, Secondary, Site};

/// Empty ones would never reach the limit on output.
const MAX_RESULTS: usize = 100_000;

#[derive(Default)]
pub struct SecondaryResults<'t> {
    finished: RefCell<Vec<(Site, &'t Path, Vec<u8>)>>,
    /// The path of the innermost one that is being made.
    current: Cell<Option<&'t Path>>,
}

impl<'t> SecondaryResults<'t> {
    /// Runs `make` as a part of the result at `path`, or of the main one.
    pub fn within<T>(&self, path: Option<&'t Path>, make: impl FnOnce() -> T) -> T {
        let outer = self.current.replace(path);
        let made = make();
        self.current.set(outer);
        made
    }

    pub fn take(&self, program: &Program) -> Vec<SecondaryResult> {
        let mut places = HashMap::default();
        let results = self.finished.take().into_iter().map(|(site, path, bytes)| {
            let place = places.entry(site).or_insert_with(|| program.place(site)).clone();
            SecondaryResult { path: path.to_owned(), place, bytes }
        });
        results.collect()
    }
}

impl<'t> Machine<'_, 't> {
    pub fn secondary_result(&mut self, secondary: &'t Secondary, site: Site, context: &Context<'t>) -> Result {
        let run = self.run;
        let path = self.secondary_path(&self.avt(&secondary.href, context)?)?;
        let settings = run.arenas.settings.alloc(self.secondary_settings(secondary, context)?);
        let mut out = Output::serializing(Serializer::new(settings), run.job.writes_raw);
        run.secondary.within(Some(path), || self.execute(&secondary.body, context, &mut out))?;
        let bytes = run.finish(out)?.bytes;
        let mut finished = run.secondary.finished.borrow_mut();
        if finished.len() == MAX_RESULTS {
            return Err(Fault::limit(format!("there are more files to write than the limit of {MAX_RESULTS}")));
        }
        finished.push((site, path, bytes));
        Ok(())
    }

    fn secondary_path(&self, href: &str) -> Result<&'t Path> {
        if is_url(href) {
            return Err(format!("`{href:.200}` is a URL, and only files can be written; give a path").into());
        }
        if matches!(href.rsplit('/').next(), Some("" | "." | "..")) {
            return Err(format!("the href `{href:.200}` names no file").into());
        }
        let folder = self.run.secondary.current.get().and_then(Path::parent).unwrap_or(Path::new(""));
        self.run.intern(&folder.join(href).to_string_lossy()).map(Path::new)
    }

    fn secondary_settings(&self, secondary: &'t Secondary, context: &Context<'t>) -> Result<Settings> {
        let mut settings = self.with_options(&secondary.settings, context, |settings| Ok(settings.clone()))?;
        let list = secondary.cdata_elements.as_ref().map(|list| self.avt(list, context)).transpose()?;
        for name in list.unwrap_or_default().split_ascii_whitespace() {
            let name = (&secondary.prefixes).result_name(Named::Element, name, None)?;
            self.run.budget.keep(size_of::<(String, String)>() + name.namespace.len() + name.local.len())?;
            settings.cdata_elements.push((name.namespace.to_owned(), name.local.to_owned()));
        }
        let Settings { version, encoding, doctype_public, doctype_system, media_type, .. } = &settings;
        let texts = [version, encoding, doctype_public, doctype_system, media_type].into_iter().flatten();
        self.run.budget.keep(size_of::<Settings>() + texts.map(String::len).sum::<usize>())?;
        Ok(settings)
    }
}

/// A colon before the first slash ends a scheme, except in a name such as that of the manual page `File::Copy.3`.
fn is_url(href: &str) -> bool {
    href.split_once(':').is_some_and(|(scheme, rest)| !scheme.contains('/') && !rest.starts_with(':'))
}
