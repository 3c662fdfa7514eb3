//! What every screen must pass, and pictures of it.

use std::path::PathBuf;
use std::{env, fs};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use super::{Browser, Look};

const SERIOUS_FINDINGS: &str = "
    for (const animation of document.getAnimations()) if (animation instanceof CSSTransition) animation.finish();
    const { violations } = await axe.run(document, { preload: false, resultTypes: ['violations'] });
    return violations
        .filter(({ impact }) => impact === 'serious' || impact === 'critical')
        .flatMap(({ id, nodes }) => nodes.map((node) => `${id} at ${node.html}\n${node.failureSummary}`))
        .join('\\n\\n');";

impl Browser {
    /// Holds the present page to axe-core in light and dark, and to the width of a phone. If MEDIATOR_SCREENSHOTS names
    /// a folder, `NAME-light.png`, `NAME-dark.png` and `NAME-phone.png` are saved there first.
    #[track_caller]
    pub fn check_screen(&self, name: &str) {
        let look = self.look.get();
        // axe-core needs timers. Scripts that the page skipped when it loaded do not run now.
        self.allow_scripts(true);
        let axe = env::var_os("MEDIATOR_TEST_AXE").expect("MEDIATOR_TEST_AXE is not set; run the tests with tests/run");
        self.script(&fs::read_to_string(axe).unwrap(), json!([]));
        let faults = [(Look::Light, "light"), (Look::Dark, "dark"), (Look::Phone, "phone")].map(|(look, suffix)| {
            self.set_look(look);
            self.screenshot(&format!("{name}-{suffix}"));
            let fault = if look == Look::Phone { self.overflow() } else { self.serious_findings() };
            if fault.is_empty() { fault } else { format!("\n{name}, {suffix}:\n{fault}\n") }
        });
        self.set_look(look);
        self.allow_scripts(self.javascript);
        assert!(faults.iter().all(String::is_empty), "{}", faults.concat());
        self.assert_quiet_console();
    }

    /// Saves the whole page as `NAME.png`, if MEDIATOR_SCREENSHOTS names a folder.
    pub fn screenshot(&self, name: &str) {
        let Some(folder) = env::var_os("MEDIATOR_SCREENSHOTS").map(PathBuf::from) else { return };
        // The window grows to the page, so that what is fixed to an edge is drawn there.
        let (width, height) = self.look.get().window();
        let page = self.script("scrollTo(0, 0); return document.documentElement.scrollHeight", json!([]));
        self.resize(width, page.as_u64().unwrap());
        let picture = self.driver.devtools("Page.captureScreenshot", json!({}));
        self.resize(width, height);
        let png = BASE64_STANDARD.decode(picture["data"].as_str().unwrap()).unwrap();
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join(format!("{name}.png")), png).unwrap();
    }

    /// Fails on what was logged since the last call: errors of scripts, violations of the content security policy,
    /// and assets that did not load. Other answers with an error's status are the test's to judge.
    #[track_caller]
    pub fn assert_quiet_console(&self) {
        let errors = self.take_console_errors();
        assert!(errors.is_empty(), "the browser's console has errors: {errors:#?}");
    }

    pub fn take_console_errors(&self) -> Vec<String> {
        let log = self.driver.post("/se/log", json!({ "type": "browser" }));
        let entries = log.as_array().unwrap().iter().map(|entry| (entry, entry["message"].as_str().unwrap()));
        let errors = entries.filter(|(entry, message)| entry["source"] != "network" || message.contains("/assets/"));
        errors.map(|(_, message)| message.to_owned()).collect()
    }

    fn serious_findings(&self) -> String {
        let script = format!("return (async () => {{ {SERIOUS_FINDINGS} }})()");
        self.script(&script, json!([])).as_str().unwrap().to_owned()
    }

    fn overflow(&self) -> String {
        let script = "const { scrollWidth, clientWidth } = document.documentElement;
            return scrollWidth > clientWidth ? `the page is ${scrollWidth} pixels wide, in ${clientWidth}` : ''";
        self.script(script, json!([])).as_str().unwrap().to_owned()
    }
}
