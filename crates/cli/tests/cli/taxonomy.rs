//! `intent taxonomy`, mostly on questions about cars, since it must know no domain.

use serde_json::{Value, json};

use crate::folder::{Folder, csv, field};
use crate::real_data::folder_with_data;

const MINE: &str = "taxonomy questions.csv --lexicon terms.csv";
const CARS: [&str; 6] = ["Falcon", "Comet GT", "Zephyr", "Orion", "Lynx", "Vega"];
const PARTS: [&str; 4] = ["clutch", "brake pad", "radiator", "gearbox"];

fn folder() -> Folder {
    let mut rows = Vec::new();
    for car in CARS {
        rows.push((format!("What is the price of a {car}?"), "price"));
        rows.push((format!("What is the price of my {car}"), "price"));
        rows.push((format!("What is the fuel economy of the {car}?"), "economy"));
    }
    for part in PARTS {
        rows.push((format!("I have a {part}. How do I replace it?"), "repair"));
        rows.push((format!("Why is the {part} so noisy?"), "repair"));
        rows.push((format!("What is the price of a {part}?"), "part price"));
    }
    rows.push(("zebra crossings".into(), "other"));
    let terms = CARS.map(|car| format!("{car},car\n")).concat()
        + &PARTS.map(|part| format!("{part},part\n")).concat();
    let folder = Folder::new();
    folder.write("questions.csv", &csv(&rows));
    folder.write("terms.csv", &format!("term,type\n{terms}"));
    folder
}

fn text(folder: &Folder, name: &str) -> String {
    String::from_utf8(folder.read(name)).unwrap()
}

/// Each intent's name and size, in order of name.
fn intents(mined: &Value) -> Vec<String> {
    let intents = mined["intents"].as_array().unwrap().iter();
    let mut intents = Vec::from_iter(
        intents.map(|it| format!("{} {}", it["name"].as_str().unwrap(), it["size"])),
    );
    intents.sort();
    intents
}

#[test]
fn english_questions_become_pairs_of_concepts() {
    let folder = folder();
    let mined = folder.succeed(&format!("{MINE} --json")).json();
    assert_eq!(
        intents(&mined),
        ["car/fuel_economy 6", "car/price 12", "part/cause 4", "part/price 4", "part/replace 4"]
    );
    assert_eq!(mined["clusters"][0]["pattern"], "[what?] is the price of a [car]");
    assert_eq!([&mined["queries"], &mined["clustered_queries"]], [31, 30]);
    assert_eq!(mined, folder.succeed(&format!("{MINE} --json")).json());

    let printed = folder.succeed(MINE);
    assert!(printed.stdout.contains("<part, *>"), "{}", printed.stdout);
    printed.assert_prints("└─> fuel economy 6");
}

#[test]
fn counts_weigh_the_queries_and_labels_score_the_clusters() {
    let folder = folder();
    let rows = "text,label,count\nfix it,a,2\nfix it!,a,1\nfix this,b,1\nlone words,c,1\n";
    folder.write("questions.csv", rows);
    let printed = folder.succeed(MINE);
    printed.assert_prints("In a cluster 80.00%");
    printed.assert_prints("Purity 66.67%");
    printed.assert_says(0, "no query has a term of the lexicon");
}

#[test]
fn chinese_questions_do_too_and_repeats_count() {
    let folder = folder();
    folder.write("terms.csv", "term,type\n冰箱,家电\n空调,家电\n滤网,配件\n");
    let questions = "冰箱怎么清洗？\n请问空调如何清洗\n空调为什么漏水\n空调能换滤网吗\n";
    folder.write("log.txt", &questions.repeat(3));
    let mined = folder.succeed("taxonomy log.txt --lexicon terms.csv --json").json();
    assert_eq!(intents(&mined), ["家电/cause 3", "家电/清洗 6", "家电/配件 3"]);
    assert_eq!(mined.get("purity"), None);
}

