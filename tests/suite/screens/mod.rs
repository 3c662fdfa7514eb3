//! What all screens share: who gets them, their headers, error pages, the layout and an app's overrides.

mod addresses;
mod layout;
mod negotiation;
mod new_app;
mod overrides;
mod scripts;

use mediator_tests::{Client, Reply};

/// What Chromium accepts when it follows a link.
const BROWSER: &str = "text/html,application/xhtml+xml,application/xml;q=0.9,image/avif,image/webp,*/*;q=0.8";

#[track_caller]
fn browse(client: &Client, path: &str) -> Reply {
    client.request("GET", path).header("Accept", BROWSER).send()
}

fn stylesheet(content: &str) -> String {
    format!("<xsl:stylesheet version='1.0' xmlns:xsl='http://www.w3.org/1999/XSL/Transform'>{content}</xsl:stylesheet>")
}

/// An override of the error page, which any unknown address then shows.
fn in_place_of_errors(content: &str) -> String {
    stylesheet(&format!(
        "<xsl:import href='layout.xsl'/><xsl:template match='screen' mode='content'>{content}</xsl:template>"
    ))
}

#[track_caller]
fn assert_shows(reply: &Reply, html: &str) {
    assert!(reply.body.contains(html), "no `{html}` in {}", reply.body);
}
