//! Rules: regular expressions matched on token boundaries, thousands at a time.
//!
//! All patterns share one lazily built DFA, which is started at each token boundary and usually
//! dies within a few bytes. Anchoring it so keeps its states small however many rules there are.

mod pattern;

use std::fmt;

use regex_automata::{
    Anchored, MatchKind,
    hybrid::{
        LazyStateID,
        dfa::{Cache, DFA},
    },
    nfa::thompson::{self, NFA, WhichCaptures},
    util::{pool::Pool, start},
};
use regex_syntax::hir::Hir;

use self::pattern::BOUNDARY;
use crate::{TextError, Tokens, segment::segment};

const MAX_NFA_BYTES: usize = 64 << 20;
/// For each thread, and only as it fills. A full cache is cleared, which costs time but no matches.
const MAX_CACHE_BYTES: usize = 16 << 20;

/// Patterns to look for in a query.
///
/// A pattern is a regular expression in the syntax of the `regex` crate. It is matched against the
/// normalised query, whatever the case, and its literal text is normalised too. A match must begin
/// and end on token boundaries, so `art` is not found in `start`; `\b` means such a boundary, and
/// every Han character has one on each side, whatever the segmentation. `^…$` matches a whole query.
pub struct RuleSet {
    dfa: DFA,
    searches: Pool<Search, Box<dyn Fn() -> Search + Send + Sync>>,
}

impl RuleSet {
    pub fn new(patterns: &[&str]) -> Result<Self, TextError> {
        let parse = |(index, source): (usize, &&str)| {
            pattern::parse(source).map_err(|cause| TextError::Rule { index, cause })
        };
        let patterns: Vec<_> = patterns.iter().enumerate().map(parse).collect::<Result<_, _>>()?;
        let nfa = compile(&patterns).map_err(|cause| blame(&patterns, cause))?;
        let config = DFA::config()
            .match_kind(MatchKind::All)
            .cache_capacity(MAX_CACHE_BYTES + 2 * nfa.memory_usage())
            .skip_cache_capacity_check(true);
        let dfa = DFA::builder()
            .configure(config)
            .build_from_nfa(nfa)
            .map_err(|error| TextError::RulesTooLarge(error.to_string()))?;
        let shared = dfa.clone();
        Ok(Self { dfa, searches: Pool::new(Box::new(move || Search::new(&shared))) })
    }

    pub fn len(&self) -> usize {
        self.dfa.pattern_len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Calls `f` once with the index of each pattern that matches, lowest first. A blank query
    /// matches none.
    pub fn matches(&self, tokens: &Tokens, f: impl FnMut(usize)) {
        if !self.is_empty() {
            self.searches.get().run(&self.dfa, tokens.normalised()).iter().copied().for_each(f);
        }
    }
}

impl fmt::Debug for RuleSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RuleSet").field("len", &self.len()).finish_non_exhaustive()
    }
}

fn compile(patterns: &[Hir]) -> Result<NFA, String> {
    let config =
        NFA::config().which_captures(WhichCaptures::None).nfa_size_limit(Some(MAX_NFA_BYTES));
    let nfa = thompson::Compiler::new().configure(config).build_many_from_hir(patterns);
    nfa.map_err(|error| error.to_string())
}

/// Names the pattern that is too large by itself, if there is one.
fn blame(patterns: &[Hir], cause: String) -> TextError {
    match patterns.chunks(1).position(|alone| compile(alone).is_err()) {
        Some(index) => TextError::Rule { index, cause },
        None => TextError::RulesTooLarge(cause),
    }
}

/// One thread's working memory.
struct Search {
    cache: Cache,
    /// The query, with [`BOUNDARY`] after each token and each space.
    marked: Vec<u8>,
    hits: Vec<usize>,
    is_hit: Vec<bool>,
}

impl Search {
    fn new(dfa: &DFA) -> Self {
        Self {
            cache: dfa.create_cache(),
            marked: Vec::new(),
            hits: Vec::new(),
            is_hit: vec![false; dfa.pattern_len()],
        }
    }

    fn run(&mut self, dfa: &DFA, normalised: &str) -> &[usize] {
        for hit in self.hits.drain(..) {
            self.is_hit[hit] = false;
        }
        self.mark_boundaries(normalised);
        for start in 0..self.marked.len() {
            if start == 0 || self.marked[start - 1] == BOUNDARY {
                self.walk_from(dfa, start);
            }
        }
        self.hits.sort_unstable();
        &self.hits
    }

    fn mark_boundaries(&mut self, normalised: &str) {
        self.marked.clear();
        let mut previous_end = 0;
        for token in segment(normalised) {
            if token.start > previous_end {
                self.marked.extend([b' ', BOUNDARY]);
            }
            previous_end = token.end;
            self.marked.extend(&normalised.as_bytes()[token]);
            self.marked.push(BOUNDARY);
        }
    }

    /// Records every match that begins at `start`. The DFA's steps fail only when it is configured
    /// to give up, which ours is not.
    fn walk_from(&mut self, dfa: &DFA, start: usize) -> Option<()> {
        let config = start::Config::new()
            .anchored(Anchored::Yes)
            .look_behind((start > 0).then_some(BOUNDARY));
        let mut state = dfa.start_state(&mut self.cache, &config).ok()?;
        for at in start..self.marked.len() {
            state = dfa.next_state(&mut self.cache, state, self.marked[at]).ok()?;
            if state.is_dead() {
                return Some(());
            }
            self.record(dfa, state);
        }
        state = dfa.next_eoi_state(&mut self.cache, state).ok()?;
        self.record(dfa, state);
        Some(())
    }

    fn record(&mut self, dfa: &DFA, state: LazyStateID) {
        if !state.is_match() {
            return;
        }
        for nth in 0..dfa.match_len(&self.cache, state) {
            let hit = dfa.match_pattern(&self.cache, state, nth).as_usize();
            if !std::mem::replace(&mut self.is_hit[hit], true) {
                self.hits.push(hit);
            }
        }
    }
}
