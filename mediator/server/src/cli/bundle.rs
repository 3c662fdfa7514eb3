//! The apps that are built into the binary, and making a copy of one that is ready to serve.

use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::{Path, PathBuf};

use mediator_app::CONFIG_FILE;

use super::{DEFAULT_ADDRESS, Result};

/// An app whose source is the SQLite file `NAME.db`, and whose agents take their tokens from `${AGENT_TOKEN}`.
pub struct Bundle {
    pub name: &'static str,
    config: &'static str,
    readme: &'static str,
    tables: &'static str,
    data: &'static str,
    other_files: &'static [(&'static str, &'static str)],
}

macro_rules! bundle {
    ($name:literal, $folder:literal, [$($file:literal),* $(,)?]) => {
        Bundle {
            name: $name,
            config: include_str!(concat!($folder, "/mediator.toml")),
            readme: include_str!(concat!($folder, "/README.md")),
            tables: include_str!(concat!($folder, "/database/sqlite.sql")),
            data: include_str!(concat!($folder, "/database/data.sql")),
            other_files: &[$(($file, include_str!(concat!($folder, "/", $file)))),*],
        }
    };
}

pub static SHOP: Bundle = bundle!(
    "shop",
    "../../../../examples/shop",
    [
        "database/postgres.sql",
        "pages/NewOrder.xsql",
        "pages/catalogue.xsql",
        "pages/customer.xsql",
        "pages/products.xsql",
        "pages/stores.xsql",
        "schemas/return.xsd",
        "schemas/shop.xsd",
        "workflows/order.wdlx",
        "workflows/return.wdlx",
        "xsl/catalogue.xsl",
    ]
);

pub static CREDIT: Bundle = bundle!(
    "credit",
    "../../../../examples/credit",
    [
        "database/postgres.sql",
        "pages/currencies.xsql",
        "pages/customer.xsql",
        "schemas/credit.xsd",
        "workflows/credit.wdlx",
        "xsl/decision.xsl"
    ]
);

pub static TEMPLATE: Bundle = bundle!(
    "main",
    "../../template",
    [".gitignore", "pages/customers.xsql", "schemas/refund.xsd", "workflows/refund.wdlx", "xsl/mediator/layout.xsl"]
);

/// An agent's token, and the environment variable that a README calls it by.
pub struct Token {
    variable: String,
    value: String,
}

impl Bundle {
    pub fn is_installed(&self, folder: &Path) -> bool {
        folder.join(CONFIG_FILE).is_file() && self.database(folder).is_file()
    }

    /// Writes the files, a seeded database and fresh tokens into a folder that is empty or absent.
    pub fn install(&self, folder: &Path) -> Result<()> {
        if fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_some()) {
            return Err(format!("{} is not empty; name a new or empty folder", folder.display()).into());
        }
        self.write(folder).map_err(|error| format!("cannot write an app to {}: {error}", folder.display()).into())
    }

    /// The first shell block of the README, so that what is printed and what is documented cannot drift apart.
    pub fn first_steps(&self, address: &str, tokens: &[Token]) -> String {
        let lines = self.readme.lines().skip_while(|line| *line != "```sh").skip(1).take_while(|line| *line != "```");
        let steps: String = lines.flat_map(|line| [line, "\n"]).collect();
        tokens.iter().fold(steps.replace(DEFAULT_ADDRESS, address), |steps, token| {
            steps.replace(&format!("${}", token.variable), &token.value)
        })
    }

    fn database(&self, folder: &Path) -> PathBuf {
        folder.join(format!("{}.db", self.name))
    }

    fn write(&self, folder: &Path) -> Result<()> {
        let common =
            [("README.md", self.readme), ("database/sqlite.sql", self.tables), ("database/data.sql", self.data)];
        for (path, text) in common.iter().chain(self.other_files) {
            let path = folder.join(path);
            fs::create_dir_all(path.parent().unwrap_or(folder))?;
            fs::write(path, text)?;
        }
        let database = rusqlite::Connection::open(self.database(&folder.canonicalize()?))?;
        database.execute_batch(&["begin;", self.tables, self.data, "commit;"].concat())?;
        // Last, so that a copy which was cut short never passes for an app.
        write_private(&folder.join(CONFIG_FILE), &self.config_with_fresh_tokens()?)
    }

    fn config_with_fresh_tokens(&self) -> Result<String> {
        let mut config = self.config.to_owned();
        for placeholder in tokens_in(self.config)? {
            config = config.replace(&placeholder.value, &random_token()?);
        }
        Ok(config)
    }
}

