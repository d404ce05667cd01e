//! Seeded properties: what is written at random, in each form, reads back as it was.

use std::collections::BTreeMap;

use intent_data::{
    CorpusKind, LabelledQueries, read_lexicon, read_rules, read_tagged, read_taxonomy, read_vectors,
};
use parquet::data_type::{ByteArray, ByteArrayType};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use crate::files::{gzip, labelled, read, utf16};

/// A header, and then the rows.
type Table = [[String; 2]];

const PIECES: [&str; 12] =
    ["time", "köln", "几点", "x y", "\"", ",", ";", "'", "\\", "<&>", "{", "#"];

fn cases() -> impl Iterator<Item = ChaCha8Rng> {
    (0..40).map(ChaCha8Rng::seed_from_u64)
}

fn text(random: &mut impl Rng) -> String {
    (0..random.random_range(1..5)).map(|_| *PIECES.choose(random).unwrap()).collect()
}

fn name(random: &mut impl Rng) -> String {
    (*["a", "top_up", "意图", "é", "7", "x,y"].choose(random).unwrap()).into()
}

fn table(header: [&str; 2], random: &mut impl Rng) -> Vec<[String; 2]> {
    let rows = (0..random.random_range(1..12)).map(|_| [text(random), name(random)]);
    [header.map(String::from)].into_iter().chain(rows).collect()
}

fn in_every_form(table: &Table) -> Vec<Vec<u8>> {
    let objects =
        table[1..].iter().map(|row| json!({ &table[0][0]: row[0], &table[0][1]: row[1] }));
    let lines = String::from_iter(objects.clone().map(|object| format!("{object}\n")));
    let array = format!("{:#}", Value::from_iter(objects));
    let texts = [",", ";", "\t"].map(|separator| delimited(table, separator));
    let saved = texts
        .into_iter()
        .chain([lines, array])
        .flat_map(|text| [utf16(&text.replace('\n', "\r\n")), gzip(&text), text.into_bytes()]);
    saved.chain([workbook(table), parquet(table)]).collect()
}

/// Quotes a cell only where it must, as spreadsheets do.
fn delimited(table: &Table, separator: &str) -> String {
    let cell = |text: &String| match text.contains('"') || text.contains(separator) {
        true => format!("\"{}\"", text.replace('"', "\"\"")),
        false => text.clone(),
    };
    table.iter().map(|row| row.each_ref().map(cell).join(separator) + "\n").collect()
}

fn workbook(table: &Table) -> Vec<u8> {
    let mut workbook = rust_xlsxwriter::Workbook::new();
    workbook.add_worksheet().write_row_matrix(0, 0, table).unwrap();
    workbook.save_to_buffer().unwrap()
}

fn parquet(table: &Table) -> Vec<u8> {
    let columns = table[0].each_ref().map(|name| format!("required binary {name} (UTF8);"));
    let schema = parse_message_type(&format!("message rows {{ {} }}", columns.concat())).unwrap();
    let mut file =
        SerializedFileWriter::new(Vec::new(), schema.into(), Default::default()).unwrap();
    let mut group = file.next_row_group().unwrap();
    for index in 0..2 {
        let cells = Vec::from_iter(table[1..].iter().map(|row| ByteArray::from(&*row[index])));
        let mut column = group.next_column().unwrap().unwrap();
        column.typed::<ByteArrayType>().write_batch(&cells, None, None).unwrap();
        column.close().unwrap();
    }
    group.close().unwrap();
    file.into_inner().unwrap()
}

fn pairs(table: &Table) -> impl Iterator<Item = (String, String)> {
    table[1..].iter().cloned().map(Into::into)
}

