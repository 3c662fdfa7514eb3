use super::*;
use crate::Failure;

const SMALL: Limits =
    Limits { time: Duration::from_secs(600), output_bytes: 100_000, memory_bytes: 400_000, depth: 50 };

/// Starts the template `t`, whose parameter `p` is the document's text.
fn recursion(body: &str) -> Stylesheet {
    compile(&format!("<x:template match='/' name='t'><x:param name='p' select='string()'/>{body}</x:template>"))
}

fn again(with: &str) -> String {
    format!("<x:call-template name='t'><x:with-param name='p' select='{with}'/></x:call-template>")
}

#[track_caller]
fn exceeds(stylesheet: &Stylesheet, limits: Limits, expected: &str) {
    let error = attempt(stylesheet, "<r>text</r>", limits).unwrap_err();
    assert!(error.kind == Failure::Limit && error.message.contains(expected) && error.place.line == 2, "{error}");
}

#[test]
fn endless_recursion_ends_without_exhausting_a_small_stack() {
    let run = || {
        exceeds(&recursion(&format!("<a>{}</a>", again("1"))), Limits::default(), "deeper than the limit of 10000");
        let function = "<func:function name='my:f'><func:result select='my:f()'/></func:function>";
        exceeds(&compile(&(function.to_owned() + &rule("<x:copy-of select='my:f()'/>"))), Limits::default(), "deeper");
        exceeds(&recursion(&again("1")), SMALL, "more often than the limit of 50000");
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(run).unwrap().join().unwrap();
}

#[test]
fn a_last_call_adds_no_depth() {
    let body = format!(
        "<x:if test='$p'><x:value-of select='substring-before($p, \",\")'/>{}</x:if>",
        again("substring-after($p, \",\")")
    );
    let (result, _) = attempt(&recursion(&body), &format!("<r>{}</r>", "a,".repeat(20_000)), SMALL).unwrap();
    assert_eq!(result, "a".repeat(20_000));

    let siblings = compile(
        "<x:template match='/'><x:apply-templates select='r/i[1]'/></x:template>
         <x:template match='i'><x:param name='sum' select='0'/>
           <x:if test='not(following-sibling::i)'><x:value-of select='$sum + .'/></x:if>
           <x:apply-templates select='following-sibling::i[1]'><x:with-param name='sum' select='$sum + .'/></x:apply-templates>
         </x:template>",
    );
    assert_eq!(attempt(&siblings, &format!("<r>{}</r>", "<i>2</i>".repeat(5000)), SMALL).unwrap().0, "10000");
}

#[test]
fn time_is_bounded() {
    let twice = format!("<x:if test='string-length($p) &lt; 45'>{0}{0}</x:if>", again("concat($p, 1)"));
    exceeds(&recursion(&twice), Limits { time: Duration::from_millis(20), ..SMALL }, "longer than the limit of 20ms");
}

#[test]
fn output_is_bounded() {
    exceeds(&recursion(&format!("<x:copy-of select='.'/>{}", again("1"))), SMALL, "the result is larger");
}

#[test]
fn memory_is_bounded() {
    let nested = format!("{}{}!{}", "<x:if test='1'>".repeat(200), again("1"), "</x:if>".repeat(200));
    exceeds(&recursion(&nested), SMALL, "more memory");
    exceeds(&recursion(&again("concat($p, $p)")), SMALL, "more memory");
    exceeds(&recursion(&(again(&format!("concat($p, \"{}\")", "-".repeat(1000))) + "!")), SMALL, "more memory");
    exceeds(
        &recursion(&format!(
            "<x:variable name='v'><a/><x:copy-of select='$p'/><x:copy-of select='$p'/></x:variable>{}",
            again("$v")
        )),
        SMALL,
        "more memory",
    );
    exceeds(
        &recursion(&format!("<x:variable name='v'>{}{}</x:variable>", "-".repeat(20_000), again("1"))),
        SMALL,
        "more memory",
    );
}

#[test]
fn what_is_shared_or_gone_does_not_count_as_memory() {
    let document = format!("<r>{}{}</r>", "-".repeat(50_000), "<i/>".repeat(100));
    let body = "<x:variable name='long' select='concat($p, 1)'/>
        <x:for-each select='//i'>
          <x:variable name='text'>1<x:value-of select='$long'/></x:variable>
          <x:variable name='tree'><a><x:value-of select='$long'/></a></x:variable>
        </x:for-each>
        <x:call-template name='down'><x:with-param name='text' select='$long'/></x:call-template></x:template>
        <x:template name='down'><x:param name='text'/><x:param name='n' select='40'/><x:if test='$n'>
          <x:call-template name='down'><x:with-param name='text' select='$text'/><x:with-param name='n' select='$n - 1'/>
          </x:call-template>.</x:if>";
    assert_eq!(attempt(&recursion(body), &document, SMALL).unwrap().0, ".".repeat(40));
}

#[test]
fn start_tags_count_before_their_elements_end() {
    let long = "n".repeat(20_000);
    for (start, end) in [(format!("<a b='{long}'>"), "</a>"), (format!("<x:element name='{long}'>"), "</x:element>")] {
        let element = format!("{start}{}{end}", again("1"));
        exceeds(&recursion(&element), SMALL, "the result is larger");
        exceeds(&recursion(&format!("<x:variable name='v'>{element}</x:variable>")), SMALL, "more memory");
    }
}

#[test]
fn a_sort_key_counts_with_the_string_that_it_is_cut_from() {
    let key = format!("substring(concat(name(), \"{}\"), 1, 1)", "-".repeat(150_000));
    exceeds(
        &recursion(&format!("<x:for-each select='/ | //node()'><x:sort select='{key}'/></x:for-each>")),
        SMALL,
        "more memory",
    );
}

#[test]
fn the_deepest_expression_fits_the_stack_at_any_depth() {
    let deep =
        format!("{}.{}", "././././././self::node()[0 or 1 and $p = 1 &lt; 1 + 1 * .|".repeat(63), "]".repeat(63));
    let stylesheet = recursion(&format!("<x:if test='{deep}'/>{}!", again("1")));
    let run = move || exceeds(&stylesheet, Limits { depth: 300, ..Limits::default() }, "deeper");
    std::thread::Builder::new().stack_size(2 << 20).spawn(run).unwrap().join().unwrap();
}
