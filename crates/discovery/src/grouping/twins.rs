//! Parts two intents that are alike enough to have been joined, such as "what is my score" and
//! "how do I raise my score".

use super::{count, kmeans};
use crate::Points;

/// A smaller group's halves differ by chance.
const LEAST_POINTS: usize = 12;
const LEAST_SHARE: f32 = 0.3;
/// How much higher the mean cosine must be within the halves than between them.
const LEAST_GAP: f32 = 0.15;

/// Halves each group that has two clear parts. Weights play no part.
pub(crate) fn part_twins(points: &Points, group_of: &mut [Option<usize>]) {
    let mut groups = vec![Vec::new(); count(group_of)];
    for (point, group) in group_of.iter().enumerate() {
        group.inspect(|&group| groups[group].push(point));
    }
    let mut unused = groups.len();
    for members in groups.iter().filter(|members| members.len() >= LEAST_POINTS) {
        let points = points.select(members).weighted(vec![1.0; members.len()]);
        let half_of = kmeans(&points, Some(2));
        if are_apart(&points.means(&half_of, 2)) {
            let moved = members.iter().zip(half_of).filter(|(_, half)| *half == Some(1));
            moved.for_each(|(&point, _)| group_of[point] = Some(unused));
            unused += 1;
        }
    }
}

fn are_apart(halves: &Points) -> bool {
    let (means, sizes) = (halves.rows(), halves.weights());
    let cosine = |a: usize, b: usize| means.row(a).dot(&means.row(b));
    // Leaves out each member's cosine with itself.
    let within = |half: usize| (sizes[half] * cosine(half, half) - 1.0) / (sizes[half] - 1.0);
    sizes[0].min(sizes[1]) >= LEAST_SHARE * (sizes[0] + sizes[1])
        && (within(0) + within(1)) / 2.0 - cosine(0, 1) > LEAST_GAP
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Agreement;

    #[test]
    fn two_clouds_in_one_group_part_and_one_cloud_stays_whole() {
        let mut group_of = [Some(0), Some(0), Some(1)].repeat(20);
        part_twins(&Points::clouds(3, 20), &mut group_of);
        assert_eq!(Agreement::of(group_of.iter().zip((0..3).cycle())).ari, 1.0);
    }
}
