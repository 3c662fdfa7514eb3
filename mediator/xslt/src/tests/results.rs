use super::*;

#[test]
fn built_in_rules_copy_text_and_keep_the_mode() {
    check("", "<a k='v'>1<b>2</b><!--c--><?p i?>3</a>", "123");
    let rules = "<x:template match='/'><x:apply-templates mode='m'/></x:template>
        <x:template match='c' mode='m'>[<x:value-of select='position()'/>/<x:value-of select='last()'/>]</x:template>
        <x:template match='c'>wrong</x:template>";
    check(rules, "<a><b>t<c/><d/></b></a>", "t[2/3]");
}

#[test]
fn the_highest_priority_wins_and_then_the_last() {
    let rules = "<x:template match='r'><x:apply-templates/></x:template>
        <x:template match='*[@top]' priority='1'>top </x:template>
        <x:template match='r/a | b'>path </x:template>
        <x:template match='a | b'>name </x:template>
        <x:template match='*'>any </x:template>
        <x:template match='node()'>node </x:template>";
    check(rules, "<r><a/><b/><c/><a top=''/></r>", "path name node top ");
}

#[test]
fn variables_are_lexically_scoped_and_globals_come_in_any_order() {
    let declarations = "<x:variable name='a' select='$b + 1'/><x:variable name='b' select='count(//i)'/>
        <x:template match='/'>
          <x:if test='1'><x:variable name='a' select='$a * 10'/><x:value-of select='$a'/>,</x:if>
          <x:variable name='c'><x:variable name='inner' select='7'/><x:value-of select='$inner + $a'/>,</x:variable>
          <x:for-each select='//i'><x:variable name='d' select='position()'/><x:value-of select='concat($c, $d)'/></x:for-each>
        </x:template>";
    check(declarations, "<r><i/><i/></r>", "30,10,110,2");
}

#[test]
fn parameters_take_what_is_passed_or_else_their_default() {
    let declarations = "<x:template match='/'>
          <x:apply-templates select='//i'><x:with-param name='a' select='name(*)'/></x:apply-templates>
          <x:call-template name='t'><x:with-param name='b'>B</x:with-param><x:with-param name='z'/></x:call-template>
        </x:template>
        <x:template match='i' name='t'>
          <x:param name='a' select='0'/><x:param name='b'><x:call-template name='u'/><x:value-of select='$a'/></x:param>
          <x:value-of select='concat($a, $b, \" \")'/>
        </x:template>
        <x:template name='u'><x:param name='a'>-</x:param><x:value-of select='$a'/></x:template>";
    check(declarations, "<r><i/><i/></r>", "r-r r-r 0B ");
}

#[test]
fn given_parameters_reach_only_top_level_parameters() {
    let stylesheet = compile(
        "<x:output method='text'/><x:param name='p' select='1'/><x:param name='my:q'/><x:variable name='v' select='3'/>
         <x:template match='/'><x:value-of select='concat($p, $my:q, $v)'/></x:template>",
    );
    let parameters = [("p", "'<"), ("{urn:my}q", "Q"), ("v", "no"), ("other", "no")].map(|(n, v)| (n.into(), v.into()));
    let options = Options { parameters: &parameters, limits: Limits::default(), messages: &|_| {} };
    assert_eq!(stylesheet.transform(Input::Text("<r/>"), &options).unwrap().main.bytes, b"'<Q3");
}

#[test]
fn a_fragment_is_true_even_when_empty_and_becomes_nodes_on_request() {
    let body = "<x:variable name='none'/><x:variable name='empty'><x:if test='0'/></x:variable>
        <x:variable name='tree'>a<b c='d'>e</b></x:variable>
        <x:value-of select='concat(boolean($none), boolean($empty), $tree, exsl:node-set($tree)/b/@c)'/>
        <x:copy-of select='$tree'/>";
    check_body(body, "<r/>", "falsetrueaeda<b c=\"d\">e</b>");
}

