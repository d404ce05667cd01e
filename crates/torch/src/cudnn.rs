//! What cuDNN needs to be told. Left alone it gives the right answers, but slowly.

use std::ffi::c_void;
use std::sync::Once;

use intent_model::Cell;
use tch::{TchError, Tensor};

/// Moves one recurrent layer's weights into a buffer in cuDNN's order, which it would otherwise do
/// at every call, with a warning. They must not need gradients yet. For each direction they are
/// the input's and the state's weights, then their biases.
pub fn flatten_recurrent(cell: Cell, weights: &[&Tensor]) -> Result<(), TchError> {
    const WEIGHTS_A_DIRECTION: usize = 4;
    if !weights[0].f_cudnn_is_acceptable()? {
        return Ok(());
    }
    let mode = match cell {
        Cell::Lstm => 2,
        Cell::Gru => 3,
    };
    let (inputs, units) = (weights[0].size2()?.1, weights[1].size2()?.1);
    let (projection, layers, batch_first) = (0, 1, false);
    // The weights become views of the buffer, and so keep it alive.
    Tensor::f_internal_cudnn_rnn_flatten_weight(
        weights,
        WEIGHTS_A_DIRECTION as i64,
        inputs,
        mode,
        units,
        projection,
        layers,
        batch_first,
        weights.len() > WEIGHTS_A_DIRECTION,
    )
    .map(drop)
}

/// On an H100 and later, libtorch prefers cuDNN's attention, which builds and keeps a plan for
/// every new batch size and length. Our batches come in thousands of shapes, and its other fused
/// kernels need no plan. This is Python's `enable_cudnn_sdp(False)`, which `tch` lacks.
#[allow(unsafe_code)]
pub fn avoid_its_attention() {
    static ONCE: Once = Once::new();
    // SAFETY: it stores one flag in a context that is never freed.
    ONCE.call_once(|| unsafe { set_cudnn_attention(global_context(), false) });
}

// From `ATen/Context.h`.
#[allow(unsafe_code)]
unsafe extern "C" {
    #[link_name = "_ZN2at13globalContextEv"]
    fn global_context() -> *mut c_void;
    #[link_name = "_ZN2at7Context14setSDPUseCuDNNEb"]
    fn set_cudnn_attention(context: *mut c_void, is_allowed: bool);
}

#[cfg(test)]
#[allow(unsafe_code)]
mod tests {
    use intent_model::DeviceChoice;

    use super::*;

    unsafe extern "C" {
        #[link_name = "_ZNK2at7Context19userEnabledCuDNNSDPEv"]
        fn allows_cudnn_attention(context: *const c_void) -> bool;
    }

    #[test]
    fn looking_for_a_gpu_turns_cudnn_s_attention_off() {
        // SAFETY: it reads one flag in a context that is never freed.
        let is_allowed = || unsafe { allows_cudnn_attention(global_context()) };
        assert!(is_allowed());
        crate::select_device(DeviceChoice::Auto).unwrap();
        assert!(!is_allowed());
    }
}
