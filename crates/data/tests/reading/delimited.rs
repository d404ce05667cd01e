//! Headers, separators and quotes in CSV and TSV.

use intent_data::ReadOptions;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::files::{assert_fails, gzip, labelled, labelled_with, notes, rows, utf16};

#[test]
fn files_as_people_save_them_equal_the_clean_one() {
    let clean = "text\tlabel\nhi there\tgreet\n几点了\ttime\n";
    let expected = rows(&[("hi there", "greet"), ("几点了", "time")]);
    for saved in [
        clean,
        "\u{feff}text,label\r\nhi there,greet\r\n几点了,time",
        "text,label\nhi there,greet\nText, LABEL\n几点了,time\n",
        "text,label\r\r\nhi there,greet\r\r\n几点了,time\r\r\n",
        "sep=;\nIntent ; ID; Search Query \n greet ;1; hi there\n;;\ntime;2;几点了\n;;\n",
        "Intents\nExported, 2 rows\n\n,text,label,\n0,hi there,greet,\n\n1,几点了,time,\n",
        "\"text\"\t\"label\"\n\"hi there\"\t\"greet\"\n\"几点了\"\t\"time\"\n",
        "text, label\n\"hi\r\nthere\", \"greet\"\n几点了\0, time\n",
        "text,label\nhi there,greet\n\u{feff}text,label\n几点了,time\n",
        "```csv\ntext,label\nhi there,greet\n几点了,time\n```\n",
    ] {
        assert_eq!(labelled(saved).as_ref(), Ok(&expected), "{saved:?}");
    }
    assert_eq!(labelled(utf16(clean)).as_ref(), Ok(&expected));
    assert_eq!(labelled(gzip(clean)), Ok(expected));
}

#[test]
fn stray_quotes_in_a_query_log_stay_in_the_text() {
    let log = [
        ("\"set a timer", "timer"),
        ("\"exact phrase\"", "web"),
        ("tv 55\"", "shop"),
        ("\"i\"m out", "bye"),
    ];
    let lines: String = log.iter().map(|(text, label)| format!("{text}\t{label}\n")).collect();
    assert_eq!(labelled(format!("text\tlabel\n{lines}")), Ok(rows(&log)));
}

#[test]
fn cells_that_excel_quoted_are_unquoted() {
    let saved = "text\tlabel\n\"tv 55\"\"\"\tshop\n\"paris, texas\"\tmap\n\"two\nlines\"\tweb\n";
    assert_eq!(
        labelled(saved),
        Ok(rows(&[("tv 55\"", "shop"), ("paris, texas", "map"), ("two lines", "web")]))
    );
}

#[test]
fn a_quoted_message_may_hold_commas_and_line_breaks() {
    let data =
        labelled("text,label\n\"Hi,\nmy card\",card\n\"well, it\nbroke\",card\nbye,bye\n").unwrap();
    assert_eq!(data, rows(&[("Hi, my card", "card"), ("well, it broke", "card"), ("bye", "bye")]));
    assert!(data.location(2).to_string().ends_with(", line 6"));
}

#[test]
fn stray_quotes_in_csv_never_swallow_rows() {
    assert_eq!(
        labelled("text,label\n\"open,a\nnext,b\n"),
        Ok(rows(&[("\"open", "a"), ("next", "b")]))
    );
    for file in [
        "text,label\n\"open,a\nnext,b\ntv 55\",c\n",
        "text,label\n\"open, cheap,a\nrent 1,000,b\ntv 55\",c\n",
        "text, label\n\"open, a\nnext, b\ntv 55\", c\n",
        "label,text\na,\"open\nb,next\nc,tv 55\"\n",
        "\"text\",\"label\"\n\"open,a\nnext,b\ntv 55\",c\n",
        "\"text\"\t\"label\"\n\"open\ta\nnext\tb\ntv 55\"\tc\n",
    ] {
        assert_fails(labelled(file), "FILE, line 2: a quote opens here and closes on line 4");
    }
}

#[test]
fn a_cell_with_a_line_break_and_a_separator_is_noted_or_if_a_tab_refused() {
    let file = "text,label\n\"pay 1,000 pounds\nplease\",pay\n\"two\nlines\",web\n";
    assert_eq!(
        labelled(file),
        Ok(rows(&[("pay 1,000 pounds please", "pay"), ("two lines", "web")]))
    );
    let [note] = &notes(file)[..] else { panic!("{:?}", notes(file)) };
    assert!(note.starts_with("1 row has") && note.contains("(lines 2 to 3)"), "{note}");
    assert_fails(
        labelled("text\tlabel\n\"line\tone\nline two\"\tweb\n"),
        "FILE, line 2: a quote opens here and closes on line 3",
    );
}

#[test]
fn a_backslash_does_not_escape_a_quote() {
    assert_eq!(labelled("text\tlabel\n\"c:\\\"\"x\"\"\"\ta\n"), Ok(rows(&[("c:\\\"x\"", "a")])));
}

