use std::fs;
use std::net::SocketAddr;
use std::path::Path;

use rustix::process::Signal;
use tempfile::TempDir;

use crate::{Daemon, free_address, get, tool, wait_until};

/// A load balancer that never retries, so that it hides no replica's failure.
pub struct Nginx {
    pub address: SocketAddr,
    daemon: Daemon,
    folder: TempDir,
}

impl Nginx {
    pub fn start(replicas: &[SocketAddr]) -> Self {
        let (address, folder) = (free_address(), TempDir::new().unwrap());
        configure(folder.path(), address, replicas);
        let mut nginx = tool("nginx");
        nginx.arg("-p").arg(folder.path()).args(["-c", "nginx.conf", "-e", "stderr"]);
        let daemon = Daemon::start(&mut nginx, &format!("http://{address}/replicas"));
        Self { address, daemon, folder }
    }

    /// Returns once the change is in force.
    pub fn balance_over(&self, replicas: &[SocketAddr]) {
        let servers = configure(self.folder.path(), self.address, replicas);
        self.daemon.signal(Signal::HUP);
        let url = format!("http://{}/replicas", self.address);
        wait_until("nginx has reloaded", || get(&url).is_ok_and(|listed| listed == servers));
    }
}

impl Drop for Nginx {
    /// Killing it would leave its worker running.
    fn drop(&mut self) {
        self.daemon.terminate();
        self.daemon.wait();
    }
}

/// Returns what `/replicas` will answer.
fn configure(folder: &Path, address: SocketAddr, replicas: &[SocketAddr]) -> String {
    let servers = String::from_iter(replicas.iter().map(|replica| format!("server {replica};")));
    let scratch = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
        .map(|module| format!("{module}_temp_path {module};"))
        .concat();
    // Only root heeds `user`, and would otherwise need a group named nobody.
    let settings = format!(
        "daemon off; user root; pid nginx.pid; error_log stderr; events {{}}
        http {{
            access_log off; {scratch}
            upstream replicas {{ {servers} keepalive 8; }}
            server {{
                listen {address};
                location = /replicas {{ return 200 '{servers}'; }}
                location / {{
                    proxy_pass http://replicas;
                    proxy_http_version 1.1;
                    proxy_set_header Connection '';
                    proxy_next_upstream off;
                }}
            }}
        }}"
    );
    fs::write(folder.join("nginx.conf"), settings).unwrap();
    servers
}
