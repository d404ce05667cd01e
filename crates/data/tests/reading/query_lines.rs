//! Streaming unlabelled queries.

use intent_data::QueryLines;

use crate::files::{read, utf16};

fn lines(content: impl AsRef<[u8]>) -> Vec<String> {
    read(content, |path| QueryLines::open(path)?.collect()).unwrap()
}

#[test]
fn every_line_is_a_query_however_it_was_saved() {
    let expected = ["几点", "", " b ", "c"];
    for saved in
        ["几点\n\n b \nc\n", "\u{feff}几点\r\n\r\n b \r\nc", "几点\r\r\n\r\r\n b \r\r\nc\r\r\n"]
    {
        assert_eq!(lines(saved), expected, "{saved:?}");
    }
    assert_eq!(lines(utf16("几点\r\n\r\n b \r\nc\r\n")), expected);
    assert_eq!(lines("a\nb\rc\n"), ["a", "b\rc"]);
    assert_eq!(lines("a\rb\nc\n"), ["a\rb", "c"]);
    assert!(lines("").is_empty());
}

#[test]
fn a_line_that_is_not_utf8_is_an_error_in_its_place() {
    let items: Vec<_> = read(b"a\ncaf\xe9\nb\n", QueryLines::open).unwrap().collect();
    let [Ok(first), Err(error), Ok(last)] = &items[..] else { panic!("{items:?}") };
    assert_eq!([first, last], ["a", "b"]);
    assert!(error.to_string().contains(", line 2: the text is not UTF-8"));
}

#[cfg(unix)]
#[test]
fn a_line_is_answered_while_the_pipe_is_still_open() {
    use std::io::Write;
    use std::os::fd::AsRawFd;

    let (reader, mut writer) = std::io::pipe().unwrap();
    writer.write_all(b"a\n").unwrap();
    let mut lines = QueryLines::open(format!("/dev/fd/{}", reader.as_raw_fd()).as_ref()).unwrap();
    assert_eq!(lines.next().unwrap().unwrap(), "a");
    assert!(!lines.has_buffered_line());

    writer.write_all(b"b\nc\nunfinished").unwrap();
    assert_eq!(lines.next().unwrap().unwrap(), "b");
    assert!(lines.has_buffered_line());
    assert_eq!(lines.next().unwrap().unwrap(), "c");
    assert!(!lines.has_buffered_line());
}