#[test]
fn sorting_is_stable_by_several_keys() {
    let each = |sorts: &str| format!("<x:for-each select='//i'>{sorts}<x:value-of select='@id'/></x:for-each>");
    let document = "<r o='descending'><i id='1' n='10' t='b'/><i id='2' n='9' t='B'/><i id='3' n='x' t='ä'/>\
        <i id='4' n='9' t='z'/><i id='5' n='-1' t='b'/></r>";
    check_body(&each("<x:sort select='@n' data-type='number'/>"), document, "35241");
    check_body(&each("<x:sort select='@n' data-type='number' order='{r/@o}'/>"), document, "12453");
    check_body(&each("<x:sort select='@t'/><x:sort select='@n'/>"), document, "35124");
    check_body(&each("<x:sort select='@t' case-order='upper-first' lang='sv'/>"), document, "21543");
    check_body(&each("<x:sort select='position()' data-type='number' order='descending'/>"), document, "54321");
}

#[test]
fn keys_group_and_join() {
    let declarations = "<x:key name='k' match='i' use='@g'/><x:key name='k' match='j' use='g'/>
        <x:template match='/'>
          <x:for-each select=\"//i[generate-id() = generate-id(key('k', @g)[1])]\">
            <x:value-of select=\"concat(@g, count(key('k', current()/@g)))\"/>
          </x:for-each>
          <x:value-of select=\"count(key(concat('k', ''), //i/@g))\"/>
        </x:template>";
    check(declarations, "<r><i g='b'/><i g='a'/><i g='b'/><j><g>a</g><g>b</g><g>b</g></j></r>", "b3a24");
}

#[test]
fn numbers_count_at_each_level() {
    let each = |options: &str| format!("<x:for-each select='//p'><x:number {options}/>;</x:for-each>");
    let document = "<r><s><p/><q/><p/></s><s><s><p/></s><p/></s></r>";
    check_body(&each(""), document, "1;2;1;1;");
    check_body(&each("count='s' format='A'"), document, "A;A;A;B;");
    check_body(&each("level='multiple' count='s|p' format='1.a'"), document, "1.a;1.b;2.a.a;2.b;");
    check_body(&each("level='any' format='i'"), document, "i;ii;iii;iv;");
    check_body(&each("level='any' from='r/s'"), document, "1;2;1;2;");
    check_body(
        &each("value='position() * 499.9' grouping-separator='.' grouping-size='3'"),
        document,
        "500;1.000;1.500;2.000;",
    );
    check_body("<x:number value='-2'/><x:number value='r'/>", document, "-2NaN");
}

#[test]
fn a_count_that_uses_a_variable_is_made_afresh() {
    let body = "<x:for-each select='//p'><x:variable name='k' select='@k'/><x:number count='p[@k = $k]'/></x:for-each>";
    check_body(body, "<r><p k='a'/><p k='b'/><p k='a'/><p k='b'/><p k='b'/></r>", "11223");
}

#[test]
fn decimal_formats_apply_by_name() {
    let declarations = "<x:decimal-format name='de' decimal-separator=',' grouping-separator='.'/>
        <x:decimal-format NaN='?'/>
        <x:template match='/'>
          <x:value-of select=\"concat(format-number(1234.5, '#.##0,00', 'de'), format-number(r, '0'))\"/>
          <x:value-of select='format-number(2, r/@picture, r/@format)'/>
        </x:template>";
    check(declarations, "<r picture='0,0' format='de'/>", "1.234,50?2,0");
}

