//! The inside of a workbook, which a change to the zipped file would not reach. The input is the
//! XML of each of [`PARTS`], with a blank line between them.

use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

const PARTS: [&str; 6] = [
    "xl/worksheets/sheet1.xml",
    "xl/sharedStrings.xml",
    "xl/styles.xml",
    "xl/workbook.xml",
    "xl/_rels/workbook.xml.rels",
    "_rels/.rels",
];

pub fn check(input: &[u8]) {
    crate::table::check_labelled(&zipped(input));
}

/// The workbook that `input` stands for.
pub fn zipped(input: &[u8]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    for (name, xml) in PARTS.into_iter().zip(String::from_utf8_lossy(input).split("\n\n")) {
        archive.start_file(name, options).unwrap();
        archive.write_all(xml.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}
