//! Tells whether two runs are making the same model.

use std::fs::File;
use std::hash::{Hash, Hasher};
use std::io::{self, Write};
use std::path::Path;

use intent_data::LabelledQueries;
use intent_teacher::TEACHER_FILES;
use sha2::{Digest, Sha256};

use crate::{Architecture, Recipe};

/// The arguments of [`crate::train`].
pub struct Inputs<'a> {
    pub architecture: &'a Architecture,
    pub recipe: &'a Recipe,
    pub data: &'a LabelledQueries,
    pub validation: Option<&'a LabelledQueries>,
}

impl Inputs<'_> {
    /// Of contents, not of files' names. The device and the threads are left out, so that a run can
    /// move to another machine.
    pub fn fingerprint(&self) -> u64 {
        let Recipe {
            head,
            text,
            char_ngrams,
            min_count,
            vectors,
            out_of_scope,
            taxonomy,
            merge_below,
            rules,
            threshold,
            teacher,
            unlabelled,
            seed,
            device: _,
            threads: _,
            checkpoint: _,
        } = self.recipe;
        let hasher = &mut StableHasher::default();
        env!("CARGO_PKG_VERSION").hash(hasher);
        format!("{:?}", (self.architecture, head, threshold, rules)).hash(hasher);
        serde_json::to_vec(text).ok().hash(hasher);
        (char_ngrams, min_count, out_of_scope, taxonomy, merge_below).hash(hasher);
        (teacher, unlabelled, seed).hash(hasher);
        if let Some(folder) = teacher {
            // A teacher that is named, and not a folder, has none of them.
            for path in TEACHER_FILES.map(|file| Path::new(folder).join(file)) {
                File::open(path).and_then(|mut file| io::copy(&mut file, hasher)).ok().hash(hasher);
            }
        }
        if let Some(vectors) = vectors {
            for word in vectors.words() {
                let values = vectors.get(word).into_iter().flatten();
                (word, Vec::from_iter(values.map(|value| value.to_bits()))).hash(hasher);
            }
        }
        for data in [self.data].into_iter().chain(self.validation) {
            (data.len(), data.label_names()).hash(hasher);
            data.iter().for_each(|row| (row.text, row.labels).hash(hasher));
        }
        hasher.finish()
    }
}

/// Gives the same hash in every process.
#[derive(Default)]
struct StableHasher(Sha256);

impl Hasher for StableHasher {
    fn write(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    fn finish(&self) -> u64 {
        let digest = self.0.clone().finalize();
        u64::from_le_bytes(std::array::from_fn(|byte| digest[byte]))
    }
}

impl Write for StableHasher {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.update(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
