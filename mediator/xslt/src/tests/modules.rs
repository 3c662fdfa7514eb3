use super::*;

fn compile_all(files: &[(&str, &str)]) -> Result<Stylesheet, Vec<Diagnostic>> {
    let folder = Folder::with(&[]);
    files.iter().for_each(|(name, declarations)| folder.write(name, &sheet(declarations)));
    Stylesheet::compile(files[0].0, folder)
}

#[test]
fn apply_imports_sees_only_what_its_own_file_imports() {
    let files = [
        ("main", "<x:import href='a'/><x:import href='b'/><x:include href='part'/><x:variable name='v' select='1'/>"),
        ("part", "<x:template match='r' priority='-9'>part <x:apply-imports/></x:template>"),
        ("a", "<x:template match='r'>a </x:template><x:variable name='v' select='2'/>"),
        ("b", "<x:import href='c'/><x:template match='r'>b <x:apply-imports/></x:template>"),
        ("c", "<x:template match='r'>c<x:value-of select='$v'/><x:apply-imports/></x:template>"),
    ];
    assert_eq!(apply(&compile_all(&files).unwrap(), "<r>!</r>"), "part b c1!");
}

#[test]
fn a_circle_or_a_missing_file_is_reported_at_the_reference() {
    let errors = compile_all(&[("main", "<x:import href='a'/>"), ("a", "<x:include href='main'/>")]).err().unwrap();
    assert_eq!(errors[0].place.to_string(), "a:2:12");
    assert_eq!(errors[0].message, "`main` imports or includes itself");
    let errors = compile_all(&[("main", "<x:import href='gone'/>")]).err().unwrap();
    assert_eq!(errors[0].place.to_string(), "main:2:11");
    assert!(errors[0].message.contains("no such file"), "{errors:?}");
}

#[test]
fn imports_that_double_at_each_level_are_refused() {
    let folder = Folder::with(&[("40", &sheet(""))]);
    for level in 0..40 {
        folder.write(&level.to_string(), &sheet(&format!("<x:import href='{}'/>", level + 1).repeat(2)));
    }
    assert!(Stylesheet::compile("0", folder).err().unwrap()[0].message.contains("more than 1000 files"));
}

#[test]
fn a_literal_element_can_be_the_stylesheet() {
    let text = "<a x:version='1.0' xmlns:x='http://www.w3.org/1999/XSL/Transform'><x:value-of select='r'/></a>";
    assert_eq!(apply(&Stylesheet::compile("s", Folder::with(&[("s", text)])).unwrap(), "<r>1</r>"), "<a>1</a>");
    let errors = Stylesheet::compile("s", Folder::with(&[("s", "<a/>")])).err().unwrap();
    assert_eq!(errors[0].message, "this is not a stylesheet");
    let errors = Stylesheet::compile("s", Folder::with(&[("s", &sheet("").replace("http:", "https:"))])).err().unwrap();
    assert_eq!(errors[0].message, "`https://www.w3.org/1999/XSL/Transform` is not the namespace of XSLT");
}

#[test]
fn a_document_is_read_again_only_when_it_has_changed() {
    let body = "<x:value-of select=\"concat(document('data'), count(document('data') | document(r/@href)))\"/>";
    let folder = Folder::with(&[("main", &sheet(&rule(body))), ("data", "<d>old</d>")]);
    let stylesheet = Stylesheet::compile("main", folder.clone()).unwrap();
    let run = || (apply(&stylesheet, "<r href='data'/>"), folder.reads.load(Ordering::Relaxed));
    assert_eq!([run(), run()], [("old1".to_owned(), 2), ("old1".to_owned(), 2)]);
    folder.write("data", "<d>new</d>");
    assert_eq!(run(), ("new1".to_owned(), 3));
}

