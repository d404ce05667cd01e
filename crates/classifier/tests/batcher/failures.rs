use intent_classifier::{Options, QueueError};

use crate::rig::{Failure, Rig, Verdict, model, solo, words};

#[test]
fn a_refused_query_fails_alone() {
    let (rig, model) = (Rig::new(|_| {}), model(1));
    let (loaded, gate) = rig.on_device(&model);
    gate.open();
    let queries = ["rain", &words(513), "a song"];
    let replies = rig.ask(&loaded, &queries).wait().unwrap();
    assert_eq!(replies.rows[1], "too_many_tokens");
    assert_eq!(replies, solo(&model, &queries, Options::DEFAULT));
}

#[test]
fn a_query_that_breaks_its_batch_fails_only_its_own_request() {
    let (rig, model) = (Rig::new(|_| {}), model(1));
    let (loaded, gate) = rig.on_device(&model);
    let _first = rig.occupy(&loaded, &gate);
    let [long, bad, short] = [4, 3, 2].map(|length| rig.ask(&loaded, &[words(length)]));
    gate.say(Verdict::Answer);
    for expected in [&[4, 3, 2][..], &[4], &[3, 2], &[3], &[2]] {
        assert_eq!(gate.called().lengths, expected);
        gate.say(if expected.contains(&3) { Verdict::Fail } else { Verdict::Answer });
    }
    assert_eq!(bad.wait().unwrap_err().to_string(), "it broke");
    assert_eq!(long.wait().unwrap(), solo(&model, &[&words(4)], Options::DEFAULT));
    assert_eq!(short.wait().unwrap(), solo(&model, &[&words(2)], Options::DEFAULT));
    assert!(!rig.seen(|seen| seen.is_broken));
}

#[test]
fn a_fatal_error_of_the_device_is_reported() {
    let rig = Rig::new(|_| {});
    let (loaded, gate) = rig.on_device(&model(1));
    let first = rig.occupy(&loaded, &gate);
    gate.say(Verdict::FailForGood);
    assert!(matches!(first.wait(), Err(Failure::Executor(_))));
    assert!(rig.seen(|seen| seen.is_broken));
}

#[test]
fn a_dead_worker_is_reported_and_leaves_nobody_waiting() {
    let rig = Rig::new(|_| {});
    let (loaded, gate) = rig.on_device(&model(1));
    let (running, waiting) = (rig.occupy(&loaded, &gate), rig.ask(&loaded, &["rain"]));
    gate.say(Verdict::Panic);
    for result in [running.wait(), waiting.wait(), rig.ask(&loaded, &["later"]).wait()] {
        assert!(matches!(result, Err(Failure::Queue(QueueError::WorkerFailed))));
    }
    assert!(rig.seen(|seen| seen.is_broken));
    assert!(loaded.classifier_for(1).classify("blocking", &Options::DEFAULT).is_err());
}
