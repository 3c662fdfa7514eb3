//! `set`, `append` and `remove`.

use super::*;

const HEAD: &str = "(inout o : Order, in from : Order) { documents free : any;";
const FROM: &str = "<from priority='2'><due>2027-01-31</due><address><city>Oslo</city></address>\
    <line sku='x'><qty>8</qty></line><line sku='y'><qty>9</qty></line><fee currency='NOK'>7.50</fee>\
    <total>5.00</total></from>";
const A: &str = "<line sku=\"a\"><qty>1</qty></line>";
const B: &str = "<line sku=\"b\"><qty>0</qty></line>";

fn input(content: &str) -> Message {
    document(&format!("<o>{content}</o>{FROM}"))
}

/// In an expected document, `A` and `B` between braces stand for those lines.
fn expect_edits(content: &str, cases: &[(&str, &str)]) {
    let spell = |text: &str| text.replace('\'', "\"").replace("{A}", A).replace("{B}", B);
    for_each_body(HEAD, &input(&spell(content)), cases, |instance, expected| {
        let name = if expected.starts_with("<free") { "free" } else { "o" };
        assert_eq!(xml_of(&instance.completed(), name), spell(expected));
    });
}

#[test]
fn set_takes_every_form_of_target() {
    expect_edits(
        "{A}{B}",
        &[
            (
                "set $o/total = 1.50; set $o/customer = 'Ann';",
                "<o><customer>Ann</customer>{A}{B}<total>1.50</total></o>",
            ),
            ("set $o/total = 1; set $o/total = $o/total + 1;", "<o>{A}{B}<total>2</total></o>"),
            (
                "set $o/address/street = 'Kai 1'; set $o/address/city = 'Oslo';",
                "<o><address><street>Kai 1</street><city>Oslo</city></address>{A}{B}</o>",
            ),
            ("set $o/address = $from/address;", "<o><address><city>Oslo</city></address>{A}{B}</o>"),
            ("set $o/@priority = 1; set $o/@priority = $o/@priority + 2;", "<o priority='3'>{A}{B}</o>"),
            ("set $o/line[2]/qty = 4;", "<o>{A}<line sku='b'><qty>4</qty></line></o>"),
            ("set $o/line[@sku = 'a']/gift = true();", "<o><line sku='a'><qty>1</qty><gift>true</gift></line>{B}</o>"),
            ("set $o/line[qty = 0]/@sku = 'c';", "<o>{A}<line sku='c'><qty>0</qty></line></o>"),
            ("set $o/*[last()] = $from/line[1];", "<o>{A}<line sku='x'><qty>8</qty></line></o>"),
            ("set $o/line[number($from/@priority)] = $o/line[1];", "<o>{A}{A}</o>"),
            ("set $o/total = 1; set $o/total = $from/customer;", "<o>{A}{B}</o>"),
            ("set $free = $o; set $free/line[1]/qty = 7;", "<o>{A}{B}</o>"),
            ("set $free/customer = 'Ann'; set $o = $free;", "<o><customer>Ann</customer></o>"),
            ("set $free/a/b/@c = '<&'; set $free/d = 1 = 1;", "<free><a><b c='&lt;&amp;'/></a><d>true</d></free>"),
            ("set $free/a = 1; set $free/b = $free;", "<free><a>1</a><b><a>1</a></b></free>"),
        ],
    );
}

#[test]
fn a_copied_field_is_converted_to_its_target() {
    expect_edits(
        "{A}<fee currency='EUR'>1</fee>",
        &[
            ("remove $o/fee; set $o/line/qty = $from/total;", "<o><line sku='a'><qty>5</qty></line></o>"),
            ("remove $o/*; set $o/@priority = $from/total;", "<o priority='5'/>"),
            ("remove $o/*; set $o/sent = $from/due;", "<o><sent>2027-01-31T00:00:00</sent></o>"),
            ("remove $o/*; set $o/customer = $from/line[1]/@sku;", "<o><customer>x</customer></o>"),
            ("remove $o/*; set $o/total = $from/fee;", "<o><total>7.50</total></o>"),
            ("set $o/fee = $from/fee;", "<o>{A}<fee currency='NOK'>7.50</fee></o>"),
            ("set $o/fee = $from/total;", "<o>{A}<fee currency='EUR'>5.00</fee></o>"),
            ("append $o/fee = $from/fee;", "<o>{A}<fee currency='EUR'>1</fee><fee currency='NOK'>7.50</fee></o>"),
        ],
    );
}