#[test]
fn later_attributes_replace_earlier_ones() {
    let declarations = "<x:attribute-set name='base'><x:attribute name='a'>base</x:attribute>
          <x:attribute name='b'>base</x:attribute></x:attribute-set>
        <x:attribute-set name='s' use-attribute-sets='base'>
          <x:attribute name='b'><x:variable name='v' select='name(*)'/><x:value-of select='$v'/></x:attribute>
          <x:attribute name='c'>set</x:attribute></x:attribute-set>
        <x:template match='/'><x:variable name='v' select='1'/>
          <e x:use-attribute-sets='s' c='{{{$v}}}{\"}\"}' d=''><x:value-of select='none'/><x:attribute name='d'>last</x:attribute></e>
        </x:template>";
    check(declarations, "<r/>", r#"<e a="base" b="r" c="{1}}" d="last"/>"#);
}

#[test]
fn comments_and_instructions_cannot_end_early() {
    let body = "<x:comment>a---b-</x:comment><x:processing-instruction name='p'>a?>b</x:processing-instruction>";
    check_body(body, "<r/>", "<!--a- - -b- --><?p a? >b?>");
}

#[test]
fn white_space_is_stripped_as_declared() {
    let declarations = "<x:strip-space elements='*'/><x:preserve-space elements='p'/>
        <x:template match='/'> <x:copy-of select='.'/> <a xml:space='preserve'> </a> <b>1<!-- --> </b> </x:template>";
    check(
        declarations,
        "<r> <p> </p> <q xml:space='preserve'> </q> </r>",
        r#"<r><p> </p><q xml:space="preserve"> </q></r><a xml:space="preserve"> </a><b>1 </b>"#,
    );
}

#[test]
fn escaping_stays_disabled_in_a_copy_but_not_in_a_string() {
    let stylesheet = compile(&rule(
        "<x:variable name='v'>&lt;<x:text disable-output-escaping='yes'>&lt;b/></x:text></x:variable>
         <x:copy-of select='$v'/>|<x:value-of select='substring($v, 1, 2)'/>",
    ));
    assert_eq!(apply(&stylesheet, "<r/>"), "&lt;<b/>|&lt;&lt;");
    let options = Options { parameters: &[], limits: Limits::default(), messages: &|_| {} };
    assert!(stylesheet.transform_to_xml(Input::Text("<r/>"), &options, false).unwrap().starts_with("&lt;&lt;b/"));
}

#[test]
fn a_stylesheet_can_ask_what_is_there() {
    let body = "<x:value-of select=\"concat(system-property('x:version'), element-available('x:if'),
        element-available('x:key'), function-available('key'), function-available(concat('exsl:', 'node-set')),
        function-available('my:f'))\"/><x:if test=\"function-available('my:f')\"><x:value-of select='my:f()'/></x:if>";
    check_body(body, "<r/>", "1truefalsetruetruefalse");
}

#[test]
fn unknown_instructions_fall_back() {
    let body =
        "<a x:version='2.0'><x:sequence new=''><x:fallback>1</x:fallback><no/><x:fallback>2</x:fallback></x:sequence>
        <x:if test='0'><x:try/><x:value-of select='for $i in 1 to 2'/></x:if></a>
        <my:do x:extension-element-prefixes='my'><x:fallback>3</x:fallback></my:do>";
    check_body(body, "<r/>", "<a>12</a>3");
}

#[test]
fn functions_can_be_defined() {
    let declarations = "<func:function name='my:factorial'><x:param name='n' select='r'/>
          <x:choose><x:when test='$n > 1'><func:result select='$n * my:factorial($n - 1)'/></x:when>
          <x:otherwise><func:result>1</func:result></x:otherwise></x:choose></func:function>
        <x:template match='/'><x:value-of select='my:factorial()'/></x:template>";
    check(declarations, "<r>5</r>", "120");
}

#[test]
fn only_expressions_are_mentioned() {
    let stylesheet = compile("<x:template match='one'><a b='{two}'>three</a></x:template>");
    assert_eq!(["one", "two", "three"].map(|text| stylesheet.mentions(text)), [true, true, false]);
}

#[test]
fn threads_share_a_stylesheet() {
    let stylesheet = compile(&rule("<x:value-of select='r * 2'/>"));
    std::thread::scope(|scope| {
        for number in 0..4 {
            let stylesheet = &stylesheet;
            scope.spawn(move || assert_eq!(apply(stylesheet, &format!("<r>{number}</r>")), (number * 2).to_string()));
        }
    });
}

#[test]
fn a_function_can_recurse_in_the_middle_of_a_concatenation() {
    let function = "<func:function name='my:f'><x:param name='n'/>\
        <x:if test='$n'><func:result select='concat($n, my:f($n - 1), -$n)'/></x:if></func:function>";
    check(&(function.to_owned() + &rule("<x:value-of select='my:f(3)'/>")), "<r/>", "321-1-2-3");
}
