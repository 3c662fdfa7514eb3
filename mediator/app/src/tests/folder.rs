use super::{BASE_CONFIG, Folder, load};

const SCHEMA: &str = r#"<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema">
  <xs:complexType name="Größe"><xs:sequence><xs:element name="id" type="xs:int"/></xs:sequence></xs:complexType>
</xs:schema>"#;

const SCRIPT: &str = r#"process Order() startedBy role Clerk {
  documents customer : Größe accessedBy customers refresh doNotPush;
  openDocument(customer, 1);
  activity Enter(in customer) by role Clerk page "in/enter.xsql";
}"#;

fn page(attributes: &str, action: &str) -> String {
    format!(r#"<p xmlns:xsql="urn:oracle-xsql" xmlns:m="urn:mediator" connection="shop" {attributes}>{action}</p>"#)
}

fn writing_page(attributes: &str) -> String {
    page(attributes, r#"<xsql:insert-request table="orders"/>"#)
}

fn whole_app() -> Folder {
    Folder::new(BASE_CONFIG)
        .with("schemas/a.xsd", SCHEMA)
        .with("workflows/deep/order.wdlx", SCRIPT)
        .with("pages/in/enter.xsql", writing_page(""))
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn a_whole_app_loads() {
    let app = whole_app().app();
    assert_eq!(app.definition.graph().processes[0].file, "workflows/deep/order.wdlx");
    assert_eq!(Vec::from_iter(app.pages.keys()), ["in/enter.xsql"]);
    assert_eq!(Vec::from_iter(app.activity_pages), ["in/enter.xsql"]);
}

#[test]
fn a_folder_without_configuration_is_no_app() {
    let folder = whole_app();
    for path in ["pages", "absent", "mediator.toml"] {
        let (app, errors) = load(&folder.path().join(path));
        assert!(app.is_none() && errors.len() == 1 && errors[0].hint.contains("mediator new"), "{errors:?}");
    }
}

#[test]
fn files_load_as_editors_save_them() {
    let latin1 = format!("<?xml version='1.0' encoding='ISO-8859-1'?>{SCHEMA}");
    let mut folder = Folder::new(utf16(&BASE_CONFIG.replace('\n', "\r\n")))
        .with("schemas/A.XSD", latin1.chars().map(|character| character as u8).collect::<Vec<_>>())
        .with("workflows/ORDER.WDLX", format!("\u{feff}{}", SCRIPT.replace('\n', "\r\n")))
        .with("pages/in/enter.xsql", utf16(&writing_page("")));
    for litter in [".#a.wdlx", "._a.wdlx", "#a.wdlx#", "~$a.wdlx", "a.wdlx~", "a.wdlx.bak", ".git/a.wdlx", "notes.txt"]
    {
        folder = folder.with(&format!("workflows/{litter}"), [0xff]);
    }
    assert_eq!(folder.app().definition.graph().processes.len(), 1);
}

#[test]
fn bytes_that_are_not_text_have_a_place() {
    let errors = whole_app().with("workflows/b.wdlx", b"# fine\n# caf\xe9\n").errors();
    assert_eq!(errors.iter().map(|error| error.place.to_string()).collect::<Vec<_>>(), ["workflows/b.wdlx:2:6"]);
}

#[test]
fn line_ends_of_every_kind_give_the_same_result() {
    for (file, text) in [
        ("workflows/b.wdlx", &b"# c\nprocess P() {\n await 1 # c\n + $bogus; }\n"[..]),
        ("workflows/b.wdlx", b"# c\n\n\n\xff"),
        ("schemas/b.xsd", b"<a>\n\n\n</b>"),
        ("pages/b.xsql", b"<a>\n\n\n</b>"),
        ("mediator.toml", b"# c\n\n[limits]\nbody = 'big'\n"),
    ] {
        let [lf, crlf, cr] = ["\n", "\r\n", "\r"].map(|end| {
            let lines: Vec<_> = text.split(|&byte| byte == b'\n').collect();
            Folder::new("").with(file, lines.join(end.as_bytes())).errors()
        });
        assert_eq!(lf[0].place.line, 4, "{lf:?}");
        assert_eq!([&crlf, &cr], [&lf, &lf]);
    }
}

#[cfg(unix)]
#[test]
fn links_are_followed_but_not_in_circles() {
    let folder = whole_app().with("shared/list.xsql", page("", ""));
    let link = |target, name| std::os::unix::fs::symlink(target, folder.path().join(name)).unwrap();
    link("../shared", "pages/shared");
    link("workflows", "workflow");
    link("..", "pages/in/up");
    link("itself", "pages/itself");
    link("nowhere", "pages/.#lock.xsql");
    assert_eq!(Vec::from_iter(folder.app().pages.keys()), ["in/enter.xsql", "shared/list.xsql"]);
    link("nowhere", "pages/lost.xsql");
    assert_eq!(folder.files_with_errors(), ["pages/lost.xsql"]);
}

#[test]
fn files_in_the_wrong_place_are_warnings() {
    for (file, home) in [
        ("workflow/deep/a.wdlx", "`workflows/`"),
        ("Workflows/a.wdlx", "`workflows/`"),
        ("page/a.xsql", "`pages/`"),
        ("schema/a.xsd", "`schemas/`"),
        ("a.wdlx", "`workflows/`"),
        ("a.XSQL", "`pages/`"),
        ("a.xsd", "`schemas/`"),
    ] {
        let (app, found) = load(&Folder::new("").with(file, "").path());
        assert!(app.is_some() && found.len() == 1, "{file}: {found:?}");
        assert!(found[0].place.file == file && found[0].hint.contains(home), "{found:?}");
    }
    whole_app().with("images/a.png", "").with("schema/a.sql", "").with(".#a.wdlx", "").with(".pages/a.xsql", "").app();
}

#[test]
fn a_broken_file_causes_no_errors_in_others() {
    for file in ["schemas/a.xsd", "pages/in/enter.xsql", "workflows/deep/order.wdlx", "mediator.toml"] {
        assert_eq!(whole_app().with(file, "<broken").files_with_errors(), [file]);
        assert_eq!(whole_app().with(file, [0xff]).files_with_errors(), [file]);
    }
    for value in ["ada-token", "shop.db", "sqlite", "\"id"] {
        let config = BASE_CONFIG.replace(value, &format!("{value}${{NOT_SET}}"));
        assert_eq!(whole_app().with("mediator.toml", config).files_with_errors(), ["mediator.toml"]);
    }
}

#[test]
fn a_page_that_writes_says_who_may_run_it() {
    let folder = whole_app()
        .with("pages/insert.xsql", writing_page(""))
        .with("pages/put.xsql", page("", "<xsql:mlite-ctrl-put/>"))
        .with("pages/clerks.xsql", writing_page(r#"m:roles="Clerk admin""#))
        .with("pages/open.xsql", writing_page(r#"m:public="yes""#))
        .with("pages/read.xsql", page("", "<xsql:query>select 1 as one</xsql:query>"));
    assert_eq!(folder.files_with_errors(), ["pages/insert.xsql", "pages/put.xsql"]);
}

#[test]
fn a_role_that_nobody_has_is_a_warning() {
    let folder = whole_app().with("pages/a.xsql", page(r#"m:roles="Clerks""#, ""));
    let (app, diagnostics) = load(&folder.path());
    assert!(app.is_some());
    assert_eq!(diagnostics.iter().map(|warning| &warning.hint).collect::<Vec<_>>(), ["did you mean `Clerk`?"]);
}
