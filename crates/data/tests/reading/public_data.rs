//! The readers on public data sets, as published.

use std::fs;
use std::path::{Path, PathBuf};

use intent_data::{
    CorpusKind, LabelMode, LabelledQueries, ReadOptions, label_mode, read_labelled, read_lexicon,
    read_tagged, read_taxonomy, read_vectors,
};

fn shared(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data").join(path)
}

fn labelled(path: PathBuf) -> LabelledQueries {
    read_labelled(&[path], &ReadOptions::default()).unwrap()
}

/// One query of KUAKE-QIC is quoted as a spreadsheet would have quoted it.
fn unquoted(text: &str) -> String {
    match text.strip_prefix('"').and_then(|text| text.strip_suffix('"')) {
        Some(inside) if inside.contains("\"\"") => inside.replace("\"\"", "\""),
        _ => text.to_owned(),
    }
}

#[test]
#[ignore = "needs ../shared/data"]
fn every_labelled_file_is_read_line_for_line_in_the_right_mode() {
    let folders = fs::read_dir(shared(""))
        .unwrap()
        .filter_map(|folder| fs::read_dir(folder.unwrap().path()).ok());
    let mut files = 0;
    for path in folders.flatten().map(|file| file.unwrap().path()) {
        let content = fs::read_to_string(&path).unwrap_or_default();
        let Some(lines) = content.strip_prefix("text\tlabel\n") else { continue };
        let rows = lines.lines().map(|line| line.split_once('\t').unwrap());
        let expected = LabelledQueries::from_rows(
            rows.map(|(text, labels)| (unquoted(text), labels.split_terminator('|'))),
        );

        let data = labelled(path.clone());
        assert!(data == expected, "{path:?}");
        assert_eq!(
            label_mode(&data, false).unwrap() == LabelMode::Multi,
            path.to_string_lossy().contains("nlupp"),
            "{path:?}"
        );
        files += 1;
    }
    assert!(files >= 30);
}

#[test]
#[ignore = "needs ../shared/data"]
fn banking77_as_published_equals_its_clean_copy() {
    for part in ["train", "test"] {
        let published = labelled(shared(&format!("banking77/raw/{part}.csv")));
        assert!(published == labelled(shared(&format!("banking77/{part}.tsv"))), "{part}");
    }
}

#[test]
#[ignore = "needs ../shared/data"]
fn lexicons_taxonomies_and_corpora_are_read_whole() {
    assert_eq!(read_lexicon(&shared("medkg-lexicon/lexicon.tsv")).unwrap().value.len(), 26_910);
    let taxonomy = read_taxonomy(&shared("clinc150/domains.tsv")).unwrap().value;
    assert_eq!((taxonomy.len(), taxonomy["routing"].as_str()), (150, "banking"));
    for (path, kind, sentences) in [
        ("ud-english-ewt/test.conllu", CorpusKind::PartOfSpeech, 2077),
        ("massive-en/entities-train.conll", CorpusKind::Entity, 11_514),
    ] {
        let corpus = read_tagged(&shared(path)).unwrap();
        assert_eq!((corpus.kind, corpus.sentences.len()), (kind, sentences));
    }
}

#[test]
#[ignore = "needs ../shared/data"]
fn published_vector_files_are_read() {
    for (file, word, dimension, first_value) in [
        ("test_glove.txt", "the", 50, 0.418),
        ("EN.1-10.cbow1_wind5_hs0_neg10_size300_smpl1e-05.txt", "one", 300, -0.016_713),
        ("euclidean_vectors.bin", "the", 10, 0.421_453),
        ("lee_fasttext.vec", "the", 10, -0.659_92),
        ("crime-and-punishment.vec", "и", 5, -0.111_89),
    ] {
        let vectors =
            read_vectors(&shared("vector-samples").join(file), |wanted| wanted == word).unwrap();
        assert_eq!((vectors.len(), vectors.dimension()), (1, dimension), "{file}");
        assert!((vectors.get(word).unwrap()[0] - first_value).abs() < 1e-5, "{file}");
    }
}
