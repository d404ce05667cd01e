use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, ensure};
use clap::Args;
use rustls::ServerConfig;
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::TlsAcceptor;

#[derive(Args, Debug)]
pub struct TlsFlags {
    /// Serves HTTPS with this PEM certificate chain
    #[arg(long, env = "INTENTD_TLS_CERT", value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,

    /// The certificate's PEM private key
    #[arg(long, env = "INTENTD_TLS_KEY", value_name = "FILE", requires = "tls_cert")]
    #[arg(hide_env_values = true)]
    tls_key: Option<PathBuf>,
}

/// Makes ring the provider for every TLS client in the process, such as the span exporter's.
pub fn install_cryptography() {
    // It fails only if a provider is installed already.
    _ = cryptography().install_default();
}

#[allow(deprecated, reason = "the other crates use ring, and rustls panics with two providers")]
fn cryptography() -> CryptoProvider {
    rustls::crypto::ring::default_provider()
}

impl TlsFlags {
    pub fn acceptor(&self) -> anyhow::Result<Option<TlsAcceptor>> {
        let (Some(chain_path), Some(key_path)) = (&self.tls_cert, &self.tls_key) else {
            return Ok(None);
        };
        let chain: Vec<_> =
            CertificateDer::pem_file_iter(chain_path)
                .and_then(Iterator::collect)
                .with_context(|| format!("cannot read --tls-cert {}", chain_path.display()))?;
        ensure!(!chain.is_empty(), "--tls-cert {} has no PEM certificate", chain_path.display());
        // Neither the cause nor the path is told, since either could quote the key.
        let key = PrivateKeyDer::from_pem_file(key_path)
            .ok()
            .context("--tls-key must name a readable file with an unencrypted PEM private key")?;
        let mut config = ServerConfig::builder_with_provider(cryptography().into())
            .with_safe_default_protocol_versions()?
            .with_no_client_auth()
            .with_single_cert(chain, key)
            .context("--tls-key must be the key of the first certificate in --tls-cert")?;
        // In order of preference: HTTP/1.1 costs less a request, and gRPC clients offer only h2.
        config.alpn_protocols = vec![b"http/1.1".into(), super::http2::ALPN.into()];
        Ok(Some(Arc::new(config).into()))
    }
}
