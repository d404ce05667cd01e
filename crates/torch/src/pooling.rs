//! From `[queries, positions, width]` to `[queries, width]`, seeing real positions only.

use intent_model::{Part, Pooling, Readout};
use tch::{TchError, Tensor};

use crate::Network;
use crate::batch::Padding;

impl Network {
    /// The pooled vectors, and attention's `[queries, positions]` weights if it was used.
    pub(crate) fn read_out(
        &self,
        index: usize,
        tokens: &Tensor,
        padding: &Padding,
    ) -> Result<(Tensor, Option<Tensor>), TchError> {
        let Readout { layer, pooling } = self.spec.readouts[index];
        let sum = |tokens: &Tensor| padding.zeroed(tokens)?.f_sum_dim_intlist(1, false, None);
        let pooled = match pooling {
            Pooling::Max => maximum(&padding.sunk(tokens)?)?,
            Pooling::Sum => sum(tokens)?,
            Pooling::Mean => sum(tokens)?.f_div(&padding.lengths.f_squeeze_dim(1)?)?,
            Pooling::Last => final_states(tokens, self.spec.backward_width(layer) as i64, padding)?,
            Pooling::Attention => {
                let keys = self.linear(Part::AttentionKey(index), tokens)?.f_tanh()?;
                let scores = self.linear(Part::AttentionScore(index), &keys)?;
                let weights = padding.sunk(&scores)?.f_softmax(1, None)?;
                return Ok((sum(&tokens.f_mul(&weights)?)?, Some(weights.f_squeeze_dim(2)?)));
            }
        };
        Ok((pooled, None))
    }
}

fn final_states(
    tokens: &Tensor,
    backward_width: i64,
    padding: &Padding,
) -> Result<Tensor, TchError> {
    let forward_width = tokens.size3()?.2 - backward_width;
    let last = padding.lengths.f_sub_scalar(1)?.f_expand([-1, 1, forward_width], false)?;
    let forward = tokens.f_gather(1, &last, false)?.f_squeeze_dim(1)?;
    let backward = tokens.f_select(1, 0)?.f_narrow(1, forward_width, backward_width)?;
    Tensor::f_cat(&[forward, backward], 1)
}

/// As an image with its channels last, since that kernel is vectorised and `max`'s is not.
fn maximum(tokens: &Tensor) -> Result<Tensor, TchError> {
    let (queries, positions, width) = tokens.size3()?;
    let image = tokens.f_reshape([queries, positions, 1, width])?.f_permute([0, 3, 1, 2])?;
    image.f_max_pool2d([positions, 1], [1, 1], [0, 0], [1, 1], false)?.f_reshape([queries, width])
}
