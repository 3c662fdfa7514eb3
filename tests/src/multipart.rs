//! Forms as a browser posts them when they may hold files.

use crate::{Client, Reply};

const BOUNDARY: &str = "----boundary-7MA4YWxk";

impl Client {
    /// A file is its field, its name and its content.
    #[track_caller]
    pub fn post_multipart(&self, path: &str, fields: &[(&str, &str)], files: &[(&str, &str, &str)]) -> Reply {
        let part = |field: &str, rest: &str, content: &str| {
            format!("--{BOUNDARY}\r\nContent-Disposition: form-data; name=\"{field}\"{rest}\r\n\r\n{content}\r\n")
        };
        let files = files.iter().map(|(field, name, content)| {
            part(field, &format!("; filename=\"{}\"\r\nContent-Type: text/plain", name.replace('"', "%22")), content)
        });
        let parts: String = files.chain(fields.iter().map(|(field, value)| part(field, "", value))).collect();
        let media_type = format!("multipart/form-data; boundary={BOUNDARY}");
        self.request("POST", path).body(&media_type, format!("{parts}--{BOUNDARY}--\r\n")).send()
    }
}
