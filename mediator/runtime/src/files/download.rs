//! Reading a file, for whoever sees the document that refers to it.

use std::sync::Arc;

use mediator_app::Agent;
use mediator_repository::Repository;
use mediator_xml::Element;

use super::reference::Reference;
use crate::error::{Code, Error};
use crate::{ActivityKey, InstanceKey, Runtime, Workflow};

pub struct Download {
    pub name: String,
    pub media_type: String,
    pub size: u64,
    repository: Repository,
    id: i64,
    position: u64,
}

impl Download {
    pub async fn next_chunk(&mut self) -> Result<Option<Vec<u8>>, Error> {
        if self.position >= self.size {
            return Ok(None);
        }
        let chunk = self.repository.file_chunk(self.id, self.position.cast_signed()).await?.ok_or_else(lost)?;
        self.position += chunk.len() as u64;
        Ok(Some(chunk))
    }
}

fn lost() -> Error {
    Error::internal("the content of a file is missing from the repository")
}

impl Runtime {
    /// An `in` or `inout` parameter of one of the agent's open activities.
    pub async fn activity_file(
        self: &Arc<Self>,
        agent: &Agent,
        key: &ActivityKey,
        name: &str,
    ) -> Result<Download, Error> {
        let file = self.turn(&key.instance).await?.require_open(agent, key.pid).await?.file_shown(name).cloned();
        self.open_file(&key.instance, name, file.as_ref()).await
    }

    /// One of the documents that [`Runtime::workflow`] shows the agent.
    pub async fn instance_file(
        self: &Arc<Self>,
        agent: &Agent,
        key: &InstanceKey,
        name: &str,
    ) -> Result<Download, Error> {
        let Workflow { data, files, .. } = self.workflow(agent, key).await?;
        // The fields of a file may have been copied into a document of another type.
        let file = data.documents.iter().find(|(known, _)| known == name && files.contains(known));
        self.open_file(key, name, file.map(|(_, document)| document.root())).await
    }

    async fn open_file(&self, key: &InstanceKey, name: &str, file: Option<&Element>) -> Result<Download, Error> {
        let reference = file.and_then(|file| self.signer().verify(key.scope(), &file.child("id")?.text()));
        let Reference { digest, name, media_type, size } =
            reference.ok_or_else(|| Error::new(Code::NotFound, format!("there is no file `{name}` here")))?;
        let id = self.repository.find_file(&digest).await?.ok_or_else(lost)?;
        Ok(Download { name, media_type, size, repository: self.repository.clone(), id, position: 0 })
    }
}
