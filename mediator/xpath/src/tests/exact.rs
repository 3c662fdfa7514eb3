use mediator_xml::ScalarType::{Boolean, Date, DateTime, Decimal, Integer, String as Text};
use mediator_xml::{Element, SchemaFile, Schemas};

use super::{Variables, document};
use crate::{Dialect, Tree, Value, same_value};

const SCHEMA: &str = r#"<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema">
  <xs:complexType name="Customer"><xs:sequence>
    <xs:element name="name" type="xs:string"/>
    <xs:element name="zip" type="xs:string"/>
    <xs:element name="active" type="xs:boolean"/>
    <xs:element name="vip" type="xs:boolean" minOccurs="0"/>
    <xs:element name="limit" type="xs:decimal"/>
    <xs:element name="credit" type="xs:decimal" nillable="true"/>
    <xs:element name="ratio" type="xs:double"/>
    <xs:element name="due" type="xs:date"/>
    <xs:element name="seen" type="xs:dateTime"/>
    <xs:element name="line" maxOccurs="unbounded"><xs:complexType><xs:sequence>
      <xs:element name="price" type="xs:decimal"/><xs:element name="shipped" type="xs:boolean"/>
    </xs:sequence><xs:attribute name="gift" type="xs:boolean"/></xs:complexType></xs:element>
  </xs:sequence></xs:complexType></xs:schema>"#;

const CUSTOMER: &str = r#"<c xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"><name>Ada</name><zip>0150</zip>
  <active>false</active><limit>100.00</limit><credit xsi:nil="true"/><ratio>1.5E3</ratio><due>2026-12-31</due>
  <seen>2027-01-01T01:00:00+02:00</seen>
  <line gift="1"><price>0.10</price><shipped>0</shipped></line>
  <line gift="false"><price>9.2</price><shipped>true</shipped></line></c>"#;

