//! Three replicas behind nginx, following one bucket, under traffic that never stops.

use std::collections::BTreeSet;
use std::net::SocketAddr;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use intent_registry::{Action, Release, Repository};
use intent_testbed::{Bucket, Nginx, wait_until};

use crate::replica::{Replica, apply, ask, name, publish};

const CLIENTS: usize = 4;
/// Enough for every replica to answer many, and for a canary with half the traffic to be seen.
const REPLIES_IN_A_ROW: usize = 120;

/// Clients that ask until this is dropped.
struct Traffic(Receiver<Result<u64, String>>);

impl Traffic {
    fn to(address: SocketAddr) -> Self {
        let (sender, replies) = mpsc::channel();
        for sender in vec![sender; CLIENTS] {
            thread::spawn(move || {
                while sender.send(ask(address)).is_ok() {
                    thread::sleep(Duration::from_millis(10));
                }
            });
        }
        Self(replies)
    }

    /// The versions of every reply since the last call, and of some more. None may have failed.
    #[track_caller]
    fn versions(&self) -> BTreeSet<u64> {
        let replies = self.0.try_iter().chain(self.0.iter().take(REPLIES_IN_A_ROW));
        replies.collect::<Result<_, _>>().expect("a request failed")
    }

    #[track_caller]
    fn wait_for<const N: usize>(&self, versions: [u64; N]) {
        wait_until(&format!("only {versions:?} answer"), || self.versions() == versions.into());
    }
}

fn addresses(replicas: &[Replica]) -> Vec<SocketAddr> {
    replicas.iter().map(|replica| replica.address).collect()
}

/// As an orchestrator does it: a replica gets traffic until its readiness is seen to fail.
fn replace_oldest(replicas: &mut Vec<Replica>, nginx: &Nginx, bucket: &Bucket) {
    let mut old = replicas.remove(0);
    replicas.push(Replica::start(Bucket::URL, &bucket.variables()));
    old.daemon.terminate();
    wait_until("its readiness fails", || !old.is_ready());
    nginx.balance_over(&addresses(replicas));
    assert!(old.daemon.wait().success());
}

#[test]
#[ignore = "needs scripts/fetch-tools"]
fn no_request_fails_through_a_rollout_a_rollback_a_restart_and_an_outage() {
    let mut bucket = Bucket::start();
    let repository = Repository::open_with(Bucket::URL, bucket.variables()).unwrap();
    publish(&repository, 1, Release::Live);
    let mut replicas =
        Vec::from([(); 3].map(|()| Replica::start(Bucket::URL, &bucket.variables())));
    let nginx = Nginx::start(&addresses(&replicas));
    let traffic = Traffic::to(nginx.address);
    assert_eq!(traffic.versions(), [1].into());

    publish(&repository, 2, Release::Canary("50".parse().unwrap()));
    traffic.wait_for([1, 2]);
    apply(&repository, Action::Promote {});
    traffic.wait_for([2]);
    apply(&repository, Action::Rollback {});
    traffic.wait_for([1]);

    for _ in 0..replicas.len() {
        replace_oldest(&mut replicas, &nginx, &bucket);
    }
    assert_eq!(traffic.versions(), [1].into(), "a restart forgot the rollback");

    bucket.crash();
    for replica in &replicas {
        let is_noticed = || replica.metrics().contains("\nintentd_repository_up 0\n");
        wait_until("the outage is noticed", is_noticed);
        assert!(replica.is_ready());
    }
    assert_eq!(traffic.versions(), [1].into());

    bucket.recover();
    wait_until("the bucket has its data", || repository.status(&name(), &|_| Ok(())).is_ok());
    publish(&repository, 3, Release::Live);
    assert_eq!(traffic.versions(), [1].into(), "the outage lost the pin");
    apply(&repository, Action::Promote {});
    traffic.wait_for([3]);
}
