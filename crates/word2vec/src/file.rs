//! Writes the two forms of the original word2vec, which `intent_data` and gensim read.

use std::io::{self, Write};

use intent_data::WordVectors;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// Each value has as many digits as it needs to be read back exactly.
    Text,
    Binary,
}

/// No word may hold a space or a line break, and no token does.
pub fn write_vectors(vectors: &WordVectors, form: Form, file: &mut impl Write) -> io::Result<()> {
    writeln!(file, "{} {}", vectors.len(), vectors.dimension())?;
    for word in vectors.words() {
        let mut values = vectors.get(word).into_iter().flatten();
        match form {
            Form::Text => {
                write!(file, "{word}")?;
                values.try_for_each(|value| write!(file, " {value}"))?;
            }
            Form::Binary => {
                write!(file, "{word} ")?;
                values.try_for_each(|value| file.write_all(&value.to_le_bytes()))?;
            }
        }
        writeln!(file)?;
    }
    Ok(())
}
