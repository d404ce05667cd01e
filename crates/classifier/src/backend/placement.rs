//! Where `auto` runs a model, as a pure function of what was measured.

use std::fmt;
use std::time::Duration;

/// An allowance for the trip to the device's worker and back.
const THREAD_HOPS: Duration = Duration::from_micros(50);

/// The GPU must be this many times as fast, since it is shared and the measurements are short.
const MARGIN: u32 = 2;

/// If so few queries repay a trip, concurrent callers will fill batches that do.
const FEW_QUERIES: usize = 16;

/// An allowance for starting CUDA and warming a model on it.
const GPU_START: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, Debug)]
pub struct Timings {
    /// A query on one core.
    pub engine: Duration,
    /// A batch of one.
    pub gpu_alone: Duration,
    /// A query's share of a full batch.
    pub gpu_in_batch: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    Engine,
    /// The GPU for requests of this many queries or more, and the engine for the others.
    GpuFrom(usize),
    Gpu,
}

impl Timings {
    pub fn placement(&self) -> Placement {
        let trip = (self.gpu_alone + THREAD_HOPS) * MARGIN;
        let saving = self.engine.saturating_sub(self.gpu_in_batch * MARGIN);
        if saving.is_zero() {
            return Placement::Engine;
        }
        match trip.as_nanos().div_ceil(saving.as_nanos()) as usize {
            ..=FEW_QUERIES => Placement::Gpu,
            queries => Placement::GpuFrom(queries),
        }
    }
}

/// Whether `threads` would still be at work when a GPU had started.
pub fn repays_starting_a_gpu(queries: usize, engine: Duration, threads: usize) -> bool {
    engine.as_secs_f64() * queries as f64 > GPU_START.as_secs_f64() * threads as f64
}

impl fmt::Display for Timings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { engine, gpu_alone, gpu_in_batch } = self;
        write!(
            f,
            "a query took {engine:.1?} on the engine, and on the GPU {gpu_alone:.1?} alone or \
             {gpu_in_batch:.1?} in a batch"
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn placement(microseconds: [f64; 3]) -> Placement {
        let [engine, gpu_alone, gpu_in_batch] =
            microseconds.map(|time| Duration::from_nanos((time * 1e3) as u64));
        Timings { engine, gpu_alone, gpu_in_batch }.placement()
    }

    #[test]
    fn a_cnn_of_microseconds_goes_to_the_gpu_only_in_bulk_however_fast_that_is() {
        assert_eq!(placement([3.0, 150.0, 0.5]), Placement::GpuFrom(200));
        assert_eq!(placement([3.0, 0.0, 0.0]), Placement::GpuFrom(34));
    }

    #[test]
    fn a_heavy_model_goes_to_the_gpu_even_if_a_lone_query_is_slower_there() {
        assert_eq!(placement([300.0, 1600.0, 5.0]), Placement::Gpu);
    }

    #[test]
    fn a_gpu_that_is_not_clearly_faster_in_bulk_is_not_used() {
        assert_eq!(placement([3.0, 150.0, 1.5]), Placement::Engine);
        assert_eq!(placement([0.0, 0.0, 0.0]), Placement::Engine);
    }

    #[test]
    fn only_a_long_job_repays_starting_a_gpu() {
        let repays =
            |queries, threads| repays_starting_a_gpu(queries, Duration::from_micros(100), threads);
        assert_eq!(
            [repays(1000, 1), repays(100_000, 1), repays(100_000, 16)],
            [false, true, false]
        );
    }
}