#[test]
fn train_reads_the_taxonomy_and_the_export_as_they_are_or_edited() {
    let folder = folder();
    let answer = |query| {
        let reply = &folder.predict("--threshold 0", query)[0];
        json!([reply["intent"], reply["parent"]])
    };
    folder.succeed(&format!("{MINE} --out taxonomy.csv --export first.tsv"));
    folder.train("first.tsv --taxonomy taxonomy.csv");
    assert_eq!(answer("what is the fuel economy of the lynx"), json!(["car/fuel_economy", "car"]));

    let edited = text(&folder, "taxonomy.csv")
        .replace("\npart/cause,part,", "\nrepair,workshop,")
        .replace("\npart/replace,part,", "\nrepair,workshop,");
    let kept = edited.split_inclusive('\n').filter(|row| !row.starts_with("part/price"));
    folder.write("taxonomy.csv", &(String::from_iter(kept) + "added,car,,,,\n"));
    folder
        .succeed(&format!("{MINE} --edited taxonomy.csv --export second.csv"))
        .assert_says(0, "26 labelled queries");
    folder.train("second.csv --taxonomy taxonomy.csv");
    assert_eq!(answer("why is the clutch so noisy"), json!(["repair", "workshop"]));

    folder.write("other.csv", "intent,proposed\nsails,boat/sail\n");
    folder
        .run(&format!("{MINE} --edited other.csv --export third.csv"))
        .assert_says(1, "no edited intent was found again");
}

#[test]
fn a_long_question_can_be_exported_with_each_of_its_intents() {
    let folder = folder();
    let long = "Why is the clutch so noisy and how do I replace it";
    folder.write("questions.csv", &(text(&folder, "questions.csv") + long + ",repair\n"));
    folder.succeed(&format!("{MINE} --export one.csv"));
    folder.succeed(&format!("{MINE} --export all.csv --multi-label"));
    assert!(text(&folder, "one.csv").contains(&format!("{long},part/cause\n")));
    assert!(text(&folder, "all.csv").contains(&format!("{long},part/cause|part/replace\n")));
}

#[test]
fn general_text_decides_which_word_names_a_concept() {
    let folder = folder();
    folder.write("questions.csv", &format!("text\n{}", "what warranty for the tyres\n".repeat(3)));
    for (general, expected) in [("warranty 9\ntyres 1", "tyres"), ("Tyres are round.", "warranty")]
    {
        folder.write("general.txt", general);
        let mined = folder.succeed(&format!("{MINE} --general general.txt --json")).json();
        assert_eq!(mined["clusters"][0]["expected"], expected);
    }
    folder.write("general.txt", "新闻 5\n");
    folder.run(&format!("{MINE} --general general.txt")).assert_says(1, "no word of the queries");
}

#[test]
fn given_vectors_join_synonyms() {
    let folder = folder();
    folder.write("questions.csv", &format!("text\n{}", "price\ncost\ncolour\n".repeat(3)));
    folder.write("vectors.txt", "price 1 0.01 0\ncost 1 0 0\ncolour 0 0 1\n");
    let sizes = |flags| {
        let mined = folder.succeed(&format!("{MINE} --json {flags}")).json();
        json!(field(mined["clusters"].as_array().unwrap(), "size"))
    };
    assert_eq!([sizes(""), sizes("--vectors vectors.txt")], [json!([3, 3, 3]), json!([6, 3])]);
}

#[test]
fn a_concept_is_not_named_twice() {
    let folder = folder();
    folder
        .write("questions.csv", &format!("text\n{}", "when is the lynx delivery time\n".repeat(3)));
    let mined = folder.succeed(&format!("{MINE} --json")).json();
    assert_eq!(intents(&mined), ["car/delivery_time 3"]);
}

#[test]
fn a_tagger_replaces_the_guesses() {
    let folder = folder();
    folder.write("questions.csv", &format!("text\n{}", "how to park somewhere\n".repeat(3)));
    folder.write("tags.txt", &"how ADV\nto PART\npark VERB\nsomewhere ADV\n\n".repeat(5));
    folder.succeed("tagger tags.txt --out pos.json");
    let names = |flags| intents(&folder.succeed(&format!("{MINE} --json {flags}")).json());
    assert_eq!([names(""), names("--tagger pos.json")], [["any/somewhere 3"], ["any/park 3"]]);
}

