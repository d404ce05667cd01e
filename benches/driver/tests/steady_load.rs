use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::process::Command;
use std::time::Duration;
use std::{fs, thread};

use serde_json::Value;

const STALL_MS: u64 = 800;

/// Serves one connection, and is slow to give its first reply.
fn stalling_server() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/", listener.local_addr().unwrap());
    thread::spawn(move || {
        let (socket, _) = listener.accept().unwrap();
        // Only the end of a body has a brace.
        for (index, _) in BufReader::new(&socket).split(b'}').map_while(Result::ok).enumerate() {
            if index == 0 {
                thread::sleep(Duration::from_millis(STALL_MS));
            }
            (&socket).write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok").unwrap();
        }
    });
    url
}

#[test]
fn a_stall_counts_against_every_request_that_it_delays() {
    let bodies = format!("{}/steady-load-bodies", env!("CARGO_TARGET_TMPDIR"));
    fs::write(&bodies, "{}\n").unwrap();
    for mode in [None, Some("--spin")] {
        let output = Command::new(env!("CARGO_BIN_EXE_steady-load"))
            .args([&stalling_server(), "--rate=100", "--seconds=1", "--bodies", &bodies])
            .args(mode)
            .output()
            .unwrap();
        assert!(output.status.success(), "{output:?}");
        let summary: Value = serde_json::from_slice(&output.stdout).unwrap();
        // Half of the requests were due in the first 500 ms. A slow machine only adds to this.
        let median = summary["200"]["median_ms"].as_f64().unwrap();
        assert!(median >= (STALL_MS - 510) as f64, "{mode:?}: {summary}");
    }
}
