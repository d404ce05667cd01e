mod answers;
pub mod client;
mod health;
mod http2;
mod refusals;
mod streams;
