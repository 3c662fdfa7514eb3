//! The attributes of `xsql:set-cookie`.

use mediator_xml::roxmltree::Node;

use crate::browser::{Cookie, MAX_COOKIE_BYTES, SESSION_COOKIE, is_sign_in_cookie};
use crate::compile::{Compiler, plain_attribute};
use crate::parameter::{Choice, Mistake, Parameters, Template};
use crate::run::PageError;

#[derive(Debug)]
pub(super) struct SetCookie {
    max_age: Template,
    domain: Choice<Option<String>>,
    path: Choice<Option<String>>,
    immediate: bool,
}

impl SetCookie {
    pub fn compile(compiler: &mut Compiler, element: Node) -> Self {
        let max_age = plain_attribute(element, "max-age").map(|attribute| {
            if let (false, Err(message)) = (attribute.value().contains("{@"), seconds(attribute.value())) {
                compiler.error(attribute.range().start, message, "write a number or a {@parameter}");
            }
            compiler.template(element, attribute)
        });
        Self {
            max_age: max_age.unwrap_or_default(),
            domain: scope(compiler, element, "domain"),
            path: scope(compiler, element, "path"),
            immediate: compiler.flag(element, "immediate"),
        }
    }

    pub fn set(&self, parameters: &mut Parameters, name: &str, value: String) -> Result<(), PageError> {
        let cookie = Cookie {
            name: name.to_owned(),
            value,
            max_age: seconds(&self.max_age.expand(parameters)).map_err(PageError::Invalid)?,
            domain: self.domain.get(parameters).clone(),
            path: self.path.get(parameters).clone(),
            immediate: self.immediate,
        };
        if cookie.to_string().len() > MAX_COOKIE_BYTES {
            return Err(PageError::Invalid(format!("the cookie `{name}` is over {MAX_COOKIE_BYTES} bytes")));
        }
        parameters.set_cookie(cookie)
    }
}

/// As for a servlet, a negative age means until the browser closes.
fn seconds(text: &str) -> Result<Option<u32>, String> {
    match text.trim().parse::<i32>() {
        Ok(seconds) => Ok(seconds.try_into().ok()),
        Err(_) if text.trim().is_empty() => Ok(None),
        Err(_) => Err(format!("max-age must be a number of seconds, not `{text:.40}`")),
    }
}

fn scope(compiler: &mut Compiler, element: Node, name: &str) -> Choice<Option<String>> {
    let Some(attribute) = plain_attribute(element, name) else { return Choice::fixed(None) };
    Choice::compile(compiler, element, attribute, |compiler, text| {
        if !text.bytes().all(|byte| byte.is_ascii_graphic() && byte != b';') {
            let hint = "use ASCII without spaces or `;`";
            compiler.error(attribute.range().start, format!("`{text}` cannot be a cookie's {name}"), hint);
        }
        (!text.is_empty()).then(|| text.to_owned())
    })
}

pub(super) fn check_name(name: &str) -> Result<(), Mistake> {
    if name.eq_ignore_ascii_case(SESSION_COOKIE) {
        Err(Mistake::new(format!("the cookie `{name}` holds the session"), "choose another name"))
    } else if is_sign_in_cookie(name) {
        Err(Mistake::new(format!("the cookie `{name}` is kept for signing in"), "choose another name"))
    } else if name.is_ascii() {
        Ok(())
    } else {
        Err(Mistake::new(format!("`{name}` cannot be a cookie's name"), "use ASCII"))
    }
}
