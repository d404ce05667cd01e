//! Models on the CPU engine.

use std::thread;
use std::time::{Duration, Instant};

use intent_classifier::{Options, QueueError};
use pollster::block_on;

use crate::rig::{Rig, Verdict, engine, gated, model, solo, words};

#[test]
fn only_a_cheap_request_for_the_engine_is_answered_inline() {
    let (rig, model) = (Rig::new(|_| {}), model(1));
    let (on_cores, (on_device, _gate)) =
        (rig.on_cores(&model, engine(&model)), rig.on_device(&model));
    let bulk = vec!["rain in paris"; 5000];
    assert!(on_cores.inline(&bulk[..1], &Options::DEFAULT).is_some());
    assert!(on_cores.inline(&bulk, &Options::DEFAULT).is_none());
    assert!(on_device.inline(&bulk[..1], &Options::DEFAULT).is_none());
    assert_eq!(rig.ask(&on_cores, &bulk).wait().unwrap(), solo(&model, &bulk, Options::DEFAULT));
    assert_eq!(rig.seen(|seen| seen.batches.iter().sum::<usize>()), 5000);
}

#[test]
fn a_long_request_gives_up_its_core_after_a_slice() {
    let (rig, model) = (Rig::new(|_| {}), model(1));
    let (executor, gate) = gated(&model);
    let (loaded, gate) = (rig.on_cores(&model, executor), gate);
    let _long = rig.ask(&loaded, &vec![words(2); 100]);
    assert_eq!(gate.called().thread, "core");
    let began = Instant::now();
    let _short = rig.ask(&loaded, &[words(3)]);
    // A slice is 2 ms by the clock.
    while began.elapsed() < Duration::from_millis(2) {
        thread::yield_now();
    }
    assert_eq!(gate.next(), [3]);
}

#[test]
fn every_core_takes_work() {
    let (rig, model) = (Rig::new(|options| options.threads = 2), model(1));
    let (executor, gate) = gated(&model);
    let (loaded, gate) = (rig.on_cores(&model, executor), gate);
    let _both = (rig.occupy(&loaded, &gate), rig.occupy(&loaded, &gate));
    gate.say(Verdict::Answer);
}

#[test]
fn large_requests_may_go_to_the_device_while_small_ones_stay() {
    let (rig, model) = (Rig::new(|_| {}), model(1));
    let (on_device, gate) = rig.on_device(&model);
    let loaded = rig.on_cores(&model, engine(&model)).with_bulk(3, on_device);
    assert!(loaded.describe().ends_with("and a gate from 3 queries a request"));
    rig.ask(&loaded, &["rain"; 2]).wait().unwrap();
    let _bulk = rig.ask(&loaded, &["rain"; 3]);
    assert_eq!(gate.called().lengths, [1; 3]);
}

#[test]
fn a_panic_on_a_core_fails_only_its_own_request() {
    let rig = Rig::new(|options| options.max_requests = 1);
    assert_eq!(
        block_on(rig.batcher.run(|| panic!("a bug"))),
        Err::<(), _>(QueueError::WorkerFailed)
    );
    assert_eq!(block_on(rig.batcher.run(|| 7)), Ok(7));
    assert!(!rig.seen(|seen| seen.is_broken));
}
