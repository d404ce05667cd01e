//! What one thread does with a passage: choose windows and negatives, and move rows in and out.

use std::ops::Range;

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use rten_simd::{Isa, SimdOp};

use crate::Settings;
use crate::corpus::Passage;
use crate::kernel::{self, GROUP, Targets};
use crate::noise::Noise;
use crate::table::{Line, Table};
use crate::vocabulary::Vocabulary;

/// Words whose contexts are copied out together. Their rows then stay in the first-level cache.
const STRETCH: usize = 32;

/// What the threads share.
pub struct Network<'a> {
    pub settings: &'a Settings,
    pub vocabulary: Vocabulary<'a>,
    pub noise: Noise,
    /// The word vectors.
    pub inputs: Table,
    /// A word's weights as a target.
    pub outputs: Table,
}

pub struct Learner<'a> {
    network: &'a Network<'a>,
    random: SmallRng,
    /// The passage's rows after thinning, and where each sentence lies in them.
    words: Vec<u32>,
    sentences: Vec<Range<usize>>,
    /// Each word's row and then its negatives. Drawn ahead, so that they can be prefetched.
    samples: Vec<u32>,
    inputs: Borrowed,
    context: Vec<usize>,
    targets: Targets,
    errors: Vec<f32>,
}

impl<'a> Learner<'a> {
    pub fn new(network: &'a Network<'a>, seed: u64) -> Self {
        let lines = vec![Default::default(); network.outputs.row_lines()];
        Self {
            network,
            random: SmallRng::seed_from_u64(seed),
            words: Vec::new(),
            sentences: Vec::new(),
            samples: Vec::new(),
            inputs: Borrowed::default(),
            context: Vec::new(),
            targets: Targets { lines, labels: [0.0; GROUP], rates: [0.0; GROUP] },
            errors: Vec::new(),
        }
    }

    pub fn learn(&mut self, passage: Passage<'_>, rate: f32) {
        struct Sentences<'a, 'b>(&'a mut Learner<'b>, f32);
        impl SimdOp for Sentences<'_, '_> {
            type Output = ();
            #[inline(always)]
            fn eval<I: Isa>(self, isa: I) {
                for index in 0..self.0.sentences.len() {
                    self.0.learn_sentence(isa, self.0.sentences[index].clone(), self.1);
                }
            }
        }
        self.draw(passage);
        Sentences(self, rate).dispatch();
    }

    fn draw(&mut self, passage: Passage<'_>) {
        let Network { settings, vocabulary, noise, .. } = self.network;
        self.words.clear();
        self.sentences.clear();
        for sentence in passage.sentences() {
            let start = self.words.len();
            self.words.extend(vocabulary.thin(sentence, &mut self.random));
            match self.words.len() - start {
                0 | 1 => self.words.truncate(start),
                _ => self.sentences.push(start..self.words.len()),
            }
        }
        self.samples.clear();
        for &word in &self.words {
            self.samples.push(word);
            self.samples.extend((0..settings.negatives).map(|_| noise.draw(&mut self.random)));
        }
    }

    #[inline(always)]
    fn learn_sentence(&mut self, isa: impl Isa, sentence: Range<usize>, rate: f32) {
        let window = self.network.settings.window;
        for start in sentence.clone().step_by(STRETCH) {
            let end = sentence.end.min(start + STRETCH);
            let first = sentence.start.max(start.saturating_sub(window));
            let in_reach = &self.words[first..sentence.end.min(end + window)];
            self.inputs.borrow(&self.network.inputs, in_reach);
            for centre in start..end {
                self.prefetch(isa, centre + 1);
                let reach = self.random.random_range(1..=window as u32) as usize;
                let (before, from_centre) = self.inputs.starts.split_at(centre - first);
                self.context.clear();
                self.context.extend(before.iter().rev().take(reach));
                self.context.extend(from_centre[1..].iter().take(reach));
                self.learn_window(isa, centre, rate);
            }
            self.inputs.give_back(&self.network.inputs);
        }
    }

    #[inline(always)]
    fn prefetch(&self, isa: impl Isa, centre: usize) {
        let Network { settings, inputs, outputs, .. } = self.network;
        let count = 1 + settings.negatives;
        for &row in self.samples.iter().skip(centre * count).take(count) {
            outputs.prefetch(isa, row);
        }
        if let Some(&row) = self.words.get(centre + STRETCH) {
            inputs.prefetch(isa, row);
        }
    }

    #[inline(always)]
    fn learn_window(&mut self, isa: impl Isa, centre: usize, rate: f32) {
        let Self { network, targets, inputs, .. } = self;
        let count = 1 + network.settings.negatives;
        let samples = &self.samples[centre * count..][..count];
        for (group, rows) in samples.chunks(GROUP).enumerate() {
            targets.labels[0] = f32::from(group == 0);
            targets.rates = [0.0; GROUP];
            for (place, &row) in rows.iter().enumerate() {
                // The true word is never a negative, and a negative drawn twice counts twice.
                if row != samples[0] || (group, place) == (0, 0) {
                    let first = rows.iter().position(|&other| other == row).unwrap_or(place);
                    targets.rates[first] += rate;
                }
                for (shared, lines) in network.outputs.row(row).iter().zip(&mut targets.lines) {
                    shared.load(&mut lines[place]);
                }
            }
            for words in self.context.chunks(inputs.words_in_a_step()) {
                kernel::step(isa, &mut inputs.lines, words, targets, &mut self.errors);
            }
            for (place, &row) in rows.iter().enumerate() {
                if targets.rates[place] > 0.0 {
                    for (shared, lines) in network.outputs.row(row).iter().zip(&targets.lines) {
                        shared.store(&lines[place]);
                    }
                }
            }
        }
    }
}

/// A thread's own copies of the input rows of some consecutive words.
#[derive(Default)]
struct Borrowed {
    /// Where each word's row starts in `lines`. A repeated word has one copy.
    starts: Vec<usize>,
    rows: Vec<u32>,
    lines: Vec<Line>,
    originals: Vec<Line>,
}

impl Borrowed {
    #[inline(always)]
    fn borrow(&mut self, table: &Table, words: &[u32]) {
        self.starts.clear();
        self.rows.clear();
        for &word in words {
            let place = self.rows.iter().position(|&row| row == word).unwrap_or(self.rows.len());
            if place == self.rows.len() {
                self.rows.push(word);
            }
            self.starts.push(place * table.row_lines());
        }
        self.lines.resize(self.rows.len() * table.row_lines(), Line::default());
        for (&row, lines) in self.rows.iter().zip(self.lines.chunks_mut(table.row_lines())) {
            for (shared, line) in table.row(row).iter().zip(lines) {
                shared.load(line);
            }
        }
        self.originals.clone_from(&self.lines);
    }

    /// The words of a step add up their gradients, which overshoots if they are many, or if they
    /// are the same few over and over.
    #[inline(always)]
    fn words_in_a_step(&self) -> usize {
        if 2 * self.rows.len() < self.starts.len() { 1 } else { 16 }
    }

    /// Adds each row's change to the table, which keeps what other threads did meanwhile.
    #[inline(always)]
    fn give_back(&self, table: &Table) {
        let mut copies = self.lines.iter().zip(&self.originals);
        let mut sum = Line::default();
        for &row in &self.rows {
            for (shared, (line, original)) in table.row(row).iter().zip(&mut copies) {
                shared.load(&mut sum);
                for ((sum, value), original) in sum.0.iter_mut().zip(line.0).zip(original.0) {
                    *sum += value - original;
                }
                shared.store(&sum);
            }
        }
    }
}
