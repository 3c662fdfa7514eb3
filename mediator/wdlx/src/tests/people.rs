//! What the language has for people: subjects, priorities, forms, files and guests.

use mediator_diagnostic::Severity::{Error, Warning};
use mediator_engine::encode;
use mediator_xml::{SchemaFile, Schemas};

use super::{REFUND, compile_one, compile_with, expect};

#[test]
fn clauses() {
    expect(
        Error,
        "process P(in n : integer, inout c : Claim) startedBy anyone {\n…\n}",
        &[
            ("activity A by guest subject $c/amount priority -$n form 'Review.xsl' within 2d;", &[]),
            ("activity A by starter priority 2 subject concat('a', $n) page 'View.xsql';", &[]),
            ("activity A by starter form »'Reviw.xsl';", &["unknown form `Reviw.xsl` | `Review.xsl`"]),
            ("activity A by starter subject $c/»amont;", &["`c` has no field `amont` | `amount`"]),
            ("activity A by starter subject »Urgent;", &["a path does not start with `$` | put text in quotes"]),
            ("activity A by starter priority »'high';", &["`'high'` is not of type integer"]),
            (
                "activity A by starter; activity B by guest except performer(»A);",
                &["`except` cannot go with `by guest`"],
            ),
        ],
    );
}

#[test]
fn the_new_words_are_still_names() {
    let script = "process subject(in priority : integer, in file : string, in guest : Claim) startedBy role Clerk {
        variables anyone : string = $file;
        activity form(in priority, in guest) by starter subject $anyone priority $priority;
    }";
    assert_eq!(compile_one(script).1, []);
}

#[test]
fn a_subject_and_a_priority_are_reads() {
    expect(
        Warning,
        "process P startedBy role Clerk {
           documents c : Customer accessedBy customers refresh pushOnDemand;
           openDocument(c, 1); set $c/city = 'Oslo'; … forcePush(c);
         }",
        &[
            ("activity A by starter subject 'plain';", &[]),
            ("activity A by starter subject »$c/city;", &["discards the unpushed write | lost-write"]),
            ("activity A by starter priority »$c/id;", &["discards the unpushed write | lost-write"]),
        ],
    );
}

#[test]
fn files() {
    expect(
        Error,
        "process Q(in scan : file) {} process P(in photo : file, in c : Claim) { documents kept : file;\n…\n}",
        &[
            ("activity A(inout photo, out kept?) by starter subject $photo/name; call Q(in photo);", &[]),
            ("if $photo/size > 1000 { set $kept = $photo; }", &[]),
            ("if $photo/»sise > 1 {}", &["`photo` has no field `sise` | `size`"]),
            ("set »$kept/id = 'a';", &["`kept` is a file, which a script cannot change"]),
            ("set »$kept = $c;", &["`kept` is a file, which a script cannot change"]),
            ("activity A(inout »photo(name)) by starter;", &["takes no list of fields"]),
            ("documents other : file accessedBy »customers;", &["a file cannot have `accessedBy`"]),
            ("documents other : »fille;", &["unknown type `fille` | `file`"]),
            ("call Q(in »c);", &["`c` is of type Claim, but `scan` is of type file"]),
        ],
    );
}

#[test]
fn an_apps_own_type_called_file_comes_first() {
    let text = r#"<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema">
      <xs:complexType name="file"><xs:sequence><xs:element name="shelf" type="xs:string"/></xs:sequence></xs:complexType>
    </xs:schema>"#;
    let schemas = Schemas::compile(&[SchemaFile { path: "schemas/a.xsd".into(), text: text.into() }]).unwrap();
    let (graph, _) = compile_with(Some(&schemas), &["process P(inout f : file) { set $f/shelf = 'B'; }"]);
    let document = &graph.unwrap().processes[0].documents[0];
    assert_eq!((document.is_file, document.type_name.as_deref()), (false, Some("file")));
}

#[test]
fn a_script_without_them_stores_nothing_of_them() {
    let stored = encode(&compile_one(REFUND).0.unwrap());
    let stored = String::from_utf8_lossy(&stored);
    for key in ["subject", "priority", "form", "is_file"] {
        assert!(!stored.contains(key), "{key}");
    }
}
