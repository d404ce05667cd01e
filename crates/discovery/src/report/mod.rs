//! Self-contained HTML pages. Their markup is in `templates/`, where every value is escaped.

mod clusters;
mod map;
mod page;

pub use map::{Dot, Map};
pub use page::Page;
