//! Requests sent by hand, to stop where no HTTP client would.

use std::io::ErrorKind::ConnectionReset;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;

use crate::server::{PATIENCE, Server};

pub struct OpenPost(BufReader<TcpStream>);

impl OpenPost {
    /// Sends nothing yet.
    pub fn connect(server: &Server) -> Self {
        let stream = TcpStream::connect(server.address).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        Self(BufReader::new(stream))
    }

    /// Sends the head of a `POST /classify`, and none of its body.
    pub fn begin(server: &Server, headers: &[&str]) -> Self {
        let mut post = Self::connect(server);
        let headers = headers.join("\r\n");
        post.send(&format!("POST /classify HTTP/1.1\r\nHost: localhost\r\n{headers}\r\n\r\n"));
        post
    }

    pub fn with_body(server: &Server, body: &str) -> Self {
        let mut post = Self::begin(server, &[&format!("Content-Length: {}", body.len())]);
        post.send(body);
        post
    }

    pub fn send(&mut self, text: &str) {
        assert!(self.try_send(text));
    }

    pub fn try_send(&mut self, text: &str) -> bool {
        self.0.get_mut().write_all(text.as_bytes()).is_ok()
    }

    /// Waits for the server to close the connection, and says whether it sent nothing more.
    pub fn is_closed(&mut self) -> bool {
        self.0.read(&mut [0]).map_or_else(|error| error.kind() == ConnectionReset, |read| read == 0)
    }

    /// An empty chunk ends the body.
    pub fn send_chunk(&mut self, chunk: &str) {
        self.send(&format!("{:x}\r\n{chunk}\r\n", chunk.len()));
    }

    /// The next response's status and body.
    pub fn receive(&mut self) -> (u16, String) {
        let lines = self.0.by_ref().lines().map(Result::unwrap);
        let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
        let length = head.iter().find_map(|line| line.strip_prefix("content-length: "));
        let mut body = vec![0; length.map_or(0, |length| length.parse().unwrap())];
        self.0.read_exact(&mut body).unwrap();
        (head[0].split(' ').nth(1).unwrap().parse().unwrap(), String::from_utf8(body).unwrap())
    }
}
