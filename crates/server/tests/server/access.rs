//! API keys and CORS.

use std::fs;

use rustix::process::Signal;
use ureq::http::Request;

use crate::models;
use crate::server::{Response, Server, assert_fails, intentd};

const KEY: &str = "s3cret-key";
const SHOP: &str = "https://shop.example";

fn server_with_key(flags: &[&str]) -> Server {
    Server::start_with(&models::small(), intentd().env("INTENTD_API_KEY", KEY).args(flags))
}

fn preflight(server: &Server, origin: &str) -> Response {
    let request = Request::options(server.url("/classify")).header("origin", origin);
    server.send(request.header("access-control-request-method", "POST").body(()).unwrap())
}

#[test]
fn a_key_guards_all_but_health_checks_and_metrics() {
    let server = server_with_key(&[]);
    for path in ["/classify?q=a", "/models"] {
        let response = server.get(path);
        response.assert_refused(401, "unauthenticated", "Authorization: Bearer");
        assert_eq!(response.headers["www-authenticate"], "Bearer");
        for wrong in
            ["", "Bearer", "Bearer s3cret-ke", "Bearer s3cret-keys", "Basic s3cret-key", KEY]
        {
            assert_eq!(server.get_with(path, ("authorization", wrong)).status, 401, "{wrong}");
        }
        server.get_with(path, ("authorization", "bearer s3cret-key")).answer();
        server.get_with(path, ("x-api-key", KEY)).answer();
    }
    for path in ["/healthz", "/readyz", "/metrics"] {
        assert_eq!(server.get(path).status, 200);
    }
}

#[test]
fn a_caller_with_a_large_body_and_no_key_still_hears_why() {
    assert_eq!(server_with_key(&[]).post(" ".repeat(2 << 20)).status, 401);
}

#[test]
fn every_key_in_a_file_is_accepted() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, "\u{feff}old-key\r\n\nnew-key\n").unwrap();
    let server =
        Server::start_with(&models::small(), intentd().arg("--api-key-file").arg(file.path()));
    let status = |key| server.get_with("/models", ("x-api-key", key)).status;
    assert_eq!(["old-key", "new-key", ""].map(status), [200, 200, 401]);
}

#[test]
fn a_key_that_cannot_be_used_stops_the_server_rather_than_leave_it_open() {
    assert_fails(intentd().env("INTENTD_API_KEY", " \n"), &["INTENTD_API_KEY is empty"]);
    assert_fails(intentd().arg("--api-key-file=/absent/key"), &["cannot read /absent/key"]);
    assert_fails(intentd().env("INTENTD_API_KEY", KEY).arg("--api-key-file=key"), &["keep one"]);
    assert_fails(intentd().env("INTENTD_ADMIN_TOKEN", "#prod\ns3cret"), &["begins with #"]);
    let message = assert_fails(intentd().env("INTENTD_API_KEY", "two words"), &["no spaces"]);
    assert!(!message.contains("two words"));
}

#[test]
fn a_key_reaches_no_log_and_no_help() {
    let server = server_with_key(&["--log-level=trace"]);
    server.get_with("/classify?q=a", ("x-api-key", KEY)).answer();
    server.get_with("/classify?q=a", ("authorization", "Bearer s3cret-guess"));
    server.signal(Signal::TERM);
    let help = intentd().env("INTENTD_API_KEY", KEY).arg("--help").output().unwrap().stdout;
    let printed = server.wait().1 + str::from_utf8(&help).unwrap();
    assert!(printed.contains("unauthenticated") && !printed.contains("s3cret"), "{printed}");
}

#[test]
fn cors_is_off_by_default() {
    let server = Server::start(&models::small(), &[]);
    for response in [server.get_with("/classify?q=a", ("origin", SHOP)), preflight(&server, SHOP)] {
        assert!(response.headers.keys().all(|name| !name.as_str().starts_with("access-control")));
    }
}

#[test]
fn only_listed_origins_are_let_in_and_a_preflight_needs_no_key() {
    let server = server_with_key(&["--cors-origins=http://localhost:3000,https://Shop.example/"]);
    let asked = preflight(&server, SHOP);
    assert_eq!(asked.status, 204);
    for (list, header) in [
        ("access-control-allow-headers", "authorization"),
        ("access-control-allow-headers", "inference-header-content-length"),
        ("access-control-expose-headers", "inference-header-content-length"),
        ("access-control-expose-headers", "server-timing"),
    ] {
        assert!(asked.headers[list].to_str().unwrap().contains(header), "{list}: {header}");
    }
    let refused = server.get_with("/classify?q=a", ("origin", SHOP));
    assert_eq!(refused.status, 401);
    for response in [asked, refused] {
        assert_eq!(response.headers["access-control-allow-origin"], SHOP);
        assert_eq!(response.headers["vary"], "origin");
    }
    let stranger = preflight(&server, "https://shop.example.other.example");
    assert!(!stranger.headers.contains_key("access-control-allow-origin"));
}

#[test]
fn a_star_lets_any_origin_in_and_what_no_browser_sends_is_refused() {
    let server = Server::start(&models::small(), &["--cors-origins=*"]);
    assert_eq!(preflight(&server, SHOP).headers["access-control-allow-origin"], "*");
    for origin in ["shop.example", "https://shop.example/page", "https://*.example"] {
        assert_fails(intentd().args(["--cors-origins", origin]), &["such as https://"]);
    }
}
