//! What an activity's performers have been shown. Fetching it again under `refresh`, or meeting a conflict, adds a
//! view; neither touches the instance's copies, so neither can change how the instance ends.

use mediator_document::{Document, Version};
use mediator_xml::Element;

use super::OpenActivity;
use super::edited::patch;
use crate::access::{Locator, Pull};
use crate::data::{Data, Refusal};
use crate::graph::{Activity, Slot};
use crate::instance::Instance;
use crate::state::{BranchId, Seen, View, Wait};

/// Views kept for an activity besides its first and each caller's last. A result that echoes an older one is refused.
const MAX_VIEWS: usize = 64;

pub struct Invocation {
    pub name: String,
    pub version: String,
    pub data: Data,
}

impl View {
    pub(crate) fn new(documents: Vec<Seen>) -> Self {
        Self { version: Version::of(&crate::storage::encode(&documents)).to_string(), documents }
    }
}

impl<'i> OpenActivity<'i> {
    /// The view that a result is measured against.
    pub(super) fn view(&self, agent: &str, echoed: Option<&str>) -> Result<&'i View, Refusal> {
        match echoed.or(self.offer.handed.get(agent).map(String::as_str)) {
            Some(version) => self.view_at(version),
            None => Ok(&self.offer.views[0]),
        }
    }

    /// What a result that echoes `version` is measured against, with the values that conflicts have told of. It has
    /// the `out` documents too, which the performer may not read.
    pub fn data_at(&self, version: &str) -> Result<Data, Refusal> {
        let (instance, definition) = (self.instance, &self.instance.definition);
        let known = |seen: &Seen| {
            let (slot, mut document) = (self.activity.arguments[seen.argument].slot, seen.shown.clone());
            if let (Slot::Document(index), Some(original)) = (slot, &seen.original) {
                let (_, declared) = instance.locate(definition, self.branch, index);
                patch(&mut document, original.root(), &seen.acknowledged, declared);
            }
            Some((instance.process(definition, self.branch).name_of(slot).to_owned(), document?))
        };
        let documents = self.view_at(version)?.documents.iter().filter_map(known).collect();
        Ok(Data { documents, variables: self.variables().to_vec() })
    }

    fn view_at(&self, version: &str) -> Result<&'i View, Refusal> {
        self.offer.views.iter().find(|view| view.version == version).ok_or(Refusal::UnknownVersion)
    }

    /// What must be read again to show the activity as it is now.
    pub fn pulls(&self) -> Vec<Pull> {
        let instance = self.instance;
        let pull = |seen: &Seen| {
            let Slot::Document(document) = self.activity.arguments[seen.argument].slot else { return None };
            let address = instance.address(self.branch, document);
            Pull::new(instance.declared(&instance.definition, address), address, Locator::Copy(seen.original.clone()?))
        };
        self.offer.views[0].documents.iter().filter_map(pull).collect()
    }
}

impl Instance {
    /// Shows an open activity to `agent`, given a row for each of its `pulls`.
    pub fn hand_out(&mut self, pid: i64, agent: &str, rows: Vec<Element>) -> Option<Invocation> {
        let open = self.activity(pid)?;
        let mut documents = open.offer.views[0].documents.clone();
        let following = documents.iter_mut().filter(|seen| seen.original.is_some());
        for (seen, (pull, row)) in following.zip(open.pulls().iter().zip(rows)) {
            seen.shown = Some(pull.name(row));
            seen.original = seen.shown.clone();
        }
        let view = View::new(documents);
        let shown =
            self.shown(open.branch, open.activity, &view).map(|(name, document)| (name.to_owned(), document.clone()));
        let data = Data { documents: shown.collect(), variables: open.variables().to_vec() };
        let invocation = Invocation { name: open.name().to_owned(), version: view.version.clone(), data };
        if open.view(agent, None).ok().is_none_or(|last| last.version != view.version) {
            self.keep_view(open.branch, view, Some(agent));
        }
        Some(invocation)
    }

    pub(super) fn keep_view(&mut self, id: BranchId, view: View, handed_to: Option<&str>) {
        let Wait::Activity(offer) = &mut self.branch_mut(id).wait else { return };
        if let Some(agent) = handed_to {
            offer.handed.insert(agent.to_owned(), view.version.clone());
        }
        if offer.views.iter().all(|known| known.version != view.version) {
            offer.views.push(view);
        }
        let is_spare = |index: &usize| offer.handed.values().all(|version| *version != offer.views[*index].version);
        let spare: Vec<_> = (1..offer.views.len()).filter(is_spare).collect();
        if spare.len() > MAX_VIEWS {
            offer.views.remove(spare[0]);
        }
    }

    fn shown<'a>(
        &'a self,
        id: BranchId,
        activity: &'a Activity,
        view: &'a View,
    ) -> impl Iterator<Item = (&'a str, &'a Document)> {
        let process = self.process(&self.definition, id);
        view.documents.iter().filter_map(|seen| {
            let argument = Some(&activity.arguments[seen.argument]).filter(|argument| argument.mode.reads())?;
            Some((process.name_of(argument.slot), seen.shown.as_ref()?))
        })
    }

    pub(super) fn versions_shown(&self, id: BranchId, activity: &Activity, view: &View) -> Vec<(String, Version)> {
        self.shown(id, activity, view).map(|(name, document)| (name.to_owned(), document.version().clone())).collect()
    }
}
