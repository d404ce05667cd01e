use std::fs;
use std::net::SocketAddr;

use serde_json::json;
use tempfile::TempDir;

use crate::http::client;
use crate::{Daemon, free_address, tool};

const ACCESS_KEY: &str = "tester";
const SECRET_KEY: &str = "a secret for tests";
const PARTS: [&str; 4] = ["master", "volume", "filer", "s3"];

/// An empty bucket on a SeaweedFS server of its own.
pub struct Bucket {
    daemon: Option<Daemon>,
    /// For each of the `PARTS`, its HTTP and gRPC addresses.
    addresses: [[SocketAddr; 2]; PARTS.len()],
    folder: TempDir,
}

impl Bucket {
    pub const URL: &str = "s3://models/prod";

    pub fn start() -> Self {
        let folder = TempDir::new().unwrap();
        let credentials = json!([{"accessKey": ACCESS_KEY, "secretKey": SECRET_KEY}]);
        let user = json!({"name": "tester", "credentials": credentials, "actions": ["Admin"]});
        fs::write(folder.path().join("s3.json"), json!({"identities": [user]}).to_string())
            .unwrap();
        let addresses = PARTS.map(|_| [free_address(), free_address()]);
        let mut bucket = Self { daemon: None, addresses, folder };
        bucket.recover();

        // A bucket is a folder of the filer's, which needs no signature.
        let [_, _, [filer, _], _] = addresses;
        client().post(format!("http://{filer}/buckets/models/")).send_empty().unwrap();
        bucket
    }

    /// All that a client needs. Without the keys, it would ask a cloud's metadata service for some.
    pub fn variables(&self) -> [(String, String); 3] {
        [
            ("AWS_ENDPOINT_URL".into(), self.endpoint()),
            ("AWS_ACCESS_KEY_ID".into(), ACCESS_KEY.into()),
            ("AWS_SECRET_ACCESS_KEY".into(), SECRET_KEY.into()),
        ]
    }

    pub fn crash(&mut self) {
        self.daemon = None;
        // SeaweedFS has no flag for where it puts these.
        for (part, [_, grpc]) in PARTS.iter().zip(self.addresses) {
            _ = fs::remove_file(format!("/tmp/seaweedfs-{part}-grpc-{}.sock", grpc.port()));
        }
    }

    /// Starts the server on the same ports and data.
    pub fn recover(&mut self) {
        let mut weed = tool("weed");
        weed.current_dir(&self.folder)
            .args(["server", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1"])
            .args(["-master.telemetry=false", "-master.peers=none"])
            .args(["-master.volumeSizeLimitMB=64", "-volume.max=100", "-volume.minFreeSpace=0"])
            .args(["-s3", "-s3.config=s3.json", "-s3.port.iceberg=0"])
            .args(["-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock"]);
        for (part, [http, grpc]) in PARTS.iter().zip(self.addresses) {
            weed.arg(format!("-{part}.port={}", http.port()));
            weed.arg(format!("-{part}.port.grpc={}", grpc.port()));
        }
        self.daemon = Some(Daemon::start(&mut weed, &format!("{}/healthz", self.endpoint())));
    }

    fn endpoint(&self) -> String {
        let [.., [s3, _]] = self.addresses;
        format!("http://{s3}")
    }
}

impl Drop for Bucket {
    fn drop(&mut self) {
        self.crash();
    }
}
