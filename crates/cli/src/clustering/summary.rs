//! Clusters for a terminal.

use intent_discovery::{Cluster, Clustering};
use intent_evaluation::display::Excerpt;

use crate::table::{Align, Table};

const SHOWN_CLUSTERS: usize = 20;
const SHOWN_CHARACTERS: usize = 44;

pub(super) fn summary(found: &Clustering<'_>) -> String {
    let mut totals = Table::new([Align::Left, Align::Right]);
    let mut add = |name: &str, figure: String| totals.row([name.into(), figure]);
    add("Queries", found.total.to_string());
    add("Distinct", found.distinct.to_string());
    found.outliers.inspect(|outliers| add("Outliers", outliers.to_string()));
    add("In clusters", found.clustered.to_string());
    add("Clusters", found.clusters.len().to_string());
    found.radius.inspect(|radius| add("Radius", format!("{radius:.3}")));
    if let Some(with) = found.agreement {
        let figures = [("NMI", with.nmi), ("ARI", with.ari), ("Purity", with.purity)];
        figures.into_iter().for_each(|(name, figure)| add(name, format!("{figure:.4}")));
    }
    let Some(first) = found.clusters.first() else { return totals.to_string() };

    let (headings, aligns): (Vec<_>, Vec<_>) =
        cells(1, first).into_iter().map(|(heading, align, _)| (heading, align)).unzip();
    let mut table = Table::new(aligns);
    table.row(headings);
    for (cluster, rank) in found.clusters.iter().zip(1..=SHOWN_CLUSTERS) {
        table.row(cells(rank, cluster).into_iter().map(|(.., cell)| cell));
    }
    match found.clusters.len().saturating_sub(SHOWN_CLUSTERS) {
        0 => format!("{totals}\n{table}"),
        more => format!("{totals}\n{table}and {more} more, which --report and --json list\n"),
    }
}

fn cells(rank: usize, cluster: &Cluster<'_>) -> Vec<(&'static str, Align, String)> {
    let shortened = |text: &str| text.excerpt_of(SHOWN_CHARACTERS);
    let cells = [
        ("#", Align::Right, Some(rank.to_string())),
        ("Size", Align::Right, Some(cluster.size.to_string())),
        ("Growth", Align::Right, cluster.growth.map(|growth| growth.to_string())),
        ("Tightness", Align::Right, Some(format!("{:.2}", cluster.tightness))),
        ("Nearest intent", Align::Left, cluster.nearest_intent.map(shortened)),
        ("Telling words", Align::Left, Some(shortened(&cluster.name()))),
        ("Typical query", Align::Left, cluster.typical.first().copied().map(shortened)),
    ];
    cells.into_iter().filter_map(|(heading, align, cell)| Some((heading, align, cell?))).collect()
}
