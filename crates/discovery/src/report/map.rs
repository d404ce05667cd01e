//! Texts as dots on a plane.

use askama::Template;
use intent_evaluation::display::Excerpt;

/// Successive hues this far apart, in degrees, never repeat and are never alike.
const GOLDEN_ANGLE: f32 = 137.508;

#[derive(Clone, Debug)]
pub struct Dot {
    /// In any unit, as from [`pca`](crate::pca) or [`tsne`](crate::tsne).
    pub place: [f32; 2],
    pub text: String,
    /// Chooses the colour. `None` is grey.
    pub group: Option<usize>,
}

/// A fragment for a [`Page`](crate::Page): write `{{ map|safe }}`. Pointing at a dot shows its text.
#[derive(Clone, Debug, Template)]
#[template(path = "map.html")]
pub struct Map {
    /// Placed in per cent, from the top left.
    dots: Vec<Dot>,
    names: Vec<Dot>,
    labelled: bool,
}

impl Map {
    /// As many as a page shows well.
    pub const MOST_DOTS: usize = 2000;

    pub fn new(mut dots: Vec<Dot>) -> Self {
        for axis in 0..2 {
            let all = dots.iter().map(|dot| dot.place[axis]);
            let (low, high) = (all.clone().fold(f32::MAX, f32::min), all.fold(f32::MIN, f32::max));
            for dot in &mut dots {
                let share = if high > low { (dot.place[axis] - low) / (high - low) } else { 0.5 };
                dot.place[axis] = 100.0 * if axis == 0 { share } else { 1.0 - share };
            }
        }
        Self { dots, names: Vec::new(), labelled: false }
    }

    /// Always shows every dot's text, which suits a few dozen words.
    pub fn labelled(self) -> Self {
        Self { labelled: true, ..self }
    }

    /// Writes a name at the middle of each group, from group 0 on, unless it would cover an
    /// earlier name.
    pub fn named(mut self, names: impl IntoIterator<Item = String>) -> Self {
        for (group, text) in names.into_iter().enumerate() {
            let Some(place) = self.middle_of(group) else { continue };
            let name = Dot { place, text, group: Some(group) };
            if !self.names.iter().any(|earlier| earlier.covers(&name)) {
                self.names.push(name);
            }
        }
        self
    }

    /// A mark in a group's colour, for a table beside the map: `{{ Map::swatch(group)|safe }}`.
    pub fn swatch(group: impl std::borrow::Borrow<usize>) -> String {
        format!(r#"<span class="swatch" style="--hue:{:.0}"></span>"#, hue(*group.borrow()))
    }

    /// The member nearest to the median, since a group may lie in several pieces.
    fn middle_of(&self, group: usize) -> Option<[f32; 2]> {
        let members = self.dots.iter().filter(|dot| dot.group == Some(group));
        let mut places: Vec<[f32; 2]> = members.map(|dot| dot.place).collect();
        let [x, y] = [0, 1].map(|axis| {
            places.sort_by(|a, b| a[axis].total_cmp(&b[axis]));
            places.get(places.len() / 2).map_or(0.0, |median| median[axis])
        });
        let gap = |place: &[f32; 2]| (place[0] - x).hypot(place[1] - y);
        places.into_iter().min_by(|a, b| gap(a).total_cmp(&gap(b)))
    }
}

impl Dot {
    /// Whether its text must go on its left.
    fn is_east(&self) -> bool {
        self.place[0] > 70.0
    }

    fn style(&self) -> String {
        let [left, top] = self.place;
        let colour = self.group.map_or("--chroma:0".into(), |n| format!("--hue:{:.0}", hue(n)));
        format!("left:{left:.1}%;top:{top:.1}%;{colour}")
    }

    /// Whether the two texts would overlap on a map of the full width, where a letter takes about
    /// 0.9% and a line 3%. A wide character is three bytes, which errs on the safe side.
    fn covers(&self, other: &Self) -> bool {
        let half_widths = 0.9 * (self.text.len() + other.text.len()) as f32 / 2.0;
        (self.place[0] - other.place[0]).abs() < half_widths
            && (self.place[1] - other.place[1]).abs() < 3.0
    }
}

fn hue(group: usize) -> f32 {
    (255.0 + GOLDEN_ANGLE * group as f32) % 360.0
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Page;

    #[test]
    fn text_stays_text() {
        let dot = Dot { place: [3.0, 4.0], text: "<script>".into(), group: Some(0) };
        let body = Map::new(vec![dot]).named(["<script>".into()]);
        let page = Page { title: "<script>", body }.to_string();
        assert_eq!(page.matches("&#60;script&#62;").count(), 4);
        assert!(!page.contains("<script") && page.contains("left:50.0%;top:50.0%"));
    }
}
