//! Draws negative samples in constant time, by Walker's alias method.

use rand::RngCore;

/// Rows, each as likely as its count to the power of ¾.
pub struct Noise {
    cells: Vec<Cell>,
}

/// An equal share of the probability, split between the cell's own row and one other.
#[derive(Clone, Copy)]
struct Cell {
    /// Out of 2³².
    own_chance: u32,
    other: u32,
}

impl Noise {
    pub fn new(counts: &[u64]) -> Self {
        let mut shares = Vec::from_iter(counts.iter().map(|&count| (count as f64).powf(0.75)));
        let mean = shares.iter().sum::<f64>() / shares.len() as f64;
        shares.iter_mut().for_each(|share| *share /= mean);

        let whole = |row| Cell { own_chance: u32::MAX, other: row as u32 };
        let mut cells = Vec::from_iter((0..shares.len()).map(whole));
        let (mut small, mut large): (Vec<_>, Vec<_>) =
            (0..shares.len()).partition(|&row| shares[row] < 1.0);
        while let (Some(row), Some(&other)) = (small.pop(), large.last()) {
            let own_chance = (shares[row] * f64::from(u32::MAX)) as u32;
            cells[row] = Cell { own_chance, other: other as u32 };
            shares[other] -= 1.0 - shares[row];
            if shares[other] < 1.0 {
                small.extend(large.pop());
            }
        }
        Self { cells }
    }

    #[inline]
    pub fn draw(&self, random: &mut impl RngCore) -> u32 {
        let bits = random.next_u64();
        let row = ((bits >> 32) * self.cells.len() as u64) >> 32;
        let cell = self.cells[row as usize];
        std::hint::select_unpredictable((bits as u32) < cell.own_chance, row as u32, cell.other)
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand::rngs::SmallRng;

    use super::*;

    #[test]
    fn rows_are_drawn_by_count_to_the_power_of_three_quarters() {
        let noise = Noise::new(&[625, 256, 81, 16, 1]);
        let mut random = SmallRng::seed_from_u64(0);
        let mut drawn = [0.0_f32; 5];
        for _ in 0..225_000 {
            drawn[noise.draw(&mut random) as usize] += 1.0;
        }
        for (drawn, expected) in drawn.iter().zip([125e3_f32, 64e3, 27e3, 8e3, 1e3]) {
            assert!((drawn - expected).abs() < 4.0 * expected.sqrt(), "{drawn} for {expected}");
        }
    }
}
