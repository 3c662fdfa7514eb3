//! Exact numbers and typed fields, from the message that brings them to the variable that takes them.

use super::*;

const INPUT: &str = "<o priority='10'><customer>007</customer><rush>false</rush><due>2027-01-31</due>\
    <sent>2027-01-31T23:30:00-02:00</sent>\
    <line><qty>3</qty><price>0.10</price><gift>0</gift></line>\
    <line><qty>10</qty><price>0.20</price><gift>1</gift></line>\
    <total>12345678901234567890.10</total></o>";

#[test]
fn values_are_exact_and_compare_in_their_type() {
    let cases = [
        ("decimal", "sum($o/line/price)", "0.30"),
        ("boolean", "sum($o/line/price) = 0.3", "true"),
        ("decimal", "$o/total + 0.01", "12345678901234567890.11"),
        ("decimal", "round($o/line[1]/price * 1.05 * 10, 1)", "1.1"),
        ("integer", "9007199254740993 + $o/line[1]/qty", "9007199254740996"),
        ("integer", "$o/line[2]/price * 10", "2"),
        ("boolean", "$o/line[2]/qty > $o/line[1]/qty", "true"),
        ("boolean", "$o/@priority = 10.0", "true"),
        ("string", "$o/customer", "007"),
        ("boolean", "$o/customer = '7'", "false"),
        ("boolean", "$o/rush or $o/line[1]/gift", "false"),
        ("boolean", "$o/rush = false() and not($o/address = 'x') and not($o/address != 'x')", "true"),
        ("integer", "sum($o/line[gift]/qty)", "10"),
        ("boolean", "$o/line[2]/gift", "true"),
        ("boolean", "$o/sent > '2027-02-01T00:30:00Z'", "true"),
        ("dateTime", "$o/sent", "2027-01-31T23:30:00-02:00"),
        ("date", "add-months($o/due, 1) + duration('1d')", "2027-03-01"),
    ];
    let cases = cases.map(|(scalar, value, expected)| (format!("variables v : {scalar} = {value};"), expected));
    for_each_body("(in o : Order) {", &document(INPUT), &cases, |instance, expected| {
        assert_eq!(instance.completed().variable("v"), *expected);
    });
}

#[test]
fn what_xpath_would_guess_raises() {
    let cases = [
        ("if $o/address/city > 5 { end; }", "absent"),
        ("set $n = $o/fee + 1;", "absent"),
        ("set $n = $o/fee;", "absent"),
        ("set $n = $o/line/qty;", "2"),
        ("set $n = $o/line[1]/price;", "integer"),
        ("set $n = 1 div count($o/fee);", "zero"),
        ("if $n = 0 { end; }", "`n`"),
        ("for $item in count($o/line) { end; }", "for"),
    ];
    for_each_body("(in o : Order) { variables n : integer;", &document(INPUT), &cases, |instance, cause| {
        instance.expect_incident("ExpressionError", cause);
    });
}

#[test]
fn variables_arrive_in_their_type() {
    let server = serve(
        "process P(inout flag : boolean, inout amount : decimal, inout text : string, out decision : string) {
           if $flag { set $decision = 'yes'; } else { set $decision = 'no'; }
           activity Ask(inout flag, inout amount) by role Clerk;
         }",
    );
    let input = variable("flag", 0).variable("amount", "1.10").variable("text", " a\tb ");
    let instance = Instance::start_with(&server, "P", &input);
    assert_eq!(instance.fetch("Ask").texts("workflow-ctrl/variable/@value"), ["false", "1.10"]);
    instance.post("Ask", &variable("flag", "yes")).problem(422, "invalid").mentions("flag");
    instance.post("Ask", &variable("amount", "NaN")).problem(422, "invalid").mentions("amount");
    let ended = instance.perform("Ask", &variable("flag", 1));
    assert_eq!(ended.texts("workflow-ctrl/variable/@value"), ["true", "1.10", " a\tb ", "no"]);
}
