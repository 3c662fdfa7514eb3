use super::output::{name, serialize, written};
use crate::output::{Method, Serializer, Settings};

const META: &str = "<meta http-equiv=\"Content-Type\" content=\"text/html; charset=UTF-8\">";

fn html(indent: bool) -> Settings {
    Settings { method: Some(Method::Html), indent: Some(indent), ..Settings::default() }
}

fn check(indent: bool, cases: &[(&str, &str)]) {
    for (fragment, expected) in cases {
        assert_eq!(written(&html(indent), fragment), expected.replace("META", META), "{fragment}");
    }
}

#[test]
fn elements_and_attributes_follow_html() {
    let cases = [
        ("<p><Br/><span/><x:br xmlns:x='u'/></p>", "<p><Br><span></span><x:br xmlns:x=\"u\"/></p>"),
        ("<input Checked='checked' disabled='no' value='value'/>", "<input Checked disabled=\"no\" value=\"value\">"),
        ("<b title='&lt;\"&amp;{x}&amp;æ'>&lt;&amp;{</b>", "<b title=\"<&quot;&{x}&amp;æ\">&lt;&amp;{</b>"),
        ("<a href=' æ b%20?\"&amp;' name='æ'/>", "<a href=\"%C3%A6%20b%20?%22&amp;\" name=\"%C3%A6\"></a>"),
        ("<input name='æ'/><?p d?>", "<input name=\"æ\"><?p d>"),
        ("<!--><b>--><!---><b>-->", "<!-- ><b>--><!-- -><b>-->"),
    ];
    check(false, &cases);
    assert!(serialize(&html(false), "<?p ><b>?>").unwrap_err().contains("would end it in HTML"));
}

#[test]
fn the_head_states_the_true_encoding_once() {
    let own = "<META content='text/html; charset=other' HTTP-EQUIV='content-type'/>";
    let cases = [
        ("<head/>", "<head>META</head>\n"),
        (&*format!("<head>{own}<title/></head>"), "<head>\nMETA\n<title></title>\n</head>\n"),
        (&*format!("<head><title/>{own}<link/></head>"), "<head>\n<title></title>\nMETA\n<link>\n</head>\n"),
    ];
    check(true, &cases);
}

#[test]
fn scripts_are_not_escaped_but_cannot_be_left() {
    let cases = [
        ("<script>a &lt; b &amp;&amp; '&lt;/p>'</script>", "<script>a < b && '</p>'</script>"),
        ("<script>&lt;/ScRiPt></script>", "<script><\\/ScRiPt></script>"),
        ("<style>&lt;/style></style>", "<style><\\/style></style>"),
        ("<script>&lt;script>&lt;!-- &lt;script></script>", "<script><script><!-- <\\u0073cript></script>"),
        ("<script><!--</script>--></script>", "<script><!--<\\/script>--></script>"),
        ("<noscript><style>&lt;/noscript></style></noscript>", "<noscript><style><\\/noscript></style></noscript>"),
        ("<noscript><b id='&lt;/noscript>'/></noscript>", "<noscript><b id=\"&lt;/noscript&gt;\"></b></noscript>"),
        ("<title><!--</title>--></title>", "<title><!--<\\/title>--></title>"),
        ("<svg><style>&lt;img></style></svg>", "<svg><style>&lt;img&gt;</style></svg>"),
    ];
    check(false, &cases);
    let ascii = Settings { encoding: Some("ascii".into()), ..html(false) };
    assert!(serialize(&ascii, "<script>æ</script>").unwrap_err().contains("lacks U+00E6"));
}

#[test]
fn lines_break_only_where_a_browser_does_not_show_it() {
    let cases = [
        ("<tr><td><a/></td><td>x</td></tr>", "<tr>\n<td><a></a></td>\n<td>x</td>\n</tr>\n"),
        ("<div><a/><b/><hr/><i/></div>", "<div>\n<a></a><b></b><hr>\n<i></i>\n</div>\n"),
        ("<div><a/><b/>x</div>", "<div><a></a><b></b>x</div>\n"),
        ("<b><i/><i/></b>", "<b><i></i><i></i></b>"),
        ("<PRE><div><hr/><hr/></div></PRE>", "<PRE><div><hr><hr></div></PRE>\n"),
        ("<textarea><hr/><hr/></textarea>", "<textarea><hr><hr></textarea>"),
    ];
    check(true, &cases);
}

#[test]
fn indentation_adds_only_line_breaks_to_any_tree() {
    let names = ["head", "meta", "script", "style", "noscript", "div", "p", "b", "br", "svg"];
    let texts = ["æ", " ", "</script>", "<!--<script"];
    let write = |indent, seed| {
        let (settings, mut random, mut depth) = (html(indent), fastrand::Rng::with_seed(seed), 0);
        let mut out = Serializer::new(&settings);
        for _ in 0..30 {
            match random.u8(..8) {
                0 => out.text(random.choice(texts).unwrap()),
                1 => out.comment(random.choice(texts).unwrap()),
                2..=4 if depth > 0 => {
                    out.end_element();
                    depth -= 1;
                }
                _ => {
                    out.start_element(name(random.choice(names).unwrap()));
                    out.attribute(name("http-equiv"), "content-type");
                    depth += 1;
                }
            }
        }
        (0..depth).for_each(|_| out.end_element());
        String::from_utf8(out.finish().unwrap().bytes).unwrap()
    };
    for seed in 0..3000 {
        assert_eq!(write(true, seed).replace('\n', ""), write(false, seed));
    }
}

#[test]
fn xml_that_a_browser_reads_as_html_keeps_its_text_as_text() {
    let xhtml = "<p xmlns='http://www.w3.org/1999/xhtml'><script/><br/></p>";
    let closed = "<p xmlns=\"http://www.w3.org/1999/xhtml\"><script></script><br /></p>";
    let settings = Settings {
        method: Some(Method::Xml),
        omit_declaration: true,
        media_type: Some("Text/HTML; charset=utf-8".into()),
        cdata_elements: vec![(String::new(), "p".into())],
        ..Settings::default()
    };
    assert_eq!(written(&html(false), xhtml), closed);
    for (fragment, expected) in [
        (xhtml, closed),
        ("<p>>&lt;b></p>", "<p>&gt;&lt;b&gt;</p>"),
        ("<script>&lt;</script><?p d?>", "<script>&lt;</script><?p d?>"),
        ("<!--><b>-->", "<!-- ><b>-->"),
        ("<title><!--</title>--></title>", "<title><!--<\\/title>--></title>"),
    ] {
        assert_eq!(written(&settings, fragment), expected);
    }
    assert!(serialize(&settings, "<?p ><b>?>").unwrap_err().contains("would end it in HTML"));
}
