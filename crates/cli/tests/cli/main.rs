//! Runs the real `intent` binary on files in a temporary folder.

mod abstention;
mod cluster;
mod compare;
mod discover;
mod distillation;
mod eval;
mod experiments;
mod features;
mod folder;
mod labels;
mod old_models;
mod predict;
mod publish;
mod real_data;
mod resuming;
mod rollout;
mod spinning;
mod taxonomy;
mod train;
mod transformer;
mod vectors;
