use super::*;
use crate::Audience;

/// The only error, which must point at `culprit`.
#[track_caller]
fn assert_refused(text: &str, culprit: &str, message: &str) {
    let errors = compile(text).expect_err(text);
    let [error] = &errors[..] else { panic!("{text}: {errors:?}") };
    let text = text.replace("NS", NAMESPACES);
    let line = text.lines().nth(error.place.line as usize - 1).unwrap();
    let at: String = line.chars().skip(error.place.column as usize - 1).collect();
    assert!(at.starts_with(culprit) && error.message.contains(message), "{text}: {error} at {at}");
    assert!(!error.hint.is_empty());
}

fn with_sql(sql: &str) -> String {
    format!("<xsql:query NS connection='shop'>\n  {sql}\n</xsql:query>")
}

#[test]
fn what_is_not_supported_is_refused() {
    for (content, culprit, message) in [
        ("<xsql:insert-request table='t' transform='a.xsl'/>", "transform", "no file `a.xsl`"),
        ("<xsql:insert-request table='t' commit='maybe'/>", "commit", "cannot be `maybe`"),
        ("<xsql:insert-request table='{@t}'/>", "table", "parameter in `table`"),
        ("<xsql:insert-request/>", "<xsql:insert", "needs the attribute `table`"),
        ("<xsql:insert-request table='t'>x</xsql:insert-request>", "x<", "no content"),
        ("<xsql:query error-statement='yes'>select 1</xsql:query>", "error-statement", "not supported"),
        ("<xsql:query include-schema='1'>select 1</xsql:query>", "include-schema", "cannot be `1`"),
        ("<xsql:query date-format='yyyy-qq'>select 1</xsql:query>", "date-format", "`qq` means nothing"),
        ("<xsql:query fetch-size='all'>select 1</xsql:query>", "fetch-size", "whole number"),
        ("<xsql:query m:nest='a(b'>select 1</xsql:query>", "m:nest", "then `)`"),
        ("<xsql:query m:nest='a(b) c(b)'>select 1</xsql:query>", "m:nest", "twice"),
        ("<xsql:ref-cursor-function>f(1) + g(2)</xsql:ref-cursor-function>", "<xsql:ref", "not one call"),
        (
            "<m:parameter name='s' values='c, a) or (b'/><xsql:query>select 1 from t where ({@s})</xsql:query>",
            "{@s}",
            "this `)`",
        ),
        ("<m:parameter name='s' values='c, a --'/><xsql:query>select {@s} from t</xsql:query>", "{@s}", "in a comment"),
        ("<m:parameter name='s' values='c, a; b'/><xsql:query>select {@s} from t</xsql:query>", "{@s}", "this `;`"),
        (
            "<m:parameter name='s' values='c, a into b'/><xsql:query>select {@s} from t</xsql:query>",
            "{@s}",
            "cannot write",
        ),
        (
            "<m:parameter name='s' values='select 1, drop table t'/><xsql:query>{@s}</xsql:query>",
            "{@s}",
            "does not start",
        ),
        ("<xsql:query tag-case='camel'>select 1</xsql:query>", "tag-case", "cannot be `camel`"),
        ("<xsql:query row-element='a b'>select 1</xsql:query>", "row-element", "cannot be the row-element"),
        ("<xsql:query row-element='{@r}'>select 1</xsql:query>", "row-element", "parameter in"),
        ("<xsql:query max-rows='-1'>select 1</xsql:query>", "max-rows", "whole number"),
        ("<xsql:query connection='other'>select 1</xsql:query>", "connection='other", "one connection"),
        ("<xsql:query m:from='a'>select 1</xsql:query>", "m:from", "means nothing here"),
        ("<xsql:query bind-params='a b'>select ?</xsql:query>", "<xsql:query", "names `b`"),
        ("<xsql:query>select 1<xsql:no-rows-query/></xsql:query>", "<xsql:no-rows", "empty"),
        ("<xsql:query>select 1<b/></xsql:query>", "<b/>", "not supported"),
        ("<xsql:query/>", "<xsql:query", "empty"),
        ("<xsql:mlite-set-page-param name='m:agent'/>", "<xsql:mlite", "reserved"),
        ("<a m:roles='Clerk'/>", "m:roles", "means nothing here"),
    ] {
        assert_refused(&format!("<p NS connection='shop'>\n  {content}</p>"), culprit, message);
    }
}

#[test]
fn mistakes_at_the_root_are_refused() {
    for (text, culprit, message) in [
        ("<?xml-stylesheet href='a.xsl'?><p/>", "<?xml-style", "no file `a.xsl`"),
        ("<p connection='{@c}'/>", "connection", "parameter in"),
        ("<p connection='shpo'/>", "connection", "no source `shpo`"),
        ("<p errorHandler='a.B'/>", "errorHandler", "not supported"),
        ("<p NS m:role='Clerk'/>", "m:role=", "means nothing"),
        ("<p NS m:roles=' '/>", "m:roles", "no role"),
        ("<p NS m:roles='A' m:public='yes'/>", "m:roles", "public"),
        ("<p NS><xsql:query>select 1</xsql:query></p>", "<xsql:query", "needs a source"),
        ("<xsql:mlite-set-page-param NS name='a'/>", "<xsql", "cannot be the root"),
        ("<xsql:query NS connection='shop' rowset-element='' row-element=''>select 1</xsql:query>", "<x", "the root"),
        ("<p>\n<a></b></p>", "</b>", "expected"),
    ] {
        assert_refused(text, culprit, message);
    }
}

