//! `/activities`: fetching an activity, and posting its result.

use std::sync::Arc;

use axum::extract::State;
use mediator_app::Agent;
use mediator_runtime::{ActivityKey, Answer, InstanceKey, Message, PageCall, Runtime, Submission};
use mediator_xml::Element;

use super::pages::Responder;
use super::request::{Caller, NoQuery, Path, Posted};
use super::{Outcome, Problem, Shared, detached, render, workflows};

pub type ActivityPath = Path<(String, String, i64)>;

pub fn key_of(Path((wftype, wfid, pid)): ActivityPath) -> ActivityKey {
    ActivityKey { instance: InstanceKey::new(wftype, wfid), pid }
}

pub async fn fetch(State(runtime): Shared, Caller(agent): Caller, path: ActivityPath) -> Outcome {
    invocation(&runtime, &agent, &key_of(path)).await
}

pub async fn invocation(runtime: &Arc<Runtime>, agent: &Agent, key: &ActivityKey) -> Outcome {
    let invocation = runtime.invocation(agent, key).await?;
    let mut xml = render::document();
    xml.start("activity").attribute("name", &invocation.name);
    xml.attribute("wftype", &key.instance.wftype)
        .attribute("wfid", &key.instance.wfid)
        .attribute("pid", key.pid.to_string());
    xml.attribute("version", &invocation.version);
    render::data(&mut xml, &invocation.data);
    Ok(render::response(render::finish(xml)))
}

pub async fn submit(State(runtime): Shared, Caller(agent): Caller, _: NoQuery, posted: Posted) -> Outcome {
    take_result(runtime, agent, posted.xml()?, &[], None).await
}

pub async fn submit_to(
    State(runtime): Shared,
    Caller(agent): Caller,
    Path((wftype, wfid, pid)): ActivityPath,
    _: NoQuery,
    posted: Posted,
) -> Outcome {
    let address = [("wftype".to_owned(), wftype), ("wfid".to_owned(), wfid), ("pid".to_owned(), pid.to_string())];
    take_result(runtime, agent, posted.xml()?, &address, None).await
}

/// `address` holds what the request's path or query says about the activity.
pub async fn take_result(
    runtime: Arc<Runtime>,
    agent: Arc<Agent>,
    posted: Option<Element>,
    address: &[(String, String)],
    page: Option<(PageCall, Responder)>,
) -> Outcome {
    let root = posted.ok_or_else(|| Problem::bad_request("the body is empty; a result is an <activity> document"))?;
    let key = activity_key(Some(&root), address);
    let (page, responder) = page.unzip();
    let submission = Submission { message: Message::result(root)?, key: key?, page };
    let Answer { workflow, page } = detached(async move { runtime.submit(&agent, &submission).await }).await?;
    match responder.zip(page) {
        Some((responder, answer)) => responder.respond(answer.head, answer.body),
        None => Ok(workflows::response(&workflow)),
    }
}

/// The activity that the posted document and the address name between them. They must not disagree.
pub fn activity_key(posted: Option<&Element>, address: &[(String, String)]) -> Result<ActivityKey, Problem> {
    let part = |name: &str| {
        let addressed = address.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_str());
        match (posted.and_then(|root| root.attribute(name)), addressed) {
            (Some(posted), Some(addressed)) if posted != addressed => {
                Err(Problem::invalid(format!("{name} is `{posted}` in the document and `{addressed}` in the address")))
            }
            (Some(value), _) | (_, Some(value)) if !value.contains('\0') => Ok(value),
            _ => Err(Problem::invalid(format!("`{name}` is missing: wftype, wfid and pid name the activity"))),
        }
    };
    let instance = InstanceKey::new(part("wftype")?, part("wfid")?);
    let pid = part("pid")?;
    Ok(ActivityKey {
        instance,
        pid: pid.parse().map_err(|_| Problem::invalid(format!("the pid `{pid}` is not a number")))?,
    })
}
