//! A taxonomy of intents, mined from raw questions and a lexicon.
