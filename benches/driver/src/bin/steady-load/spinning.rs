//! One thread that polls the clock and the sockets, so that no wake-up of its own is in a latency.

use std::collections::VecDeque;
use std::io::{ErrorKind, Read, Write};
use std::net::TcpStream;
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use httparse::{EMPTY_HEADER, Response, Status};

use crate::{PATIENCE, Reply, Schedule};

struct Connection {
    socket: TcpStream,
    received: Vec<u8>,
}

/// Every request is timed from when it was due, however late it could be sent.
pub fn keep(schedule: &Schedule<'_>) -> Result<Vec<Reply>> {
    let url = &schedule.arguments.url;
    let (host, path) = url.authority().zip(url.path_and_query()).context("the URL has no host")?;
    let head = format!("POST {path} HTTP/1.1\r\nHost: {host}\r\nContent-Type: application/json");
    let request = |body: &&str| format!("{head}\r\nContent-Length: {}\r\n\r\n{body}", body.len());
    let requests = Vec::from_iter(schedule.bodies.iter().map(request));

    let connections = (0..schedule.arguments.connections).map(|_| Connection::open(host.as_str()));
    let mut idle: VecDeque<_> = connections.collect::<Result<_>>()?;
    let (mut waiting, mut replies, mut sent) = (VecDeque::new(), Vec::new(), 0);
    while schedule.due(sent).is_some() || !waiting.is_empty() {
        if let Some(due) = schedule.due(sent).filter(|due| *due <= Instant::now())
            && let Some(mut connection) = idle.pop_front()
        {
            connection.socket.write_all(requests[sent as usize % requests.len()].as_bytes())?;
            waiting.push_back((connection, due));
            sent += 1;
        }
        if let Some((mut connection, due)) = waiting.pop_front() {
            ensure!(due.elapsed() < PATIENCE, "the server stopped answering");
            match connection.poll_status()? {
                Some(status) => {
                    replies.push(Reply { status, latency: due.elapsed() });
                    idle.push_back(connection);
                }
                None => waiting.push_back((connection, due)),
            }
        }
    }
    Ok(replies)
}

impl Connection {
    fn open(host: &str) -> Result<Self> {
        let socket = TcpStream::connect(host)?;
        socket.set_nodelay(true)?;
        socket.set_nonblocking(true)?;
        Ok(Self { socket, received: Vec::new() })
    }

    /// The status of the response, once all of it has come.
    fn poll_status(&mut self) -> Result<Option<u16>> {
        let mut chunk = [0; 4096];
        match self.socket.read(&mut chunk) {
            Ok(0) => bail!("the server closed a connection"),
            Err(error) if error.kind() == ErrorKind::WouldBlock => return Ok(None),
            count => self.received.extend(&chunk[..count?]),
        }
        let mut headers = [EMPTY_HEADER; 16];
        let mut response = Response::new(&mut headers);
        let Status::Complete(head) = response.parse(&self.received)? else { return Ok(None) };
        let length =
            response.headers.iter().find(|it| it.name.eq_ignore_ascii_case("content-length"));
        let body: usize =
            str::from_utf8(length.context("a response has no length")?.value)?.parse()?;
        let status = response.code.filter(|_| self.received.len() == head + body);
        if status.is_some() {
            self.received.clear();
        }
        Ok(status)
    }
}
