//! What each `sslmode` checks about the server's certificate.

use std::path::Path;
use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{WebPkiSupportedAlgorithms, ring, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};
use tokio_postgres::config::SslMode;

/// The URL's `sslmode` and `sslrootcert`.
#[derive(Default)]
pub(crate) struct Request {
    pub mode: Option<String>,
    pub root_certificate: Option<String>,
}

impl Request {
    pub fn resolve(&self, folder: &Path) -> Result<(SslMode, ClientConfig), String> {
        let file = self.root_certificate.as_deref();
        let system = file == Some("system");
        let roots = || match file {
            Some(file) if !system => file_roots(&folder.join(file)),
            _ => Ok(system_roots()),
        };
        let (mode, check) = match self.mode.as_deref().unwrap_or(if system { "verify-full" } else { "prefer" }) {
            "verify-full" => (SslMode::Require, Check::IssuerAndName(roots()?)),
            // Anyone can get a certificate for some name from a public authority.
            _ if system => return Err("sslrootcert=system needs sslmode=verify-full".into()),
            "verify-ca" => (SslMode::Require, Check::Issuer(roots()?)),
            "require" if file.is_some() => (SslMode::Require, Check::Issuer(roots()?)),
            "require" => (SslMode::Require, Check::Nothing),
            "prefer" => (SslMode::Prefer, Check::Nothing),
            "disable" => (SslMode::Disable, Check::Nothing),
            _ => return Err("sslmode must be disable, prefer, require, verify-ca or verify-full".into()),
        };
        Ok((mode, client_config(check).map_err(|error| error.to_string())?))
    }
}

fn file_roots(path: &Path) -> Result<RootCertStore, String> {
    let unreadable = |cause: &dyn std::fmt::Display| format!("cannot read sslrootcert {}: {cause}", path.display());
    let mut roots = RootCertStore::empty();
    for certificate in CertificateDer::pem_file_iter(path).map_err(|error| unreadable(&error))? {
        roots.add(certificate.map_err(|error| unreadable(&error))?).map_err(|error| unreadable(&error))?;
    }
    if roots.is_empty() { Err(unreadable(&"it holds no certificate")) } else { Ok(roots) }
}

fn system_roots() -> RootCertStore {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    roots
}

fn client_config(check: Check) -> Result<ClientConfig, Error> {
    #[expect(deprecated, reason = "ring lacks post-quantum key exchange, but it is small and quick to build")]
    let provider = ring::default_provider();
    let verifier = Verifier { check, algorithms: provider.signature_verification_algorithms };
    let mut config = ClientConfig::builder_with_provider(Arc::new(provider))
        .with_safe_default_protocol_versions()?
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(verifier))
        .with_no_client_auth();
    config.alpn_protocols = vec![b"postgresql".to_vec()];
    Ok(config)
}

#[derive(Debug)]
enum Check {
    Nothing,
    Issuer(RootCertStore),
    IssuerAndName(RootCertStore),
}

#[derive(Debug)]
struct Verifier {
    check: Check,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _ocsp_response: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        if let Check::Issuer(roots) | Check::IssuerAndName(roots) = &self.check {
            let certificate = ParsedCertificate::try_from(certificate)?;
            verify_server_cert_signed_by_trust_anchor(&certificate, roots, intermediates, now, self.algorithms.all)?;
            if matches!(self.check, Check::IssuerAndName(_)) {
                verify_server_name(&certificate, name)?;
            }
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
