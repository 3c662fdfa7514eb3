//! `mediator page`.

use std::io::Read;
use std::process::{Command, Stdio};

use mediator_tests::{App, Finished, Setup, Xml, on_each_database, run};

use crate::refunds::app;

on_each_database!(a_page_reads_and_writes_beside_a_server);

fn command(app: &App, arguments: &[&str]) -> Command {
    let mut command = app.command("page");
    command.args(arguments).current_dir(app.path());
    command
}

fn page(app: &App, arguments: &[&str]) -> Finished {
    run(&mut command(app, arguments))
}

fn a_page_reads_and_writes_beside_a_server(setup: Setup) {
    let some = "<xsql:query>select name from customers where id in ({@id[]}) order by id</xsql:query>";
    let app = app(setup)
        .page("a/some", "m:roles='Clerk'", some)
        .page("import", "m:roles='Clerk'", "<xsql:insert-request table='notes'/>")
        .page("move", "m:roles='Clerk'", "<xsql:dml>update customers set city = {@city} where id = 1</xsql:dml>");
    let server = app.serve();
    let served = server.client("clerk").get("/a/some.xsql?id=1&id=3").expect(200);
    assert_eq!(served.texts("//name"), ["Ada", "Zoë"]);
    for name in ["a/some.xsql", "/a/some.xsql", "pages/a/some.xsql"] {
        let ran = page(&app, &[name, "id=1", "id=3"]).expect(0);
        assert_eq!((ran.stdout.as_str(), ran.stderr.as_str()), (served.body.as_str(), ""));
    }

    page(&app, &["move.xsql", "city=a=b c"]).expect(0);
    assert_eq!(app.db().row("select city from customers where id = 1"), "a=b c");
    let rows =
        b"<?xml version='1.0' encoding='ISO-8859-1'?><ROW><customer_id>1</customer_id><remark>\xe9</remark></ROW>";
    app.write("rows.xml", rows);
    page(&app, &["import.xsql", "posted-xml=rows.xml"]).expect(0);
    let again = page(&app, &["import.xsql", "posted-xml=rows.xml"]).expect(1);
    assert!(again.stdout.is_empty() && again.stderr.contains("error: "), "{again:?}");
    assert_eq!(app.db().rows("select remark from notes"), ["é"]);
}

#[test]
fn an_agent_is_named_and_held_to_the_roles() {
    let app = app(Setup::SQLITE).page("me", "m:roles='Clerk'", "<xsql:query>select {@m:agent} as me</xsql:query>");
    assert_eq!(Xml::new(page(&app, &["me.xsql", "--agent", "clerk"]).expect(0).stdout).text("//me"), "clerk");
    assert_eq!(Xml::new(page(&app, &["me.xsql", "m:agent=clerk"]).expect(0).stdout).find("//me"), None);
    assert!(page(&app, &["me.xsql", "--agent", "guest"]).expect(1).stderr.contains("for other roles"));
    assert!(!app.path().join(".mediator").exists());
}

#[test]
fn the_user_agent_chooses_among_the_pages_stylesheets() {
    let sheet = |word| {
        format!(
            "<xsl:stylesheet version='1.0' xmlns:xsl='http://www.w3.org/1999/XSL/Transform'>\
             <xsl:output method='text'/><xsl:template match='/'>{word}</xsl:template></xsl:stylesheet>"
        )
    };
    let app = App::new(Setup::SQLITE).file("xsl/lynx.xsl", sheet("plain")).file("xsl/any.xsl", sheet("rich")).file(
        "pages/a.xsql",
        "<?xml-stylesheet type='text/xsl' media='lynx' href='../xsl/lynx.xsl'?>\
         <?xml-stylesheet type='text/xsl' href='../xsl/any.xsl'?><page xmlns:m='urn:mediator' m:media='yes'/>",
    );
    assert_eq!(page(&app, &["a.xsql", "useragent=Lynx/2.9"]).expect(0).stdout, "plain");
    assert_eq!(page(&app, &["a.xsql"]).expect(0).stdout, "rich");
}

#[test]
fn a_failure_names_its_cause_on_standard_error() {
    let app = app(Setup::SQLITE)
        .page("wrong", "", "<xsql:query>select absent from customers</xsql:query>")
        .page("flow", "", "<xsql:mlite-ctrl-get/>")
        .file("broken.xml", "<a>\n<b></a>");
    for (arguments, cause) in [
        (&["wrong.xsql"][..], "absent"),
        (&["wrog.xsql"], "`wrong.xsql`"),
        (&["flow.xsql"], "only a server"),
        (&["review.xsql"], "only for the results"),
        (&["wrong.xsql", "--agent", "nobody"], "no agent `nobody`"),
        (&["wrong.xsql", "posted-xml=absent.xml"], "cannot read absent.xml"),
        (&["wrong.xsql", "posted-xml=broken.xml"], "line 2"),
        (&["wrong.xsql", "useragent=a", "useragent=b"], "more than once"),
        (&["wrong.xsql", "xml-stylesheet=none"], "not supported"),
    ] {
        let failed = page(&app, arguments).expect(1);
        assert!(failed.stdout.is_empty() && failed.stderr.contains(cause), "{failed:?}");
    }
    page(&app, &["wrong.xsql", "no-value"]).expect(2);
    let refused = page(&app.file("pages/other.xsql", "<a>"), &["wrong.xsql"]).expect(1);
    assert!(refused.stderr.starts_with("pages/other.xsql:1:"), "{refused:?}");
}

#[test]
fn a_reader_may_stop_early() {
    let many = "with recursive n(i) as (select 1 union all select i + 1 from n where i < 100000) select i from n";
    let app =
        App::new(Setup::SQLITE).page("many", "", &format!("<xsql:query>{}</xsql:query>", many.replace('<', "&lt;")));
    let mut child = command(&app, &["many.xsql"]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 100]).unwrap();
    let ended = child.wait_with_output().unwrap();
    assert_eq!((ended.status.code(), String::from_utf8(ended.stderr).unwrap()), (Some(0), String::new()));
    assert_eq!(Xml::new(page(&app, &["many.xsql"]).expect(0).stdout).text("count(//ROW)"), "100000");
}
