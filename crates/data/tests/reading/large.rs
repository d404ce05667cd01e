//! Files of many pieces, which several threads read.

use intent_data::{LabelledQueries, audit, validation_split};
use rayon::ThreadPoolBuilder;

use crate::files::{assert_fails, labelled};

const ROWS: usize = 60_000;

fn row(index: usize) -> (String, String) {
    (format!("query {} of a long log", index % 50_000), format!("intent{}", index % 7))
}

fn file(header: &str, line: impl Fn(usize, String, String) -> String) -> String {
    let lines = (0..ROWS).map(|index| line(index, row(index).0, row(index).1));
    [header.to_owned()].into_iter().chain(lines).collect()
}

fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

#[test]
fn every_row_keeps_its_place_and_its_line_on_any_number_of_threads() {
    let expected =
        LabelledQueries::from_rows((0..ROWS).map(row).map(|(text, label)| (text, [label])));
    let on_two_lines = |text: String| text.replace(" of ", "\nof ");
    let object = |text, label| format!(r#"{{"text": "{text}", "label": "{label}"}}"#);
    let forms = [
        (
            file("text,label\n", |_, text, label| format!("\"{}\",{label}\n", on_two_lines(text))),
            2 * ROWS,
        ),
        (file("", |_, text, label| format!("__label__{label} {text}\n")), ROWS),
        (file("[\n", |_, text, label| object(text, label) + ",\n") + "]", ROWS + 1),
    ];
    for (content, last_line) in forms {
        for threads in [1, 5] {
            let data = on_threads(threads, || labelled(&content)).unwrap();
            assert!(data == expected);
            assert!(data.location(ROWS - 1).to_string().ends_with(&format!("line {last_line}")));
        }
    }
}

#[test]
fn of_several_faults_the_first_is_reported() {
    let csv = file("text,label\n", |index, text, label| match index {
        30_000 => format!(",{label}\n"),
        30_001.. => format!("{text},{label},more\n"),
        _ => format!("{text},{label}\n"),
    });
    assert_fails(on_threads(5, || labelled(csv)), "FILE, line 30002: the text is empty");
    let json = file("", |index, text, label| match index {
        40_000 => "{\"text\": oops}\n".into(),
        _ => format!("{{\"text\": \"{text}\", \"label\": \"{label}\"}}\n"),
    });
    assert_fails(on_threads(5, || labelled(json)), "FILE, line 40001: invalid JSON");
}

#[test]
fn duplicates_and_splits_do_not_depend_on_the_threads() {
    let examine = || {
        let rows = (0..ROWS).map(row).enumerate().map(|(index, (text, label))| {
            (if index < 50_000 { text } else { text.to_uppercase() }, [label])
        });
        let data = LabelledQueries::from_rows(rows);
        (audit(&data), validation_split(&data, 0.1, 3))
    };
    let (findings, split) = on_threads(1, examine);
    assert!(findings[0].to_string().starts_with("10000 queries appear again with other labels"));
    let is_held_out = |row| split.held_out.binary_search(&row).is_ok();
    assert!((0..10_000).all(|row| is_held_out(row) == is_held_out(row + 50_000)));
    assert!(on_threads(5, examine) == (findings, split));
}
