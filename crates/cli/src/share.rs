//! Numbers from 0 to 1, as users type and read them.

/// For clap's `value_parser`.
pub fn parse_share(text: &str) -> Result<f32, &'static str> {
    text.parse()
        .ok()
        .filter(|share| (0.0..=1.0).contains(share))
        .ok_or("expected a number from 0 to 1")
}

pub fn percent(share: f64) -> String {
    format!("{:.2}%", share * 100.0)
}
