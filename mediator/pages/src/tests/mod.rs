mod compile;
mod control;
mod flow;
mod insert;
mod query;

use std::collections::BTreeMap;
use std::pin::Pin;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use mediator_diagnostic::Diagnostic;
use mediator_sources::{PluginChoice, Source, SourceError, SourceSettings, Statement};
use mediator_xml::{Element, Files};
use tempfile::TempDir;

use crate::{ByPath, Closed, Output, Page, PageError, Posted, Request, Sources, Surroundings, compile_pages};

const NAMESPACES: &str = r#"xmlns:xsql="urn:oracle-xsql" xmlns:m="urn:mediator""#;

const SHOP: &str = r#"
    create table customers (id integer primary key, name text, code text, since date, "Unit Price" numeric(8, 2));
    insert into customers values (1, 'Ada <&>', '007', '2025-04-07', 1.25), (2, 'O''Brian', '7', null, null),
        (3, '', null, null, null);
    create table orders (id integer primary key, note text default 'none', due date, count smallint check (count > 0),
        paid boolean, twice integer generated always as (id * 2) stored, "Unit Price" numeric(8, 2))"#;

fn compile(text: &str) -> Result<Page, Vec<Diagnostic>> {
    compile_among(text, &[])
}

/// Compiles `pages/a.xsql` in an app that has these files too, by their paths under `pages/`.
fn compile_among(text: &str, others: &[(&str, &str)]) -> Result<Page, Vec<Diagnostic>> {
    let all = [("a.xsql", text)].into_iter().chain(others.iter().copied());
    let all = all.map(|(path, text)| (path.to_owned(), Some(text.replace("NS", NAMESPACES))));
    let (texts, files) = all.partition(|(path, _)| path.ends_with(".xsql"));
    let sources = ["shop".to_owned()].into();
    let surroundings = Surroundings { sources, files: Arc::new(InMemory(files)), limits: Default::default() };
    let (mut pages, problems) = compile_pages(&texts, &surroundings);
    pages.remove("a.xsql").flatten().and_then(Arc::into_inner).ok_or(problems)
}

struct InMemory(ByPath<String>);

impl Files for InMemory {
    fn locate(&self, reference: &str, _: &str) -> Result<String, String> {
        Ok(reference.to_owned())
    }

    fn read(&self, location: &str) -> Result<Vec<u8>, String> {
        self.0.get(location).cloned().flatten().map(String::into_bytes).ok_or(format!("there is no file `{location}`"))
    }

    fn modified(&self, _: &str) -> Option<SystemTime> {
        None
    }
}

impl Sources for Option<&Source> {
    fn source(&self, _: &str) -> Result<&Source, SourceError> {
        Ok(self.unwrap())
    }
}

