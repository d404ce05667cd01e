//! The page of `intent cluster` and `intent discover`.

use askama::Template;
use intent_evaluation::display::{Excerpt, Grouped, Percent};

use super::{Dot, Map, Page};
use crate::{Cluster, Clustering, tsne};

/// Of each cluster, the queries that always show, and those that unfold.
const SHOWN: usize = 3;
const FOLDED: usize = 40;
/// More names would hide the dots.
const NAMED: usize = 30;

#[derive(Template)]
#[template(path = "clusters.html")]
struct Body<'a> {
    found: &'a Clustering<'a>,
    about: &'a str,
    map: Map,
}

impl Clustering<'_> {
    /// One HTML page. `about` is a sentence or two to go below the title.
    pub fn report(&self, title: &str, about: &str) -> String {
        let dots = tsne(&self.plot.points).into_iter().zip(&self.plot.dots);
        let dots = dots.map(|(place, &(text, group))| Dot { place, text: text.into(), group });
        let names = self.clusters.iter().zip(1..).take(NAMED).map(|(cluster, number)| {
            format!("{number} {}", cluster.words.first().map_or("", String::as_str))
        });
        let map = Map::new(dots.collect()).named(names);
        Page { title, body: Body { found: self, about, map } }.to_string()
    }
}

impl Body<'_> {
    fn counts(&self) -> Vec<(&str, usize)> {
        let found = self.found;
        let mut counts = vec![("Queries", found.total as usize), ("Distinct", found.distinct)];
        counts.extend(found.outliers.map(|outliers| ("Outliers", outliers as usize)));
        counts.push(("In clusters", found.clustered as usize));
        counts.push(("Clusters", found.clusters.len()));
        counts
    }

    fn has_labels(&self) -> bool {
        self.found.clusters.iter().any(|cluster| cluster.commonest_label.is_some())
    }
}

impl<'a> Cluster<'a> {
    fn shown_size(&self) -> String {
        (self.size as usize).grouped()
    }

    fn shown(&self) -> &[&'a str] {
        &self.typical[..self.typical.len().min(SHOWN)]
    }

    /// From the most typical of the others to the least, so that strays show too.
    fn folded(&self) -> Vec<&'a str> {
        let others = self.queries.iter().copied().filter(|query| !self.shown().contains(query));
        others.step_by(self.queries.len().div_ceil(FOLDED).max(1)).collect()
    }
}