#[test]
fn the_source_comes_before_a_document_that_is_kept() {
    let body = "<x:for-each select=\"document('data')/d | r\"><x:value-of select='name()'/></x:for-each>";
    let folder = Folder::with(&[("main", &sheet(&rule(body))), ("data", "<d/>")]);
    let stylesheet = Stylesheet::compile("main", folder).unwrap();
    assert_eq!([apply(&stylesheet, "<r/>"), apply(&stylesheet, "<r/>")], ["rd", "rd"]);
}

#[test]
fn a_stylesheet_can_read_itself() {
    let declarations = "<my:data xml:id='d'>1</my:data>".to_owned()
        + &rule("<x:value-of select=\"document('')/*/my:data + document('#d')\"/>");
    check(&declarations, "<r/>", "2");
}

#[test]
fn a_missing_document_is_a_warning_and_a_forbidden_or_broken_one_an_error() {
    let main = sheet(&rule("<x:value-of select='count(document(r))'/>"));
    let stylesheet = Stylesheet::compile("main", Folder::with(&[("main", &main), ("broken", "<a>")])).unwrap();
    let run = |name| attempt(&stylesheet, &format!("<r>{name}</r>"), Limits::default());
    let warning = "main:2:23: warning: there is no document `gone`, so document() gives no nodes for it";
    assert_eq!(run("gone").unwrap(), ("0".to_owned(), vec![warning.to_owned()]));
    assert_eq!(run("../a").unwrap_err().to_string(), "main:2:23: `../a` cannot be loaded: it is outside the folder");
    assert!(run("broken").unwrap_err().message.contains("broken:1:4"));
}

#[test]
fn a_computed_expression_sees_the_variable_of_the_highest_precedence() {
    let body = "<x:value-of select=\"d:evaluate('$v')\" xmlns:d='http://exslt.org/dynamic'/>";
    let main = format!("<x:import href='a'/><x:variable name='v' select='1'/>{}", rule(body));
    assert_eq!(
        apply(&compile_all(&[("main", &main), ("a", "<x:variable name='v' select='2'/>")]).unwrap(), "<r/>"),
        "1"
    );
}

#[test]
fn a_document_follows_its_dtd() {
    let main = sheet(&rule("<x:value-of select=\"document('data')/d/@a\"/>"));
    let folder = Folder::with(&[("main", &main), ("data", "<!DOCTYPE d SYSTEM 'dtd'><d/>")]);
    let stylesheet = Stylesheet::compile("main", folder.clone()).unwrap();
    let (result, warnings) = attempt(&stylesheet, "<r/>", Limits::default()).unwrap();
    assert!(result.is_empty() && warnings[0].contains("data:1:1: a part of the DTD is left out"), "{warnings:?}");
    for value in ["old", "new"] {
        folder.write("dtd", &format!("<!ATTLIST d a CDATA '{value}'>"));
        assert_eq!(apply(&stylesheet, "<r/>"), value);
    }
}

#[test]
fn documents_are_dropped_when_too_many_are_kept() {
    let folder = Folder::with(&[("main", &sheet(&rule("<x:value-of select='string-length(document(r))'/>")))]);
    let sizes = HashMap::from([("a", 300_000), ("b", 300_001), ("c", 500_000), ("huge", 2_000_000)]);
    sizes.iter().for_each(|(name, size)| folder.write(name, &format!("<d>{}</d>", "-".repeat(*size))));
    let stylesheet = Stylesheet::compile("main", folder.clone()).unwrap();
    let is_read = |name: &str| {
        let before = folder.reads.load(Ordering::Relaxed);
        assert_eq!(apply(&stylesheet, &format!("<r>{name}</r>")), sizes[name].to_string());
        folder.reads.load(Ordering::Relaxed) > before
    };
    assert_eq!(["a", "b", "a", "b"].map(is_read), [true, true, false, false]);
    assert_eq!(["huge", "huge", "a"].map(is_read), [true, true, false]);
    assert_eq!(["c", "c", "a", "c"].map(is_read), [true, false, true, false]);
}
