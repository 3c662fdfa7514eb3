//! `raise`, `try` and `catch`.

use super::*;

const HIERARCHY: &str = "exception Declined; exception Fraud extends Declined; exception Forgery extends Fraud;";

#[test]
fn the_innermost_try_takes_it_by_its_most_specific_name() {
    let server = serve(&format!(
        "{HIERARCHY}
         process P(in what : string) {{
           documents log : any;
           try {{
             try {{
               if $what = 'Forgery' {{ raise Forgery; }}
               if $what = 'Declined' {{ raise Declined; }}
               if $what = 'Timeout' {{ raise Timeout; }}
               if $what = 'Other' {{ append $log/n = 1 div 0; }}
               append $log/n = 'fine';
             }} catch Declined, Timeout {{
               append $log/n = 'declined';
               if $what = 'Timeout' {{ raise Fraud; }}
             }} catch Fraud {{ append $log/n = 'fraud'; }}
             append $log/n = 'on';
           }} catch Exception {{ append $log/n = 'any'; }} catch Forgery {{ append $log/n = 'never'; }}
         }}"
    ));
    for (what, expected) in [
        ("", "fine on"),
        ("Forgery", "fraud on"),
        ("Declined", "declined on"),
        ("Timeout", "declined any"),
        ("Other", "any"),
    ] {
        assert_eq!(logged(&Instance::start_with(&server, "P", &variable("what", what)).completed()), expected);
    }
}

#[test]
fn a_catch_outside_cancels_the_branches_and_calls_inside() {
    let server = serve(&format!(
        "{HIERARCHY}
         process P() {{
           variables verdict : string = 'none'; documents log : any;
           parallel {{
             branch {{ activity Outside() by role Clerk; }}
             branch {{
               try {{
                 parallel {{
                   branch {{ call Check(inout verdict, inout log); append $log/n = 'never'; }}
                   branch {{ activity Sibling() by role Clerk; }}
                   branch {{ raise Timeout; }}
                 }}
               }} catch Declined {{ activity Handle() by role Clerk; }}
             }}
           }}
         }}
         process Check(inout result : string, inout notes : any) {{
           set $result = 'started'; append $notes/n = 'kept';
           try {{
             parallel {{
               branch {{ activity Deep() by role Clerk; }}
               branch {{ activity Inspect() by role Clerk; raise Forgery; }}
             }}
           }} catch PushConflict {{ append $notes/n = 'never'; }}
         }}"
    ));
    let instance = Instance::start(&server, "P");
    instance.expect_incident("Timeout", "");
    let caught = instance.pass("Inspect");
    assert_eq!(caught.activities(), ["Outside", "Handle"]);
    assert_eq!(server.admin().get("/worklist").activities(), ["Outside", "Handle"]);
    assert_eq!(server.admin().get("/incidents").count("incident") + caught.count("incident"), 0);
    assert_eq!([caught.variable("verdict"), logged(&caught)], ["none", "kept"]);
    assert_eq!(instance.history().texts("event[@kind = 'caught']/@exception"), ["Forgery"]);
    instance.pass("Handle");
    assert_eq!(instance.pass("Outside").state(), "completed");
}

#[test]
fn a_catch_inside_a_branch_leaves_its_siblings_alone() {
    let each = "$line in $order/line {
        try { append $log/n = 6 div $line/qty; } catch ExpressionError { append $log/n = 'caught'; }
      }";
    expect_logs(
        "<order><line><qty>1</qty></line><line><qty>0</qty></line><line><qty>3</qty></line></order>",
        &[
            (&format!("for {each}"), "6 caught 2"),
            (&format!("parallel for {each}"), "6 caught 2"),
            (
                "while count($order/line) > 1 {
                   try { parallel for $line in $order/line { append $log/n = 6 div $line/qty; } }
                   catch Exception { remove $order/line[1]; }
                 }",
                "6",
            ),
        ],
    );
}
