//! Clusters of queries, and the intents that a model does not know yet.
