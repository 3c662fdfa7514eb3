use mediator_diagnostic::Severity::Error;

use super::{compile_one, expect};
use crate::parse_duration;

#[test]
fn headers() {
    expect(
        Error,
        "…",
        &[
            ("", &[]),
            ("process P {}", &[]),
            ("process P id '5' () startedBy agent ada {}", &[]),
            ("process P(in a : date) id \"5\" startedBy agent \"bo@example.com\" {}", &[]),
            ("process P {\r\n  end; # done\r\n}\r\n# the end", &[]),
            ("»proces P { end; }", &["expected `process` or `exception`, found `proces` | `process`"]),
            ("process P »startedby role Clerk {}", &["expected `{` | `startedBy`"]),
            ("process P startedBy anyone {}", &[]),
            ("process P startedBy »starter {}", &["expected `role` or `agent`"]),
            ("process P id »5 {}", &["expected the wftype, found `5` | quotes"]),
            ("process P(»a : date) {}", &["expected `in` or `inout` or `out`"]),
            ("process P(in a »date) {}", &["expected `:`"]),
            ("process P(in c : Customer »accessedBy customers) {}", &["a parameter cannot have `accessedBy`"]),
            ("exception E »extend F;", &["expected `;` | `extends`"]),
        ],
    );
}

#[test]
fn statements() {
    expect(
        Error,
        "process P(in n : integer, inout c : Claim) {\n…\n}",
        &[
            ("»actvity A by starter;", &["expected a statement, found `actvity` | `activity`"]),
            ("»$n = 1;", &["expected a statement | `set $name = value;`"]),
            ("»// note\nend;", &["expected a statement, found `/` | `#`"]),
            ("»else { end; }", &["expected a statement | `if`"]),
            ("set »n = 1;", &["expected `$` and a name"]),
            ("set $n = 1»\nend;", &["`;` is missing"]),
            ("end»", &["`;` is missing"]),
            ("set $c/line[1 = 2»;", &["expected `]`"]),
            ("set $c/@currency»/x = 1;", &["expected `=`"]),
            ("forcePush(»$c);", &["expected a document, found `$` | leave out the `$`"]),
            ("if $n »end;", &["expected `{`"]),
            ("repeat {} »end;", &["expected `until`"]),
            ("try {} »end;", &["expected `catch`"]),
            ("»parallel {}", &["`parallel` has no branch"]),
            ("parallel { »end; }", &["expected `branch`"]),
            ("»states {}", &["`states` has no state"]),
            ("wait »5;", &["expected a duration, found `5`"]),
            ("wait »99999999999999999999d;", &["expected a duration | at most `36500d`"]),
            ("activity A(in n)»;", &["expected `by`"]),
            ("activity A by »program scoring;", &["this version does not support `by program`"]),
            ("activity A by starter subject 'a' »subject 'b';", &["`subject` is given twice"]),
            ("activity A by »anyone;", &["expected `role` or `agent` or `starter` or `guest` | its link"]),
            ("activity A by starter »retry 3 every 1s;", &["`retry` needs `within`"]),
            ("activity A by starter within 1s retry »0 every 1s;", &["expected a count"]),
            ("activity A by starter within 1s »within 2s;", &["`within` is given twice"]),
            ("activity A by starter »withn 1s;", &["expected `;` | `within`"]),
            ("documents d : any accessedBy customers »refresh;", &["a refresh policy needs a push policy"]),
            ("documents d : any accessedBy customers »refresh donotPush;", &["needs a push policy | `doNotPush`"]),
            ("documents d : any accessedBy customers »doNotPush;", &["a push policy needs a refresh policy"]),
            ("documents d : any »refresh doNotPush;", &["`refresh` needs `accessedBy`"]),
            ("documents d : any accessedBy customers onConflict »merg;", &["found `merg` | `merge`"]),
            ("variables größe : string = 'ä;#}'; set $größe = »;", &[""]),
            ("remove $c/line[qty = »];", &[""]),
            ("if $n > 1 # why\n and $n < 5 # and why\n {}", &[]),
            ("variables in : integer = 1, process : integer = $in; activity by(in in) by starter;", &[]),
        ],
    );
}

#[test]
fn one_mistake_is_one_error_and_the_rest_is_still_read() {
    expect(
        Error,
        "…",
        &[
            ("process P { wait »x; if true() { »oops; } else { »oops } wait »y; }", &["", "", "", ""]),
            ("process P { variables a »integer; set $a = 1; }", &["expected `:`"]),
            ("process P { if »{ end; } else { end; } end; }", &[""]),
            ("process P { if true() { if true() {»", &["expected `}`, found the end of the file"]),
            ("process P { if true() { end; }\n»process Q { raise »No; }", &["expected `}`", "unknown exception"]),
            ("process P { end; } »end; if true() {} }\nprocess Q { raise »No; }", &["expected `process`", "unknown"]),
            ("process P(»a) {} process Q { call P(); raise »No; }", &["expected `in`", "unknown exception"]),
        ],
    );
}

#[test]
fn an_unclosed_string_is_an_error_on_its_line() {
    let (_, found) = compile_one("process P {\n  variables s : string = 'abc;\n}");
    assert_eq!((found[0].place.line, found.len()), (2, 1), "{found:?}");
}

#[test]
fn durations() {
    for (text, milliseconds) in [("500ms", 500), ("0s", 0), ("90m", 5_400_000), ("1h", 3_600_000), ("2d", 172_800_000)]
    {
        assert_eq!(parse_duration(text), Some(milliseconds), "{text}");
    }
    for text in ["", "5", "s", "-1s", "+1s", "1.5s", "1 s", "1S", "1h30m", "36501d", "9223372036854775807s"] {
        assert_eq!(parse_duration(text), None, "{text}");
    }
}
