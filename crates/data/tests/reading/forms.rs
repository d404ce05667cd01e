//! The same rows as JSON, fastText, Parquet and workbooks, from files and pipes.

use std::path::PathBuf;

use intent_data::{LabelledQueries, ReadOptions, read_labelled};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rust_xlsxwriter::{ExcelDateTime, Format, Formula, Workbook};

use crate::files::{assert_fails, labelled, labelled_with, notes, rows};

/// Written by `fixtures/write.py`.
fn fixture(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "tests/fixtures", name].iter().collect()
}

fn fixture_bytes(name: &str) -> Vec<u8> {
    std::fs::read(fixture(name)).unwrap()
}

fn several_labels() -> LabelledQueries {
    rows(&[("hmm", ""), ("hi, 几点了", "greet|time"), ("bye", "leave")])
}

#[test]
fn several_labels_are_equal_in_every_text_form() {
    for form in [
        "text\tlabel\nhmm\t\nhi, 几点了\ttime | greet|time\nbye\tleave\n",
        "text;labels\nhmm;[]\nhi, 几点了;[\"time\", \"greet\"]\nbye;[\"leave\"]\n",
        "text;labels\nhmm;[]\nhi, 几点了;['time', 'greet']\nbye;['leave']\n",
        "hmm\n__label__time __label__greet hi, 几点了\n\nbye __label__leave\n",
        r#"{"text": "hmm"}
           {"Intents": ["time", "greet"], "Query": " hi, 几点了", "slots": {}}
           {"text": "bye", "label": "leave"}"#,
        r#"[{"text": "hmm", "label": null}, {"text": "hi, 几点了", "label": "time|greet"},
            {"text": "bye", "label": ["leave"]}]"#,
    ] {
        assert_eq!(labelled(form), Ok(several_labels()), "{form}");
    }
}

#[test]
fn files_from_pandas_are_equal_too() {
    for name in ["snappy.parquet", "zstd.parquet", "gzip.parquet", "lz4.parquet", "lists.xlsx"] {
        assert_eq!(labelled(fixture_bytes(name)), Ok(several_labels()), "{name}");
    }
}

