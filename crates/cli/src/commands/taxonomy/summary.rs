//! The clusters and the concept graph, for a terminal.

use std::io::{self, Write};

use intent_evaluation::display::Excerpt;
use intent_mining::Mined;

use crate::share::percent;
use crate::table::{Align, Table};

const MOST_CLUSTERS: usize = 100;

pub fn print(out: &mut impl Write, mined: &Mined<'_>) -> io::Result<()> {
    if mined.clusters.is_empty() {
        writeln!(
            out,
            "No cluster was found. Give more queries, lower --min-size or raise --radius."
        )?;
    } else {
        write!(out, "{}", clusters(mined))?;
    }
    if mined.clusters.len() > MOST_CLUSTERS {
        writeln!(out, "--json has the other {}.", mined.clusters.len() - MOST_CLUSTERS)?;
    }
    write!(out, "{}\n{}", graph(mined), figures(mined))
}

fn clusters(mined: &Mined<'_>) -> Table {
    let mut table = Table::new([Align::Right, Align::Right, Align::Left, Align::Left]);
    table.row(["cluster", "sentences", "proposed pair", "typical pattern"]);
    for (at, cluster) in mined.clusters.iter().enumerate().take(MOST_CLUSTERS) {
        let size = cluster.size.to_string();
        table.row([at.to_string(), size, cluster.pair().excerpt(), cluster.pattern.excerpt()]);
    }
    table
}

fn graph(mined: &Mined<'_>) -> Table {
    let mut table = Table::new([Align::Left, Align::Right]);
    for (declared, intents) in mined.families() {
        table.row([""]);
        table.row([declared.excerpt()]);
        for (at, intent) in intents.iter().enumerate() {
            let branch = if at + 1 == intents.len() { '└' } else { '├' };
            table.row([
                format!("{branch}─> {}", intent.expected.excerpt()),
                intent.size.to_string(),
            ]);
        }
    }
    table
}

fn figures(mined: &Mined<'_>) -> Table {
    let mut table = Table::new([Align::Left, Align::Right]);
    let mut row = |name: &str, value: String| table.row([name, &value]);
    row("Queries", mined.queries.to_string());
    row("In a cluster", percent(mined.share_clustered()));
    row("Short sentences", mined.sentences.to_string());
    row("Radius", mined.radius.to_string());
    row("Least size", mined.min_size.to_string());
    row("Clusters", mined.clusters.len().to_string());
    row("Intents", mined.intents.len().to_string());
    if let Some(score) = &mined.score {
        row("Purity", percent(score.agreement.purity));
        row("NMI", format!("{:.4}", score.agreement.nmi));
        row("ARI", format!("{:.4}", score.agreement.ari));
    }
    table
}
