//! A page's answer to a result, as the repository keeps it for when the result is sent again.
//!
//! It is the body alone if that is the page's XML. A stylesheet's content type goes in front, between two zero bytes.

use mediator_pages::{Answer, Head};

pub(super) fn encode(answer: &Answer) -> Vec<u8> {
    match &answer.head.content_type {
        None => answer.body.clone(),
        Some(content_type) => [&[0], content_type.as_bytes(), &[0], &answer.body].concat(),
    }
}

pub(super) fn decode(stored: Vec<u8>) -> Answer {
    let mut parts = stored.splitn(3, |byte| *byte == 0);
    let (Some([]), Some(content_type), Some(body)) = (parts.next(), parts.next(), parts.next()) else {
        return Answer { body: stored, ..Answer::default() };
    };
    let head = Head { content_type: Some(String::from_utf8_lossy(content_type).into_owned()), ..Head::default() };
    Answer { head, body: body.to_vec(), ..Answer::default() }
}
