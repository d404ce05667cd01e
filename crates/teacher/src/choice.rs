//! Which teacher suits a user's queries. Language detectors are unreliable on a few keywords, so
//! this counts the queries that give their language away.

pub const ENGLISH_TEACHER: &str = "sentence-transformers/all-MiniLM-L6-v2";
pub const MULTILINGUAL_TEACHER: &str =
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2";

const SAMPLE_SIZE: usize = 4000;
/// Steps of a large prime visit rows evenly, even if languages are sorted or alternate.
const SAMPLE_STRIDE: u64 = 2_654_435_761;

/// Names and loan words make under 1% of an English data set look foreign. Of a German one, 86% do.
const FOREIGN_SHARE: f64 = 0.04;
/// Even English keyword queries have several times this share. With less, the data is in a language
/// that `FOREIGN_WORDS` lacks.
const ENGLISH_SHARE: f64 = 0.03;
/// Fewer queries may lack every one of `ENGLISH_WORDS` by chance.
const ENOUGH_TO_EXPECT_ENGLISH: f64 = 200.0;

const ENGLISH_WORDS: &str =
    "about and are can for from how my of please that the this what when where who with you";

/// Frequent words that need no accent and are rare in English. By line: German, French, Spanish,
/// Italian and Portuguese, Dutch and the Nordic languages, and then Polish, Turkish and Indonesian.
const FOREIGN_WORDS: &str = "\
    aber auf bitte das dem der ein eine einen gibt heute ich ist kann mein meine meinen mich mir \
    nicht und welche wie wo zu zum \
    avec dans je les moi pas quel quelle sur une vous \
    como cual donde esta por puedo que quiero una \
    che della il meu mio nao sono uma \
    een het hva hvad ik ikke jag jeg mijn niet och \
    czy jak jest nie bir apa saya untuk yang";

/// The English teacher is better at English and half the work, but knows nothing else.
pub fn default_teacher<'a>(queries: impl Iterator<Item = &'a str>) -> &'static str {
    let queries: Vec<&str> = queries.collect();
    let sample: Vec<String> = (0..queries.len().min(SAMPLE_SIZE) as u64)
        .map(|step| queries[(step * SAMPLE_STRIDE % queries.len() as u64) as usize].to_lowercase())
        .collect();
    let count = |test: fn(&str) -> bool| sample.iter().filter(|query| test(query)).count() as f64;
    let size = sample.len() as f64;

    let has_foreign = count(looks_foreign) > FOREIGN_SHARE * size;
    let lacks_english =
        size >= ENOUGH_TO_EXPECT_ENGLISH && count(looks_english) < ENGLISH_SHARE * size;
    if has_foreign || lacks_english { MULTILINGUAL_TEACHER } else { ENGLISH_TEACHER }
}

fn looks_english(query: &str) -> bool {
    has_any(query, ENGLISH_WORDS)
}

/// In "what is the crème in the café", English words outweigh the accents.
fn looks_foreign(query: &str) -> bool {
    let has_other_letters =
        query.chars().any(|letter| letter.is_alphabetic() && !letter.is_ascii());
    (has_other_letters || has_any(query, FOREIGN_WORDS)) && !looks_english(query)
}

fn has_any(query: &str, words: &str) -> bool {
    query
        .split(|letter: char| !letter.is_alphanumeric())
        .any(|word| words.split(' ').any(|listed| listed == word))
}
