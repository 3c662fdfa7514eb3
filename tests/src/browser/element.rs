//! Finding the parts of a page, and using them as a person does.

use std::path::Path;

use serde_json::{Value, json};

use super::Browser;

/// The key under which WebDriver refers to an element.
const REFERENCE: &str = "element-6066-11e4-a52e-4f735466cecf";

/// The part of a page under a CSS selector. Each search waits for its first visible match.
pub struct Scope<'b> {
    pub(super) browser: &'b Browser,
    pub(super) selector: &'b str,
}

impl<'b> Scope<'b> {
    /// The form control with this label.
    #[track_caller]
    pub fn field(&self, label: &str) -> Control<'b> {
        self.search("field", label)
    }

    /// The link, button, checkbox or radio button with this text or label.
    #[track_caller]
    pub fn target(&self, name: &str) -> Control<'b> {
        self.search("target", name)
    }

    #[track_caller]
    pub fn find(&self, selector: &str) -> Control<'b> {
        self.search("selector", selector)
    }

    #[track_caller]
    fn search(&self, kind: &str, wanted: &str) -> Control<'b> {
        let browser = self.browser;
        let reference = browser.wait(&format!("the {kind} `{wanted}` in `{}`", self.selector), || {
            let script = concat!("const find =\n", include_str!("find.js"), "return find(...arguments);");
            let found = browser.try_script(script, json!([kind, wanted, self.selector])).ok();
            found.filter(Value::is_object)
        });
        Control { browser, reference }
    }
}

/// An element of the present page.
pub struct Control<'b> {
    browser: &'b Browser,
    reference: Value,
}

impl Control<'_> {
    /// Types over what is there. Dates and times are given as they are posted, since typing them depends on the locale.
    #[track_caller]
    pub fn fill(&self, text: &str) {
        if ["date", "time", "datetime-local", "month"].contains(&self.property("type").as_str()) {
            let script = "const [field, text] = arguments; field.value = text;
                for (const name of ['input', 'change']) field.dispatchEvent(new Event(name, { bubbles: true }));";
            self.browser.script(script, json!([self.reference, text]));
        } else {
            self.command("clear", json!({}));
            self.type_keys(text);
        }
    }

    /// Picks the option of a `select` that has this text or value.
    #[track_caller]
    pub fn choose(&self, option: &str) {
        let script = "const [list, wanted] = arguments;
            return [...list.options].find((option) => option.text === wanted || option.value === wanted) ?? null;";
        let reference = self.browser.script(script, json!([self.reference, option]));
        assert!(reference.is_object(), "there is no option `{option}` among {:?}", self.text());
        Control { browser: self.browser, reference }.command("click", json!({}));
    }

    #[track_caller]
    pub fn upload(&self, file: &Path) {
        self.type_keys(file.to_str().unwrap());
    }

    /// Focuses it and types. [`keys`](super::keys) has the keys that write nothing.
    #[track_caller]
    pub fn type_keys(&self, keys: &str) {
        self.command("value", json!({ "text": keys }));
    }

    /// For a click that stays on the page.
    #[track_caller]
    pub fn click(&self) {
        self.bring_into_view();
        self.command("click", json!({}));
    }

    /// Clicks, and waits for the page that this loads.
    #[track_caller]
    pub fn follow(&self) {
        self.browser.navigating(|| self.click());
    }

    /// Clicks twice without waiting in between, and then waits for the page that this loads.
    #[track_caller]
    pub fn double_click(&self) {
        self.bring_into_view();
        let (down, up) = (json!({ "type": "pointerDown", "button": 0 }), json!({ "type": "pointerUp", "button": 0 }));
        let actions = json!([{ "type": "pointerMove", "origin": self.reference, "x": 0, "y": 0 }, down, up, down, up]);
        let mouse = json!({ "actions": [{ "type": "pointer", "id": "mouse", "actions": actions }] });
        self.browser.navigating(|| drop(self.browser.driver.post("/actions", mouse)));
    }

    /// As it is rendered.
    #[track_caller]
    pub fn text(&self) -> String {
        self.property("innerText")
    }

    #[track_caller]
    pub fn value(&self) -> String {
        self.property("value")
    }

    /// A property of the DOM, such as `checked` or `href`, as text. One that is not set is empty.
    #[track_caller]
    pub fn property(&self, name: &str) -> String {
        let value =
            self.browser.script("return String(arguments[0][arguments[1]] ?? '')", json!([self.reference, name]));
        value.as_str().unwrap().to_owned()
    }

    /// To the middle, where no sticky bar covers it.
    #[track_caller]
    fn bring_into_view(&self) {
        let script = "arguments[0].scrollIntoView({ block: 'center', behavior: 'instant' })";
        self.browser.script(script, json!([self.reference]));
    }

    #[track_caller]
    fn command(&self, name: &str, parameters: Value) {
        self.browser
            .driver
            .post(&format!("/element/{}/{name}", self.reference[REFERENCE].as_str().unwrap()), parameters);
    }
}
