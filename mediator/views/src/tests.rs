use std::sync::Arc;

use mediator_xml::{AppFiles, Files};
use mediator_xslt::Limits;

use crate::{Asset, Overlay, Views, assets, built_in, built_in_names};

fn no_app() -> Arc<dyn Files> {
    Arc::new(Overlay::new(AppFiles::new("no-such-folder".into(), Vec::new())))
}

fn stylesheets() -> impl Iterator<Item = (&'static str, &'static str)> {
    built_in_names().map(|name| (name, built_in(name).unwrap()))
}

#[test]
fn every_view_compiles_without_warnings() {
    let mut problems = Vec::new();
    Views::new(no_app(), Limits::default()).check(&mut problems);
    assert_eq!(problems, []);
}

#[test]
fn no_stylesheet_turns_escaping_off_or_writes_what_the_policy_blocks() {
    for (name, text) in stylesheets() {
        for forbidden in ["disable-output-escaping", "<style", " style=", " onclick=", " onchange=", " onsubmit="] {
            assert!(!text.contains(forbidden), "{name} has {forbidden}");
        }
    }
}

#[test]
fn every_asset_is_used() {
    let scripts = || assets().map(|asset| str::from_utf8(asset.content).unwrap());
    for Asset { name, .. } in assets() {
        let is_imported = scripts().any(|text| text.contains(&format!("from \"./{name}\"")));
        assert!(is_imported || stylesheets().any(|(_, text)| text.contains(name)), "{name}");
    }
}

#[test]
fn an_unknown_built_in_is_an_error() {
    let files = no_app();
    let location = files.locate("mediator:../mediator.toml", "xsl/a.xsl").unwrap();
    assert!(files.read(&location).unwrap_err().contains("is not built in"));
}
