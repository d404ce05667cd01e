//! The readers, tested through real files and pipes.

mod checks;
mod delimited;
mod files;
mod forms;
mod large;
mod public_data;
mod query_lines;
mod round_trips;
mod side_tables;
mod splits;
mod tagged;
mod vectors;
