use mediator_diagnostic::Severity::Warning;

use super::expect;

const LOST: &str = "discards the unpushed write | `# allow lost-write`";
const LOCAL: &str = "exists only locally | `# allow local-pull`";

/// The last line keeps every case free of `never-pushed`, even one that goes on into a process of its own.
const REFRESHED: &str = "exception Stop;
process Write(inout d : Customer) { set $d/city = 'a'; }
process Look(in d : Customer) { await $d/city; }
process Push(in d : Customer) { forcePush(d); }
process Open(in d : Customer) { openDocument(d, 1); }
process Ignore(in d : Customer) {}
process Scribble(in d : Customer) { set $d/city = 'a'; await $d/city; }
process Fail(inout d : Customer) { set $d/city = 'a'; raise Stop; }
process P(in n : integer, in list : any) {
  documents c : Customer accessedBy customers refresh pushOnDemand;
…
  call Push(in c); call Open(in c);
}";

#[test]
fn writes_that_a_read_discards() {
    expect(
        Warning,
        &REFRESHED.replace('…', "openDocument(c, 1);\n…"),
        &[
            (
                "set $c/city = 'a'; await »$c/id;",
                &["this read refreshes `c`, and discards the unpushed write at 0.wdlx:12:5"],
            ),
            ("set $c/city = 'a'; forcePush(c); await $c/id;", &[]),
            ("set $c/city = $c/phone; set $c/phone = 'b'; remove $c/phone[. = $c/city]; append $c/phone;", &[]),
            ("set $c/city = 'a'; set $c/phone = »$c/city; await »$c/id; await $c/id;", &[LOST, LOST]),
            ("activity A(inout c) by starter; activity B(in »c) by starter;", &[LOST]),
            ("activity A(inout c) by starter; activity B(out c) by starter;", &[]),
            ("if $n { set $c/city = 'a'; } else { await $c/id; }", &[]),
            ("set $c/city = 'a'; if $n { forcePush(c); } await »$c/id;", &[LOST]),
            ("if $n { set $c/city = 'a'; end; } await $c/id;", &[]),
            ("while $n { activity A(inout »c) by starter; }", &[LOST]),
            ("while $n { activity A(inout c) by starter; forcePush(c); }", &[]),
            ("repeat { set $c/city = 'a'; } until »$c/id;", &[LOST]),
            ("for $l in $list/a { await »$c/id; set $c/city = $l; }", &[LOST]),
            ("states { state A { await »$c/id; goto B; } state B { set $c/city = 'a'; goto A if $n; } }", &[LOST]),
            ("states { state A { set $c/city = 'a'; } state B { await $c/id; } }", &[]),
        ],
    );
}

#[test]
fn handlers_and_branches() {
    expect(
        Warning,
        &REFRESHED.replace('…', "openDocument(c, 1);\n…"),
        &[
            ("try { set $c/city = 'a'; raise Stop; } catch Exception { await »$c/id; }", &[LOST]),
            ("try { set $c/city = 'a'; raise Stop; } catch Timeout { await $c/id; } catch Stop {}", &[]),
            ("try { activity A(inout c) by starter within 1d; forcePush(c); } catch Exception { await $c/id; }", &[]),
            ("set $c/city = 'a'; try { activity A by starter within 1d; } catch Timeout { await »$c/id; }", &[LOST]),
            ("set $c/city = 'a'; try { forcePush(c); } catch PushConflict { await $c/id; }", &[]),
            ("try { set $n = 1; } catch ExpressionError { set $c/city = 'a'; await »$c/id; }", &[LOST]),
            ("try { parallel { branch { set $c/city = 'a'; raise Stop; } } } catch Stop { await »$c/id; }", &[LOST]),
            ("parallel { branch { set $c/city = 'a'; } branch { wait 1s; } } await »$c/id;", &[LOST]),
            ("set $c/city = 'a'; parallel { branch { forcePush(c); } branch { wait 1s; } } await $c/id;", &[]),
            ("set $c/city = 'a'; parallel { branch { wait 1s; } } await »$c/id;", &[LOST]),
            ("parallel for $l in $list/a { set $c/city = $l; } await »$c/id;", &[LOST]),
        ],
    );
}