#[test]
fn rows_above_the_header_are_noted_or_if_data_refused() {
    assert_eq!(
        notes("Date,2024-03-01\ntext,label\nhi,greet\n"),
        ["skipped 1 row above the header as a title: \"Date\", \"2024-03-01\" (line 1)"]
    );
    for file in
        ["hi,greet\nyo,greet\nquestion,category\nbye,bye\n", "hi,greet\ntext,label\nyo,greet\n"]
    {
        assert_fails(
            labelled(file),
            "FILE, line 1: this row looks like data, but is above the header",
        );
    }
}

#[test]
fn a_joined_file_with_another_header_is_refused() {
    for header in ["label,text", "query,intent", "id,text,label"] {
        let message = labelled(format!("text,label\nhi,greet\n{header}\n")).unwrap_err();
        assert!(
            message.starts_with("FILE, line 3") && message.contains("another file's header"),
            "{message}"
        );
    }
}

#[test]
fn a_bad_row_is_named_with_its_cause() {
    assert_fails(
        labelled("text,label\n\nhi, you,greet\n"),
        "FILE, line 3: 3 cells, but the table has 2 columns",
    );
    assert_fails(
        labelled("text,label\na,x\nhi\n"),
        "FILE, line 3: the row ends before its label cell",
    );
    assert_fails(labelled("text,label\n ,greet\n"), "FILE, line 2: the text is empty");
    assert_fails(
        labelled(b"\xef\xbb\xbftext,label\na,x\ncaf\xe9,y\n"),
        "FILE, line 3: the text is not UTF-8",
    );
    assert_fails(
        labelled("text,label\n\u{200b} \u{ad},greet\n"),
        "FILE, line 2: the text is empty",
    );
    assert_fails(labelled("text,label\n"), "FILE: there are no rows");
    assert_fails(labelled(""), "FILE: there are no rows");
}

#[test]
fn flags_settle_ambiguous_and_unusual_columns() {
    let ambiguous = "query,category,intent\nhi,chat,greet\n";
    assert_fails(
        labelled(ambiguous),
        "FILE, line 1: any of \"category\", \"intent\" could be the label column; choose one with --label-column",
    );
    let options = ReadOptions { label_column: Some("Intent".into()), ..ReadOptions::default() };
    assert_eq!(labelled_with(ambiguous, &options), Ok(rows(&[("hi", "greet")])));

    let unusual = "Export\nFrage;Intent\nhi;greet\n";
    assert_fails(
        labelled(unusual),
        "FILE, line 2: there is no \"text\" column among \"Frage\", \"Intent\"",
    );
    let options = ReadOptions { text_column: Some("frage".into()), ..ReadOptions::default() };
    assert_eq!(labelled_with(unusual, &options), Ok(rows(&[("hi", "greet")])));
}

#[test]
fn two_columns_need_no_header_when_the_data_shows_which_is_which() {
    let expected = rows(&[("hi", "greet"), ("bye", "leave"), ("hello", "greet")]);
    assert_eq!(labelled("hi,greet\nbye,leave\nhello,greet\n").as_ref(), Ok(&expected));
    assert_eq!(
        labelled("{brand} shoes\ta\nhats\ta\n"),
        Ok(rows(&[("{brand} shoes", "a"), ("hats", "a")]))
    );
    assert_eq!(labelled("greet\thi\nleave\tbye\ngreet\thello\n"), Ok(expected));
    assert_fails(
        labelled("Frage,Absicht\nhi,greet\nhello,greet\n"),
        "FILE, line 1: the first row, \"Frage\", \"Absicht\", is not a header; add one",
    );
}

#[test]
fn random_text_survives_quoting_or_is_refused() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for _ in 0..500 {
        let separator = *[",", ";", "\t"].choose(&mut rng).unwrap();
        let pieces = ["a", "é", "\"", ",", ";", "x y", "x\ny", "|"];
        let text: String =
            (0..rng.random_range(1..8)).map(|_| *pieces.choose(&mut rng).unwrap()).collect();
        let needs_quotes = text.contains(['"', '\n']) || text.contains(separator);
        let cell =
            if needs_quotes { format!("\"{}\"", text.replace('"', "\"\"")) } else { text.clone() };
        match labelled(format!("text{separator}label\n{cell}{separator}a\nend{separator}b\n")) {
            Ok(data) => assert_eq!(data, rows(&[(&text.replace('\n', " "), "a"), ("end", "b")])),
            Err(message) => assert!(message.contains("a quote opens here"), "{message}"),
        }
    }
}

#[test]
fn random_stray_quotes_never_change_the_count_of_tab_separated_rows() {
    let mut rng = ChaCha8Rng::seed_from_u64(2);
    for _ in 0..500 {
        let mut file = "text\tlabel\n".to_owned();
        for _ in 0..6 {
            let mut edge = || *["", "\"", "\"\"", "\" "].choose(&mut rng).unwrap();
            file += &format!("{}word{}\tlabel\n", edge(), edge());
        }
        match labelled(&file) {
            Ok(data) => assert_eq!(data.len(), 6, "{file}"),
            Err(message) => assert!(message.contains("a quote opens here"), "{message}"),
        }
    }
}
