//! The answers follow from the XPath 1.0 Recommendation, and include its examples.

use super::{Variables, document};
use crate::{Dialect, Tree, Value};

const NESTED: &str =
    r#"<?top a?><r><a x="1" y="2"><b>one</b><c z="3"><d/>two<e/></c><!--note--><f/></a><g><?pi v?><h/></g></r>"#;

fn check(xml: &str, table: &str) {
    let tree = Tree::parse(xml).unwrap();
    Variables::new([("two", Value::Double(2.0))]).check(Dialect::Standard, Some(tree.document_element()), table);
}

#[test]
fn axes() {
    check(
        NESTED,
        "/ => /
        /node() => ?top r
        a/node() => b c !note f
        a/c/descendant::node() => d 'two' e
        a/c/descendant-or-self::* => c d e
        //d/parent::* => c
        /.. =>
        //d/ancestor::node() => / r a c
        //d/ancestor-or-self::* => r a c d
        a/b/following-sibling::node() => c !note f
        a/f/preceding-sibling::node() => b c !note
        a/c/following::node() => !note f g ?pi h
        //e/preceding::node() => ?top b 'one' d 'two'
        a/@* => @x @y
        a/namespace::* => xmlns:xml
        */self::g => g
        a/@x/self::* =>
        a/@x/.. => a
        a/@x/following-sibling::node() | a/@y/preceding-sibling::node() | a/@x/node() =>
        a/@x/descendant-or-self::node() => @x
        //@z/following::* => d e f g h
        //@z/preceding::* => b
        a/c/namespace::*/following::* => d e f g h
        a/c/namespace::*/preceding::* => b
        a/c/namespace::*/ancestor::* => r a c
        a/@x | a/b | a/namespace::* | a | a/b => a xmlns:xml @x b
        //text() | //comment() => 'one' 'two' !note
        //processing-instruction() => ?top ?pi
        //processing-instruction('pi') => ?pi
        //*/.. => / r a c g
        //@* => @x @y @z",
    );
}

