//! Dates that can be read in only one way, so never `01/02/2024`.

use chrono::{DateTime, NaiveDate, NaiveDateTime, Utc};

/// Reads ISO 8601, in UTC unless it has an offset, or Unix seconds or milliseconds since 2001.
pub fn parse_time(text: &str) -> Option<DateTime<Utc>> {
    if let Ok(number) = text.parse::<f64>() {
        return match number {
            1e9..1e10 => DateTime::from_timestamp(number as i64, 0),
            1e12..1e13 => DateTime::from_timestamp_millis(number as i64),
            _ => None,
        };
    }
    if !text.get(..4)?.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    text.parse().ok().or_else(|| without_offset(text).map(|time| time.and_utc()))
}

fn without_offset(text: &str) -> Option<NaiveDateTime> {
    let text = text.replace('/', "-").replace('T', " ");
    let with_time = |format| NaiveDateTime::parse_from_str(&text, format).ok();
    (with_time("%F %T%.f").or_else(|| with_time("%F %R")))
        .or_else(|| text.parse::<NaiveDate>().ok()?.and_hms_opt(0, 0, 0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_unambiguous_dates_are_read() {
        let midnights = "2024-03-01,2024/3/1,2024-03-01 00:00,2024-03-01T00:00:00.000,\
            2024-03-01T02:00:00+02:00,2024-03-01 00:00:00.000 +00:00,1709251200,1709251200000";
        for text in midnights.split(',') {
            assert_eq!(
                parse_time(text).map(|time| time.timestamp()),
                Some(1_709_251_200),
                "{text}"
            );
        }
        assert_eq!(["01/03/24", "01-03-2024", "0.25", "12:30", ""].map(parse_time), [None; 5]);
    }
}
