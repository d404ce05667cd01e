use intent_data::WordVectors;
use intent_word2vec::{Corpus, Settings, Word2VecError, train};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

const TOPICS: [char; 4] = ['a', 'b', 'c', 'd'];

/// Runs of 20 words such as `c7`, each run from one topic.
fn runs() -> Vec<Vec<String>> {
    let mut random = SmallRng::seed_from_u64(0);
    let run = |topic| (0..20).map(|_| format!("{topic}{}", random.random_range(0..10))).collect();
    TOPICS.into_iter().cycle().take(400).map(run).collect()
}

fn settings() -> Settings {
    Settings { epochs: Some(3), sample: 0.0, ..Settings::default() }
}

fn cosine(vectors: &WordVectors, a: &str, b: &str) -> f32 {
    let [a, b] = [a, b].map(|word| vectors.get(word).unwrap());
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
    dot(a, b) / (dot(a, a) * dot(b, b)).sqrt()
}

fn assert_topics_are_apart(corpus: &Corpus, settings: &Settings) {
    let vectors = train(corpus, settings, |_| {}).unwrap();
    assert_eq!((vectors.len(), vectors.dimension()), (40, settings.dimension));
    for word in vectors.words() {
        let (own, others): (Vec<_>, Vec<_>) =
            vectors.words().into_iter().partition(|other| other[..1] == word[..1]);
        let cosine = |other| cosine(&vectors, word, other);
        let farthest_own = own.into_iter().map(cosine).fold(1.0, f32::min);
        let nearest_other = others.into_iter().map(cosine).fold(-1.0, f32::max);
        assert!(farthest_own > nearest_other + 0.1, "{word} with {settings:?}");
    }
}

#[test]
fn words_of_one_topic_end_up_together() {
    let corpus = Corpus::from_iter(runs());
    assert_topics_are_apart(&corpus, &settings());
    assert_topics_are_apart(&corpus, &Settings { threads: 3, ..settings() });
    assert_topics_are_apart(&corpus, &Settings { dimension: 17, negatives: 2, ..settings() });
    assert_topics_are_apart(&corpus, &Settings { window: 40, negatives: 13, ..settings() });
    assert_topics_are_apart(&corpus, &Settings { sample: 1e-3, epochs: None, ..settings() });
}

#[test]
fn one_endless_sentence_is_learnt_to_its_end() {
    let mut runs = runs();
    runs.sort();
    assert_topics_are_apart(&Corpus::from_iter([runs.concat()]), &settings());
}

#[test]
fn the_seed_decides_the_vectors_on_one_thread() {
    let vector = |seed| {
        let vectors = train(&Corpus::from_iter(runs()), &Settings { seed, ..settings() }, |_| {});
        vectors.unwrap().get("a0").unwrap().to_vec()
    };
    assert_eq!(vector(1), vector(1));
    assert_ne!(vector(1), vector(2));
}

#[test]
fn rare_words_are_left_out_and_frequent_ones_come_first() {
    let corpus = Corpus::from_iter(["b a", "c a b", "a"].map(str::split_whitespace));
    let vectors = train(&corpus, &Settings { min_count: 2, ..settings() }, |_| {}).unwrap();
    assert_eq!(vectors.words(), ["a", "b"]);
}

#[test]
fn a_few_words_repeated_do_not_diverge() {
    let mut random = SmallRng::seed_from_u64(0);
    for (distinct, window) in [(1, 7), (2, 7), (2, 100), (10, 100), (300, 100)] {
        let corpus = Corpus::from_iter([(0..5000)
            .map(|_| random.random_range(0..distinct))
            .map(|word| format!("w{word}"))]);
        let vectors = train(&corpus, &Settings { window, ..settings() }, |_| {}).unwrap();
        assert_eq!(vectors.len(), distinct);
        assert!(vectors.get("w0").unwrap().iter().all(|value| value.abs() < 5.0));
    }
}

#[test]
fn a_corpus_without_a_pair_of_words_is_refused() {
    for sentences in [&[][..], &[""], &["a"; 9], &["a b c"]] {
        let corpus = Corpus::from_iter(sentences.iter().map(|text| text.split_whitespace()));
        let result = train(&corpus, &settings(), |_| {});
        assert!(matches!(result, Err(Word2VecError::NothingToLearn { .. })), "{sentences:?}");
    }
}

#[test]
fn divergence_is_an_error() {
    let settings = Settings { learning_rate: 1.0, ..settings() };
    let result = train(&Corpus::from_iter(runs()), &settings, |_| {});
    assert!(matches!(result, Err(Word2VecError::Diverged)));
}

#[test]
fn a_setting_out_of_range_is_named() {
    let error = Settings { window: 0, ..settings() }.check().unwrap_err();
    assert_eq!(error.to_string(), "the window must be from 1 to 100, but is 0");
    assert!(Settings { learning_rate: f32::NAN, ..settings() }.check().is_err());
}
