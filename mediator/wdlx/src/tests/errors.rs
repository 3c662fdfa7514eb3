use mediator_diagnostic::Severity::Error;

use super::{SCHEMAS, compile_with, expect};

const PROCESS: &str = "process P(in n : integer, inout claim : Claim) {\n…\n}";

#[test]
fn processes_and_exceptions() {
    expect(
        Error,
        "…",
        &[
            ("process P {} process »P {}", &["process `P` is declared twice | 0.wdlx:1:9"]),
            ("process P {} process Q id »'P' {}", &["wftype `P` is declared twice"]),
            ("process P id »'a/b' {} process Q id »'..' {} process »Ü {}", &["not safe in a URL"; 3]),
            ("process Ü id 'u-1.0' {}", &[]),
            ("process P(in a : date, in »a : any) {}", &["the name `a` is declared twice"]),
            ("process P(in a : »boolen) {}", &["unknown type `boolen` | `boolean`"]),
            ("process P startedBy agent »adda {}", &["unknown agent `adda` | `ada`"]),
            ("exception A extends B; exception B extends Timeout; process P { raise A; }", &[]),
            ("exception A; exception »A;", &["exception `A` is declared twice"]),
            ("exception »Timeout;", &["is built in"]),
            ("exception A extends »Timout;", &["unknown exception `Timout` | `Timeout`"]),
            ("exception »A extends B; exception »B extends A; process P { raise A; }", &["extends itself"; 2]),
        ],
    );
}

#[test]
fn names_are_shared_between_files() {
    let (_, found) = compile_with(Some(&SCHEMAS), &["process P { call Q; raise E; }", "exception E; process Q {}"]);
    assert_eq!(found, []);
    let (_, found) = compile_with(Some(&SCHEMAS), &["process P {}", "\nprocess P {}"]);
    assert_eq!(found.iter().map(|found| found.place.to_string()).collect::<Vec<_>>(), ["1.wdlx:2:9"]);
}

#[test]
fn types_are_not_checked_without_schemas() {
    let script = "process P(in a : Nope) { set $a/b = $a/c; call Q(in a); } process Q(in b : Other) {}";
    assert_eq!(compile_with(None, &[script]).1, []);
}

#[test]
fn names() {
    expect(
        Error,
        PROCESS,
        &[
            ("set $n = 1 + »$clam/amount;", &["`clam` is not declared | `claim`"]),
            ("set »$v = 1; variables v : integer;", &["`v` is not declared"]),
            ("variables v : integer = »$v;", &["`v` is not declared"]),
            ("if $n { variables v : integer; } set »$v = 1;", &["`v` is not declared"]),
            ("if $n { variables v : integer; } else { variables v : date; }", &[]),
            ("if $n { variables »n : integer; }", &["the name `n` is declared twice"]),
            ("for »$n in $claim/line {}", &["the name `n` is declared twice"]),
            ("for $l in $claim/line {} for $l in $claim/line {} await »$l;", &["`l` is not declared"]),
            ("variables v : »Claim; set $v = $v/x;", &["`Claim` is not a type for a variable | `documents`"]),
            ("documents d : »string;", &["`string` is not a type for a document"]),
            ("documents d : »Custmer; set $d/x = 1;", &["unknown type `Custmer` | `Customer`"]),
            ("documents d : any accessedBy »customer;", &["unknown collection `customer` | `customers`"]),
            ("documents d : Claim accessedBy »customers;", &["`Claim` has no field `id`, the key of collection"]),
            ("documents d : client accessedBy contacts, e : Loose accessedBy customers;", &[]),
            ("try {} catch »Oops, Timeout {} catch »Timeout {}", &["unknown exception", "`Timeout` is caught twice"]),
            ("states { state A { goto »Don; } state Done {} }", &["unknown state `Don` | `Done`"]),
            ("states { state A {} state »A {} } goto »A;", &["state `A` is declared twice", "unknown state"]),
            ("states { state A { parallel { branch { »goto A; } } } }", &["`goto` cannot leave a branch"]),
            ("states { state A { parallel for $l in $claim/line { »goto A if $l; } } }", &["cannot leave a branch"]),
            (
                "states { state A { states { state B { while $n { try { goto A; } catch Timeout { goto B; } } } } } }",
                &[],
            ),
        ],
    );
}

