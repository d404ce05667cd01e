//! Builds batches on other threads, so that the next is ready when the device wants it.

use std::ops::Range;
use std::sync::mpsc;
use std::thread;

use intent_torch::limit_threads;
use tch::TchError;

use crate::TrainError;

/// Each holds two batches in memory.
const MAX_BUILDERS: usize = 8;

/// Fewer do not repay starting a thread.
const MIN_BATCHES_A_BUILDER: usize = 4;

/// Gives `consume` each batch in order. The builders and the caller are together no more threads
/// than libtorch is limited to, so with a limit of one the caller builds too.
pub fn build_ahead<Batch: Send>(
    indexes: Range<usize>,
    build: impl Fn(usize) -> Result<Batch, TchError> + Sync,
    mut consume: impl FnMut(usize, Batch) -> Result<(), TrainError>,
) -> Result<(), TrainError> {
    // Asking also settles this thread's limit, which the builders' would otherwise replace.
    let others = usize::try_from(tch::get_num_threads() - 1).unwrap_or(0);
    let builders = others.min(MAX_BUILDERS).min(indexes.len() / MIN_BATCHES_A_BUILDER);
    if builders == 0 {
        return indexes.into_iter().try_for_each(|index| consume(index, build(index)?));
    }
    thread::scope(|scope| {
        let mut queues = Vec::new();
        for builder in 0..builders {
            let (sender, queue) = mpsc::sync_channel(1);
            let share = indexes.clone().skip(builder).step_by(builders).map(&build);
            let work = move || {
                limit_threads(1);
                // Sending fails once the caller has stopped.
                share.into_iter().all(|batch| sender.send(batch).is_ok())
            };
            let thread = thread::Builder::new().name("batches".into());
            thread.spawn_scoped(scope, work).map_err(TrainError::NoThread)?;
            queues.push(queue);
        }
        for (index, queue) in indexes.zip(queues.iter().cycle()) {
            // A builder hangs up early only by panicking, which the scope passes on.
            let Ok(batch) = queue.recv() else { break };
            consume(index, batch?)?;
        }
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    use intent_torch::TorchError;

    use super::*;

    #[test]
    fn batches_come_in_order_and_a_failure_stops_the_builders() {
        limit_threads(4);
        let mut seen = Vec::new();
        let outcome = build_ahead(
            3..usize::MAX,
            |index| if index < 50 { Ok(2 * index) } else { Err(TchError::Shape("no".into())) },
            |index, batch| {
                seen.push((index, batch));
                Ok(())
            },
        );
        assert!(matches!(outcome, Err(TrainError::Torch(TorchError::Call(_)))));
        assert_eq!(seen, Vec::from_iter((3..50).map(|index| (index, 2 * index))));
    }
}