#[test]
fn through_calls() {
    expect(
        Warning,
        &REFRESHED.replace('…', "openDocument(c, 1);\n…"),
        &[
            ("call Write(inout c); await »$c/id;", &["discards the unpushed write at 0.wdlx:2:41"]),
            ("set $c/city = 'a'; call Look(in »c);", &["the read at 0.wdlx:3:39 refreshes `c`"]),
            ("call Write(inout c); call Ignore(in c); call Push(in c); call Look(in c);", &[]),
            ("call Write(inout c); call Ignore(in c); call Look(in »c);", &[LOST]),
            ("call Scribble(in c); await $c/id;", &[]),
            ("set $c/city = 'a'; call Scribble(in »c);", &["this read refreshes `c`"]),
            ("try { call Fail(inout c); await $c/id; } catch Stop { await »$c/id; }", &[LOST]),
            (
                "call Q(inout c); } process Q(inout c : Customer) { set $c/city = 'a'; await »$c/id; call Q(inout c);",
                &[LOST],
            ),
        ],
    );
}

#[test]
fn documents_that_exist_only_locally() {
    expect(
        Warning,
        REFRESHED,
        &[
            ("set $c/id = 1; set $c/city = 'a'; await »$c/id; await $c/id;", &["since its creation at 0.wdlx:11:5"]),
            ("try { wait 1s; } catch Exception {} set $c/id = 1; await »$c/id;", &[LOCAL]),
            ("activity A(out c) by starter; forcePush(c); await $c/id;", &[]),
            ("set $c/id = 1; call Open(in »c); await $c/id;", &[LOST]),
            ("call Write(inout c); call Look(in »c);", &[LOCAL]),
            ("try { openDocument(c, 1); } catch MissingOriginal { set $c/id = 1; } await »$c/id;", &[LOCAL]),
            ("try { openDocument(c, 1); } catch MissingOriginal { set $c/id = 1; forcePush(c); } await $c/id;", &[]),
            ("openDocument(c, 1); deleteDocument(c); set $c/id = 1; await »$c/id;", &[LOCAL]),
            (
                "while $n { documents d : any accessedBy customers refresh pushOnDemand;
               if $n { await $d/a; forcePush(d); } else { set $d/a = 1; } }",
                &[],
            ),
        ],
    );
}

#[test]
fn refreshing_on_demand() {
    expect(
        Warning,
        "process P { documents c : Customer accessedBy customers refreshOnDemand … }",
        &[
            ("pushOnDemand; openDocument(c, 1); set $c/city = 'a'; await $c/id; forcePush(c); forceRefresh(c);", &[]),
            ("pushOnDemand; openDocument(c, 1); set $c/city = 'a'; »forceRefresh(c); forcePush(c);", &[LOST]),
            ("pushOnDemand; set $c/id = 1; await $c/id; »forceRefresh(c); forcePush(c);", &[LOCAL]),
            ("doNotPush; openDocument(c, 1); set $c/city = 'a'; »forceRefresh(c);", &[LOST]),
            ("doNotPush; set $c/id = 1; »forceRefresh(c);", &[LOCAL]),
            ("immediatePush; set $c/id = 1; forceRefresh(c); set $c/city = 'a'; forceRefresh(c);", &[]),
        ],
    );
}

#[test]
fn writes_that_opening_discards() {
    for refresh in ["refresh", "refreshOnDemand", "doNotRefresh"] {
        let frame = format!(
            "process Open(in d : Customer) {{ openDocument(d, 3); }} process P(in n : integer) {{ # allow never-refreshed
             documents c : Customer accessedBy customers {refresh} pushOnDemand;\n…\nforcePush(c); call Open(in c); }}"
        );
        expect(
            Warning,
            &frame,
            &[
                ("openDocument(c, 1); set $c/city = 'x'; »openDocument(c, 2);", &["this `openDocument` replaces `c`"]),
                ("openDocument(c, 1); set $c/city = 'x'; forcePush(c); openDocument(c, 2);", &[]),
                ("while $n { »openDocument(c, $n); set $c/city = 'x'; }", &[LOST]),
                ("openDocument(c, 1); set $c/city = 'x'; call Open(in »c);", &["the `openDocument` at 0.wdlx:1:33"]),
                ("set $c/id = 1; »openDocument(c, 2);", &[LOST]),
                ("set $c/id = 1; # allow lost-write\n\nopenDocument(c, 2);", &[]),
                ("openDocument(c, 1); forcePush(c); set $c/city = 'x'; end;", &[]),
            ],
        );
    }
    let scratch = "process P { documents c : Customer accessedBy customers doNotRefresh doNotPush; … }";
    expect(Warning, scratch, &[("openDocument(c, 1); set $c/city = 'x'; openDocument(c, 2);", &[])]);
}

