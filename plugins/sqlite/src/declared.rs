//! SQLite stores any value in any column, so the declared type is all that says what a column means.

use mediator_plugin_sdk::Kind;

const NAMES: [(Kind, &[&str]); 9] = [
    (Kind::Integer, &["INTEGER", "INT", "BIGINT", "SMALLINT", "TINYINT", "MEDIUMINT", "INT2", "INT4", "INT8"]),
    (Kind::Text, &["TEXT", "VARCHAR", "NVARCHAR", "CHAR", "NCHAR", "CHARACTER", "CLOB", "VARCHAR2"]),
    (Kind::Decimal, &["NUMERIC", "DECIMAL", "NUMBER", "MONEY"]),
    (Kind::Float, &["REAL", "FLOAT", "DOUBLE"]),
    (Kind::Boolean, &["BOOLEAN", "BOOL"]),
    (Kind::Date, &["DATE"]),
    (Kind::DateTime, &["DATETIME", "TIMESTAMP", "TIMESTAMPTZ"]),
    (Kind::Time, &["TIME"]),
    (Kind::Binary, &["BLOB", "BINARY", "VARBINARY"]),
];

#[derive(Clone, Copy)]
pub(crate) struct Declared {
    pub kind: Kind,
    /// The 2 of `NUMERIC(10,2)`.
    pub scale: u8,
}

impl Declared {
    /// What the host knows the type by.
    pub fn number(self) -> u32 {
        (self.kind as u32) << 8 | u32::from(self.scale)
    }

    pub fn from_number(number: u32) -> Declared {
        let kind = NAMES.iter().map(|known| known.0).find(|&kind| kind as u32 == number >> 8);
        Declared { kind: kind.unwrap_or(Kind::Other), scale: number as u8 }
    }

    pub fn parse(declaration: &str) -> Declared {
        let (words, arguments) = declaration.split_once('(').unwrap_or((declaration, ""));
        let kind_of = |word: &str| NAMES.iter().find(|(_, names)| names.iter().any(|n| n.eq_ignore_ascii_case(word)));
        let kind = words.split_whitespace().find_map(kind_of).map_or(Kind::Other, |known| known.0);
        let scale = arguments.split([',', ')']).nth(1).and_then(|scale| scale.trim().parse().ok());
        Declared { kind, scale: scale.filter(|_| kind == Kind::Decimal).unwrap_or(0) }
    }
}
