//! Lints and renders `deploy/`. The server's `deployment` tests hold it to the real binary.

mod alerts;
mod chart;
mod containers;