#[test]
fn declarations_that_are_not_lived_up_to() {
    expect(
        Warning,
        "…",
        &[
            (
                "process P { documents »c : any accessedBy customers refreshOnDemand doNotPush; }",
                &["no `forceRefresh` | never-refreshed"],
            ),
            (
                "process P { documents »c : any accessedBy customers refresh pushOnDemand; }",
                &["no `forcePush` | never-pushed"],
            ),
            (
                "process P(out »a : date, out »b : any, inout c : date, inout d : any) {}",
                &["`a` is never set | unset-out", "`b`"],
            ),
            ("process P(out a : date, out b : any) { activity A(out a?, out b) by starter; }", &[]),
            ("process P(out a : date, out b : any) { call P(out a, out b); }", &[]),
            (
                "process P { documents c : any accessedBy customers; call Q(out c); }
                 process Q(out d : any) { openDocument(d, 1); }",
                &[],
            ),
            (
                "process P startedBy role »Clerks { activity A by role »Judge; }",
                &["`Clerks` | `Clerk`", "no agent has the role `Judge` | empty-role"],
            ),
        ],
    );
}

#[test]
fn opening_in_a_parallel_for() {
    let frame = "process P(in list : any) { documents c : any accessedBy customers; … }";
    expect(
        Warning,
        frame,
        &[
            ("parallel for $l in $list/a { »openDocument(c, $l); }", &["opens the same `c` | shared-open"]),
            ("parallel for $l in $list/a { parallel { branch { »openDocument(c, $l); } } }", &["opens the same `c`"]),
            (
                "parallel for $l in $list/a { call Q(in »c); } } process Q(in d : any) { openDocument(d, 1);",
                &["the same"],
            ),
            ("parallel for $l in $list/a { documents d : any accessedBy customers; openDocument(d, $l); }", &[]),
            ("for $l in $list/a { openDocument(c, $l); } parallel { branch { openDocument(c, 1); } }", &[]),
        ],
    );
}

#[test]
fn results_that_write_to_several_sources() {
    let frame =
        "process P { documents shop : any accessedBy customers, crm : any accessedBy contacts refresh immediatePush,
        kept : any accessedBy contacts doNotRefresh doNotPush; … }";
    expect(
        Warning,
        frame,
        &[
            (
                "»activity A(out shop, inout crm) by starter;",
                &["more than one source: `crm`, `shop` | several-sources"],
            ),
            ("»activity A(out crm) by starter page 'Save.xsql';", &["more than one source"]),
            ("activity A(out shop, in crm, out kept) by starter page 'Save.xsql';", &[]),
            ("activity A(out crm) by starter page 'View.xsql';", &[]),
            (
                "call Q(out crm); } process Q(out d : any) { »activity A(out d) by starter page 'Save.xsql';",
                &["more than one"],
            ),
            ("call Q(out crm); call Q(out shop); } process Q(out d : any) { activity A(out d) by starter;", &[]),
        ],
    );
}

#[test]
fn allowing() {
    expect(
        Warning,
        &REFRESHED.replace('…', "openDocument(c, 1);\n…"),
        &[
            ("activity A by role Judge; # allow empty-role", &[]),
            ("# allow empty-role: they start in May.\nactivity A by role Judge;", &[]),
            ("# allow empty-role.\n\nactivity A by role »Judge;", &["no agent has"]),
            ("activity A by role »Judge; # allow lost-write", &["no agent has"]),
            ("# allow »lost-writes", &["no warning is named `lost-writes` | `lost-write`"]),
            ("# allowed values follow\nawait '# allow x';", &[]),
            ("set $c/city = 'a';\nawait $n and # allow lost-write\n$c/id;", &[]),
            ("set $c/city = 'a'; # allow lost-write\n\nawait $c/id;", &[]),
            ("set $c/city = 'a'; # allow lost-write\n\nset $c/phone = 'a'; await »$c/id;", &[LOST]),
        ],
    );
}
