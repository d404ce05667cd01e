//! What surrounds every report's body.

use askama::Template;
use intent_evaluation::display::{Excerpt, STYLE};

/// Displays as a whole page, with the style of `intent eval`'s report and of a
/// [`Map`](crate::Map). It can load nothing and run no script.
#[derive(Template)]
#[template(path = "page.html")]
pub struct Page<'a, Body: Template> {
    /// Also the heading.
    pub title: &'a str,
    pub body: Body,
}
