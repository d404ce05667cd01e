//! Skip-gram word vectors, trained on a raw corpus.
