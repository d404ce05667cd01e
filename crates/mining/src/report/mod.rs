//! One self-contained HTML page. Its markup is in `templates/`, where every value is escaped.

mod graph;

use askama::Template;
use intent_discovery::{Dot, Map, Page, tsne};
use intent_evaluation::display::{Excerpt, Grouped, Percent};

pub use self::graph::ConceptGraph;
use crate::Mined;
use crate::tally::{Tally, add};

/// The rest are in the JSON.
const MOST_CLUSTERS: usize = 300;

#[derive(Template)]
#[template(path = "report.html")]
struct Body<'a> {
    mined: &'a Mined<'a>,
    graph: ConceptGraph<'a>,
    map: Map,
}

/// The concept graph, a map of the sentences, and the clusters.
pub fn report(mined: &Mined<'_>, title: &str) -> String {
    let places = spread(tsne(&mined.sample.points)).zip(&mined.sample.queries_and_clusters);
    let dots = places.map(|(place, &(text, group))| Dot { place, text: text.into(), group });
    let names = mined.clusters.iter().map(|it| it.expected.as_ref().unwrap_or(&it.pattern).clone());
    let map = Map::new(dots.collect()).named(names);
    Page { title, body: Body { mined, graph: ConceptGraph::new(mined), map } }.to_string()
}

/// Sentences with one pattern have one place. A sunflower's spiral makes each of them visible.
fn spread(places: Vec<[f32; 2]>) -> impl Iterator<Item = [f32; 2]> {
    const GOLDEN_ANGLE: f32 = 2.399_963;
    const DOTS_TO_THE_EDGE: f32 = 150.0;
    let farthest = places.iter().flatten().fold(f32::EPSILON, |most, at| at.abs().max(most));
    let (step, mut crowds) = (farthest / DOTS_TO_THE_EDGE, Tally::default());
    places.into_iter().map(move |place| {
        let crowd = add(&mut crowds, place.map(|at| (at / step).round() as i32), 1);
        let earlier = (crowds[crowd] - 1) as f32;
        let (sine, cosine) = (earlier * GOLDEN_ANGLE).sin_cos();
        let distance = step * earlier.sqrt();
        [place[0] + distance * cosine, place[1] + distance * sine]
    })
}
