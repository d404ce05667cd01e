//! Each check on its seeds, and on seeded mutations of them.

use std::path::Path;
use std::{fs, panic};

use intent_data::{ReadOptions, read_labelled};
use intent_model::Model;
use intent_properties::*;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

fn seeds(name: &str) -> Vec<Vec<u8>> {
    let folder = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("seeds").join(name));
    let mut seeds =
        Vec::from_iter(folder.unwrap().map(|file| fs::read(file.unwrap().path()).unwrap()));
    seeds.sort();
    seeds
}

/// Replaces a few short runs of one seed with runs of another, or with noise.
fn mutation(seeds: &[Vec<u8>], random: &mut impl Rng) -> Vec<u8> {
    let mut input = seeds.choose(random).unwrap().clone();
    for _ in 0..random.random_range(1..=3) {
        let (other, at) = (seeds.choose(random).unwrap(), random.random_range(0..=input.len()));
        let mut run =
            Vec::from_iter(other.iter().copied().skip(random.random_range(0..other.len())).take(8));
        run.truncate(random.random_range(0..=8));
        let replaced = match random.random_range(0..4) {
            0 => random.random_range(0..8),
            1 => run.len(),
            _ => {
                run = vec![if random.random() { random.random() } else { b'0' + at as u8 % 10 }];
                1
            }
        };
        input.splice(at..input.len().min(at + replaced), run);
    }
    input
}

fn holds(name: &str, check: fn(&[u8]), mutations: usize) {
    let (seeds, mut random) = (seeds(name), ChaCha8Rng::seed_from_u64(1));
    let mutations = (0..mutations).map(|_| mutation(&seeds, &mut random));
    for input in seeds.iter().cloned().chain(mutations) {
        assert!(panic::catch_unwind(|| check(&input)).is_ok(), "b\"{}\"", input.escape_ascii());
    }
}

#[test]
fn tokens_keep_their_offsets_and_hashes_on_every_path() {
    holds("text", text::check, 3000);
}

#[test]
fn a_query_matches_itself_and_rules_are_independent() {
    holds("rules", rules::check, 200);
}

#[test]
fn a_table_gives_tidy_cells_or_a_clear_refusal() {
    holds("table", table::check, 1000);
    holds("workbook", workbook::check, 500);
}

#[test]
fn a_log_gives_sane_counts_and_the_same_queries_to_every_command() {
    holds("log", log::check, 1000);
}

#[test]
fn vectors_are_finite_and_independent_of_each_other() {
    holds("vectors", vectors::check, 1000);
}

#[test]
fn a_corpus_trains_a_tagger_that_survives_its_file() {
    holds("tagged", tagged::check, 300);
}

#[test]
fn servers_and_commands_agree_on_any_routing() {
    holds("routing", routing::check, 200);
}

#[test]
fn a_model_that_opens_gives_probabilities() {
    holds("model_file", model_file::check, 150);
    holds("manifest", manifest::check, 1000);
}

#[test]
fn a_refusal_repeats_no_control_character_and_little_else_of_a_workbook() {
    let parts = String::from_utf8(seeds("workbook").remove(0)).unwrap();
    let noise = "\x1b[2J".repeat(5000);
    workbook::check(parts.replace(r#"t="b"><v>1"#, &format!(r#"t="b"><v>{noise}"#)).as_bytes());
    workbook::check(parts.replace("worksheets/sheet1", &noise).as_bytes());
}

/// Otherwise those checks would pass by refusing everything.
#[test]
fn repairing_and_zipping_make_files_that_open() {
    for mut file in seeds("model_file") {
        let name = memchr::memmem::find(&file, b"weather").unwrap();
        file.insert(name, b'w');
        assert!(Model::from_bytes(&file).is_err());
        assert!(Model::from_bytes(&model_file::repaired(&file).unwrap()).is_ok());
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, workbook::zipped(&seeds("workbook")[0])).unwrap();
    assert_eq!(read_labelled(&[file.path().into()], &ReadOptions::default()).unwrap().len(), 3);
}