#[test]
fn fields_and_values() {
    expect(
        Error,
        PROCESS,
        &[
            ("await $claim/»amont > 1;", &["`claim` has no field `amont` | `amount`"]),
            ("await $claim/line[1]/»qtty;", &["`line` has no field `qtty` | `qty`"]),
            ("remove $claim/line[»qtty = 0];", &["`line` has no field `qtty`"]),
            ("set $claim/»lines[1]/qty = 1;", &["`claim` has no field `lines`"]),
            ("set $claim/line[1]/»@units = 'kg';", &["`line` has no attribute `units`"]),
            ("for $l in $claim/line[qty > 0] { await $l/»qtty; }", &["`l` has no field `qtty`"]),
            ("for $l in $claim/»lin { await $l/x; }", &["`claim` has no field `lin`"]),
            ("for $l in $claim/line/.. | $claim { await $l/amount; }", &[]),
            ("documents a : any, b : Loose; set $a/x/y = $b/z; set $b/@q = 1; set $claim/*[3]/x = 1;", &[]),
            ("await $n/»x; set $n/»y = 1;", &["`n` is a variable, so it has no field `x`", "no field `y`"]),
            ("await 1 < »claim/amount;", &["a path does not start with `$` | `$claim`"]),
            ("await $claim/line[$n] = »n;", &["a path does not start with `$` | `$n`"]),
            ("await »amount > 1;", &["a path does not start with `$` | quotes"]),
            ("set $n = »1.5; set $n = »'x'; set $n = »true();", &["`1.5` is not of type integer", "`'x'`", "`true()`"]),
            ("variables b : boolean = »'yes', d : date = »'2030-02-30';", &["boolean | `true()`", "not of type date"]),
            ("variables d : date = '2030-01-31', x : decimal = -2.50, b : boolean = 'a' = 'b'; set $n = -3;", &[]),
            ("for $l in $claim/line { set »$l/qty = 1; activity A(inout »l) by starter; }", &["read-only"; 2]),
            ("append »$claim; append $claim/»line[1]; append $claim/»@currency;", &["the target of `append`"; 3]),
            ("remove »$claim;", &["the target of `remove` must be a field"]),
        ],
    );
}

#[test]
fn literals_that_cannot_work() {
    const UNQUOTED: &str = "`2027-01-31` is a subtraction, not a date | `'2027-01-31'`";
    const NO_INTEGER: &str = "is compared with a value of type integer";
    expect(
        Error,
        "process P(in n : integer, inout d : date, inout c : Customer, inout claim : Claim, inout a : any) {\n…\n}",
        &[
            ("await $c/born < »2027-01-31; set $d = »2027-01-31;", &[UNQUOTED; 2]),
            ("await $a/seen < »2027-01-31T09:00:00Z; remove $a/x[y = »2027-01-31];", &[UNQUOTED; 2]),
            ("await $d < »2027-1-31; set $d = »2027-1-31;", &["of type date | `'2030-01-31'`"; 2]),
            ("await $c/born = »'05.05.2000' or »'yes' != $c/@active;", &["type date", "type boolean | `true()`"]),
            ("await $n = »'x' or $claim/line[qty > »'x'] or $claim/line/qty[. = »'x'];", &[NO_INTEGER; 3]),
            ("for $l in $claim/line { await not($l/qty = »'x'); }", &[NO_INTEGER]),
            ("await $c/born = »'';", &["type date | `empty(…)`"]),
            ("set $c/refund_limit = »'abc'; append $c/born = »1; set $c/@active = »'yes';", &["is not of type"; 3]),
            ("set $c/city = »'a' + »'b'; set $n = -»'c';", &["is not a number, date or duration | `concat("; 3]),
            ("await $a/born < »'05.05.2000';", &["is not a number, date or duration | `'2030-01-31'`"]),
            ("set $n = 2027 - 01 - 31 + '1'; set $d = '2027-01-31' + '2d'; set $c/city = 5; set $c/id = '7';", &[]),
            ("await $d < '2027-01-31T09:00:00' and $n < '1.5' and $c/@active = '1' and $c/born != '';", &[]),
            ("await $c/city = 'x' and $a/id = 'x' and string($n) = 'x' and $claim/line/../@currency = 'x';", &[]),
        ],
    );
}

