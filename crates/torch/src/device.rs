use std::error::Error;

use intent_model::DeviceChoice;
use tch::{Cuda, Device};

use crate::{TorchError, cudnn};

/// Call it before making any tensor. Only `Auto` may settle for the CPU.
pub fn select_device(choice: DeviceChoice) -> Result<Device, TorchError> {
    match choice {
        DeviceChoice::Cpu => Ok(Device::Cpu),
        DeviceChoice::Cuda(index) => gpu(index),
        DeviceChoice::Auto => Ok(gpu(0).unwrap_or(Device::Cpu)),
    }
}

/// Bounds the threads that libtorch uses for the calling thread's operations. Left alone, it
/// counts the machine's cores and ignores a container's limit.
pub fn limit_threads(threads: usize) {
    let threads = i32::try_from(threads).unwrap_or(i32::MAX).max(1);
    // Setting it empties libtorch's caches of kernels.
    if tch::get_num_threads() != threads {
        tch::set_num_threads(threads);
    }
}

fn gpu(wanted: usize) -> Result<Device, TorchError> {
    cudnn::avoid_its_attention();
    load_cuda_library()?;
    let found = usize::try_from(Cuda::device_count()).unwrap_or(0);
    if wanted < found {
        Ok(Device::Cuda(wanted))
    } else {
        Err(TorchError::NoSuchGpu { wanted, found })
    }
}

/// Nothing refers to the CUDA half of libtorch, so the linker drops it. Loading it here lets one
/// binary run with or without it.
#[allow(unsafe_code)]
fn load_cuda_library() -> Result<(), TorchError> {
    // SAFETY: its initialisers only register kernels with libtorch, and it is never unloaded.
    let library = unsafe { libloading::Library::new("libtorch_cuda.so") };
    library.map(std::mem::forget).map_err(|error| {
        TorchError::NoCudaLibrary(
            error.source().map_or_else(|| error.to_string(), ToString::to_string),
        )
    })
}
