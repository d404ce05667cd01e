//! The student's words, as the teacher understands each one alone.

use foldhash::HashSet;
use intent_data::WordVectors;
use intent_teacher::Teacher;
use intent_text::{Pipeline, TextSettings, Tokens};
use intent_torch::to_vec;
use tch::{Device, Kind, TchError, Tensor};

use super::embed::embed_all;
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
    /// Each query's tokens.
    pub queries: Vec<Vec<String>>,
    /// Whether each word may have a row: one that only a rare query has may be private.
    is_public: Vec<bool>,
    /// A centred row of unit length for each word.
    embeddings: Tensor,
}

impl Lexis {
    pub fn new(
        teacher: &Teacher,
        text: &TextSettings,
        queries: &[String],
        min_count: u32,
    ) -> Result<Self, TrainError> {
        let pipeline = Pipeline::new(&text.without_tags())?;
        let mut tokens = Tokens::default();
        let mut split = |text: &String| {
            pipeline.tokenize(text, &mut tokens);
            Vec::from_iter(tokens.iter().map(|token| token.text.to_owned()))
        };
        let counts = count(&text.without_tags(), 0, queries.iter().map(String::as_str))?;
        let counts = counts.words_by_frequency();
        let queries: Vec<Vec<String>> =
            queries.iter().map(&mut split).filter(|words| !words.is_empty()).collect();

        // A multilingual teacher's words in other scripts would only take up room.
        let alphabet: HashSet<char> =
            counts.iter().flat_map(|(word, _)| word.chars()).chain('a'..='z').collect();
        let mut known = HashSet::default();
        let whole_words = teacher.whole_words();
        let teacher_words: Vec<String> = (whole_words.iter())
            .filter_map(|word| <[String; 1]>::try_from(split(word)).ok())
            .map(|[word]| word)
            .filter(|word| {
                word.chars().all(|character| alphabet.contains(&character))
                    && known.insert(word.clone())
            })
            .take(MAX_TEACHER_WORDS)
            .collect();

        let counts = &counts[..counts.len().min(MAX_QUERY_WORDS)];
        let mut words: Vec<String> = counts.iter().map(|&(word, _)| word.into()).collect();
        let mut is_public: Vec<bool> = counts
            .iter()
            .map(|&(word, rows)| is_common(word, rows, min_count) || known.contains(word))
            .collect();
        let in_queries: HashSet<&str> = counts.iter().map(|&(word, _)| word).collect();
        words.extend(teacher_words.into_iter().filter(|word| !in_queries.contains(word.as_str())));
        is_public.resize(words.len(), true);

        let embeddings = embed_all(teacher, &words, &mut |_| {})?.f_to(Device::Cpu)?;
        let embeddings = unit_rows(&embeddings.f_sub(&embeddings.f_mean_dim(0, true, None)?)?)?;
        Ok(Self { words, query_words: counts.len(), queries, is_public, embeddings })
    }

    /// For each word of the queries, the `count` others nearest in meaning.
    pub fn neighbours(&self, count: usize) -> Result<Vec<Vec<usize>>, TchError> {
        let with_itself = (count + 1).min(self.words.len());
        let mut neighbours = Vec::new();
        for words in self.embeddings.f_narrow(0, 0, self.query_words as i64)?.f_split(512, 0)? {
            let similarities = words.f_linear::<Tensor>(&self.embeddings, None)?;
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
    pub fn vectors(&self, dimension: usize) -> Result<WordVectors, TchError> {
        let embeddings = self.embeddings.f_to_kind(Kind::Double)?;
        let (_, axes) = embeddings.f_tr()?.f_matmul(&embeddings)?.f_linalg_eigh("L")?;
        let kept = axes.size2()?.1.min(dimension as i64);
        let components = embeddings.f_matmul(&axes.f_flip(1)?.f_narrow(1, 0, kept)?)?;
        let padded = unit_rows(&components)?
            .f_mul_scalar(VECTOR_LENGTH)?
            .f_constant_pad_nd([0, dimension as i64 - kept])?;
        let values = to_vec(&padded.f_to_kind(Kind::Float)?)?;
        let rows = self.words.iter().zip(values.chunks(dimension.max(1))).zip(&self.is_public);
        Ok(WordVectors::from_rows(
            dimension,
            rows.filter(|&(_, &is_public)| is_public).map(|((word, row), _)| (word.as_str(), row)),
        ))
    }
}

pub fn unit_rows(rows: &Tensor) -> Result<Tensor, TchError> {
    rows.f_div(&rows.f_norm_scalaropt_dim(2, [1], true)?.f_clamp_min(1e-8)?)
}