#[test]
fn numeric_labels_are_spelt_as_in_csv() {
    let expected = Ok(rows(&[("a", "1"), ("7", "2.5"), ("c", "")]));
    assert_eq!(labelled("text,label\na,1\n7,2.5\nc,\n"), expected);
    assert_eq!(
        labelled(r#"{"text":"a","label":1.0} {"text":7,"label":2.5} {"text":"c"}"#),
        expected
    );
    assert_eq!(labelled(fixture_bytes("numbers.parquet")), expected);
    assert_eq!(labelled(fixture_bytes("numbers.xlsx")), expected);
}

#[test]
fn whole_numbers_and_truth_values_have_one_spelling() {
    let data =
        labelled("text,label\na,1.0\nb,True\nc,FALSE\nd,\"[1.0, 2]\"\ne,1.10|v1.0\n").unwrap();
    assert_eq!(data.label_names(), ["1", "1.10", "2", "false", "true", "v1.0"]);
}

#[test]
fn brackets_alone_do_not_make_a_list() {
    assert_eq!(
        labelled("text;label\na;[EU]\nb;[x, y]\n"),
        Ok(rows(&[("a", "[EU]"), ("b", "[x, y]")]))
    );
}

#[test]
fn a_parquet_row_is_empty_only_if_every_column_is() {
    assert_fails(labelled(fixture_bytes("nulls.parquet")), "FILE, row 3: the text is empty");
}

#[test]
fn a_form_that_cannot_be_read_gets_a_fix_that_works() {
    for (content, fix) in [
        (fixture_bytes("table.csv.zip"), "unzip it"),
        (fixture_bytes("brotli.parquet"), "save it with snappy"),
        (b"\x08\x01\0\0\0\0\0\0{\"__metadata__\xff".into(), "the order of the arguments"),
        (b"ARROW1\0\0\xff\xff".into(), "save it as Parquet"),
        (br#"{"text": {"0": "a"}, "label": {"0": "x"}}"#.into(), "orient=\"records\""),
        (b"text,label,label\na,x,y\n".into(), "column; rename all but one"),
        (b"__label__x a\r__label__y b\r".into(), "save it with LF or CRLF"),
    ] {
        let message = labelled(content).unwrap_err();
        assert!(message.contains(fix), "{message}");
    }
}

#[test]
fn an_accent_stored_apart_does_not_make_another_label() {
    let data = labelled("text,label\na,caf\u{e9}\nb,cafe\u{301}\n").unwrap();
    assert_eq!(data.label_names(), ["café"]);
}

#[test]
fn bad_json_is_named_by_its_line() {
    let good = "{\"text\": \"a\", \"label\": \"x\"}\n\n";
    assert_fails(labelled(format!("{good}{{\"text\": \"b")), "FILE, line 3: invalid JSON (EOF");
    assert_fails(
        labelled(format!("[{good}")),
        "FILE, line 3: invalid JSON (the array is not closed)",
    );
    assert_fails(labelled(format!("{good}{{\"text\": [1]}}")), "FILE, line 3: the text is a list");
    assert_fails(
        labelled(format!("{good}{{\"q\": 1}}")),
        "FILE, line 3: there is no \"text\" column",
    );
    assert_fails(
        labelled(r#"{"text": "a", "y": 1}"#),
        "FILE: there is no \"label\" column among \"text\", \"y\"",
    );
}

/// A notes sheet, then a sheet of each name whose one query is that name.
fn workbook(sheets: &[&str]) -> Workbook {
    let mut workbook = Workbook::new();
    workbook.add_worksheet().write(0, 0, "Notes").unwrap();
    for &name in sheets {
        let sheet =
            workbook.add_worksheet().set_name(name).unwrap().write(0, 0, "A title").unwrap();
        sheet.write_row_matrix(2, 1, [["Intent", "Query"], ["x", name]]).unwrap();
    }
    workbook
}

#[test]
fn the_sheet_with_the_table_is_found_or_asked_for() {
    let data = labelled(workbook(&["train"]).save_to_buffer().unwrap()).unwrap();
    assert_eq!(data, rows(&[("train", "x")]));
    assert!(data.location(0).to_string().ends_with(", sheet \"train\", row 4"));

    let two = workbook(&["train", "test"]).save_to_buffer().unwrap();
    assert_fails(
        labelled(&two),
        "FILE: the sheets \"train\", \"test\" each hold a table; choose one with --sheet",
    );
    let sheet = |name: &str| ReadOptions { sheet: Some(name.into()), ..ReadOptions::default() };
    assert_eq!(labelled_with(&two, &sheet("Test")), Ok(rows(&[("test", "x")])));
    assert_fails(labelled_with(&two, &sheet("dev")), "FILE: there is no sheet \"dev\"");
}

#[test]
fn what_is_left_out_of_a_workbook_is_noted() {
    let mut workbook = workbook(&["train"]);
    workbook.add_worksheet().set_name("Blank").unwrap();
    assert_eq!(
        notes(workbook.save_to_buffer().unwrap()),
        [
            "only this sheet was read, and not \"Sheet1\"; choose another with --sheet",
            "skipped 1 row above the header as a title: \"A title\" (row 1)"
        ]
    );
}

#[test]
fn a_formula_is_read_only_if_it_was_calculated() {
    let with = |formula: Formula| {
        let mut workbook = workbook(&["train"]);
        workbook.worksheet_from_index(1).unwrap().write_formula(3, 2, formula).unwrap();
        labelled(workbook.save_to_buffer().unwrap())
    };
    assert_eq!(with(Formula::new("=LOWER(A1)").set_result("hi")), Ok(rows(&[("hi", "x")])));
    assert_fails(
        with(Formula::new("=sum of two")),
        "FILE, sheet \"train\", row 4: the text is a formula",
    );
}

#[test]
fn a_query_that_excel_made_a_date_is_refused() {
    let mut workbook = workbook(&["train"]);
    let (date, format) =
        (ExcelDateTime::from_ymd(2024, 3, 4).unwrap(), Format::new().set_num_format("d-mmm"));
    workbook.worksheet_from_index(1).unwrap().write_with_format(3, 2, &date, &format).unwrap();
    assert_fails(
        labelled(workbook.save_to_buffer().unwrap()),
        "FILE, sheet \"train\", row 4: the text is a date",
    );
}

#[test]
fn several_files_share_labels_and_keep_their_names() {
    let paths = [fixture("numbers.parquet"), fixture("zstd.parquet")];
    let data = read_labelled(&paths, &ReadOptions::default()).unwrap();
    assert_eq!(data.label_names(), ["1", "2.5", "greet", "leave", "time"]);
    assert_eq!(data.row(4).labels, [2, 4]);
    assert!(data.location(4).to_string().ends_with("zstd.parquet, row 2"));
}

#[cfg(unix)]
#[test]
fn binary_forms_are_read_from_a_pipe() {
    use std::io::Write;
    use std::os::fd::AsRawFd;

    for name in ["snappy.parquet", "lists.xlsx"] {
        let (reader, mut writer) = std::io::pipe().unwrap();
        std::thread::spawn(move || writer.write_all(&fixture_bytes(name)));
        let path = format!("/dev/fd/{}", reader.as_raw_fd());
        assert_eq!(
            read_labelled(&[path.into()], &ReadOptions::default()).unwrap(),
            several_labels()
        );
    }
}

#[test]
fn a_false_count_in_a_parquet_dictionary_allocates_nothing() {
    const COUNT_AT: usize = 12;
    const TWO_BILLION: &[u8] = b"\xfe\xff\xff\xff\x0f";
    let mut file = fixture_bytes("snappy.parquet");
    file.splice(COUNT_AT..=COUNT_AT, TWO_BILLION.iter().copied());
    assert_fails(labelled(file), "FILE: not readable as Parquet (a dictionary claims");
}

#[test]
fn damaged_files_never_panic() {
    let mut rng = ChaCha8Rng::seed_from_u64(3);
    let json = br#"[{"text": "a", "label": ["x"]}, {"text": "b", "label": 1}]"#;
    let csv = b"title\ntext,label\n\"a,\nb\",\"['x', 'y']\"\nc,z\n";
    for whole in
        [fixture_bytes("snappy.parquet"), fixture_bytes("lists.xlsx"), json.into(), csv.into()]
    {
        assert_fails(labelled(&whole[..whole.len() / 3]), "FILE");
        for _ in 0..300 {
            let mut damaged = whole.clone();
            damaged[rng.random_range(0..whole.len())] = whole[rng.random_range(0..whole.len())];
            if let Err(message) = labelled(damaged) {
                assert!(message.starts_with("FILE"), "{message}");
            }
        }
    }
}