/// A page with this content in a root `<p>`.
fn page(content: &str) -> Page {
    compile(&format!(r#"<p NS connection="shop">{content}</p>"#)).unwrap()
}

/// A page that is one query.
fn query(attributes: &str, sql: &str) -> Page {
    compile(&format!(r#"<xsql:query NS connection="shop" {attributes}><![CDATA[{sql}]]></xsql:query>"#)).unwrap()
}

fn pairs(pairs: &[(&str, &str)]) -> Vec<(String, String)> {
    pairs.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect()
}

/// The output without its XML declaration, once it is known to be well-formed.
fn body(output: &str) -> String {
    Element::parse(output).unwrap();
    output.strip_prefix("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n").unwrap().trim_end().to_owned()
}

#[derive(Default)]
struct Recorder(Vec<String>);

impl Output for Recorder {
    fn send(&mut self, chunk: Vec<u8>) -> Pin<Box<dyn Future<Output = Result<(), Closed>> + Send + '_>> {
        self.0.push(String::from_utf8(chunk).unwrap());
        Box::pin(async { Ok(()) })
    }
}

/// The chunks of a page's output.
async fn chunks(page: &Page, request: Request<'_>, source: Option<&Source>) -> Result<Vec<String>, PageError> {
    let mut out = Recorder::default();
    let last = page.read(&request, &source, &mut out).await?;
    out.0.push(String::from_utf8(last.body).unwrap());
    Ok(out.0)
}

async fn read(page: &Page, request: Request<'_>, source: Option<&Source>) -> Result<String, PageError> {
    Ok(body(&chunks(page, request, source).await?.concat()))
}

struct Shop {
    source: Source,
    /// The name of its database, on PostgreSQL.
    database: Option<String>,
    _folder: TempDir,
}

impl Shop {
    /// The same tables in SQLite and in PostgreSQL.
    async fn both() -> [Shop; 2] {
        [Self::open("sqlite", "shop.db".to_owned(), None).await, Self::postgres().await]
    }

    async fn postgres() -> Shop {
        let name = format!("pages_{}", fastrand::u64(..));
        administer(&format!("create database {name}")).await;
        let url = format!("{}/{name}", postgres_url().strip_suffix("/postgres").unwrap());
        Self::open("postgres", url, Some(name)).await
    }

    async fn open(plugin: &str, url: String, database: Option<String>) -> Shop {
        let folder = TempDir::new().unwrap();
        std::fs::write(folder.path().join("shop.db"), "").unwrap();
        let settings = SourceSettings {
            name: "shop".to_owned(),
            plugin: PluginChoice::Linked(plugin.to_owned()),
            app_folder: folder.path().to_owned(),
            options: BTreeMap::from([("url".to_owned(), url)]),
            pool_size: 3,
            timeout: Duration::from_secs(60),
            receipts: false,
            upper_cases_names: false,
            empty_is_null: false,
        };
        let shop = Shop { source: Source::open(&settings).unwrap(), database, _folder: folder };
        shop.run(SHOP).await;
        shop
    }

    async fn run(&self, script: &str) {
        let mut tx = self.source.begin();
        let statements = script.split(';').map(|sql| Statement { sql: sql.to_owned(), params: Vec::new() });
        tx.execute(statements.collect()).await.unwrap();
        tx.commit().await.unwrap();
    }

    async fn get(&self, page: &Page, parameters: &[(&str, &str)]) -> Result<String, PageError> {
        let parameters = pairs(parameters);
        read(page, Request { parameters: &parameters, agent: Some("ada"), ..Request::default() }, Some(&self.source))
            .await
    }

    /// The columns of all rows, without elements around them.
    async fn cells(&self, sql: &str, parameters: &[(&str, &str)]) -> String {
        let page = page(&format!(r#"<xsql:query rowset-element="" row-element=""><![CDATA[{sql}]]></xsql:query>"#));
        let output = self.get(&page, parameters).await.unwrap_or_else(|error| panic!("{sql}: {error:?}"));
        output["<p>".len()..output.len() - "</p>".len()].to_owned()
    }

    async fn post(&self, page: &Page, document: &str) -> Result<String, PageError> {
        let posted = Element::parse(document).unwrap();
        let mut tx = self.source.begin();
        let request = Request { posted: Posted::Xml { root: &posted, text: Some(document) }, ..Request::default() };
        let output = if crate::run::is_activity(&posted) {
            page.write_result(&request, &Some(&self.source), Some(&mut tx)).await?
        } else {
            page.write(&request, &Some(&self.source), Some(&mut tx)).await?
        };
        tx.commit().await.unwrap();
        Ok(body(str::from_utf8(&output.body).unwrap()))
    }
}

impl Drop for Shop {
    fn drop(&mut self) {
        let Some(name) = &self.database else { return };
        let remove = format!("drop database {name} with (force)");
        std::thread::spawn(move || tokio::runtime::Runtime::new().unwrap().block_on(administer(&remove)))
            .join()
            .unwrap();
    }
}

fn postgres_url() -> String {
    std::env::var("MEDIATOR_TEST_POSTGRES").expect("MEDIATOR_TEST_POSTGRES is not set; run the tests with tests/run")
}

async fn administer(sql: &str) {
    let (client, connection) = tokio_postgres::connect(&postgres_url(), tokio_postgres::NoTls).await.unwrap();
    tokio::spawn(connection);
    client.batch_execute(sql).await.unwrap();
}