fn random_token() -> Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| format!("the system gives no random numbers: {error}"))?;
    Ok(format!("{:032x}", u128::from_ne_bytes(bytes)))
}

pub fn write_private(path: &Path, text: &str) -> Result<()> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    Ok(options.write(true).create_new(true).open(path)?.write_all(text.as_bytes())?)
}

/// The tokens as the copy in `folder` writes them. One that was moved to the environment stays `${NAME}`, which a
/// shell reads the same way.
pub fn read_tokens(folder: &Path) -> Result<Vec<Token>> {
    tokens_in(&mediator_xml::decode_text(&fs::read(folder.join(CONFIG_FILE))?).map_err(|error| error.to_string())?)
}

fn tokens_in(config: &str) -> Result<Vec<Token>> {
    let config: toml::Table = config.parse()?;
    let agents = config.get("agents").and_then(toml::Value::as_table).into_iter().flatten();
    let token = |(name, agent): (&String, &toml::Value)| {
        let name = name.to_ascii_uppercase().replace(|character: char| !character.is_ascii_alphanumeric(), "_");
        Some(Token { variable: format!("{name}_TOKEN"), value: agent.get("token")?.as_str()?.to_owned() })
    };
    Ok(agents.filter_map(token).collect())
}

pub fn exports(tokens: &[Token]) -> String {
    tokens.iter().map(|token| format!("export {}={}\n", token.variable, token.value)).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn copies_are_free_of_warnings_and_share_no_token() {
        let mut seen = BTreeSet::new();
        for bundle in [&SHOP, &SHOP, &CREDIT, &TEMPLATE] {
            let folder = tempfile::tempdir().unwrap();
            bundle.install(folder.path()).unwrap();
            let (app, diagnostics) = mediator_app::load(folder.path());
            assert_eq!(diagnostics, [], "{}", bundle.name);
            let (agents, tokens) = (app.unwrap().config.agents, read_tokens(folder.path()).unwrap());
            assert_eq!(tokens.len(), agents.iter().count());
            let steps = bundle.first_steps("localhost:1", &tokens);
            assert!(steps.contains("http://localhost:1/workflows/") && !steps.contains('$'), "{steps}");
            for token in tokens {
                assert!(agents.by_token(&token.value).is_some());
                assert!(seen.insert(token.value));
            }
        }
    }

    #[test]
    fn no_page_schema_or_workflow_is_left_out() {
        for (bundle, folder) in
            [(&SHOP, "../../examples/shop"), (&CREDIT, "../../examples/credit"), (&TEMPLATE, "template")]
        {
            for kind in ["pages", "schemas", "workflows"] {
                let folder = Path::new(folder).join(kind);
                let embedded = bundle.other_files.iter().filter(|(path, _)| path.starts_with(kind)).count();
                assert_eq!(embedded, fs::read_dir(&folder).map_or(0, Iterator::count), "{}", folder.display());
            }
        }
    }

    #[test]
    fn a_folder_with_files_is_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("README.md"), "mine").unwrap();
        assert!(SHOP.install(folder.path()).unwrap_err().to_string().contains("is not empty"));
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
        assert_eq!(fs::read_to_string(folder.path().join("README.md")).unwrap(), "mine");
    }
}
