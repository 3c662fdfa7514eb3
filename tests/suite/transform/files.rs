//! What a transformation reads: modules, documents, DTDs and entities, and never the network.

use std::io;
use std::net::TcpListener;

use mediator_tests::run;

use super::{Folder, TEXT, assert_mentions, on_root, stylesheet, value_of};

#[test]
fn references_start_at_the_file_that_holds_them() {
    let body = value_of("concat(document('x.xml'), document(document('../data/list.xml')/list/@href))");
    let folder = Folder::new(r#"<xsl:import href="lib/a%20b.xsl"/>"#, "<a/>")
        .with("lib/a b.xsl", stylesheet(r#"<xsl:include href="c.xsl"/>"#))
        .with("lib/c.xsl", stylesheet(&format!("{TEXT}{}", on_root(&body))))
        .with("lib/x.xml", "<x>library,</x>")
        .with("data/list.xml", "<list href='x.xml'/>")
        .with("data/x.xml", "<x>data</x>");
    assert_eq!(folder.result(), "library,data");
}

#[test]
fn arguments_are_paths_and_not_uris() {
    let folder = Folder::new("", "<a/>")
        .with("50%25 #1/é.xsl", stylesheet(&format!("{TEXT}{}", on_root(&value_of("document('x.xml', /)")))))
        .with("50%25 #1/in.xml", "<a/>")
        .with("50%25 #1/x.xml", "<x>found</x>");
    assert_eq!(run(&mut folder.command(&["50%25 #1/é.xsl", "50%25 #1/in.xml"])).expect(0).stdout, "found");
}

#[test]
fn each_file_has_its_own_encoding() {
    let imported = stylesheet(r#"<xsl:variable name="old">café</xsl:variable>"#);
    let declared = format!("<?xml version='1.0' encoding='ISO-8859-1'?>{imported}");
    let latin_1: Vec<u8> = declared.chars().map(|character| character as u8).collect();
    let utf_16: Vec<u8> = "\u{FEFF}<a>𝄞</a>".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let main = format!(r#"<xsl:import href="old.xsl"/>{TEXT}{}"#, on_root(&value_of("concat($old, ' € ', a)")));
    assert_eq!(Folder::new(&main, utf_16).with("old.xsl", latin_1).result(), "café € 𝄞");
}

#[test]
fn an_external_dtd_gives_ids_defaults_and_entities() {
    let folder = Folder::showing(
        "concat(id('b'), ' ', id('b')/@kind, ' ', id('a'))",
        "<!DOCTYPE list SYSTEM 'dtd/list.dtd' [<!ENTITY who 'us'>]><list><item key='a'>&who;</item>&more;</list>",
    )
    .with(
        "dtd/list.dtd",
        "<!ENTITY % names SYSTEM 'names.ent'>%names;<!ATTLIST item key ID #IMPLIED kind CDATA 'plain'>",
    )
    .with("dtd/names.ent", "<!ENTITY who 'them'><!ENTITY more SYSTEM 'more.xml'>")
    .with("dtd/more.xml", b"<?xml encoding='ISO-8859-1'?><item key='b'>na\xefve</item>");
    assert_eq!(folder.result(), "naïve plain us");
}

#[test]
fn a_stylesheet_may_use_entities() {
    let main = stylesheet(&format!("{TEXT}{}", on_root(&value_of("concat(&first;, '&nbsp;!')"))));
    let folder = Folder::new("", "<a><b>x</b></a>")
        .with("main.xsl", format!("<!DOCTYPE xsl:stylesheet [<!ENTITY % all SYSTEM 'all.ent'>%all;]>{main}"))
        .with("all.ent", "<!ENTITY nbsp '&#160;'><!ENTITY first '*/*[1]'>");
    assert_eq!(folder.result(), "x\u{A0}!");
}

/// A server that nothing may connect to.
struct Unvisited(TcpListener);

impl Unvisited {
    fn new() -> (Self, String) {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let url = format!("http://{}/", listener.local_addr().unwrap());
        (Self(listener), url)
    }

    #[track_caller]
    fn check(self) {
        assert_eq!(self.0.accept().unwrap_err().kind(), io::ErrorKind::WouldBlock);
    }
}

#[test]
fn a_url_is_an_error_and_never_fetched() {
    let (server, url) = Unvisited::new();
    for folder in [
        Folder::new(&format!(r#"<xsl:import href="{url}a.xsl"/>"#), "<a/>"),
        Folder::showing(&format!("document('{url}a.xml')"), "<a/>"),
        Folder::showing(".", format!("<!DOCTYPE a [<!ENTITY e SYSTEM '{url}e'>]><a>&e;</a>")),
    ] {
        assert_mentions(&folder.failure(), &["error", &url]);
    }
    assert_mentions(&run(&mut Folder::new("", "").command(&["main.xsl", &url])).expect(1).stderr, &["error", &url]);
    server.check();
}

#[test]
fn a_dtd_on_the_network_is_left_out_with_a_warning() {
    let (server, url) = Unvisited::new();
    let finished = Folder::showing(".", format!("<!DOCTYPE a SYSTEM '{url}a.dtd'><a>text</a>")).run(&[]).expect(0);
    assert_eq!(finished.stdout, "text");
    assert_mentions(&finished.stderr, &["in.xml:1:", "warning", &url]);
    server.check();
}

#[test]
fn a_mapped_url_is_read_from_its_folder() {
    let (server, url) = Unvisited::new();
    let document = format!("<!DOCTYPE a SYSTEM '{url}dtd/a.dtd'><a>&e;</a>");
    let folder = Folder::new(&format!(r#"<xsl:import href="{url}xsl/a.xsl"/>"#), document)
        .with("styles/a.xsl", stylesheet(r#"<xsl:include href="b.xsl"/>"#))
        .with("styles/b.xsl", stylesheet(TEXT))
        .with("types/a.dtd", "<!ENTITY e 'mapped'>");
    let finished = folder.run(&["--map", &format!("{url}xsl/=styles"), "--map", &format!("{url}dtd/=types")]).expect(0);
    assert_eq!((&*finished.stdout, &*finished.stderr), ("mapped", ""));
    server.check();
}
