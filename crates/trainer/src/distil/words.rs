//! The student's words, as the teacher understands each one alone.

use foldhash::HashSet;
use intent_data::WordVectors;
use intent_teacher::Teacher;
use intent_text::{Pipeline, Segmentation, TextSettings, Tokens, is_written_without_spaces};
use intent_torch::{to_vec, unit_rows};
use tch::{Device, Kind, TchError, Tensor};

use crate::TrainError;
use crate::prepare::{count, is_common};

/// The most words taken from the teacher's vocabulary, and from the user's queries.
const MAX_TEACHER_WORDS: usize = 24_000;
const MAX_QUERY_WORDS: usize = 30_000;

const VECTOR_LENGTH: f64 = 4.0;

pub struct Lexis {
    /// Those of the queries, most frequent first, then the teacher's others.
    pub words: Vec<String>,
    /// How many of `words` are from the queries.
    pub query_words: usize,
    /// Each query's words. Chinese is in words even for a student that reads characters, since
    /// changing one character of a word seldom leaves any sense.
    pub queries: Vec<Vec<String>>,
    /// Whether each word is one token to the student, and cannot be private.
    gets_a_row: Vec<bool>,
}

impl Lexis {
    pub fn new(
        teacher: &Teacher,
        text: &TextSettings,
        queries: &[String],
        min_count: u32,
    ) -> Result<Self, TrainError> {
        let by_token = text.without_tags();
        let by_word = TextSettings { segmentation: Segmentation::ChineseWords, ..by_token.clone() };
        let [token_counts, word_counts] =
            [&by_token, &by_word].map(|text| count(text, 0, queries.iter().map(String::as_str)));
        let (token_counts, word_counts) = (token_counts?, word_counts?);
        let (by_token, by_word) = (Pipeline::new(&by_token)?, Pipeline::new(&by_word)?);
        let [in_words, in_tokens] = [&word_counts, &token_counts].map(|counts| {
            let commonest = counts.words_by_frequency().into_iter().take(MAX_QUERY_WORDS);
            Vec::from_iter(commonest.map(|(word, _)| word))
        });
        let known = teacher_words(teacher, &by_word, &in_words);

        let mut listed = HashSet::default();
        let all =
            in_words.iter().chain(&in_tokens).copied().chain(known.iter().map(String::as_str));
        let words = Vec::from_iter(all.filter(|&word| listed.insert(word)).map(String::from));
        let known = HashSet::from_iter(&known);
        let gets_a_row = |word: &String| {
            let rows = token_counts.words.get(word).map_or(0, |count| count.rows);
            (is_common(word, rows, min_count) || known.contains(word))
                && split(&by_token, word).len() == 1
        };
        let queries = queries.iter().map(|query| split(&by_word, query));
        Ok(Self {
            query_words: in_words.len(),
            queries: queries.filter(|words| !words.is_empty()).collect(),
            gets_a_row: words.iter().map(gets_a_row).collect(),
            words,
        })
    }

    /// For each word of the queries, the `count` others nearest in meaning. `embeddings` has a
    /// row for each word.
    pub fn neighbours(
        &self,
        embeddings: &Tensor,
        count: usize,
    ) -> Result<Vec<Vec<usize>>, TchError> {
        let with_itself = (count + 1).min(self.words.len());
        let mut neighbours = Vec::new();
        let meanings = meanings(embeddings)?;
        for words in meanings.f_narrow(0, 0, self.query_words as i64)?.f_split(512, 0)? {
            let similarities = words.f_linear::<Tensor>(&meanings, None)?;
            let nearest = similarities.f_topk(with_itself as i64, 1, true, true)?.1;
            let nearest = Vec::<i64>::try_from(nearest.f_reshape([-1])?)?;
            neighbours.extend(
                nearest
                    .chunks(with_itself)
                    .map(|row| row[1..].iter().map(|&word| word as usize).collect()),
            );
        }
        Ok(neighbours)
    }

    /// The embeddings' first `dimension` principal components, then zeros if there are too few.
    pub fn vectors(&self, embeddings: &Tensor, dimension: usize) -> Result<WordVectors, TchError> {
        let embeddings = meanings(embeddings)?.f_to_kind(Kind::Double)?;
        let (_, axes) = embeddings.f_tr()?.f_matmul(&embeddings)?.f_linalg_eigh("L")?;
        let kept = axes.size2()?.1.min(dimension as i64);
        let components = embeddings.f_matmul(&axes.f_flip(1)?.f_narrow(1, 0, kept)?)?;
        let padded = unit_rows(&components)?
            .f_mul_scalar(VECTOR_LENGTH)?
            .f_constant_pad_nd([0, dimension as i64 - kept])?;
        let values = to_vec(&padded.f_to_kind(Kind::Float)?)?;
        let rows = self.words.iter().zip(values.chunks(dimension.max(1))).zip(&self.gets_a_row);
        Ok(WordVectors::from_rows(
            dimension,
            rows.filter(|&(_, &is_kept)| is_kept).map(|((word, row), _)| (word.as_str(), row)),
        ))
    }
}

/// The teacher's commonest words in the script of `query_words`. A multilingual teacher's others
/// would only take up room.
fn teacher_words(teacher: &Teacher, pipeline: &Pipeline, query_words: &[&str]) -> Vec<String> {
    let unspaced = query_words.iter().filter(|word| word.starts_with(is_written_without_spaces));
    let is_unspaced = 2 * unspaced.count() > query_words.len();
    let alphabet: HashSet<char> =
        query_words.iter().flat_map(|word| word.chars()).chain('a'..='z').collect();
    let is_in_script = |letter| match is_unspaced {
        true => is_written_without_spaces(letter),
        false => alphabet.contains(&letter),
    };
    let mut listed = HashSet::default();
    (teacher.whole_words().iter())
        .filter_map(|word| <[String; 1]>::try_from(split(pipeline, word)).ok())
        .map(|[word]| word)
        .filter(|word| word.chars().all(is_in_script) && listed.insert(word.clone()))
        .take(MAX_TEACHER_WORDS)
        .collect()
}

fn split(pipeline: &Pipeline, text: &str) -> Vec<String> {
    let mut tokens = Tokens::default();
    pipeline.tokenize(text, &mut tokens);
    tokens.iter().map(|token| token.text.to_owned()).collect()
}

/// The embeddings without what all words share, at unit length.
fn meanings(embeddings: &Tensor) -> Result<Tensor, TchError> {
    let embeddings = embeddings.f_to(Device::Cpu)?;
    unit_rows(&embeddings.f_sub(&embeddings.f_mean_dim(0, true, None)?)?)
}
