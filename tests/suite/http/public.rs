//! The folder `public/`.

use mediator_tests::{App, Setup};

#[test]
fn files_are_served_to_anybody_with_their_types() {
    let app = App::new(Setup::SQLITE).file("public/css/a b.css", "p {}").file("public/data.unknown", "?");
    let server = app.serve();
    let client = server.anonymous();
    let file = client.get("/public/css/a%20b.css?v=2").expect(200);
    assert_eq!(file.body, "p {}");
    let headers = ["Content-Type", "X-Content-Type-Options", "Cache-Control"].map(|name| file.header(name));
    assert_eq!(headers, ["text/css", "nosniff", "no-cache"].map(Some));
    assert_eq!(client.get("/public/data.unknown").header("Content-Type"), Some("application/octet-stream"));

    let with = |name, value: &str| client.request("GET", "/public/css/a%20b.css").header(name, value).send();
    with("If-Modified-Since", file.header("Last-Modified").unwrap()).expect(304);
    with("If-None-Match", file.header("ETag").unwrap()).expect(304);
    assert_eq!(with("Range", "bytes=2-3").expect(206).body, "{}");
    app.write("public/css/a b.css", "h1 {}");
    assert_eq!(with("If-None-Match", file.header("ETag").unwrap()).expect(200).body, "h1 {}");

    assert_eq!(client.request("HEAD", "/public/data.unknown").send().expect(200).body, "");
    client.post("/public/data.unknown", "<a/>").problem(405, "method-not-allowed");
}

#[cfg(unix)]
#[test]
fn nothing_hidden_or_outside_is_served() {
    let app =
        App::new(Setup::SQLITE).file("public/.env", "x").file("public/.git/config", "x").file("public/a/b.txt", "b");
    for (link, target) in [("out.txt", "../mediator.toml"), ("up", ".."), ("env.txt", ".env"), ("in.txt", "a/b.txt")] {
        std::os::unix::fs::symlink(target, app.path().join("public").join(link)).unwrap();
    }
    let server = app.serve();
    let hidden = ".env %2Eenv .git/config env.txt a a/ absent.txt a/b.txt%00";
    let outside = "../mediator.toml %2e%2e/mediator.toml a/..%2F..%2Fmediator.toml out.txt up/mediator.toml";
    let absolute = app.path().join("mediator.toml").display().to_string();
    for name in hidden.split(' ').chain(outside.split(' ')).chain([absolute.as_str()]) {
        server.anonymous().get(&format!("/public/{name}")).problem(404, "not-found");
    }
    assert_eq!(server.anonymous().get("/public/in.txt").expect(200).body, "b");
}

#[test]
fn pages_keep_their_addresses_under_public() {
    let server = App::new(Setup::SQLITE).page("public/a", "", "page").file("public/b.xsql", "<sql/>").serve();
    assert_eq!(server.admin().get("/public/a.xsql").expect(200).text("."), "page");
    server.anonymous().get("/public/a.xsql").problem(401, "unauthenticated");
    server.admin().get("/public/b.xsql").problem(404, "not-found");
}
