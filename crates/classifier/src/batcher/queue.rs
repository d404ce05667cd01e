//! A first-come queue that workers sleep on. Work that is dropped unrun fails its request, whose
//! channel it holds. None is ever dropped under the lock, since that may queue more.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

/// What all the work of one request shares.
#[derive(Default)]
pub struct Ticket {
    deadline: Option<Instant>,
    is_withdrawn: AtomicBool,
}

pub struct Waiting<Work> {
    pub ticket: Arc<Ticket>,
    pub since: Instant,
    pub work: Work,
}

pub struct Queue<Work> {
    state: Mutex<State<Work>>,
    changed: Condvar,
}

struct State<Work> {
    waiting: VecDeque<Waiting<Work>>,
    is_closed: bool,
}

impl Ticket {
    pub fn until(deadline: Option<Instant>) -> Arc<Self> {
        Arc::new(Self { deadline, ..Self::default() })
    }

    pub fn is_expired(&self, now: Instant) -> bool {
        self.deadline.is_some_and(|deadline| deadline <= now)
    }
}

impl<Work> Default for Queue<Work> {
    fn default() -> Self {
        let state = State { waiting: VecDeque::new(), is_closed: false };
        Self { state: Mutex::new(state), changed: Condvar::new() }
    }
}

impl<Work> Queue<Work> {
    /// Drops `work` instead if the queue is closed, or its request has been withdrawn.
    pub fn push(&self, ticket: Arc<Ticket>, work: Work) {
        let since = Instant::now();
        let mut state = self.lock();
        if state.is_closed || ticket.is_withdrawn.load(Ordering::Relaxed) {
            return drop(state);
        }
        state.waiting.push_back(Waiting { ticket, since, work });
        drop(state);
        self.changed.notify_one();
    }

    /// Waits for work, and lets `choose` take some. `None` once the queue is closed and empty.
    pub fn take<T>(
        &self,
        choose: impl FnOnce(&mut VecDeque<Waiting<Work>>) -> Option<T>,
    ) -> Option<T> {
        let is_idle = |state: &mut State<Work>| state.waiting.is_empty() && !state.is_closed;
        let state = self.changed.wait_while(self.lock(), is_idle);
        choose(&mut state.unwrap_or_else(PoisonError::into_inner).waiting)
    }

    /// Drops a request's waiting work, and any that it queues later.
    pub fn withdraw(&self, ticket: &Arc<Ticket>) {
        // The lock orders this with `push`.
        ticket.is_withdrawn.store(true, Ordering::Relaxed);
        let mut state = self.lock();
        let withdrawn = extract(&mut state.waiting, |other| Arc::ptr_eq(&other.ticket, ticket));
        drop((state, withdrawn));
    }

    /// Workers finish what is waiting, and then stop.
    pub fn close(&self) {
        self.lock().is_closed = true;
        self.changed.notify_all();
    }

    /// Closes it, and drops what is waiting.
    pub fn fail(&self) {
        self.close();
        drop(self.take(|waiting| Some(std::mem::take(waiting))));
    }

    fn lock(&self) -> MutexGuard<'_, State<Work>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Removes the items that `is_taken`, which sees each once, in order. Both keep their order.
pub fn extract<T>(items: &mut VecDeque<T>, mut is_taken: impl FnMut(&T) -> bool) -> Vec<T> {
    let mut taken = Vec::new();
    for item in std::mem::take(items) {
        if is_taken(&item) { taken.push(item) } else { items.push_back(item) }
    }
    taken
}