#[test]
fn markup_that_is_nearly_ours_is_refused() {
    let query = |attributes| format!("<xsql:query NS connection='shop' {attributes}>select 1</xsql:query>");
    let insert = |attributes| format!("<xsql:insert-request NS connection='shop' table='t' {attributes}/>");
    for (text, culprit, hint) in [
        ("<p roles='Manager'/>".to_owned(), "roles", "write m:roles"),
        ("<p public='no'>{@public}</p>".to_owned(), "public", "write m:public"),
        ("<p xmlns:a='urn:a' a:roles='Manager'/>".to_owned(), "a:roles", "write m:roles"),
        ("<p xmlns:m='urn:Mediator' m:roles='Manager'/>".to_owned(), "xmlns:m", "urn:mediator"),
        ("<p xmlns:m='urn:a'><a/></p>".to_owned(), "xmlns:m", "urn:mediator"),
        ("<p><xsql:query xmlns:xsql='urn:a'>select 1</xsql:query></p>".to_owned(), "xmlns:xsql", "urn:oracle-xsql"),
        ("<x:query xmlns:x='urn:oracle:xsql'>select 1</x:query>".to_owned(), "xmlns:x", "urn:oracle-xsql"),
        ("<query xmlns='urn:oracle-sql'>select 1</query>".to_owned(), "xmlns=", "urn:oracle-xsql"),
        (query("roles='Manager'"), "roles", "write m:roles"),
        (query("role='Manager'"), "role", "`m:roles`"),
        (query("max-row='1'"), "max-row", "`max-rows`"),
        (query("max-row='{@max-row}'"), "max-row", "`max-rows`"),
        (query("rowset_element='a'"), "rowset_", "`rowset-element`"),
        (insert("column='a'"), "column", "`columns`"),
        (insert("from='a'"), "from", "`m:from`"),
        ("<p NS><xsql:mlite-ctrl-get roles='A'/></p>".to_owned(), "roles", "on the root"),
    ] {
        assert_refused(&text, culprit, "");
        let errors = compile(&text).unwrap_err();
        assert!(errors[0].hint.contains(hint), "{text}: {errors:?}");
    }
}

#[test]
fn a_default_may_have_any_name() {
    for text in [
        "<p NS connection='shop' roles='a' role='main' xmlns:a='urn:media'><xsql:query>select {@roles}</xsql:query></p>",
        "<xsql:query NS connection='shop' max-row='1' max-rows='{@max-row}' fetch-size='9'>select 1</xsql:query>",
        "<xsql:query NS connection='shop' public='1' bind-params='public'>select ?</xsql:query>",
    ] {
        compile(text).unwrap_or_else(|errors| panic!("{text}: {errors:?}"));
    }
}

#[test]
fn sql_that_is_not_one_query_of_values_is_refused() {
    for (sql, culprit, message) in [
        ("select 1; select 2", "; select 2", "one statement"),
        ("commit", "commit", "does not start a query"),
        ("/* select */ drop table t", "drop", "does not start a query"),
        ("{@sql}", "{@sql}", "does not start a query"),
        ("with d as (delete from t returning *) select * from d", "delete", "cannot write"),
        ("with a as (select 1) update t set b = 1", "update", "cannot write"),
        ("select * into u from t", "into", "cannot write"),
        ("select * from {@t}", "{@t}", "cannot be a name"),
        ("select * from a, '{@t}'", "'{@t}", "cannot be a name"),
        ("select * from a join {@t} on true", "{@t}", "cannot be a name"),
        ("select * from t_{@year}", "{@year}", "cannot be a name"),
        ("select t.{@c} from t", "{@c}", "cannot be a name"),
        ("select \"{@c}\" from t", "\"{@c}", "cannot be a name"),
        ("select 1 as {@c}", "{@c}", "cannot be a name"),
        ("select * from t order by {@c}", "{@c}", "order"),
        ("select * from t order by a, '{@c}' desc", "'{@c}", "order"),
        ("select * from t order by lower(a) {@way} limit 1", "{@way}", "order"),
        ("select a from t group by {@c}", "{@c}", "order"),
        ("select interval '{@n} days'", "'{@n}", "typed literal"),
        ("select E'\\x41{@p}'", "E'", "prefix"),
        ("select coalesce({@p[]})", "{@p[]}", "is a list"),
        ("select cursor(select 1 as a)", "cursor", "needs a name"),
        ("select cursor(select a, b + c from t) as d", "b + c", "needs a name"),
        ("select * from (select cursor(select a) as b) t", "cursor", "outermost"),
        ("select cursor(select a) as b union select 1", "cursor", "without UNION"),
        ("select cursor(values (1)) as a", "cursor", "must start with SELECT"),
        ("select cursor(select cursor((select 1 as a) union select 2) b) c", "cursor((", "must start with SELECT"),
        ("select $1", "$1", "placeholders"),
        ("select a[1] from t where id=:id", ":id", "placeholders"),
        ("select a from t limit :1", ":1", "placeholders"),
        ("select ?", "?", "no name for this"),
        ("select {@m:role}", "{@m:role", "reserved"),
        ("select {@a", "{@a", "never closed"),
        ("select 'a", "'a", "never closed"),
        ("select /* a /* b */ */ 1", "/* a", "comment"),
        ("select 'é', 1 &lt; 2 <!-- é -->,\r\n <![CDATA[1 <2]]> from {@t}", "{@t}", "cannot be a name"),
        ("<![CDATA[select 1 < 2, '&amp;' from {@t}]]>", "{@t}", "cannot be a name"),
    ] {
        assert_refused(&with_sql(sql), culprit, message);
    }
}

