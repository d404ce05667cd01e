//! Kills training runs, and starts them again.

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;
use std::thread;

use intent_model::Model;

use crate::distillation::folder_with_teacher;
use crate::folder::{Folder, Outcome, csv, three_intents};

const CHECKPOINT: &str = "model.checkpoint";

/// With every kind of chance that a step has.
const NOISY_NETWORK: &str = r#"
network.word_dimension = 16
network.layers = [{ type = "recurrent", cell = "lstm", units = 8, bidirectional = true }]
network.readouts = [{ layer = 1, pooling = "last" }]
network.bag.word_ngrams = 2
[training]
epochs = 8
min_steps = 0
batch_size = 6
learning_rate = 0.02
adversarial = 0.1
gibberish = 0.1
joined_rows = 0.5
"#;

/// Kills `intent train FLAGS` a few steps after it has said `cue`.
fn interrupt(folder: &Folder, flags: &str, cue: &str) {
    let saved = || fs::read(folder.path(CHECKPOINT)).ok();
    // On a busy machine a run may finish before it is killed.
    for _ in 0..20 {
        let mut command =
            folder.command(&format!("train {flags} --out model --checkpoint-every 0"));
        let mut run = command.stderr(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(run.stderr.take().unwrap()).lines();
        assert!(lines.any(|line| line.unwrap().contains(cue)), "the run never said {cue:?}");
        for _ in 0..3 {
            let before = saved();
            while saved() == before && run.try_wait().unwrap().is_none() {
                thread::yield_now();
            }
        }
        run.kill().unwrap();
        run.wait().unwrap();
        if fs::remove_file(folder.path("model")).is_err() {
            return;
        }
        let _ = fs::remove_file(folder.path(CHECKPOINT));
    }
    panic!("every run finished before it could be killed");
}

fn train(folder: &Folder, flags: &str) -> Outcome {
    folder.succeed(&format!("train {flags} --out model"))
}

fn uninterrupted(folder: &Folder, flags: &str) -> Vec<u8> {
    folder.succeed(&format!("train {flags} --out whole --no-checkpoint"));
    folder.read("whole")
}

#[track_caller]
fn assert_resumes_to(folder: &Folder, flags: &str, expected: &[u8]) -> Outcome {
    let outcome = train(folder, flags);
    outcome.assert_says(0, "Resuming from model.checkpoint");
    assert!(folder.read("model") == expected, "{}", outcome.stderr);
    assert_no_checkpoint_is_left(folder);
    outcome
}

#[track_caller]
fn assert_no_checkpoint_is_left(folder: &Folder) {
    for entry in fs::read_dir(folder.path("")).unwrap() {
        let name = entry.unwrap().file_name();
        assert!(!name.to_string_lossy().contains("checkpoint"), "{name:?}");
    }
}

#[test]
fn a_run_killed_twice_gives_the_file_of_one_left_alone() {
    let folder = Folder::new();
    folder.write("noisy.toml", NOISY_NETWORK);
    let flags =
        "data.csv --valid data.csv --multi-label --arch noisy.toml --threads 2 --device cpu";
    let expected = uninterrupted(&folder, flags);
    interrupt(&folder, flags, "Epoch   1");
    assert_eq!(fs::metadata(folder.path(CHECKPOINT)).unwrap().permissions().mode() & 0o077, 0);
    interrupt(&folder, flags, "Epoch");
    assert!(!assert_resumes_to(&folder, flags, &expected).stderr.contains("Epoch   2"));
}

#[test]
fn threads_that_share_each_batch_resume_to_the_same_file() {
    let folder = Folder::new();
    folder.write("noisy.toml", NOISY_NETWORK);
    let flags = "data.csv --valid data.csv --arch noisy.toml --batch-size 48 --epochs 40 --threads 2 --device cpu";
    let expected = uninterrupted(&folder, flags);
    interrupt(&folder, flags, "Epoch   1");
    assert_resumes_to(&folder, flags, &expected);
    assert_ne!(uninterrupted(&folder, &flags.replace("--threads 2", "--threads 1")), expected);
}

#[test]
fn early_stopping_and_the_kept_weights_survive() {
    let folder = Folder::new();
    // Every label is wrong, so learning only makes it worse.
    let wrong = three_intents()
        .into_iter()
        .map(|(text, label)| (text, if label == "time" { "music" } else { "time" }));
    folder.write("wrong.csv", &csv(&Vec::from_iter(wrong)));
    folder.write("noisy.toml", NOISY_NETWORK);
    let flags = "data.csv --valid wrong.csv --arch noisy.toml --epochs 20 --learning-rate 0.002 --threads 1 --device cpu";
    let expected = uninterrupted(&folder, flags);
    let record = Model::from_bytes(&expected).unwrap().manifest().training.clone();
    assert!(record.kept_epoch < 6 && (8..20).contains(&record.epochs.len()), "{record:?}");
    interrupt(&folder, flags, "Epoch   6");
    assert_resumes_to(&folder, flags, &expected);
}

#[test]
fn the_second_fit_of_small_data_resumes_without_the_first() {
    let folder = Folder::new();
    let flags = "data.csv --arch small.toml --threads 1 --device cpu";
    let expected = uninterrupted(&folder, flags);
    interrupt(&folder, flags, "again on all of it");
    assert!(!assert_resumes_to(&folder, flags, &expected).stderr.contains("validation loss"));
}

#[test]
fn the_teacher_s_work_is_not_repeated_unless_its_files_have_changed() {
    let folder = folder_with_teacher();
    let flags = "data.csv --arch small.toml --teacher teacher --epochs 1 --threads 1 --device cpu";
    let expected = uninterrupted(&folder, flags);
    interrupt(&folder, flags, "Saved model.checkpoint");
    let checkpoint = folder.read(CHECKPOINT);
    assert!(!assert_resumes_to(&folder, flags, &expected).stderr.contains("Fine-tuning"));

    fs::write(folder.path(CHECKPOINT), checkpoint).unwrap();
    let mut weights = folder.read("teacher/model.safetensors");
    let lowest_byte = weights.len() - size_of::<f32>();
    weights[lowest_byte] ^= 1;
    fs::write(folder.path("teacher/model.safetensors"), weights).unwrap();
    train(&folder, flags).assert_says(0, "starting afresh");
}

#[test]
fn a_mistyped_flag_does_not_cost_the_work_so_far() {
    let folder = Folder::new();
    let flags = "data.csv --valid data.csv --arch small.toml --threads 1 --device cpu";
    let expected = uninterrupted(&folder, flags);
    interrupt(&folder, flags, "Epoch   2");
    let checkpoint = folder.read(CHECKPOINT);
    let mistyped = format!("train {flags} --learning-rate 10000 --checkpoint-every 0 --out model");
    folder.run(&mistyped).assert_says(1, "diverged");
    assert!(folder.read("model.checkpoint.old") == checkpoint);
    assert!(!assert_resumes_to(&folder, flags, &expected).stderr.contains("Epoch   1:"));
}

#[test]
fn another_run_s_checkpoint_or_a_damaged_one_is_not_used() {
    let folder = Folder::new();
    let flags = "--arch small.toml --threads 1 --device cpu";
    interrupt(&folder, &format!("data.csv {flags}"), "Epoch   1");
    let sound = folder.read(CHECKPOINT);
    let mut flipped = sound.clone();
    flipped[sound.len() / 2] ^= 1;
    folder.write("edited.csv", &csv(&three_intents()).replacen("paris", "parma", 1));

    let cases: [(&str, &[u8], &str); 6] = [
        ("edited.csv", &sound, "it is of other data"),
        ("data.csv --seed 1", &sound, "it is of other data"),
        ("data.csv --learning-rate 0.02", &sound, "it is of other data"),
        ("data.csv", &flipped, "it is damaged"),
        ("data.csv", &sound[..sound.len() - 1], "it is damaged"),
        ("data.csv", &[], "it is cut short"),
    ];
    for (arguments, checkpoint, cause) in cases {
        fs::write(folder.path(CHECKPOINT), checkpoint).unwrap();
        let outcome = train(&folder, &format!("{arguments} {flags}"));
        outcome.assert_says(0, &format!("starting afresh, and not from model.checkpoint: {cause}"));
        assert!(!outcome.stderr.contains("Resuming"));
        assert_no_checkpoint_is_left(&folder);
    }
    assert!(folder.read("model") == uninterrupted(&folder, &format!("data.csv {flags}")));
}

#[test]
fn a_checkpoint_that_cannot_be_saved_does_not_cost_the_model() {
    let folder = Folder::new();
    fs::create_dir(folder.path(CHECKPOINT)).unwrap();
    folder
        .train("data.csv --epochs 1 --checkpoint-every 0")
        .assert_says(0, "cannot save model.checkpoint");
    assert!(Model::read(&folder.path("model")).is_ok());
}

#[test]
fn a_user_s_file_is_never_taken_for_a_checkpoint() {
    let folder = Folder::new();
    fs::copy(folder.path("data.csv"), folder.path(CHECKPOINT)).unwrap();
    folder.run("train model.checkpoint --out model").assert_says(1, "is also an input");
    folder.run("train data.csv --out model").assert_says(1, "is not one; move it");
    folder.train("model.checkpoint --epochs 1 --no-checkpoint");
    assert_eq!(folder.read(CHECKPOINT), folder.read("data.csv"));
}
