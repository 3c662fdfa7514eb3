//! Conditions, loops and states.

use super::*;

const LINES: &str = "<order><line sku='a'><qty>1</qty><gift>false</gift></line>\
    <line sku='b'><qty>2</qty><gift>true</gift></line><line sku='c'><qty>3</qty></line></order>";

#[test]
fn conditions_and_loops_run_their_blocks() {
    expect_logs(
        LINES,
        &[
            (
                "for $qty in $order/line/qty {
                   if $qty > 2 { append $log/n = 'many'; } else if $qty > 1 { append $log/n = 'two'; }
                   else { append $log/n = 'one'; }
                 }",
                "one two many",
            ),
            ("variables i : integer = 0; while $i < 3 { set $i = $i + 1; append $log/n = $i; }", "1 2 3"),
            ("while $order/rush { append $log/n = 'never'; } append $log/n = 'after';", "after"),
            ("repeat { append $log/n = 'once'; } until true();", "once"),
            ("repeat { append $log/n = count($order/line); remove $order/line[1]; } until not($order/line);", "3 2 1"),
            ("append $log/n = 1; if $order/line { while true() { end; } } append $log/n = 2;", "1"),
        ],
    );
}

#[test]
fn for_walks_a_snapshot_of_typed_items() {
    expect_logs(
        LINES,
        &[
            ("for $line in $order/line { append $order/line = $line; append $log/n = $line/@sku; }", "a b c"),
            ("for $line in $order/line { remove $order/line; append $log/n = $line/qty; }", "1 2 3"),
            ("for $line in $order/line { if $line/gift { append $log/n = $line/@sku; } }", "b"),
            ("for $line in $order/line { for $gift in $line/gift { append $log/n = not($gift); } }", "true false"),
            ("for $sku in $order/line/@sku { append $log/n = upper-case($sku); }", "A B C"),
            ("for $line in $order/line[qty > 5] { append $log/n = 'never'; } append $log/n = 'after';", "after"),
            (
                "for $a in $order/line[qty < 3] { for $b in $order/line[qty > $a/qty] {
                   append $log/n = concat($a/@sku, $b/@sku);
                 } }",
                "ab ac bc",
            ),
            (
                "for $line in $order/line { set $order/line[@sku = $line/@sku]/qty = sum($order/line/qty); }
                 append $log/n = $order/line/qty;",
                "6 11 20",
            ),
        ],
    );
}

#[test]
fn a_declaration_in_a_loop_starts_afresh() {
    expect_logs(
        LINES,
        &[(
            "for $line in $order/line {
               variables mark : string; documents scratch : any;
               if $line/qty = 1 { set $mark = 'set'; }
               append $scratch/x;
               try { append $log/n = $mark; } catch ExpressionError { append $log/n = count($scratch/x); }
             }",
            "set 1 1",
        )],
    );
}

#[test]
fn goto_leads_between_states_and_out_of_what_is_inside_them() {
    expect_logs(
        LINES,
        &[
            (
                "states {
                   state A { append $log/n = 'a'; goto C if count($log/n) > 2; goto B; }
                   state B { append $log/n = 'b'; goto A; }
                   state C { append $log/n = 'c'; }
                   state D { append $log/n = 'never'; }
                 }
                 append $log/n = 'after';",
                "a b a c after",
            ),
            (
                "states { state Walk {
                   for $line in $order/line { append $log/n = $line/@sku; goto Walk if count($log/n) = 2; }
                 } }",
                "a b a b c",
            ),
            (
                "try {
                   states {
                     state Outer {
                       try { states { state Inner { goto Last; } } } catch Timeout { append $log/n = 'inner'; }
                     }
                     state Last { raise Timeout; }
                   }
                 } catch Timeout { append $log/n = 'outer'; }",
                "outer",
            ),
        ],
    );
}

#[test]
fn states_wait_for_people() {
    let server = serve(
        "process P(out verdict : string) {
           states {
             state Draft { activity Write() by role Clerk; goto Review; }
             state Review { activity Judge(out verdict) by role Clerk; goto Draft if $verdict = 'again'; }
           }
         }",
    );
    let instance = Instance::start(&server, "P");
    instance.pass("Write");
    assert_eq!(instance.perform("Judge", &variable("verdict", "again")).texts("activity/@pid"), ["3"]);
    instance.pass("Write");
    assert_eq!(instance.perform("Judge", &variable("verdict", "good")).state(), "completed");
}
