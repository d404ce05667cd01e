use intent_engine::{Engine, EngineOptions};
use intent_model::{Executor, Features, Labels, Manifest, Model, Precision};
use intent_text::Tokens;
use serde_json::json;

#[test]
fn once_warm_nothing_allocates_between_text_and_logits() {
    let network = json!({
        "word_dimension": 20,
        "layers": [
            {"type": "convolution", "widths": [2, 3], "filters": 10},
            {"type": "recurrent", "cell": "lstm", "units": 12, "bidirectional": true},
        ],
        "readouts": [{"layer": 0, "pooling": "mean"}, {"layer": 1, "pooling": "max"}, {"layer": 2, "pooling": "attention"}],
        "bag": {"word_ngrams": 2},
        "hidden": [{"units": 9, "activation": "sigmoid"}],
    });
    let labels = Labels { names: vec!["a".into(), "b".into()], ..Labels::default() };
    let mut manifest = Manifest::new(serde_json::from_value(network).unwrap(), labels);
    manifest.text.question_words = true;
    let model = Model::random(manifest, &["what time is it in paris"], 1).unwrap();

    for precision in Precision::ALL {
        let engine =
            Engine::new(&model, EngineOptions { precision, ..EngineOptions::for_model(&model) });
        let (mut tokens, mut features, mut answered) =
            (Tokens::default(), [Features::default()], 0);
        let mut answer_all = || {
            for query in ["What time is it in Parris?", "zzz", "paris time"] {
                model.encoder().pipeline().tokenize(query, &mut tokens);
                model.encoder().encode(&tokens, &mut features[0]);
                engine.run(&features, &mut |_| answered += 1).unwrap();
            }
        };
        // Some buffers swap roles, so each has had every size only after a second round.
        answer_all();
        answer_all();
        assert_eq!(allocation_counter::measure(answer_all).count_total, 0, "{precision}");
        assert_eq!(answered, 9);
    }
}