/// `$c` has a schema, `$any` is the same document without one, and `$n` is in a namespace.
fn with_documents(test: impl FnOnce(&Variables<'_>)) {
    let schemas = Schemas::compile(&[SchemaFile { path: "schemas/c.xsd".into(), text: SCHEMA.into() }]).unwrap();
    let element = Element::parse(CUSTOMER).unwrap();
    let typed = Tree::from_element(&element, Some(&schemas.shape("Customer").unwrap()));
    let untyped = Tree::from_element(&element, None);
    let namespaced = Tree::parse(r#"<n xmlns="urn:n"><v>1</v></n>"#).unwrap();
    test(&Variables::new([("c", document(&typed)), ("any", document(&untyped)), ("n", document(&namespaced))]));
}

fn check(table: &str) {
    with_documents(|variables| variables.check(Dialect::Exact, None, table));
}

#[test]
fn numbers_are_exact_and_keep_their_places() {
    check(
        "0.1 + 0.2 = 0.3 => true
        $c/limit + 0 => 100.00
        0.00 + 1 => 1.00
        1.00 * 5 => 5.00
        0 * 1.50 => 0.00
        1.5 - 1.50 => 0.00
        -0.0 => 0.0
        12345678901234567890.12 + 0.01 => 12345678901234567890.13
        $c/limit div 4 => 25.00
        1 div 8 => 0.125
        100 div 0.01 => 10000
        0.00 div 3 => 0.00
        2 div -3 => -0.6666666666666666666666666666666667
        1234567890123456789012345678901234567891 div 1 => 1234567890123456789012345678901234567891
        concat(5.5 mod 2, ' ', -5 mod 2, ' ', 5 mod -2) => 1.5 -1 1
        $c/ratio + 1 => 1501
        $any/limit * '2' => 200.00
        5 * (1 < 2) => 5
        sum($c/line/price) => 9.30
        sum($c/missing) + sum($c/credit) => 0
        1 + 1 div 0.0 => error: `1 div 0.0`: division by zero
        1 mod 0 => error: `1 mod 0`: division by zero",
    );
}

#[test]
fn rounding_and_other_functions() {
    check(
        "concat(round(2.5), ' ', round(-2.5), ' ', round(-2.51), ' ', round(0.04), ' ', round(-0.4)) => 3 -2 -3 0 0
        concat(round(1.005, 2), ' ', round(5, 2), ' ', round(1250, -2), ' ', round(0, 2)) => 1.01 5.00 1300 0.00
        concat(round-half-even(2.5), ' ', round-half-even(0.135, 2), ' ', round-half-away(-2.345, 2)) => 2 0.14 -2.35
        concat(floor(-0.001), ' ', ceiling(0.001), ' ', abs(-1.50)) => -1 1 1.50
        round(1, 0.5) => error: `0.5`: '0.5' is not a whole number of ordinary size
        concat(min($c/line/price), ' ', max($any/line/price, 3, $c/missing)) => 0.10 9.2
        max($c/due, '2027-02-01') => 2027-02-01
        max($c/missing) =>
        min(1, $c/due) => error: `min(1, $c/due)`: cannot compare a date with a number
        $c/line[price = max($c/line/price)]/price = 9.2 => true
        concat(upper-case('é'), lower-case('É'), ends-with($c/name, 'da'), substring('abc', 2, 1)) => Éétrueb
        $n/v + count($c/line[2]) + count($c/line[2.0]) + count($c/line[1.5]) => 3",
    );
}

#[test]
fn booleans_count_as_their_values() {
    check(
        "boolean($c/active) or $c/active/text() => false
        not($c/active) and exists($c/active) => true
        $c/active = false() and $c/active = 'false' and $c/active = 0 and $c/active = '0' => true
        $c/active = true() or $c/active = 'no' => false
        sum($c/line[shipped]/price) => 9.2
        sum($c/line[not(shipped)]/price) => 0.10
        sum($c/line[@gift]/price) => 0.10
        boolean($c/line/shipped) => true
        boolean($c/line/shipped[1]) and not($c/line[1]/shipped[1]) => true
        not($any/active) and $any/active = false() and $any/line[1]/shipped = false() => true
        boolean($any/line[1]/shipped) => true
        1 < 2 < 3 => error: `1 < 2`: a boolean has no order; join two comparisons with `and`",
    );
}

#[test]
fn absent_values_equal_nothing_and_cannot_be_used() {
    check(
        "$c/vip = false() or $c/vip != false() or $c/vip = true() or $c/vip = '' or $c/vip != 1 => false
        $c/credit = '' or $c/credit != 0 or $c/credit = $c/credit or $c/credit or exists($c/credit) => false
        not($c/vip) and empty($c/credit) and count($any/credit) = 0 => true
        $c/credit/@nil => @nil
        $c/credit and $c/credit > 0 => false
        $c/limit + $c/missing => error: `$c/missing`: the value is absent
        $c/credit * 2 => error: `$c/credit`: the value is absent
        -$c/credit => error: `$c/credit`: the value is absent
        1 < $c/credit => error: `$c/credit`: the value is absent
        round($c/missing) => error: `$c/missing`: the value is absent
        $c/line[discount > 0] => error: `discount`: the value is absent
        $c/line/price + 1 => error: `$c/line/price`: expected one value, found 2
        $c/name + 1 => error: `$c/name`: 'Ada' is not a number, date or duration
        number('') => error: `''`: '' is not a number
        sum($c/name) => error: `$c/name`: 'Ada' is not a number
        $unset => error: $unset was never set",
    );
}

#[test]
fn values_compare_by_type() {
    check(
        "$c/limit = '100' and $c/limit = 100 and $c/limit = $any/limit and $any/limit = 100 => true
        $any/limit = '100' or $c/zip = '150' => false
        $c/zip = 150 and $c/limit != 'x' and $c/name != 1 and $c/due != '' => true
        $c/line/price > 9 and $c/line/price < 1 and $c/line/price != 9.2 => true
        $c/* = 'Ada' => true
        '9' < '10' and '2027-01-09' < '2027-01-10' => true
        'a' < 'b' => error: `'a'`: 'a' is not a number, date or duration
        $c/due < '2027-13-01' => error: `'2027-13-01'`: '2027-13-01' is not a number, date or duration
        $c/due < 2027-01-01 => error: `$c/due < 2027-01-01`: cannot compare a date with a number
        $c/due < '2027-01-01' and $any/due < today() and $c/due = '2026-12-31T00:00:00Z' => true
        $c/seen = '2026-12-31T23:00:00' and $c/seen < '2027-01-01' and $c/seen > $c/due => true
        duration('90m') = 'PT1H30M' and duration('1d') > '23h' => true",
    );
}

#[test]
fn dates_and_durations() {
    check(
        "concat(now(), ' ', today()) => 2027-01-02T23:30:00.25Z 2027-01-02
        concat(date($c/seen), ' ', dateTime($c/due)) => 2027-01-01 2026-12-31T00:00:00
        dateTime('2026-12-31T24:00:00-05:30') => 2027-01-01T00:00:00-05:30
        $c/due + duration('2d') => 2027-01-02
        $c/due - '36h' => 2026-12-29T12:00:00
        duration('500ms') + $c/seen => 2027-01-01T01:00:00.5+02:00
        $c/seen - $c/due => PT23H
        $any/due - today() => -P2D
        (today() - $c/due) div duration('1d') => 2
        concat(duration('P1W') div 2, ' ', 3 * duration('PT0.5S'), ' ', -duration('0s')) => P3DT12H PT1.5S PT0S
        abs(duration('-1d2h3m4s')) => P1DT2H3M4S
        days-between($c/due, $c/seen) => 1
        concat(add-months('2028-01-31', 1), ' ', add-months($c/due, -13)) => 2028-02-29 2025-11-30
        concat(year($c/due), month($c/due), day($c/seen)) => 2026121
        $c/due + 1 => error: `$c/due + 1`: cannot add a number to a date; give the unit, as in duration('2d')
        $c/due + '3000000d' => error: `$c/due + '3000000d'`: the date lies outside the years 1 to 9999
        duration('P1M') => error: `'P1M'`: 'P1M' is not a duration such as '2d' or 'PT1H30M' (for months and years, use add-months)",
    );
}

#[test]
fn lexical_forms_are_those_of_xml_schema() {
    let read = |scalar, text| Value::parse(scalar, text).and_then(|value| value.to_lexical(scalar)).ok();
    for (scalar, text, expected) in [
        (Boolean, " 1 ", "true"),
        (Integer, "+007", "7"),
        (Decimal, "100.00", "100.00"),
        (Decimal, "-.5", "-0.5"),
        (Decimal, "1e-7", "0.0000001"),
        (Text, " a ", " a "),
        (Date, "2028-02-29+02:00", "2028-02-29+02:00"),
        (DateTime, "2025-04-07T00:00:00", "2025-04-07T00:00:00"),
    ] {
        assert_eq!(read(scalar, text).as_deref(), Some(expected));
    }
    for (scalar, texts) in [
        (Boolean, &["TRUE", "yes", ""][..]),
        (Integer, &["1.0", "1e2", "", "1 2", "--1"]),
        (Decimal, &["1,5", "1_000", "NaN", "INF", ".", "1e", "1e999999999", "0e-999999999"]),
        (Date, &["2027-02-29", "20270101", "2027-1-1", "0000-01-01", "2027-01-01T00:00:00", "2027-01-01+15:00"]),
        (DateTime, &["2027-01-01", "2027-01-01T10:00", "2027-01-01 10:00:00", "2027-01-01T24:00:01"]),
    ] {
        for text in texts {
            assert!(Value::parse(scalar, text).is_err(), "{text} as {scalar}");
        }
    }
}

#[test]
fn assignment_converts_only_without_loss() {
    with_documents(|variables| {
        for (text, scalar, expected) in [
            ("$c/limit", Integer, Ok("100")),
            ("$any/limit", Decimal, Ok("100.00")),
            ("$c/zip", Text, Ok("0150")),
            ("$c/line[1]/shipped", Boolean, Ok("false")),
            ("$c/due", DateTime, Ok("2026-12-31T00:00:00")),
            ("1 = 1", Text, Ok("true")),
            ("1.5", Integer, Err("'1.5' is not an integer; round it first")),
            ("1 = 1", Decimal, Err("'true' is not a number")),
            ("$c/seen", Date, Err("'2027-01-01T01:00:00+02:00' is not a date; date(…) gives its day")),
            ("$c/credit", Text, Err("the value is absent")),
            ("$c/line/price", Decimal, Err("expected one value, found 2")),
        ] {
            let stored = variables.evaluate(text, Dialect::Exact, None).unwrap().to_lexical(scalar);
            assert_eq!(stored.as_deref().map_err(|error| &*error.message), expected, "{text}");
        }
    });
}

#[test]
fn the_same_value_may_be_written_differently() {
    assert!(same_value(Decimal, "5.0", "5.00"));
    assert!(same_value(Boolean, "1", "true"));
    assert!(same_value(DateTime, "2027-01-01T02:00:00+02:00", "2027-01-01T00:00:00Z"));
    assert!(same_value(Integer, "x", "x"));
    assert!(!same_value(Integer, "x", "y"));
    assert!(!same_value(Text, "5.0", "5.00"));
    assert!(!same_value(Decimal, "5.0", "5.01"));
}
