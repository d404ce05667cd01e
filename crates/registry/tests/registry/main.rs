//! Real folders and sockets. A model here is any text that begins with `good`.

mod bucket;
mod following;
mod publishing;
mod rollouts;
mod shelf;
mod single_file;