#[test]
fn labelled_queries() {
    for mut random in cases() {
        let table = table(["text", "label"], &mut random);
        let expected =
            LabelledQueries::from_rows(pairs(&table).map(|(text, label)| (text, [label])));
        let fasttext = pairs(&table).map(|(text, label)| format!("__label__{label} {text}\n"));
        for file in in_every_form(&table).into_iter().chain([String::from_iter(fasttext).into()]) {
            assert_eq!(labelled(file).as_ref(), Ok(&expected));
        }
    }
}

#[test]
fn lexicons_rules_and_taxonomies() {
    for mut random in cases().take(10) {
        let terms = table(["term", "type"], &mut random);
        for file in in_every_form(&terms) {
            assert_eq!(read(file, read_lexicon).unwrap().value, Vec::from_iter(pairs(&terms)));
        }
        let rules = table(["pattern", "label"], &mut random);
        for file in in_every_form(&rules) {
            let found = read(file, read_rules).unwrap().value.into_iter();
            assert!(found.map(|rule| (rule.pattern, rule.label)).eq(pairs(&rules)), "{rules:?}");
        }
        let mut parents = table(["intent", "parent"], &mut random);
        parents.iter_mut().zip(0..).skip(1).for_each(|(row, at)| row[0] += &at.to_string());
        for file in in_every_form(&parents) {
            assert_eq!(read(file, read_taxonomy).unwrap().value, pairs(&parents).collect());
        }
    }
}

#[test]
fn vectors_to_the_last_bit() {
    for mut random in cases() {
        let dimension = random.random_range(4..20);
        let mut rows = BTreeMap::<_, Vec<f32>>::new();
        for _ in 0..random.random_range(1..12) {
            let word = text(&mut random).replace(' ', "");
            let values = (&mut random).random_iter().map(f32::from_bits).filter(|n| n.is_finite());
            rows.insert(word, values.take(dimension).collect());
        }
        let header = format!("{} {dimension}\n", rows.len());
        let (mut glove, mut binary) = (String::new(), header.clone().into_bytes());
        for (word, values) in &rows {
            glove +=
                &format!("{word}{}\n", String::from_iter(values.iter().map(|n| format!(" {n:e}"))));
            binary.extend(
                format!("{word} ").bytes().chain(values.iter().flat_map(|n| n.to_le_bytes())),
            );
        }
        for file in [utf16(&glove), (header + &glove).into(), gzip(&binary), binary] {
            let vectors = read(file, |path| read_vectors(path, |_| true)).unwrap();
            assert_eq!(vectors.words(), Vec::from_iter(rows.keys()));
            assert!(rows.iter().all(|(word, values)| vectors.get(word) == Some(values)));
        }
    }
}

#[test]
fn entities_in_every_scheme() {
    // The prefixes of a whole entity, and of the first, a middle and the last token of one.
    let schemes = [["B", "B", "I", "I"], ["S", "B", "I", "E"], ["U", "B", "I", "L"]];
    for mut random in cases() {
        let (mut sentences, mut files) = (Vec::new(), [const { String::new() }; 3]);
        for _ in 0..random.random_range(1..5) {
            let mut sentence = vec![("in".to_owned(), "O".to_owned())];
            files.iter_mut().for_each(|file| *file += "\nin\tO\n");
            for _ in 0..random.random_range(0..4) {
                let (entity, length) = (name(&mut random), random.random_range(1..4));
                let places = [&[0][..], &[1, 3], &[1, 2, 3]][length - 1];
                for &place in places {
                    let (token, tag) = (text(&mut random), |scheme: [&str; 4]| {
                        format!("{}-{entity}", scheme[place])
                    });
                    for (file, scheme) in files.iter_mut().zip(schemes) {
                        *file += &format!("{token}\t{}\n", tag(scheme));
                    }
                    sentence.push((token, tag(schemes[0])));
                }
            }
            sentences.push(sentence);
        }
        for file in files {
            let corpus = read(&file, read_tagged).unwrap();
            assert_eq!(
                (corpus.kind, &corpus.sentences),
                (CorpusKind::Entity, &sentences),
                "{file}"
            );
        }
    }
}
