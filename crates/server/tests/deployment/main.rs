//! The server among what surrounds it in production, each a real process on loopback.

mod fleet;
mod monitoring;
mod replica;
