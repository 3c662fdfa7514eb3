//! Finds the statements that would take a transaction or a connection out of the host's hands. Inside a transaction
//! block, PostgreSQL itself stops functions and procedures from ending it.

const REFUSED: [&str; 15] = [
    "ABORT",
    "BEGIN",
    "COMMIT",
    "COPY",
    "DEALLOCATE",
    "DISCARD",
    "END",
    "EXECUTE",
    "LISTEN",
    "PREPARE",
    "RELEASE",
    "RESET",
    "ROLLBACK",
    "SAVEPOINT",
    "START",
];

pub(crate) fn is_allowed(sql: &str) -> bool {
    let (first, rest) = next_word(sql);
    if first.eq_ignore_ascii_case("SET") {
        return next_word(rest).0.eq_ignore_ascii_case("CONSTRAINTS");
    }
    !REFUSED.iter().any(|keyword| keyword.eq_ignore_ascii_case(first))
}

pub(crate) fn is_fetch(sql: &str) -> bool {
    next_word(sql).0.eq_ignore_ascii_case("FETCH")
}

/// The next word and what follows it, after space, comments and empty statements.
fn next_word(mut sql: &str) -> (&str, &str) {
    loop {
        sql = sql.trim_start_matches(|c: char| c.is_whitespace() || c == ';');
        sql = if sql.starts_with("--") {
            sql.trim_start_matches(|c| c != '\n' && c != '\r')
        } else if sql.starts_with("/*") {
            after_comment(sql)
        } else {
            return sql.split_at(sql.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(sql.len()));
        };
    }
}

/// PostgreSQL's block comments nest.
fn after_comment(sql: &str) -> &str {
    let (mut depth, mut at) = (0, 0);
    while let Some(pair) = sql.as_bytes().get(at..at + 2) {
        match pair {
            b"/*" => (depth, at) = (depth + 1, at + 2),
            b"*/" if depth == 1 => return &sql[at + 2..],
            b"*/" => (depth, at) = (depth - 1, at + 2),
            _ => at += 1,
        }
    }
    ""
}