#[test]
fn habits_from_other_languages() {
    const ROOT: &str = "`c` has no field | `$c` is the root element already";
    expect(
        Error,
        "process P(inout n : integer, inout c : Customer, inout claim : Claim) {\n…\n}",
        &[
            ("await »$c.city; set »$c.city = 'x';", &["`c.city` is not declared | `$c/city`"; 2]),
            ("await $claim/»line.qty;", &["no field `line.qty` | `line/qty`"]),
            ("set $n = »$n-1; set $n = $c/»id-1;", &["not declared | around a minus: `$n - ", "no field | `id - "]),
            ("await $c/»customer/city; await $c/»client; set $c/»ROW/city = 'x';", &[ROOT; 3]),
            ("await $claim/»lines/amount;", &["no field `lines` | did you mean `line`?"]),
            (
                "if $n {} »elif $n {} else {} if $n {} »elsif $n {} if $n {} »elseif $n {}",
                &["found `el | `else if`"; 3],
            ),
            ("try {} catch »{} try {} catch »(Timeout) {}", &["expected an exception | `catch Exception"; 2]),
        ],
    );
}

#[test]
fn activities() {
    expect(
        Error,
        PROCESS,
        &[
            ("activity A(in »m) by starter;", &["`m` is not declared"]),
            ("activity A(in n, out »n) by starter;", &["`n` is passed twice"]),
            ("activity A(in »n?, in »claim(amount)) by starter;", &["is only passed `in`"; 2]),
            ("activity A(inout claim(amount, »lin)) by starter;", &["`claim` has no field `lin` | `line`"]),
            ("activity A(inout n(»x), out »claim()) by starter;", &["is a variable", "is empty"]),
            (
                "activity A by agent »eve page »'save.xsql';",
                &["unknown agent", "unknown page `save.xsql` | `Save.xsql`"],
            ),
            (
                "activity Check by starter; activity B by role Clerk except performer(»Chek);",
                &["unknown activity | `Check`"],
            ),
            ("call Q; activity B by starter except performer(A, B); } process Q { activity A by starter;", &[]),
            (
                "activity B by starter except performer(»A); } process Q { activity A by starter;",
                &["unknown activity `A`"],
            ),
        ],
    );
}

#[test]
fn calls() {
    let frame = "process P(in n : integer, inout claim : Claim) {\n…\n}
        process Number(in a : integer) {} process Two(in a : integer, inout b : integer) {}
        process Typed(in a : Customer) {} process Untyped(in a : any) {}";
    expect(
        Error,
        frame,
        &[
            ("call »Numbr(in n);", &["unknown process `Numbr` | `Number`"]),
            ("call »Number;", &["`Number` takes 1 argument, not 0"]),
            ("call Number(out »n);", &["`n` is passed `out`, but `a` is `in`"]),
            ("call Two(in n, inout »n);", &["`n` is passed twice"]),
            ("variables x : decimal; call Number(in »x);", &["`x` is of type decimal, but `a` is of type integer"]),
            ("call Number(in »claim); call Untyped(in »n);", &["is of type Claim", "is of type integer"]),
            ("call Typed(in »claim);", &["`claim` is of type Claim, but `a` is of type Customer"]),
            ("documents d : any; call Typed(in »d);", &["`d` is of type any"]),
            ("documents d : client; call Typed(in d); call Untyped(in claim); call P(in n, inout claim);", &[]),
            ("for $l in $claim/line { call Untyped(in l); call Number(in l); }", &[]),
        ],
    );
}

