use std::fs;
use std::path::Path;

use tempfile::TempDir;

use crate::{AppFiles, Files, LocalFiles};

/// Each file holds its own path.
fn folder(paths: &[&str]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for path in paths {
        let file = folder.path().join(path);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, path).unwrap();
    }
    folder
}

fn app(top: &Path) -> AppFiles {
    let map = [("http://Host/lib/", "../lib"), ("http://host/lib/new", "vendor"), ("urn:one", "xsl/a.xsl")];
    AppFiles::new(top.join("app"), map.map(|(prefix, folder)| (prefix.into(), folder.into())).into())
}

fn fetch(files: &dyn Files, reference: &str, base: &str) -> Result<String, String> {
    files.read(&files.locate(reference, base)?).map(|bytes| String::from_utf8(bytes).unwrap())
}

#[test]
fn local_references_are_resolved_against_the_base() {
    let files = LocalFiles::new(vec![("https://host/lib/".into(), "/usr/lib".into())]);
    for (reference, base, location) in [
        ("b.xsl", "a.xsl", "b.xsl"),
        ("", "./a.xsl", "./a.xsl"),
        ("./c/../d//b.xsl#", "x/a.xsl", "x/d/b.xsl"),
        ("../../b.xsl", "x/a.xsl", "../b.xsl"),
        ("../b.xsl", "../a.xsl", "../../b.xsl"),
        ("../../b.xsl", "/x/a.xsl", "/b.xsl"),
        ("/b.xsl", "x/a.xsl", "/b.xsl"),
        ("c\\b%20%C3%A6%23.xsl", "100%25#/a.xsl", "100%25#/c/b æ#.xsl"),
        ("file:///x/b.xsl", "a.xsl", "/x/b.xsl"),
        ("FILE://localhost/x/b.xsl", "a.xsl", "/x/b.xsl"),
        ("file:b.xsl", "x/a.xsl", "x/b.xsl"),
        ("https://HOST/lib/x/b.xsl", "a.xsl", "/usr/lib/x/b.xsl"),
    ] {
        assert_eq!(files.locate(reference, base).as_deref(), Ok(location), "{reference} in {base}");
    }
    for remote in ["https://host/library/a", "https://host/lib/../a", "file://host/a", "//host/a"] {
        assert!(files.locate(remote, "a.xsl").unwrap_err().contains("never fetched"), "{remote}");
    }
    assert!(files.locate("b.xml#id", "a.xsl").unwrap_err().contains("fragment"));
    assert!(files.locate("%FF", "a.xsl").unwrap_err().contains("not UTF-8"));
}

#[test]
fn only_regular_files_within_the_limit_are_read() {
    let top = folder(&["app/xsl/a.xsl"]);
    fs::File::create(top.path().join("app/big")).unwrap().set_len((64 << 20) + 1).unwrap();
    let files = app(top.path());
    assert_eq!(files.read("xsl").unwrap_err(), "`xsl` cannot be read: it is not a regular file");
    assert_eq!(files.read("big").unwrap_err(), "`big` cannot be read: it is larger than the limit of 64 MiB");
    assert_eq!(files.read("xsl/b.xsl").unwrap_err(), "`xsl/b.xsl` does not exist");
    assert!(files.modified("xsl/a.xsl").is_some() && files.modified("xsl/b.xsl").is_none());
}

#[test]
fn an_app_reads_its_own_and_mapped_files() {
    let top = folder(&["app/xsl/a.xsl", "app/vendor/n.xsl", "lib/x/l.xsl", "lib/newer.xsl"]);
    let files = app(top.path());
    for (reference, base, file) in [
        ("../xsl/a.xsl", "pages/p.xsql", "app/xsl/a.xsl"),
        ("/xsl/a.xsl", "pages/deep/p.xsql", "app/xsl/a.xsl"),
        ("http://host/lib/x/l.xsl", "xsl/a.xsl", "lib/x/l.xsl"),
        ("../newer.xsl", "http://host/lib/x/l.xsl", "lib/newer.xsl"),
        ("/lib/new/n.xsl", "http://host/lib/x/l.xsl", "app/vendor/n.xsl"),
        ("urn:one", "xsl/a.xsl", "app/xsl/a.xsl"),
    ] {
        assert_eq!(fetch(&files, reference, base).as_deref(), Ok(file), "{reference}");
    }
    assert_eq!(files.locate("y.xsl", "http://host/lib/x/l.xsl").unwrap(), "http://host/lib/x/y.xsl");
}

#[test]
fn an_app_reads_nothing_else_and_shows_no_path() {
    let top = folder(&["secret", "app/mediator.toml", "app/.env", "app/.git/config", "app/p.xsql", "lib/.key"]);
    let files = app(top.path());
    for (reference, cause) in [
        ("../../secret", "outside"),
        ("%2e%2e%2f..%5Csecret", "outside"),
        ("/../secret", "does not exist"),
        ("file:///secret", "never fetched"),
        ("http://host/lib/%2e%2e/secret", "[stylesheets.urls]"),
        ("../mediator.toml", "private"),
        ("/Mediator.TOML/", "private"),
        ("/%2Eenv", "private"),
        ("/.git/config", "private"),
        ("/p.xsql", "private"),
        ("http://host/lib/.key", "private"),
        ("a%00", "cannot be read"),
    ] {
        let message = fetch(&files, reference, "xsl/a.xsl").unwrap_err();
        assert!(message.contains(cause) && !message.contains(top.path().to_str().unwrap()), "{reference}: {message}");
    }
    for unresolved in ["../secret", "http://host/lib/../secret", top.path().join("secret").to_str().unwrap()] {
        assert!(files.read(unresolved).unwrap_err().contains("outside"), "{unresolved}");
    }
}

#[cfg(unix)]
#[test]
fn a_link_leads_only_to_what_could_be_read_without_it() {
    let top = folder(&["secret", "app/mediator.toml", "lib/l.xsl"]);
    for (link, target) in [("out", ".."), ("settings", "mediator.toml"), ("shared", "../lib")] {
        std::os::unix::fs::symlink(target, top.path().join("app").join(link)).unwrap();
    }
    let files = app(top.path());
    assert_eq!(files.read("out/secret").unwrap_err(), "`out/secret` is outside the app's folder");
    assert!(files.read("settings").unwrap_err().contains("private"));
    assert_eq!(files.read("shared/l.xsl").unwrap(), b"lib/l.xsl");
}
