//! Which versions of published models answer, as `publish` and `rollout` show it.

use std::collections::BTreeSet;

use intent_evaluation::display::printable;
use intent_registry::{Status, Version};

use crate::say::say;
use crate::table::{Align, Table};

pub fn status_table(statuses: &[Status]) -> Table {
    let mut table = Table::new([Align::Left; 5]);
    table.row(["Model", "Live", "Canary", "Shadow", "Versions"]);
    for status in statuses {
        let cells = [
            Some(status.model.to_string()),
            status.live.map(|live| match status.pin {
                None => live.to_string(),
                Some(pin) if pin == live => format!("{live} (pinned)"),
                Some(pin) => format!("{live} (the pinned {pin} does not load)"),
            }),
            status.canary.map(|canary| format!("{} ({})", canary.version, canary.percent)),
            status.shadow.map(|shadow| shadow.to_string()),
            (!status.versions.is_empty()).then(|| as_ranges(&status.versions)),
        ];
        table.row(cells.map(|cell| cell.unwrap_or_else(|| "-".into())));
    }
    table
}

pub fn warn_of_refusals(status: &Status) {
    for (version, reason) in &status.refused {
        say!("warning: version {version} of {} does not load: {}", status.model, printable(reason));
    }
}

fn as_ranges(versions: &BTreeSet<Version>) -> String {
    let numbers = Vec::from_iter(versions.iter().map(|version| version.get()));
    let ranges = numbers.chunk_by(|low, high| low + 1 == *high).map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    });
    Vec::from_iter(ranges).join(", ")
}
