//! The two requests that a hub is sent.

use std::io::Read;
use std::sync::Arc;
use std::time::Duration;

use ureq::config::RedirectAuthHeaders;
use ureq::http::Response;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::typestate::WithoutBody;
use ureq::{Agent, Body, RequestBuilder};

use super::Hub;
use super::cache::parse_commit;
use crate::{CONFIG_FILE, DownloadProblem};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
/// A mirror may fetch a whole file before it answers.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(120);
/// Enough for the multilingual teacher at about a megabit a second.
const FILE_TIMEOUT: Duration = Duration::from_secs(3600);

pub struct Client<'a> {
    agent: Agent,
    hub: &'a Hub,
    model: &'a str,
}

impl<'a> Client<'a> {
    pub fn new(hub: &'a Hub, model: &'a str) -> Self {
        #[allow(deprecated, reason = "the post-quantum provider takes minutes to compile")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        // Naming the provider keeps rustls from panicking should the build ever hold two.
        let tls = TlsConfig::builder()
            .unversioned_rustls_crypto_provider(provider)
            .root_certs(RootCerts::PlatformVerifier);
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .redirect_auth_headers(RedirectAuthHeaders::SameHost)
            .timeout_resolve(Some(CONNECT_TIMEOUT))
            .timeout_connect(Some(CONNECT_TIMEOUT))
            .timeout_recv_response(Some(ANSWER_TIMEOUT))
            .timeout_recv_body(Some(FILE_TIMEOUT));
        Self { agent: config.build().into(), hub, model }
    }

    /// Asking for files by commit keeps them from one version, even if the model changes meanwhile.
    pub fn main_commit(&self) -> Result<String, DownloadProblem> {
        let url = self.url("main", CONFIG_FILE);
        let response = self.send(self.agent.head(&url), &url)?;
        (response.headers().get("x-repo-commit"))
            .and_then(|commit| parse_commit(commit.to_str().ok()?))
            .ok_or(DownloadProblem::NoCommit(url))
    }

    /// Reading fails if the file is cut short. `note` hears of a file that is worth waiting for.
    pub fn open(
        &self,
        commit: &str,
        file: &str,
        note: &mut dyn FnMut(String),
    ) -> Result<impl Read + use<>, DownloadProblem> {
        let url = self.url(commit, file);
        let body = self.send(self.agent.get(&url), &url)?.into_body();
        if let Some(megabytes @ 1..) = body.content_length().map(|bytes| bytes / 1_000_000) {
            note(format!("Downloading {file} ({megabytes} MB)"));
        }
        Ok(body.into_reader())
    }

    fn url(&self, revision: &str, file: &str) -> String {
        let endpoint = self.hub.endpoint.trim_end_matches('/');
        format!("{endpoint}/{}/resolve/{revision}/{file}", self.model)
    }

    fn send(
        &self,
        mut request: RequestBuilder<WithoutBody>,
        url: &str,
    ) -> Result<Response<Body>, DownloadProblem> {
        if let Some(token) = &self.hub.token {
            request = request.header("authorization", format!("Bearer {}", token.trim()));
        }
        request.call().map_err(|error| match error {
            ureq::Error::StatusCode(status @ (401 | 403 | 404)) => {
                DownloadProblem::Refused { url: url.into(), status }
            }
            other => DownloadProblem::Request { url: url.into(), cause: other.to_string() },
        })
    }
}
