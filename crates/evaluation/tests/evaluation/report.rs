use intent_evaluation::{Conditions, Report, Subject};
use intent_model::{EpochRecord, Head, Manifest};

use crate::scripted::{Case, classifier, data, manifest, taxonomy};

const CASES: [Case<'_, 2>; 6] = [
    ("right", "a", [0.9, 0.1]),
    ("mildly wrong", "a", [0.4, 0.6]),
    ("badly wrong", "a", [0.05, 0.95]),
    ("badly wrong", "a", [0.05, 0.95]),
    ("the other way round", "b", [0.7, 0.3]),
    ("unheard words", "new", [0.99, 0.01]),
];

fn page<const LABELS: usize>(manifest: Manifest, cases: &[Case<'_, LABELS>]) -> String {
    let (classifier, data) = (classifier(manifest, cases), data(cases));
    Report::new(&classifier, &data, &Conditions::default(), Subject::default()).unwrap().to_string()
}

fn single_label_page() -> String {
    page(manifest(Head::Softmax, &["a", "b"]), &CASES)
}

/// The text of each row below the heading of a section's table.
fn rows(page: &str, id: &str) -> Vec<String> {
    let (_, section) = page.split_once(&format!("<section id=\"{id}\">")).unwrap();
    let (table, _) = section.split_once("</table>").unwrap();
    let text = |row: &str| {
        let between_tags = row.split('<').filter_map(|part| Some(part.split_once('>')?.1));
        between_tags.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
    };
    table.split("<tr>").skip(2).map(text).collect()
}

#[test]
fn the_commonest_confusion_comes_first_with_an_example() {
    assert_eq!(
        rows(&single_label_page(), "confusions"),
        ["3 a b mildly wrong", "1 b a the other way round", "1 new a unheard words"]
    );
}

#[test]
fn the_worst_errors_are_the_surest_without_repeats_or_unseen_labels() {
    assert_eq!(
        rows(&single_label_page(), "errors"),
        [
            "badly wrong the data, row 3 a 5.0% b 95.0%",
            "the other way round the data, row 5 b 30.0% a 70.0%",
            "mildly wrong the data, row 2 a 40.0% b 60.0%",
        ]
    );
}

#[test]
fn a_multi_label_error_may_only_miss_a_label_or_only_add_one() {
    let cases = [("added", "a", [0.9, 0.6]), ("missed", "b", [0.1, 0.2])];
    let page = page(manifest(Head::Sigmoid, &["a", "b"]), &cases);
    assert_eq!(rows(&page, "confusions"), ["1 no label b added", "1 b no label missed"]);
    assert_eq!(rows(&page, "errors")[0], "missed the data, row 2 b 20.0% no label");
}

#[test]
fn accuracy_is_sliced_by_length_and_by_unknown_words() {
    let page = single_label_page();
    assert_eq!(rows(&page, "length"), ["1–2 5 20.0%", "3–4 1 0.0%"]);
    assert_eq!(rows(&page, "unknown"), ["0 5 20.0%", "2 1 0.0%"]);
}

#[test]
fn a_taxonomy_adds_the_parents() {
    let mut manifest = manifest(Head::Softmax, &["a", "b"]);
    manifest.labels.taxonomy = taxonomy(&["all"], &[0, 0]);
    assert_eq!(rows(&page(manifest, &CASES[..5]), "parents"), ["all 5 5 100.0% 100.0% 100.0%"]);
    assert!(!single_label_page().contains("id=\"parents\""));
}

#[test]
fn learning_curves_draw_what_the_record_holds() {
    let mut manifest = manifest(Head::Softmax, &["a", "b"]);
    let epoch = |training_loss| EpochRecord {
        training_loss,
        validation_loss: None,
        validation_accuracy: None,
    };
    manifest.training.epochs = vec![epoch(2.5), epoch(0.5), epoch(0.0), epoch(1.0)];
    let page = page(manifest, &CASES);
    assert_eq!(page.matches("<g class=\"validation").count(), 0);
    assert!(page.contains(r#"points="12.50,0.00 37.50,80.00 62.50,100.00 87.50,60.00 ""#));
    assert!(!single_label_page().contains("Learning curves"));
}

#[test]
fn reliability_and_precision_are_plotted_with_the_threshold_marked() {
    let mut manifest = manifest(Head::Softmax, &["a", "b"]);
    manifest.calibration.thresholds = vec![0.7, 0.7];
    let page = page(manifest, &CASES[..2]);
    assert!(page.contains("<dt>Calibration error<dd>35.0%"));
    assert!(page.contains(r#"points="60.00,100.00 90.00,0.00 ""#));
    let mark = r#"r="5"><title>threshold 0.700: coverage 50.0%, precision 100.0%"#;
    assert!(page.contains(&format!(r#"cx="0.00%" cy="0.00%" {mark}"#)));
}

#[test]
fn markup_in_any_of_the_users_text_stays_text() {
    const MARKUP: &str = "</title></svg><script>alert(\"x\")</script>";
    // Enough labels to bring in the overview, which names them inside SVG.
    let names: [_; 25] = std::array::from_fn(|index| format!("{MARKUP}{index:02}"));
    let names = names.each_ref().map(String::as_str);
    let truths = names.iter().chain([&MARKUP]);
    let cases: Vec<_> = truths.map(|&label| (MARKUP, label, [0.04; 25])).collect();
    let mut manifest = manifest(Head::Softmax, &names);
    manifest.labels.taxonomy = taxonomy(&[MARKUP], &[0; 25]);
    manifest.training.architecture = MARKUP.into();
    let subject =
        Subject { model: MARKUP.into(), data: MARKUP.into(), warnings: vec![MARKUP.into()] };

    let (classifier, data) = (classifier(manifest, &cases), data(&cases));
    let page =
        Report::new(&classifier, &data, &Conditions::default(), subject).unwrap().to_string();
    assert!(!page.contains("<script"));
    assert!(page.contains("\"1\"><title>&#60;/title&#62;&#60;/svg&#62;&#60;script&#62;"));
}

#[test]
fn the_page_refers_to_nothing_outside_itself() {
    let page = single_label_page();
    for reference in ["src=", "href=", "url(", "@import", "://"] {
        assert!(!page.contains(reference), "{reference}");
    }
}
