//! The shortcuts of numbering, keys and sorting against plain XPath, and copying against the original.

use fastrand::Rng;

use super::*;

fn element(random: &mut Rng, depth: usize) -> String {
    let name = ["a", "b", "c"][random.usize(..3)];
    let count = if depth == 0 { 0 } else { random.usize(1..[0, 40, 4, 4][depth]) };
    let children: String = (0..count).map(|_| element(random, depth - 1)).collect();
    format!("<{name} k=\"{}\">t{children}</{name}>", random.i32(-20..20))
}

fn documents() -> impl Iterator<Item = String> {
    (0..12).map(|seed| element(&mut Rng::with_seed(seed), 3))
}

/// Visits the elements in a scrambled order.
#[track_caller]
fn agree(instruction: &str, expression: &str) {
    let [fast, plain] = [instruction.to_owned(), format!("<x:value-of select='{expression}'/>")].map(|body| {
        let each = format!(
            "<x:for-each select='//*'><x:sort select='@k'/><x:variable name='n' select='name()'/>{body},</x:for-each>"
        );
        compile(&format!("<x:key name='k' match='a|b' use='@k'/>{}", rule(&each)))
    });
    documents().for_each(|document| assert_eq!(apply(&fast, &document), apply(&plain, &document), "{document}"));
}

#[test]
fn numbers_are_counts() {
    agree("<x:number/>", "count(preceding-sibling::*[name() = $n]) + 1");
    agree("<x:number count='*'/>", "count(preceding-sibling::*) + 1");
    agree("<x:number level='any'/>", "count((preceding::* | ancestor-or-self::*)[name() = $n])");
    agree("<x:number level='any' count='a'/>", "count(preceding::a | ancestor-or-self::a)");
    agree(
        "<x:number level='any' count='a' from='c[@k = 0]'/>",
        "count(preceding::a | ancestor-or-self::a) - count((preceding::c | ancestor::c)[@k = 0][last()]/preceding::a \
         | (preceding::c | ancestor::c)[@k = 0][last()]/ancestor::a)",
    );
}

#[test]
fn keys_are_filters() {
    agree("<x:value-of select='count(key(\"k\", */@k))'/>", "count((//a | //b)[@k = current()/*/@k])");
}

#[test]
fn numbers_sort_by_value() {
    let each = |sort: &str| {
        compile(&rule(&format!("<x:for-each select='//@k'>{sort}<x:value-of select='. div 4'/>,</x:for-each>")))
    };
    let (sorted, unsorted) = (each("<x:sort select='. div 4' data-type='number'/>"), each(""));
    let numbers = |text: String| text.split_terminator(',').map(|n| n.parse().unwrap()).collect::<Vec<f64>>();
    for document in documents() {
        let mut expected = numbers(apply(&unsorted, &document));
        expected.sort_by(f64::total_cmp);
        assert_eq!(numbers(apply(&sorted, &document)), expected);
    }
}

#[test]
fn the_identity_changes_nothing_even_through_a_variable() {
    let stylesheet = compile(
        "<x:template match='/'><x:variable name='v'><x:apply-templates/></x:variable><x:copy-of select='$v'/></x:template>
         <x:template match='@*|node()'><x:copy><x:apply-templates select='@*|node()'/></x:copy></x:template>",
    );
    documents().for_each(|document| assert_eq!(apply(&stylesheet, &document), document));
}
