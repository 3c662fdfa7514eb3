//! From a PostgreSQL URL to a connection, with libpq's meanings of `sslmode` and `sslrootcert`.

mod tls;

use std::error::Error;
use std::path::Path;
use std::time::Duration;

use percent_encoding::percent_decode_str;
use tokio_postgres::{Client, Config};
pub use tokio_postgres_rustls::MakeRustlsConnect;

const DEFAULT_CONNECT_TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub struct Connector {
    config: Config,
    tls: MakeRustlsConnect,
}

impl Connector {
    /// Reads the URL and the certificates that it names. The error never repeats the URL, which may hold a password.
    pub fn new(url: &str) -> Result<Connector, String> {
        Connector::in_folder(url, Path::new(""))
    }

    /// As [`Connector::new`], with a relative `sslrootcert` starting at `folder`.
    pub fn in_folder(url: &str, folder: &Path) -> Result<Connector, String> {
        if !url.starts_with("postgres://") && !url.starts_with("postgresql://") {
            return Err("a PostgreSQL URL starts with postgres://".into());
        }
        let (url, request) = take_tls_parameters(url);
        let mut config: Config = url.parse().map_err(|error| explain(&error))?;
        let (mode, tls) = request.resolve(folder)?;
        config.ssl_mode(mode);
        if config.get_application_name().is_none() {
            config.application_name("mediator");
        }
        if config.get_connect_timeout().is_none() {
            config.connect_timeout(DEFAULT_CONNECT_TIMEOUT);
        }
        Ok(Connector { config, tls: MakeRustlsConnect::new(tls) })
    }

    /// Connects, and spawns the connection's task on the current runtime.
    pub async fn connect(&self) -> Result<Client, tokio_postgres::Error> {
        let (client, connection) = self.config.connect(self.tls()).await?;
        // If the connection fails, so does the client's next call.
        tokio::spawn(connection);
        Ok(client)
    }

    pub fn config(&self) -> &Config {
        &self.config
    }

    pub fn tls(&self) -> MakeRustlsConnect {
        self.tls.clone()
    }
}

/// An error with its causes: the driver's own text is as short as "db error".
pub fn explain(error: &(dyn Error + 'static)) -> String {
    let causes = std::iter::successors(Some(error), |&error| error.source());
    causes.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}

/// Splits off the parameters that the driver refuses or reads differently from libpq.
fn take_tls_parameters(url: &str) -> (String, tls::Request) {
    let mut request = tls::Request::default();
    let Some((base, query)) = url.split_once('?') else { return (url.to_owned(), request) };
    let decode = |value| Some(percent_decode_str(value).decode_utf8_lossy().into_owned());
    let mut others = Vec::new();
    for parameter in query.split('&') {
        match parameter.split_once('=') {
            Some(("sslmode", value)) => request.mode = decode(value),
            Some(("sslrootcert", value)) => request.root_certificate = decode(value),
            _ => others.push(parameter),
        }
    }
    (format!("{base}?{}", others.join("&")), request)
}

#[cfg(test)]
mod tests {
    use tokio_postgres::config::SslMode;

    use super::*;

    #[test]
    fn other_parameters_survive() {
        let connector = Connector::new("postgres://ada@db/shop?sslmode=require&application_name=x").unwrap();
        assert_eq!(connector.config().get_ssl_mode(), SslMode::Require);
        assert_eq!(connector.config().get_application_name(), Some("x"));
        assert_eq!(connector.config().get_dbname(), Some("shop"));
    }

    #[test]
    fn errors_name_the_cause_and_not_the_password() {
        for (query, cause) in [
            ("sslmode=maybe", "verify-full"),
            ("colour=red", "colour"),
            ("sslmode=verify-ca&sslrootcert=absent.crt", "absent.crt"),
            ("sslmode=require&sslrootcert=system", "verify-full"),
        ] {
            let error = Connector::new(&format!("postgres://ada:secret@db/shop?{query}")).err().unwrap();
            assert!(error.contains(cause) && !error.contains("secret"), "{error}");
        }
    }
}