#[test]
fn users_text_stays_text_everywhere() {
    let folder = folder();
    folder.write("terms.csv", "term,type\nlynx,=<b>|car\n");
    folder.write("log.txt", &"=2+2 <script> \x1b[2J lynx \"price\"\n".repeat(3));
    let files = "--out t.csv --export e.csv --report r.html --graph g.svg";
    let printed = folder.succeed(&format!("taxonomy log.txt --lexicon terms.csv {files}"));
    assert!(!printed.stdout.contains('\x1b'));
    for drawn in ["r.html", "g.svg"].map(|name| text(&folder, name)) {
        assert!(drawn.contains("=&#60;b&#62;/car") && !drawn.contains("<b>"), "{drawn}");
    }
    assert!(text(&folder, "r.html").contains("<bdi>=2+2 &#60;script&#62;"));
    assert!(text(&folder, "t.csv").contains("\n =<b>/car/"));
    assert!(text(&folder, "e.csv").contains("\n\" =2+2 <script>  [2J lynx \"\"price\"\"\", =<b>"));
}

#[test]
fn no_output_destroys_a_file() {
    let folder = folder();
    folder.write("edited.csv", "mine");
    for (flags, message) in [
        ("--out edited.csv", "may hold edits"),
        ("--export edited.csv", "may hold edits"),
        ("--report terms.csv", "is also an input"),
        ("--report edited.csv", "not an HTML page"),
        ("--graph edited.csv", "ends in .svg"),
        ("--out a.csv --export ./a.csv", "two outputs"),
        ("--out missing/a.csv", "cannot write missing/a.csv"),
        ("--out a.json", "end it in .csv or .tsv"),
    ] {
        folder.run(&format!("{MINE} {flags}")).assert_says(1, message);
    }
    assert_eq!(folder.read("edited.csv"), b"mine");
}

#[test]
fn a_log_too_varied_to_cluster_whole_is_sampled_and_loses_no_query() {
    let folder = folder();
    let name = |n: usize| {
        String::from_iter([n / 676, n / 26 % 26, n % 26].map(|at| char::from(b'a' + at as u8)))
    };
    let openings = ["what is the price of", "how to replace and repair"];
    folder.write(
        "log.txt",
        &String::from_iter((0..7000).map(|n| format!("{} zq{}\n", openings[n % 2], name(n)))),
    );
    let mined = folder.succeed("taxonomy log.txt --lexicon terms.csv --radius 0.1 --json").json();
    assert_eq!(field(mined["clusters"].as_array().unwrap(), "size"), [3500, 3500]);
}

#[test]
fn too_little_to_mine_is_said_plainly() {
    let folder = folder();
    let mine = |log, flags| {
        folder.write("log.txt", log);
        folder.run(&format!("taxonomy log.txt --lexicon terms.csv {flags}"))
    };
    mine("?!\n", "").assert_says(1, "no query has a word");
    mine("the\n", "--out t.csv").assert_says(1, "no intent was found");
    assert!(mine("one lynx\n", "--report r.html").stdout.contains("No cluster was found"));
    assert!(text(&folder, "r.html").contains("one lynx"));
}

#[test]
#[ignore = "needs ../shared/data"]
fn chinese_medical_questions_show_the_commonest_health_intents() {
    let files = "data/zh-medical-questions/queries.txt --lexicon data/medkg-lexicon/lexicon.tsv";
    let mined = folder_with_data().succeed(&format!("taxonomy {files} --json")).json();
    let names = field(&mined["intents"].as_array().unwrap()[..35], "name");
    // Treatment, medicine, cause, diet and symptom.
    for expected in ["治疗", "药", "cause", "food", "症状"] {
        assert!(names.contains(&&json!(format!("disease/{expected}"))), "{expected}: {names:?}");
    }
}

#[test]
#[ignore = "needs ../shared/data"]
fn medquad_clusters_match_its_question_types() {
    let files = "data/medquad/test.tsv --lexicon data/medquad/lexicon.tsv";
    let mined = folder_with_data().succeed(&format!("taxonomy {files} --json")).json();
    let figure = |name| mined[name].as_f64().unwrap();
    assert!(figure("purity") > 0.95 && figure("nmi") > 0.85, "{}", figure("purity"));
    assert!(figure("clustered_queries") > 0.8 * figure("queries"));
}