#[test]
fn predicates() {
    check(
        NESTED,
        "//*[1] => r a b d h
        (//*)[2] => a
        /descendant::*[1] => r
        //*[last()] => r e f g h
        //e/ancestor::*[1] => c
        (//e/ancestor::*)[1] => r
        //e/ancestor::*[last()] => r
        //e/preceding::*[2] => b
        a/*[position() < 3] => b c
        a/*[position() <= $two][last()] => c
        a/*[position() > 1][1] => c
        a/*[position() = last() - 1] => c
        a/*[$two] => c
        a/*[1 + 1] => c
        a/*[not(*)][2] => f
        a/*[2][not(*)] =>
        a/*[0] | a/*[1.5] | a/*[4] | a/*[''] =>
        a/*['0'] => b c f
        a/*[position() < '3'] => b c
        //*[@z or @x = 1] => a c
        //*[*[2]] => r a c
        //*[count(*)] => c
        //*[string-length('ab')] => c e g",
    );
}

#[test]
fn names_namespaces_and_languages() {
    check(
        r#"<r xmlns:p="urn:p" xml:lang="en-US"><p:a p:k="1" k="2" xml:id="x">y z</p:a><a xml:id="y" xml:lang="DE"/>
           <b xmlns="urn:d" xml:id="z"><c xmlns=""/></b></r>"#,
        "a => a
        q:a | q:* => p:a
        b =>
        d:b/c => c
        q:a/@q:k => @p:k
        string(q:a/@k) => 2
        concat(name(*), ' ', local-name(*), ' ', namespace-uri(*)) => p:a a urn:p
        concat(name(), name(/), name(missing), name(@*)) => rxml:lang
        count(d:b/namespace::*) => 3
        d:b/c/namespace::* => xmlns:xml xmlns:p
        string(namespace::p) => urn:p
        namespace-uri(namespace::p) =>
        id(' z x  x nothing') => p:a b
        id(q:a) => a b
        id('z')/c => c
        //*[lang('en')] => r p:a b c
        //*[lang('de')] => a
        lang('EN-us') and not(lang('e') or lang('en-US-x')) => true",
    );
}

#[test]
fn comparisons() {
    check(
        "<r><i>10</i><i>9</i><i>100</i><j>9.0</j><j>x</j><k>9</k><z>-0</z><o>0</o></r>",
        "i > 99 and i != 10 and i = 10 and 99 < i => true
        i > 100 or 100 < i or i < 9 => false
        missing = 'x' or missing != 'x' or missing = missing or missing != i => false
        missing = false() and i = true() and i > false() => true
        i = j => false
        j = 9 and i = k and i != i => true
        k != k => false
        j != 9 => true
        j <= i and j >= i and j < i and i > j => true
        j > i or i < j => false
        z < o or z = o => false
        z >= o => true
        '10' < '9' or 'a' < 'b' or 'a' >= 'b' => false
        '1.0' = 1 and '1.0' != '1' and 'false' = true() and 2 = true() => true
        0 div 0 = 0 div 0 => false
        0 div 0 != 0 div 0 => true
        3 > 2 > 1 => false
        1 = 1 or $unset => true
        1 = 2 and $unset => false",
    );
}

#[test]
fn numbers() {
    check(
        "<r><i>1.5</i><i> 2 </i></r>",
        "1 + 2 * 3 - 4 div 8 => 6.5
        8 - 4 - 2 => 2
        concat(5 mod 2, 5 mod -2, -5 mod 2, -5 mod -2) => 11-1-1
        concat(1 div 0, -1 div 0, 0 div 0, -0, 1 div -0) => Infinity-InfinityNaN0-Infinity
        0.1 + 0.2 => 0.30000000000000004
        1000000 * 1000000 * 1000000 * 1000 => 1000000000000000000000
        1 div 10000000 => 0.0000001
        --'2' + .5 + 1. => 3.5
        concat(number('1e3'), number('+1'), number('inf'), number(''), number('.'), number('- 1')) => NaNNaNNaNNaNNaNNaN
        number(' -.5 ') + number(true()) => 0.5
        concat(round(2.5), round(-2.5), round(0.49999999999999994), round(0 div 0), round(1 div 0)) => 3-20NaNInfinity
        1 div round(-0.5) => -Infinity
        concat(floor(-1.5), ceiling(-1.5), ceiling(1.1)) => -2-12
        concat(sum(i), ' ', sum(missing), ' ', count(i), ' ', i + 1, ' ', missing + 1) => 3.5 0 2 2.5 NaN
        boolean(0 div 0) or boolean(-0) or boolean('') => false
        count(1) => error: `1`: expected a node-set, found a number",
    );
}

#[test]
fn strings() {
    check(
        "<r> a<![CDATA[<]]>b <i>é𝄞</i>\t<!--no-->c</r>",
        "normalize-space() => a<b é𝄞 c
        count(text()) => 3
        string-length(i) => 2
        substring(i, 2) => 𝄞
        substring('12345', 2, 3) => 234
        substring('12345', 1.5, 2.6) => 234
        substring('12345', 0, 3) => 12
        substring('12345', 0 div 0, 3) =>
        substring('12345', 0 div 0) =>
        substring('12345', 1, 0 div 0) =>
        substring('12345', -42, 1 div 0) => 12345
        substring('12345', -1 div 0, 1 div 0) =>
        substring('12345', -1 div 0) => 12345
        substring-before('1999/04/01', '/') => 1999
        substring-after('1999/04/01', '19') => 99/04/01
        concat(substring-before('a', ''), substring-after('b', ''), substring-after('c', 'x')) => b
        translate('bar', 'abc', 'ABC') => BAr
        translate('--aaa--', 'abc-', 'ABC') => AAA
        translate('a', 'aa', 'xy') => x
        starts-with('ab', '') and contains('', '') and contains(., 'b é') => true",
    );
}

#[test]
fn operators_are_names_where_an_operand_stands() {
    check(
        "<r><div>6</div><mod>4</mod><and>1</and><or>2</or><text>5</text><a-b>7</a-b><a>3</a><b>1</b></r>",
        "div div div => 1
        div mod mod => 2
        and and or or or => true
        * * * => 36
        ***=36 => true
        text + count(text ( )) => 5
        concat(a-b, a -b, a - b, 3-1, 6div 2) => 72223
        child :: a => a
        -a|b => -3",
    );
}

#[test]
fn a_node_set_may_span_trees() {
    let (first, second) = (Tree::parse("<a><b/></a>").unwrap(), Tree::parse("<c><d/></c>").unwrap());
    let unordered = Value::Nodes(vec![second.document_element(), first.document_element()].into());
    Variables::new([("a", document(&first)), ("c", document(&second)), ("{urn:p}both", unordered)]).check(
        Dialect::Standard,
        None,
        "($c | $a | $c)//* => b d
        $q:both => a c
        $q:both[/c] => c
        a => error: `a`: there is no context node; is a `$` missing?",
    );
}