#[test]
fn every_policy_against_every_statement() {
    let policies = ["refresh", "refreshOnDemand", "doNotRefresh"]
        .into_iter()
        .flat_map(|refresh| ["immediatePush", "pushOnDemand", "doNotPush"].map(|push| (refresh, push)));
    let writes = [
        "set $c/city = 'a';",
        "append $c/phone;",
        "remove $c/phone;",
        "activity A(out c) by starter;",
        "activity A(inout c) by starter;",
    ];
    for (refresh, push) in policies.chain([("", "")]) {
        let writable = (refresh, push) != ("refresh", "doNotPush");
        let commands = [
            ("openDocument(c, 1);", "in", true),
            ("await $c/city;", "in", true),
            ("forceRefresh(c);", "in", refresh == "refreshOnDemand"),
            ("forcePush(c);", "in", push == "pushOnDemand"),
            ("deleteDocument(c);", "in", push != "doNotPush"),
        ];
        for (statement, mode, is_allowed) in commands.into_iter().chain(writes.map(|it| (it, "inout", writable))) {
            let declaration = format!("documents c : Customer accessedBy customers {refresh} {push};");
            let direct = format!("process P {{ {declaration} {statement} }}");
            let called = format!(
                "process P {{ {declaration} call Q({mode} c); }} process Q({mode} c : Customer) {{ call R({mode} c); }}
                 process R({mode} c : Customer) {{ {statement} call Q({mode} c); }}"
            );
            for script in [direct, called] {
                let (_, found) = super::compile_one(&script);
                let errors = found.iter().filter(|found| found.is_error()).count();
                assert_eq!(errors, usize::from(!is_allowed), "{script}\n{found:?}");
            }
        }
    }
}

#[test]
fn documents_and_their_commands() {
    let frame = "process Push(in d : any) {\nforcePush(d); } process P(in n : integer) {
        documents local : any, direct : any accessedBy customers, fixed : any accessedBy customers refresh doNotPush;
        documents lazy : any accessedBy customers doNotRefresh pushOnDemand; call Push(in lazy);\n…\n}";
    expect(
        Error,
        frame,
        &[
            ("forcePush(»n);", &["`n` is not a document"]),
            ("»openDocument(local, 1);", &["`openDocument` is not allowed: `local` has no `accessedBy`"]),
            ("»forceRefresh(direct);", &["`forceRefresh` is not allowed: `direct` has direct access"]),
            ("»deleteDocument(fixed);", &["`deleteDocument` is not allowed: `fixed` is declared `doNotPush`"]),
            ("set »$fixed/a = 1;", &["a write is not allowed: `fixed` is read-only under `refresh doNotPush`"]),
            ("call Push(in »fixed);", &["`forcePush` at 0.wdlx:2:1 is not allowed: `fixed` is declared `doNotPush`"]),
            ("call Push(in »local);", &["`local` has no `accessedBy`"]),
            ("for $l in $local/a { call Push(in »l); }", &["`l` is a loop's item"]),
            ("call Q(inout »fixed); } process Q(inout d : any) {", &["a write is not allowed"]),
            ("call Q(in fixed); } process Q(in d : any) { set $d/a = 1;", &[]),
            ("call Q(in lazy); } process Q(in d : any) { set $d/a = 1; »forcePush(d);", &["`d` is a private copy"]),
            ("} process Q(in d : any) { »forcePush(d);", &["`d` has no `accessedBy` when this process is started"]),
            ("call Q(in lazy); } process Q(in d : any) startedBy role Clerk { »forcePush(d);", &["is started"]),
        ],
    );
}
