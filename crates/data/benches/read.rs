//! Times reading a million labelled rows in each form, and reports peak memory.
//!
//! `cargo bench -p intent-data --bench read [-- ROWS]`. Each form is read by a child process, so
//! that its peak memory is its own.

use std::error::Error;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::Instant;

use intent_data::{ReadOptions, read_labelled};
use parquet::basic::Compression;
use parquet::data_type::{ByteArray, ByteArrayType};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

/// A text and its label.
type Row = [String; 2];

type Writer = fn(&Path, &[Row]) -> Result;

const FORMS: [(&str, Writer); 6] = [
    ("tsv", |path, rows| write_lines(path, "text\tlabel\n", rows, |row| row.join("\t"))),
    ("csv", |path, rows| {
        write_lines(path, "text,label\n", rows, |[text, label]| format!("\"{text}\",{label}"))
    }),
    ("jsonl", |path, rows| {
        write_lines(path, "", rows, |[text, label]| {
            format!(r#"{{"text":"{text}","label":"{label}"}}"#)
        })
    }),
    ("fasttext", |path, rows| {
        write_lines(path, "", rows, |[text, label]| format!("__label__{label} {text}"))
    }),
    ("parquet", write_parquet),
    ("xlsx", write_workbook),
];

fn main() -> Result {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["--read", path] => measure(path.into()),
        ["--bench"] => compare_forms(1_000_000),
        [rows, "--bench"] => compare_forms(rows.parse()?),
        // `cargo test --all-targets` runs benchmarks too, without `--bench`.
        _ => Ok(()),
    }
}

fn compare_forms(count: usize) -> Result {
    let rows = generate(count);
    let text_bytes: usize = rows.iter().map(|[text, _]| text.len()).sum();
    println!("{count} rows, {:.0} MB of text", text_bytes as f64 / 1e6);
    println!("{:<10}{:>9}{:>9}{:>9}{:>9}", "form", "rows", "file MB", "seconds", "peak MB");
    let folder = tempfile::tempdir()?;
    for (form, write) in FORMS {
        let path = folder.path().join(form);
        write(&path, &rows)?;
        if !Command::new(std::env::current_exe()?).arg("--read").arg(&path).status()?.success() {
            return Err(format!("reading {form} failed").into());
        }
        fs::remove_file(path)?;
    }
    Ok(())
}

fn measure(path: PathBuf) -> Result {
    let form = path.file_name().unwrap_or_default().display().to_string();
    let file_megabytes = fs::metadata(&path)?.len() as f64 / 1e6;
    let start = Instant::now();
    let rows = read_labelled(&[path], &ReadOptions::default())?.len();
    let seconds = start.elapsed().as_secs_f64();
    let peak = peak_megabytes().map_or("?".to_owned(), |peak| format!("{peak:.0}"));
    println!("{form:<10}{rows:>9}{file_megabytes:>9.0}{seconds:>9.2}{peak:>9}");
    Ok(())
}

/// Peak resident memory, which only Linux reports in this way.
fn peak_megabytes() -> Option<f64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes = status.split_once("VmHWM:")?.1.split_whitespace().next()?;
    Some(kibibytes.parse::<f64>().ok()? * 1024.0 / 1e6)
}

/// Queries of 3 to 11 words from a vocabulary of 30,000, under 150 labels.
fn generate(count: usize) -> Vec<Row> {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let vocabulary: Vec<String> = (0..30_000)
        .map(|_| (0..rng.random_range(2..9)).map(|_| rng.random_range('a'..='z')).collect())
        .collect();
    let row = |_| {
        let words: Vec<_> = (0..rng.random_range(3..12))
            .map(|_| &*vocabulary[rng.random_range(0..vocabulary.len())])
            .collect();
        [words.join(" "), format!("intent_{}", rng.random_range(0..150))]
    };
    (0..count).map(row).collect()
}

fn write_lines(path: &Path, header: &str, rows: &[Row], line: fn(&Row) -> String) -> Result {
    let mut file = BufWriter::new(File::create(path)?);
    file.write_all(header.as_bytes())?;
    rows.iter().try_for_each(|row| writeln!(file, "{}", line(row)))?;
    Ok(file.flush()?)
}

fn write_parquet(path: &Path, rows: &[Row]) -> Result {
    let schema = parse_message_type(
        "message rows { required binary text (UTF8); required binary label (UTF8); }",
    )?;
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
    let mut file =
        SerializedFileWriter::new(File::create(path)?, Arc::new(schema), Arc::new(properties))?;
    let mut group = file.next_row_group()?;
    for index in 0..2 {
        let values: Vec<ByteArray> = rows.iter().map(|row| row[index].as_str().into()).collect();
        let mut column = group.next_column()?.ok_or("the schema has two columns")?;
        column.typed::<ByteArrayType>().write_batch(&values, None, None)?;
        column.close()?;
    }
    group.close()?;
    file.close()?;
    Ok(())
}

fn write_workbook(path: &Path, rows: &[Row]) -> Result {
    let mut workbook = rust_xlsxwriter::Workbook::new();
    workbook.add_worksheet().write_row(0, 0, ["text", "label"])?.write_row_matrix(1, 0, rows)?;
    Ok(workbook.save(path)?)
}
