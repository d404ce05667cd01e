//! Runs the real binary on small sources and on the bundled one.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use tempfile::{TempDir, tempdir};

fn source(files: &[(&str, &str)]) -> TempDir {
    let dir = tempdir().unwrap();
    for folder in ["patterns", "entities"] {
        fs::create_dir(dir.path().join(folder)).unwrap();
    }
    for (path, content) in files {
        fs::write(dir.path().join(path), content).unwrap();
    }
    dir
}

fn run(source: &Path, out: &Path) -> Output {
    Command::new(env!("CARGO_BIN_EXE_intent-starter")).args([source, out]).output().unwrap()
}

type Rows = Vec<(String, String)>;

/// The training rows, the validation rows and the warnings.
fn expand(source: &Path) -> (Rows, Rows, String) {
    let out = tempdir().unwrap();
    let output = run(source, out.path());
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{stderr}");
    let [train, valid] = ["train.tsv", "valid.tsv"].map(|name| {
        let table = fs::read_to_string(out.path().join(name)).unwrap();
        let rows = table.strip_prefix("text\tlabel\n").unwrap().lines();
        rows.map(|row| row.split_once('\t').unwrap())
            .map(|(text, label)| (text.to_owned(), label.to_owned()))
            .collect()
    });
    (train, valid, stderr)
}

fn texts(rows: &Rows) -> BTreeSet<&str> {
    rows.iter().map(|(text, _)| text.as_str()).collect()
}

#[test]
fn choices_options_numbers_and_nested_lists_expand() {
    let dir = source(&[
        ("patterns/a.txt", "# note\n\n[the] {place}\n(x|y{1..2})"),
        ("entities/place.txt", "{city}"),
        ("entities/city.txt", "Oslo"),
    ]);
    let (train, ..) = expand(dir.path());
    assert_eq!(texts(&train), BTreeSet::from(["oslo", "the oslo", "x", "y1", "y2"]));
}

#[test]
fn a_text_under_two_labels_is_left_out() {
    let dir = source(&[("patterns/a.txt", "(a|both)"), ("patterns/b.txt", "(b|both)")]);
    assert_eq!(texts(&expand(dir.path()).0), BTreeSet::from(["a", "b"]));
}

#[test]
fn validation_patterns_are_absent_from_training() {
    let patterns: String = (0..20).map(|id| format!("p{id} {{1..9}}\n")).collect();
    let (train, valid, _) = expand(source(&[("patterns/a.txt", &patterns)]).path());
    let [train, valid] = [&train, &valid].map(|rows| -> HashSet<&str> {
        rows.iter().map(|(text, _)| text.split_once(' ').unwrap().0).collect()
    });
    assert_eq!((train.len(), valid.len()), (18, 2));
    assert!(train.is_disjoint(&valid));
}

#[test]
fn bare_slots_and_the_only_use_of_a_list_stay_in_training() {
    let patterns = "{city}\n".repeat(9) + "a {pet}";
    let dir = source(&[
        ("patterns/a.txt", &patterns),
        ("entities/city.txt", "oslo"),
        ("entities/pet.txt", "cat"),
    ]);
    let (train, valid, _) = expand(dir.path());
    assert_eq!(texts(&train), BTreeSet::from(["a cat", "oslo"]));
    assert!(valid.is_empty());
}

#[test]
fn mistakes_are_refused_with_their_file_and_line() {
    for (pattern, list, place, cause) in [
        ("{town}", "oslo", "a.txt:2", "unknown slot `{town}`"),
        ("({city}|b", "oslo", "a.txt:2", "missing `)`"),
        ("{city", "oslo", "a.txt:2", "missing `}`"),
        ("{city}|b", "oslo", "a.txt:2", "unexpected `|`"),
        ("{city} {9..1}", "oslo", "a.txt:2", "bad number range"),
        ("b", "oslo", "city.txt:1", "no pattern uses"),
        ("{city}", "oslo\nnew {city}", "city.txt:2", "leads back to itself"),
        ("{city}", "# none", "city.txt", "empty"),
    ] {
        let patterns = format!("fine\n{pattern}");
        let dir = source(&[("patterns/a.txt", &patterns), ("entities/city.txt", list)]);
        let output = run(dir.path(), &dir.path().join("out"));
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success());
        assert!(stderr.contains(place) && stderr.contains(cause), "{stderr}");
    }
}

#[test]
fn the_search_set_is_reproducible_distinct_and_uses_every_entity() {
    let dir = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../models/search");
    let first = expand(&dir);
    assert!(first == expand(&dir), "two runs differ");

    let (train, valid, warnings) = first;
    assert_eq!(warnings, "");
    assert_eq!(texts(&train).union(&texts(&valid)).count(), train.len() + valid.len());
    for (rows, least) in [(&train, 55_000), (&valid, 4_000)] {
        assert!(rows.len() >= least);
        assert_eq!(rows.iter().map(|(_, label)| label).collect::<HashSet<_>>().len(), 15);
    }
}
