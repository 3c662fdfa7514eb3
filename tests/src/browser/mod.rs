//! Headless Chromium, driven through WebDriver.

mod audit;
mod driver;
mod element;

use std::cell::Cell;
use std::thread;

use serde_json::{Value, json};

use self::driver::Driver;
pub use self::element::{Control, Scope};
use crate::wait::within_patience;
use crate::{Server, password};

/// WebDriver's codes for the keys that write nothing.
pub mod keys {
    pub const TAB: &str = "\u{e004}";
    pub const ENTER: &str = "\u{e007}";
    pub const ESCAPE: &str = "\u{e00c}";
    pub const DOWN: &str = "\u{e015}";
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Look {
    Light,
    Dark,
    Phone,
}

impl Look {
    fn window(self) -> (u64, u64) {
        if self == Self::Phone { (390, 844) } else { (1280, 800) }
    }
}

/// When it is dropped, its processes end, and errors in its console fail the test.
pub struct Browser {
    driver: Driver,
    origin: String,
    javascript: bool,
    look: Cell<Look>,
}

impl Browser {
    pub fn new(server: &Server) -> Self {
        Self::start(server, true)
    }

    pub fn without_javascript(server: &Server) -> Self {
        Self::start(server, false)
    }

    fn start(server: &Server, javascript: bool) -> Self {
        let browser = Self { driver: Driver::start(), origin: server.url(), javascript, look: Cell::new(Look::Light) };
        browser.set_look(Look::Light);
        browser.allow_scripts(javascript);
        browser
    }

    /// In place of whoever was signed in.
    #[track_caller]
    pub fn sign_in(&self, server: &Server, agent: &str) {
        server.app().set_password(agent);
        self.driver.devtools("Network.clearBrowserCookies", json!({}));
        self.open("/sign-in");
        self.field("Name").fill(agent);
        self.field("Password").fill(&password(agent));
        self.within("main").target("Sign in").follow();
        assert_eq!(self.path(), "/worklist", "{agent} is not signed in");
    }

    /// Takes a path on the server, or a whole address.
    #[track_caller]
    pub fn open(&self, address: &str) {
        let origin = if address.starts_with('/') { &self.origin } else { "" };
        self.driver.post("/url", json!({ "url": format!("{origin}{address}") }));
    }

    /// Does something that loads a page, and waits for that page.
    #[track_caller]
    pub fn navigating(&self, action: impl FnOnce()) {
        let old = self.script("return String(performance.timeOrigin)", json!([]));
        action();
        self.wait_until(&format!("String(performance.timeOrigin) !== {old} && document.readyState === 'complete'"));
    }

    pub fn within<'b>(&'b self, selector: &'b str) -> Scope<'b> {
        Scope { browser: self, selector }
    }

    #[track_caller]
    pub fn field(&self, label: &str) -> Control<'_> {
        self.within("html").field(label)
    }

    #[track_caller]
    pub fn target(&self, name: &str) -> Control<'_> {
        self.within("html").target(name)
    }

    #[track_caller]
    pub fn find(&self, selector: &str) -> Control<'_> {
        self.within("html").find(selector)
    }

    /// Types into whatever has the focus.
    #[track_caller]
    pub fn press(&self, keys: &str) {
        let strokes =
            keys.chars().flat_map(|key| ["keyDown", "keyUp"].map(|kind| json!({ "type": kind, "value": key })));
        let keyboard = json!({ "type": "key", "id": "keyboard", "actions": strokes.collect::<Value>() });
        self.driver.post("/actions", json!({ "actions": [keyboard] }));
    }

    /// The path and the query string.
    #[track_caller]
    pub fn path(&self) -> String {
        self.script("return location.pathname + location.search", json!([])).as_str().unwrap().to_owned()
    }

    /// The rendered text of each match, without waiting for any.
    #[track_caller]
    pub fn texts(&self, selector: &str) -> Vec<String> {
        let script = "return [...document.querySelectorAll(arguments[0])].map((found) =>
            (found.innerText ?? found.textContent).trim())";
        serde_json::from_value(self.script(script, json!([selector]))).unwrap()
    }

    #[track_caller]
    pub fn wait_for_text(&self, text: &str) {
        self.wait_until(&format!("document.body.innerText.includes({})", json!(text)));
    }

    /// Takes an expression in JavaScript, which is evaluated even where the page's own scripts are off.
    #[track_caller]
    pub fn wait_until(&self, condition: &str) {
        let script = format!("return Boolean({condition})");
        self.wait(condition, || self.try_script(&script, json!([])).ok().filter(|holds| holds == true));
    }

    /// The value of an expression in JavaScript, as text.
    #[track_caller]
    pub fn evaluate(&self, expression: &str) -> String {
        self.script(&format!("return Promise.resolve({expression}).then(String)"), json!([])).as_str().unwrap().into()
    }

    pub fn set_look(&self, look: Look) {
        let scheme = if look == Look::Dark { "dark" } else { "light" };
        let features = json!([{ "name": "prefers-color-scheme", "value": scheme }]);
        self.driver.devtools("Emulation.setEmulatedMedia", json!({ "features": features }));
        let (width, height) = look.window();
        self.resize(width, height);
        self.look.set(look);
    }

    fn resize(&self, width: u64, height: u64) {
        let metrics = json!({ "width": width, "height": height, "deviceScaleFactor": 1, "mobile": false });
        self.driver.devtools("Emulation.setDeviceMetricsOverride", metrics);
    }

    fn allow_scripts(&self, allowed: bool) {
        self.driver.devtools("Emulation.setScriptExecutionDisabled", json!({ "value": !allowed }));
    }

    #[track_caller]
    fn wait<T>(&self, what: &str, probe: impl FnMut() -> Option<T>) -> T {
        let Some(answer) = within_patience(probe) else {
            self.screenshot("failure");
            panic!("gave up waiting for {what} at {}, which reads:\n{}", self.path(), self.texts("body").concat());
        };
        answer
    }

    #[track_caller]
    fn script(&self, body: &str, arguments: Value) -> Value {
        self.driver.post("/execute/sync", json!({ "script": body, "args": arguments }))
    }

    /// A script fails if the page changes under it.
    fn try_script(&self, body: &str, arguments: Value) -> Result<Value, String> {
        self.driver.try_post("/execute/sync", json!({ "script": body, "args": arguments }))
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        if !thread::panicking() {
            self.assert_quiet_console();
        }
    }
}
