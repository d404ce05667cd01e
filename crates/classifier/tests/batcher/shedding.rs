use std::time::Instant;

use intent_classifier::{Options, QueueError, Shed};

use crate::rig::{Failure, Replies, Rig, model, request, words};

#[test]
fn a_full_queue_refuses_at_once_and_callers_who_left_make_room() {
    let rig = Rig::new(|options| options.max_requests = 2);
    let (loaded, gate) = rig.on_device(&model(1));
    let _first = rig.occupy(&loaded, &gate);
    let leaving = rig.ask(&loaded, &[words(2)]);
    let mut refused = rig.ask(&loaded, &[words(3)]);
    assert!(refused.is_done());
    assert!(matches!(refused.wait(), Err(Failure::Queue(QueueError::Overloaded))));

    drop(leaving);
    let _admitted = rig.ask(&loaded, &[words(4)]);
    assert_eq!(gate.next(), [4]);
    rig.seen(|seen| assert_eq!(seen.shed, [Shed::Overloaded, Shed::Abandoned]));
}

#[test]
fn an_expired_request_never_runs() {
    let rig = Rig::new(|_| {});
    let (loaded, gate) = rig.on_device(&model(1));
    let _first = rig.occupy(&loaded, &gate);
    let expired = [1, 2000].map(|count| {
        let request = request(&vec![words(2); count], Options::DEFAULT, Some(Instant::now()));
        rig.send(&loaded, request, Replies::default())
    });
    let _patient = rig.ask(&loaded, &[words(3)]);

    assert_eq!(gate.next(), [3]);
    for pending in expired {
        assert!(matches!(pending.wait(), Err(Failure::Queue(QueueError::Expired))));
    }
    rig.seen(|seen| assert_eq!(seen.shed, [Shed::Expired; 2]));
}

#[test]
fn the_rest_of_an_abandoned_large_request_never_runs() {
    let rig = Rig::new(|_| {});
    let (loaded, gate) = rig.on_device(&model(1));
    let _first = rig.occupy(&loaded, &gate);
    let large = rig.ask(&loaded, &vec![words(2); 2000]);
    rig.drain_core();
    assert_eq!(gate.next(), [2; 8]);

    drop(large);
    let _next = rig.ask(&loaded, &[words(3)]);
    assert_eq!(gate.next(), [3]);
}