#[test]
fn values_are_allowed_wherever_an_expression_is() {
    for sql in [
        "select extract(year from {@d}), substring(a from {@n} for {@m}) from t where a is distinct from {@p}, {@q}",
        "select a from t order by case {@s} when 'a' then {@x} else b end, {@p} = a, abs(a - {@n}) limit {@n} offset {@m}",
        "select a from t join u on t.a = {@p} and u.b in ({@q}, {@r}) order by a limit {@skip}, {@max}",
        "select tags ? 'a', tags ?| array['{@b}'], {@p}::int, a[{@i}] from t for update;;",
        "(select ';', \"a;b\", $x$ ; ' $x$) union select 1 -- ; {@not a name",
        "select a::text, a ::text, a[1:n], a[:n], a[f(m) :n], [x :y], json_object(k:v, 'k' :v), f(a:=1), ':b' from t",
        "select sum(a) over (order by b rows {@n} preceding), {@p} from t",
    ] {
        compile(&with_sql(sql)).unwrap_or_else(|errors| panic!("{sql}: {errors:?}"));
    }
}

#[test]
fn no_sql_makes_the_scan_panic() {
    let pieces: Vec<&str> =
        "select|from|order by|'|''|\"|`|$|$$|$é$|{@|{@p}|}|--|/*|*/|/|*|\n|\r\n| |é|\u{a0}|😀|e'|u&amp;'|\\|\
        ?|;|(|)|[|,|.|1|=|is null|&lt;|&#x1F600;|<!--c-->|<![CDATA[<'&]]>|<?pi >?>|<a/>"
            .split('|')
            .collect();
    let mut compiled = 0;
    for seed in 0..30_000 {
        let mut random = fastrand::Rng::with_seed(seed);
        let sql: String = (0..random.usize(..12)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        let text = with_sql(&format!("select {sql}"));
        let result = std::panic::catch_unwind(|| compile(&text)).unwrap_or_else(|_| panic!("seed {seed}: {sql}"));
        compiled += usize::from(result.is_ok());
    }
    assert!(compiled > 1000, "only {compiled} were valid");
}

#[test]
fn a_page_tells_what_it_needs() {
    let plain = compile("\n <p/>").unwrap();
    assert_eq!((plain.place().to_string().as_str(), plain.audience()), ("pages/a.xsql:2:2", &Audience::Unstated));
    assert_eq!(
        (plain.connections().first(), plain.writes(), plain.reads_flow(), plain.puts_flow()),
        (None, false, false, false)
    );

    let busy = page("<a><xsql:insert-request table='t'/></a><xsql:mlite-ctrl-get/><xsql:mlite-ctrl-put/>");
    assert_eq!(
        (busy.connections()[0].as_str(), busy.writes(), busy.reads_flow(), busy.puts_flow()),
        ("shop", true, true, true)
    );

    assert_eq!(compile("<p NS m:public='yes'/>").unwrap().audience(), &Audience::Public);
    let roles = Audience::Roles(vec!["Clerk".to_owned(), "Manager".to_owned()]);
    assert_eq!(compile("<p NS m:roles='Clerk  Manager'/>").unwrap().audience(), &roles);
}

#[tokio::test]
async fn literal_content_keeps_its_namespaces() {
    let text = r#"<h:p NS xmlns:h="urn:h" xmlns="urn:d" connection="shop" m:public="yes" h:a="&lt;&quot;" id="{@id}"
        ><!-- select 1 --><b xml:lang="no">&amp;<![CDATA[<]]></b><c xmlns="" connection="x"><?go on?><d/></c></h:p>"#;
    assert_eq!(
        read(
            &compile(text).unwrap(),
            Request::default(),
            Some(&Shop::open("sqlite", "shop.db".to_owned(), None).await.source)
        )
        .await
        .unwrap(),
        concat!(
            r#"<h:p xmlns:h="urn:h" xmlns="urn:d" h:a="&lt;&quot;" id="{@id}"><b xml:lang="no">&amp;&lt;</b>"#,
            r#"<c xmlns="" connection="x"><?go on?><d/></c></h:p>"#
        )
    );
}
