//! A batch with no padding. Queries are sorted by length and laid end to end, so a linear layer is
//! one product over real tokens, and each run of equal lengths is a rectangle that needs no mask.

use intent_model::TransformerSpec;
use tch::{Device, TchError, Tensor};

use super::TransformerError;

pub struct Packed {
    /// `[tokens]`
    pub ids: Tensor,
    /// `[tokens]`: each token's place in its query.
    pub positions: Tensor,
    /// `[queries]`: where sorting put each query.
    pub rows: Tensor,
    groups: Vec<Group>,
}

/// Neighbouring queries of one length.
struct Group {
    queries: i64,
    length: i64,
}

impl Packed {
    pub fn new(
        queries: &[&[u32]],
        spec: &TransformerSpec,
        device: Device,
    ) -> Result<Self, TransformerError> {
        queries.iter().try_for_each(|query| check_pieces(query, spec))?;
        let mut order: Vec<usize> = (0..queries.len()).collect();
        order.sort_by_key(|&query| queries[query].len());

        let (mut ids, mut positions, mut rows) = (Vec::new(), Vec::new(), vec![0; queries.len()]);
        for (row, &query) in (0..).zip(&order) {
            ids.extend(queries[query].iter().map(|&id| i64::from(id)));
            positions.extend(0..queries[query].len() as i64);
            rows[query] = row;
        }
        let groups = order
            .chunk_by(|&left, &right| queries[left].len() == queries[right].len())
            .map(|run| Group { queries: run.len() as i64, length: queries[run[0]].len() as i64 })
            .collect();
        let upload = |values: &[i64]| Tensor::f_from_slice(values)?.f_to_device(device);
        Ok(Self {
            ids: upload(&ids)?,
            positions: upload(&positions)?,
            rows: upload(&rows)?,
            groups,
        })
    }

    /// Shows `apply` each group's share of `[tokens, width]` as `[queries, length, width]`, and
    /// joins the results along their first dimension.
    pub fn map_groups(
        &self,
        tokens: &Tensor,
        apply: impl Fn(Tensor) -> Result<Tensor, TchError>,
    ) -> Result<Tensor, TchError> {
        let sizes: Vec<_> = self.groups.iter().map(|group| group.queries * group.length).collect();
        // One split, since the gradient of each separate slice would be as large as the batch.
        let shares = tokens.f_split_with_sizes(sizes, 0)?;
        let results = (shares.iter().zip(&self.groups))
            .map(|(share, group)| apply(share.f_view([group.queries, group.length, -1])?))
            .collect::<Result<Vec<_>, _>>()?;
        match results.as_slice() {
            [only] => Ok(only.shallow_clone()),
            several => Tensor::f_cat(several, 0),
        }
    }
}

/// On a GPU, an index out of range would poison the whole context.
pub fn check_pieces(query: &[u32], spec: &TransformerSpec) -> Result<(), TransformerError> {
    if !(1..=spec.token_limit()).contains(&query.len()) {
        return Err(TransformerError::Length { found: query.len(), limit: spec.token_limit() });
    }
    match query.iter().find(|&&id| id as usize >= spec.vocabulary) {
        Some(&id) => Err(TransformerError::Token { id, vocabulary: spec.vocabulary }),
        None => Ok(()),
    }
}
