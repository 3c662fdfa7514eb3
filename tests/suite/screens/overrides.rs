//! An app's `xsl/mediator/`, and `mediator view`.

use std::fs;

use mediator_tests::{App, Server, Setup, eventually, mediator, run};

use super::{assert_shows, browse, in_place_of_errors, stylesheet};

const LAYOUT: &str = "xsl/mediator/layout.xsl";
const PROBLEM: &str = "xsl/mediator/problem.xsl";

fn named(name: &str) -> String {
    stylesheet(&format!("<xsl:import href='mediator:layout.xsl'/><xsl:variable name='site-name' select='\"{name}\"'/>"))
}

#[track_caller]
fn await_page(server: &Server, html: &str) {
    eventually(html, || browse(&server.admin(), "/nothing").body.contains(html).then_some(()));
}

#[test]
fn a_view_and_the_layout_are_replaced_each_by_itself() {
    let footer = "<xsl:import href='mediator:problem.xsl'/><xsl:include href='parts/footer.xsl'/>";
    let part = "<xsl:template match='screen' mode='footer'><footer>Call us</footer></xsl:template>";
    let app = App::new(Setup::SQLITE)
        .file(LAYOUT, named("Acme"))
        .file(PROBLEM, stylesheet(footer))
        .file("xsl/mediator/parts/footer.xsl", stylesheet(part))
        .file("xsl/mine.xsl", stylesheet("<xsl:import href='mediator/shared.xsl'/>"))
        .file("xsl/mediator/shared.xsl", stylesheet(""));
    assert!(app.check().expect(0).stdout.ends_with("no problems\n"));
    let page = browse(&app.serve().admin(), "/nothing").expect(404);
    for html in
        ["<title>Page not found · Acme</title>", "There is nothing at this address.", "<footer>Call us</footer>"]
    {
        assert_shows(&page, html);
    }
}

#[test]
fn overrides_are_reloaded_and_a_broken_one_leaves_the_last_in_place() {
    let server = App::new(Setup::SQLITE).serve();
    await_page(&server, "· Mediator</title>");
    server.app().write(LAYOUT, named("Acme"));
    await_page(&server, "· Acme</title>");

    server.app().write(LAYOUT, "<xsl:stylesheet");
    server.wait_for_log("cannot reload the app");
    assert_shows(&browse(&server.admin(), "/nothing"), "· Acme</title>");

    fs::remove_file(server.app().path().join(LAYOUT)).unwrap();
    await_page(&server, "· Mediator</title>");
}

#[test]
fn check_reports_mistakes_in_overrides() {
    let report = |path, text: String, status| App::new(Setup::SQLITE).file(path, text).check().expect(status).stdout;
    let broken = report(PROBLEM, in_place_of_errors("\n<xsl:call-template name='bagde'/>"), 1);
    assert!(broken.starts_with("xsl/mediator/problem.xsl:2:") && broken.contains("bagde"), "{broken}");

    let misspelt = report("xsl/mediator/problen.xsl", in_place_of_errors(""), 0);
    assert!(misspelt.starts_with("xsl/mediator/problen.xsl:1:1: warning: this replaces no"), "{misspelt}");
    assert!(misspelt.contains("did you mean `problem.xsl`?"), "{misspelt}");

    let unknown = report(LAYOUT, stylesheet("<xsl:import href='mediator:frame.xsl'/>"), 1);
    assert!(unknown.contains("`mediator:frame.xsl` is not built in"), "{unknown}");

    let bare = report("xsl/mediator/components.xsl", stylesheet(""), 1);
    assert!(bare.starts_with("mediator:"), "{bare}");
}

#[test]
fn an_override_that_fails_is_logged_and_the_error_still_arrives() {
    let failing = in_place_of_errors("<xsl:message terminate='yes'>out of ink</xsl:message>");
    let server = App::new(Setup::SQLITE).file(PROBLEM, failing).serve();
    browse(&server.admin(), "/nothing").problem(404, "not-found");
    server.wait_for_log("out of ink");
}

#[test]
fn copies_of_all_built_in_stylesheets_work_as_overrides() {
    let view = |names: &[&str]| run(mediator().arg("view").args(names));
    let app = App::new(Setup::SQLITE);
    for name in view(&[]).expect(0).stdout.lines() {
        app.write(&format!("xsl/mediator/{name}"), view(&[name]).expect(0).stdout);
    }
    app.write(PROBLEM, view(&["problem"]).expect(0).stdout.replace("mistyped", "misread"));
    assert!(app.check().expect(0).stdout.ends_with("no problems\n"));
    assert_shows(&browse(&app.serve().admin(), "/nothing"), "may be misread");
    assert!(view(&["layuot"]).expect(1).stderr.contains("did you mean `layout.xsl`?"));
}
