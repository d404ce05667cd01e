//! A log's counts, as a spreadsheet saves them in any country.

use intent_text::normalise;

use crate::error::{Fault, Problem};

const MARKS: [char; 2] = [',', '.'];
const LARGEST: f64 = 1e15;
const TOTAL_NAMES: [&str; 9] =
    ["total", "totals", "grand total", "sum", "gesamt", "summe", "totale", "合计", "总计"];

/// Reads one column. `1,200` is 1200 and `1.200` is 1.2, if the rest of the column bears that out.
#[derive(Default)]
pub(super) struct Counts {
    /// For each of [`MARKS`], whether a count has plainly used it before a fraction.
    is_decimal: [bool; 2],
    /// For each of [`MARKS`], the first line and count in which it could mean either.
    ambiguous: [Option<(u64, String)>; 2],
    rows: usize,
    sum: f64,
}

impl Counts {
    /// For a form that stores numbers as numbers.
    pub fn with_decimal_points() -> Self {
        Self { is_decimal: [false, true], ..Self::default() }
    }

    /// `None` for a row that only totals those above it.
    pub fn read(&mut self, line: u64, query: &str, cell: &str) -> Result<Option<f64>, Problem> {
        if cell.is_empty() {
            return Ok(Some(1.0));
        }
        let count = self.parse(line, cell).filter(|count| (0.0..=LARGEST).contains(count));
        let count = count.ok_or_else(|| Problem::NotCount(cell.into()))?;
        if self.rows > 1
            && (count - self.sum).abs() < 0.5
            && TOTAL_NAMES.contains(&normalise(query).trim_end_matches(':'))
        {
            return Ok(None);
        }
        self.rows += 1;
        self.sum += count;
        Ok(Some(count))
    }

    /// Fails if a count may have been misread.
    pub fn finish(self) -> Result<(), Fault> {
        let ([comma, point], [has_decimal_comma, has_decimal_point]) =
            (self.ambiguous, self.is_decimal);
        let in_doubt = comma.filter(|_| has_decimal_comma).or(point.filter(|_| !has_decimal_point));
        in_doubt.map_or(Ok(()), |(line, cell)| Err(Problem::AmbiguousCount(cell).at(line)))
    }

    fn parse(&mut self, line: u64, cell: &str) -> Option<f64> {
        if let Ok(whole) = cell.parse::<u64>() {
            return Some(whole as f64);
        }
        let text = normalise(cell);
        let Some(at) = text.rfind(MARKS) else { return ungrouped(&text)?.parse().ok() };
        let (before, after) = (&text[..at], &text[at + 1..]);
        let mark = usize::from(text[at..].starts_with('.'));
        let could_group = ungrouped(&text).is_some();
        let is_decimal = if could_group && before.bytes().all(|byte| byte.is_ascii_digit()) {
            self.ambiguous[mark].get_or_insert_with(|| (line, cell.into()));
            MARKS[mark] == '.'
        } else {
            self.is_decimal[mark] |= !could_group;
            !could_group
        };
        let plain =
            if is_decimal { format!("{}.{after}", ungrouped(before)?) } else { ungrouped(&text)? };
        plain.parse().ok()
    }
}

/// Drops the separators of thousands, or of India's lakhs. `None` if they cannot be such.
fn ungrouped(text: &str) -> Option<String> {
    let Some(separator) = text.chars().find(|&c| ",. '’".contains(c)) else {
        return Some(text.into());
    };
    let groups = Vec::from_iter(text.split(separator));
    let [first, middle @ .., last] = &groups[..] else { return None };
    let fits = (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && middle.iter().all(|group| (2..=3).contains(&group.len()))
        && last.len() == 3;
    Some(groups.concat()).filter(|digits| fits && digits.bytes().all(|byte| byte.is_ascii_digit()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(column: &str) -> Option<Vec<f64>> {
        let mut counts = Counts::default();
        let found: Option<_> = column.split(';').map(|it| counts.read(1, "q", it).ok()?).collect();
        counts.finish().ok().and(found)
    }

    #[test]
    fn thousands_and_fractions_are_read_in_any_country() {
        for cell in
            ["1200", "1,200", "1\u{a0}200", "1'200", "１２００", "1.2e3", "1.200,00", "1,200.0"]
        {
            assert_eq!(read(cell), Some(vec![1200.0]), "{cell}");
        }
        assert_eq!(read("2.500.000;2,500,000;25,00,000"), Some(vec![2.5e6; 3]));
        assert_eq!(read("2,5;0,125;1 200,5"), Some(vec![2.5, 0.125, 1200.5]));
        assert_eq!(read("1.125;2.5;"), Some(vec![1.125, 2.5, 1.0]));
    }

    #[test]
    fn a_count_is_never_guessed_at() {
        for column in
            ["1.200;35", "1,125;2,5", "1.2.3", "1,2,3", "1 2", "-1,200", "nan", ".", "é,1"]
        {
            assert_eq!(read(column), None, "{column}");
        }
    }
}
