//! A thread for each connection, asleep between requests, so that the server can share its cores.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::Instant;

use anyhow::Result;
use ureq::Agent;

use crate::{PATIENCE, Reply, Schedule};

pub fn keep(schedule: &Schedule<'_>) -> Result<Vec<Reply>> {
    let (next, mut replies) = (AtomicU32::new(0), Vec::new());
    thread::scope(|scope| {
        let start_caller = |_| scope.spawn(|| call(schedule, &next));
        for caller in Vec::from_iter((0..schedule.arguments.connections).map(start_caller)) {
            replies.extend(caller.join().expect("a caller panicked")?);
        }
        Ok(replies)
    })
}

/// Takes the next request that is due, until none is left. One that found no connection free is
/// timed from when it was due, so that a stall counts against all that it delayed.
fn call(schedule: &Schedule<'_>, next: &AtomicU32) -> Result<Vec<Reply>> {
    let (url, bodies) = (&schedule.arguments.url, &schedule.bodies);
    let config = Agent::config_builder().http_status_as_error(false).proxy(None);
    let client: Agent = config.timeout_recv_response(Some(PATIENCE)).build().into();
    let mut replies = Vec::new();
    loop {
        let index = next.fetch_add(1, Relaxed);
        let Some(mut due) = schedule.due(index) else { return Ok(replies) };
        if let Some(early) = due.checked_duration_since(Instant::now()) {
            thread::sleep(early);
            due = Instant::now();
        }
        let mut response = match bodies.len() {
            0 => client.get(url).call(),
            count => client.post(url).send(bodies[index as usize % count]),
        }?;
        response.body_mut().read_to_vec()?;
        replies.push(Reply { status: response.status().as_u16(), latency: due.elapsed() });
    }
}
