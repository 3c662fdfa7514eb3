//! A form's files. Each is stored as it arrives, and a form that is shown again carries its id.

use mediator_forms::{BadPost, Form, Mode, Parameter, Value};
use mediator_runtime::Destination;
use mediator_xml::{Element, Schemas};

use super::{Visit, posted};
use crate::http::files::{FormWithFiles, upload_field};

impl Visit<'_> {
    /// The form as it was posted, without its `hidden` fields.
    pub(super) fn fill(
        &self,
        destination: &Destination,
        schemas: &Schemas,
        parameters: Vec<Parameter>,
        post: &FormWithFiles,
        hidden: &[&str],
    ) -> Result<Form, BadPost> {
        let (mut entries, mut refused) = (posted::entries(&post.fields, hidden), post.refused.clone());
        let mut take_upload = |parameter: &Parameter| -> Option<Element> {
            let (name, field) = (parameter.name, upload_field(parameter.name));
            let takes_file = matches!(parameter.value, Value::File(_)) && parameter.mode != Mode::In;
            let (_, id) = entries.remove(entries.iter().position(|(known, _)| takes_file && *known == field)?);
            let upload = self.runtime.uploaded(self.agent, destination, &id);
            if upload.is_none() {
                refused.push((name.to_owned(), "choose the file again".to_owned()));
            }
            Some(upload?.to_element(name))
        };
        let uploads: Vec<_> = parameters.iter().map(&mut take_upload).collect();
        let parameters: Vec<_> = parameters.into_iter().zip(&uploads).map(with_upload).collect();
        let mut form = Form::posted(schemas, &parameters, &entries)?;
        for (name, reason) in refused {
            form.refuse(&format!("{name}: {reason}"));
        }
        Ok(form)
    }
}

fn with_upload<'a>((mut parameter, file): (Parameter<'a>, &'a Option<Element>)) -> Parameter<'a> {
    if let Value::File(value) = &mut parameter.value {
        value.upload = file.as_ref();
    }
    parameter
}
