//! The console, and an instance's page.

mod access;
mod copies;
mod diagrams;
mod in_browser;
mod instances;
mod operations;
mod timeline;

use mediator_tests::*;

use crate::refunds::{INSTANCE, PAY, REVIEW, app, approval, change, changing_nothing, claim, under_review};

/// A screen's text, with one space wherever there was markup or white space.
pub fn words(screen: &Reply) -> String {
    let main = screen.body.split_once("<main").expect("a screen").1.replace("<wbr>", "");
    let texts = main.split('<').filter_map(|piece| Some(piece.split_once('>')?.1));
    texts.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
}

#[track_caller]
pub fn read(client: &Client, path: &str) -> String {
    words(&client.get(path).expect(200))
}

#[track_caller]
pub fn assert_says(words: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(words.contains(phrase), "no `{phrase}` in: {words}");
    }
}

/// Posts an empty form, and returns the screen that it leads to.
#[track_caller]
pub fn press(client: &Client, action: &str) -> String {
    read(client, client.post_form(action, &[]).expect(303).header("Location").unwrap())
}

fn tab(name: &str) -> String {
    format!("{INSTANCE}/{name}")
}

/// Replaces the script, and waits until the server runs it.
fn rewrite(server: &Server, script: &str) {
    let admin = server.signed_in("admin");
    server.app().clone().workflow(script);
    eventually("the new script", || read(&admin, "/console/processes").contains("Rewritten").then_some(()));
}
