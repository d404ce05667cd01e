use intent_model::Model;

use crate::folder::{Folder, csv, field, three_intents};

#[test]
fn by_default_gibberish_is_refused_and_real_queries_are_answered() {
    let folder = Folder::new();
    folder.succeed("train data.csv --epochs 40 --threads 1 --out model");
    assert_eq!(
        field(&folder.predict("", "xkcdqz\nasdfgh jkljkl\nq7z9w2"), "reason"),
        ["unsure"; 3]
    );
    assert_eq!(
        field(&folder.predict("", "time in lisbon\nwether in rome"), "intent"),
        ["time", "weather"]
    );
    assert_eq!(folder.predict("--threshold 0", "xkcdqz")[0]["reason"], "model");
}

#[test]
fn a_wanted_precision_is_met_on_the_validation_rows() {
    let folder = Folder::new();
    // The last rows name only a place, so the model can but guess at them.
    let mut rows = three_intents();
    rows.extend(
        "paris rome oslo lima cairo tokyo".split(' ').map(|place| (format!("in {place}"), "music")),
    );
    folder.write("valid.csv", &csv(&rows));
    let precision = |flags: &str| {
        folder.train(&format!("data.csv --valid valid.csv {flags}"));
        folder.succeed("eval model valid.csv --json").json()["abstention"]["precision_when_answering"]
            .as_f64()
            .unwrap()
    };
    assert!(precision("--threshold 0") < 0.99);
    let temperature =
        Model::read(&folder.path("model")).unwrap().manifest().calibration.temperature;
    let inspected = folder.succeed("inspect model");
    inspected.assert_prints("Threshold 0.000");
    inspected.assert_prints(&format!("Calibration temperature {temperature:.2}"));
    assert!(precision("--precision 0.99") >= 0.99);
    folder
        .run("train data.csv --arch small.toml --precision 0.9 --out model")
        .assert_says(1, "at least 20 validation rows");
}