#[test]
fn append_adds_after_the_others_of_its_name() {
    expect_edits(
        "{A}<total>1</total>",
        &[
            (
                "append $o/line = $from/line;",
                "<o>{A}<line sku='x'><qty>8</qty></line><line sku='y'><qty>9</qty></line><total>1</total></o>",
            ),
            ("append $o/line = $o/line;", "<o>{A}{A}<total>1</total></o>"),
            ("append $o/line = $from/line[qty > 9];", "<o>{A}<total>1</total></o>"),
            ("append $o/line; set $o/line[last()]/qty = 2;", "<o>{A}<line><qty>2</qty></line><total>1</total></o>"),
            (
                "append $o/line[1]/price = 2.0;",
                "<o><line sku='a'><qty>1</qty><price>2.0</price></line><total>1</total></o>",
            ),
            (
                "append $free/a/n = $from/line/@sku; append $free/a/n = 3;",
                "<free><a><n>x</n><n>y</n><n>3</n></a></free>",
            ),
        ],
    );
}

#[test]
fn remove_takes_all_that_match() {
    expect_edits(
        "<address><street>Kai 1</street><city>Oslo</city></address>{B}{A}{B}",
        &[
            ("remove $o/line; remove $o/address/street;", "<o><address><city>Oslo</city></address></o>"),
            ("remove $o/line[qty = 0]; remove $o/address;", "<o>{A}</o>"),
            ("remove $o/*[position() < 3]; remove $o/total; remove $o/line[qty = 5];", "<o>{A}{B}</o>"),
            (
                "remove $o/*[position() < 3]; remove $o/line/@sku; remove $o/@priority;",
                "<o><line><qty>1</qty></line><line><qty>0</qty></line></o>",
            ),
        ],
    );
}

#[test]
fn an_edit_that_fails_names_its_cause_and_changes_nothing() {
    let cases = [
        ("set $o/line/qty = 3;", ("ExpressionError", "o/line")),
        ("set $o/line[qty > 5]/qty = 3;", ("ExpressionError", "0 match")),
        ("set $o/line[qty < 5]/qty = 3;", ("ExpressionError", "2 match")),
        ("set $o/total = $from/line/qty;", ("ExpressionError", "o/total")),
        ("set $o/line[1]/qty = 3 div 2;", ("InvalidDocument", "o/line/qty")),
        ("set $o/line[1]/qty = $from/fee;", ("InvalidDocument", "o/line/qty")),
        ("set $o/due = concat('2027-02-', 30);", ("InvalidDocument", "o/due")),
        ("set $o/@priority = $from/address/city;", ("InvalidDocument", "o/@priority")),
        ("set $o/total = $from/address;", ("InvalidDocument", "o/total")),
        ("set $o/address/city = $free/city;", ("ExpressionError", "free")),
        ("remove $free/city;", ("ExpressionError", "free")),
    ];
    for_each_body(HEAD, &input(&format!("{A}{B}")), &cases, |instance, (exception, cause)| {
        instance.expect_incident(exception, cause);
        assert_eq!(xml_of(&instance.show(), "o"), format!("<o>{A}{B}</o>"));
    });
}

#[test]
fn an_instance_does_not_complete_with_an_invalid_result() {
    let server = serve("process P(out o : Order) { set $o/address/street = 'Kai 1'; }");
    Instance::start(&server, "P").expect_incident("InvalidDocument", "city");
}
