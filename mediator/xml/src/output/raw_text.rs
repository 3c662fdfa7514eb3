//! HTML elements whose content a browser may read as plain text, up to the first end tag of their name.

const NAMES: [&str; 9] = ["script", "style", "iframe", "noembed", "noframes", "noscript", "textarea", "title", "xmp"];
const SCRIPT: u16 = 1;
const STYLE: u16 = 2;

/// Which of them are open: a bit for each of `NAMES`.
#[derive(Clone, Copy, Default)]
pub(super) struct Enclosing(u16);

impl Enclosing {
    pub fn and(self, element: &str) -> Self {
        let index = NAMES.iter().position(|name| name.eq_ignore_ascii_case(element));
        Self(self.0 | index.map_or(0, |index| 1 << index))
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn has_script_or_style(self) -> bool {
        self.0 & (SCRIPT | STYLE) != 0
    }

    /// Keeps `out[start..]`, which is not escaped, from ending any of the open elements early.
    ///
    /// What is put in means the same in strings of JavaScript, JSON and CSS. `<!--` stays, since old scripts start
    /// with it. It is harmless unless `<script` follows, which would make a browser pass over the true end tag.
    pub fn confine(self, out: &mut String, start: usize) {
        let content = out.split_off(start);
        let mut is_after_comment = false;
        let mut pieces = content.split('<');
        out.extend(pieces.next());
        for mut piece in pieces {
            out.push('<');
            is_after_comment |= piece.starts_with("!--");
            if piece.strip_prefix('/').is_some_and(|rest| self.names().any(|name| starts_with(rest, name))) {
                out.push('\\');
            } else if self.0 & SCRIPT != 0 && is_after_comment && starts_with(piece, "script") {
                out.push_str(if piece.starts_with('s') { "\\u0073" } else { "\\u0053" });
                piece = &piece[1..];
            }
            out.push_str(piece);
        }
    }

    fn names(self) -> impl Iterator<Item = &'static str> {
        NAMES.into_iter().enumerate().filter(move |(index, _)| self.0 & 1 << index != 0).map(|(_, name)| name)
    }
}

fn starts_with(text: &str, name: &str) -> bool {
    text.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name))
}
