use std::num::NonZeroUsize;

use intent_classifier::{Classifier, Options};
use intent_model::Wanted;

use crate::rig::{Replies, Rig, Seen, Verdict, model, request, solo, words};

#[test]
fn a_lone_query_runs_at_once_and_those_that_waited_run_together() {
    let rig = Rig::new(|_| {});
    let (loaded, gate) = rig.on_device(&model(1));
    let first = rig.occupy(&loaded, &gate);
    let others = [2, 4, 3].map(|length| rig.ask(&loaded, &[words(length)]));
    assert_eq!(rig.seen(|seen| seen.depth), 4);

    assert_eq!(gate.next(), [4, 3, 2]);
    gate.say(Verdict::Answer);
    for pending in others.into_iter().chain([first]) {
        pending.wait().unwrap();
    }
    let expected = Seen { depth: 0, waits: 4, batches: vec![1, 3], ..Seen::default() };
    rig.seen(|seen| assert_eq!(*seen, expected));
}

#[test]
fn each_caller_gets_its_solo_answer_with_its_own_options() {
    let (rig, model) = (Rig::new(|_| {}), model(1));
    let (loaded, gate) = rig.on_device(&model);
    let _first = rig.occupy(&loaded, &gate);
    let callers: [(&[&str], _); 4] = [
        (&["play"], Options { top_k: 1, ..Options::DEFAULT }),
        (&["rain in paris", "", "a song"], Options { top_k: 0, ..Options::DEFAULT }),
        (&["in paris"], Options { threshold: Some(1.0), ..Options::DEFAULT }),
        (&["play a song", "rain"], Options { explain: true, ..Options::DEFAULT }),
    ];
    let pending = callers.map(|(queries, options)| {
        rig.send(&loaded, request(queries, options, None), Replies::default())
    });

    let calls = gate.open();
    for (pending, (queries, options)) in pending.into_iter().zip(callers) {
        assert_eq!(pending.wait().unwrap(), solo(&model, queries, options));
    }
    let calls = Vec::from_iter(calls.try_iter());
    assert!(calls[0].lengths.len() >= 4, "{calls:?}");
    assert!(calls.iter().all(|call| call.thread == "device"), "{calls:?}");
}

#[test]
fn the_device_is_asked_for_no_more_than_some_caller_in_the_batch_needs() {
    let (rig, model) = (Rig::new(|_| {}), model(1));
    let (loaded, gate) = rig.on_device(&model);
    let ask = |top_k, with_vectors| {
        let options = Options { top_k, ..Options::DEFAULT };
        rig.send(&loaded, request(&["rain"], options, None), Replies { rows: vec![], with_vectors })
    };
    let next = || {
        gate.say(Verdict::Answer);
        gate.called().wanted
    };
    let _waiting = (rig.occupy(&loaded, &gate), ask(1, false), ask(2, false));
    assert_eq!(next(), Wanted::Top(2));
    let _waiting = (ask(1, false), ask(0, false));
    assert_eq!(next(), Wanted::Logits);
    let (_other, with_vector) = (ask(0, false), ask(3, true));
    assert_eq!(next(), Wanted::Everything);

    gate.say(Verdict::Answer);
    let mut expected = Replies { rows: vec![], with_vectors: true };
    Classifier::new(&model).unwrap().deliver(&["rain"], &Options::DEFAULT, &mut expected).unwrap();
    assert_eq!(expected.rows[0][1].as_array().unwrap().len(), 8);
    assert_eq!(with_vector.wait().unwrap(), expected);
}

#[test]
fn batches_are_bounded_by_tokens_and_grouped_by_length() {
    let rig = Rig::new(|options| options.max_batch_tokens = NonZeroUsize::new(32));
    let (loaded, gate) = rig.on_device(&model(1));
    let _first = rig.occupy(&loaded, &gate);
    let _waiting = [2, 10, 1, 9, 2, 12, 40].map(|length| rig.ask(&loaded, &[words(length)]));
    // The first five fit in 32 tokens, but not once padded to 10.
    assert_eq!(gate.next(), [10, 9]);
    assert_eq!(gate.next(), [2, 2, 1]);
    assert_eq!(gate.next(), [12]);
    assert_eq!(gate.next(), [40]);
}

#[test]
fn batching_can_be_turned_off() {
    let rig = Rig::new(|options| options.max_batch_queries = NonZeroUsize::new(1));
    let (loaded, gate) = rig.on_device(&model(1));
    let _first = rig.occupy(&loaded, &gate);
    let _waiting = (rig.ask(&loaded, &[words(2)]), rig.ask(&loaded, &[words(3), words(4)]));
    assert_eq!([gate.next(), gate.next(), gate.next()], [[2], [3], [4]]);
}

#[test]
fn a_large_request_is_split_tokenised_while_the_device_works_and_lets_a_small_one_by() {
    let (rig, model) = (Rig::new(|_| {}), model(1));
    let (loaded, gate) = rig.on_device(&model);
    let _first = rig.occupy(&loaded, &gate);
    let queries =
        Vec::from_iter(["rain in", "a song", "play paris"].into_iter().cycle().take(2000));
    let large = rig.ask(&loaded, &queries);
    rig.drain_core();
    let small = rig.ask(&loaded, &[words(3)]);

    assert_eq!(gate.next(), [2; 8]);
    assert_eq!(gate.next(), [3, 2, 2, 2, 2]);
    gate.open();
    small.wait().unwrap();
    assert_eq!(large.wait().unwrap(), solo(&model, &queries, Options::DEFAULT));
}

#[test]
fn models_share_the_device_in_turn_and_never_a_batch() {
    let (rig, models) = (Rig::new(|_| {}), [model(1), model(2)]);
    let ((old, old_gate), (new, new_gate)) = (rig.on_device(&models[0]), rig.on_device(&models[1]));
    let _first = rig.occupy(&old, &old_gate);
    let pending = [&new, &old, &new].map(|loaded| rig.ask(loaded, &["rain"]));

    old_gate.say(Verdict::Answer);
    assert_eq!(new_gate.called().lengths, [1, 1]);
    new_gate.say(Verdict::Answer);
    assert_eq!(old_gate.called().lengths, [1]);
    old_gate.say(Verdict::Answer);
    for (pending, model) in pending.into_iter().zip([1, 0, 1]) {
        assert_eq!(pending.wait().unwrap(), solo(&models[model], &["rain"], Options::DEFAULT));
    }
}

#[test]
fn a_dropped_model_is_freed_by_a_worker_once_its_last_batch_has_run() {
    let rig = Rig::new(|_| {});
    let (idle, gate) = rig.on_device(&model(1));
    drop(idle);
    assert_eq!(gate.freed_on(), "core");

    let (busy, gate) = rig.on_device(&model(1));
    drop(rig.occupy(&busy, &gate));
    drop(busy);
    rig.drain_core();
    assert!(!gate.is_freed());
    gate.say(Verdict::Answer);
    assert_eq!(gate.freed_on(), "device");
}
