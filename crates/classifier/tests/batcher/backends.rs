//! The choice of a backend, with a stand-in for libtorch.

use intent_classifier::BackendChoice::{self, Auto, Engine, Torch};
use intent_classifier::{Backends, Workload};
use intent_model::{AnyModel, DeviceChoice, ExecutorError, Runnable, TensorLibrary};

use crate::rig::{Rig, gated, model};

#[derive(Clone, Copy, PartialEq)]
enum Machine {
    NoLibtorch,
    NoGpu,
    Gpu,
    FullGpu,
}

impl TensorLibrary for Machine {
    fn select_device(&self, choice: DeviceChoice) -> Result<DeviceChoice, ExecutorError> {
        match (self, choice) {
            (Self::NoGpu, DeviceChoice::Cuda(_)) => Err(ExecutorError("there is no driver".into())),
            (Self::NoGpu, _) | (_, DeviceChoice::Cpu) => Ok(DeviceChoice::Cpu),
            _ => Ok(DeviceChoice::Cuda(0)),
        }
    }

    fn load(&self, model: &AnyModel, _: DeviceChoice) -> Result<Runnable, ExecutorError> {
        match model {
            AnyModel::Compact(model) if *self != Self::FullGpu => {
                Ok(Runnable::compact(model, Box::new(gated(model).0)))
            }
            _ => Err(ExecutorError("out of memory".into())),
        }
    }
}

/// The choice's description, or the error.
fn outcome(machine: Machine, backend: BackendChoice, device: &str, workload: Workload) -> String {
    let libtorch = (machine != Machine::NoLibtorch).then(|| Box::new(machine) as _);
    let backends = match Backends::new(backend, device.parse().unwrap(), libtorch) {
        Ok(backends) => backends,
        Err(error) => return error.to_string(),
    };
    let rig = Rig::new(|_| {});
    let loaded = backends.load(&model(1).into(), workload, &rig.batcher);
    loaded.map_or_else(|error| error.to_string(), |loaded| loaded.describe().into())
}

#[test]
fn flags_are_honoured_or_refused_and_never_quietly_ignored() {
    let cases = [
        (Machine::NoLibtorch, Auto, "auto", "the CPU engine"),
        (Machine::NoLibtorch, Torch, "cpu", "--backend torch and --device cuda need libtorch"),
        (Machine::NoLibtorch, Auto, "cuda", "--backend torch and --device cuda need libtorch"),
        (Machine::NoGpu, Auto, "auto", "the CPU engine"),
        (Machine::NoGpu, Torch, "auto", "a gate"),
        (Machine::NoGpu, Auto, "cuda", "there is no driver"),
        (Machine::Gpu, Auto, "cuda", "a gate"),
        (Machine::Gpu, Auto, "cpu", "the CPU engine"),
        (Machine::Gpu, Engine, "auto", "the CPU engine"),
        (Machine::Gpu, Engine, "cuda", "the engine runs only on the CPU"),
        (Machine::FullGpu, Auto, "cuda", "out of memory"),
    ];
    for (machine, backend, device, expected) in cases {
        let outcome = outcome(machine, backend, device, Workload::Serving);
        assert!(
            outcome.starts_with(expected) && !outcome.contains("took"),
            "{backend:?}, {device}: {outcome}"
        );
    }
}

#[test]
fn auto_measures_a_gpu_unless_the_job_is_short_and_says_what_it_found() {
    let auto = |machine, workload| outcome(machine, Auto, "auto", workload);
    assert!(auto(Machine::Gpu, Workload::Serving).contains("on the GPU"));
    assert!(auto(Machine::Gpu, Workload::Queries(usize::MAX)).contains("on the GPU"));
    assert!(!auto(Machine::Gpu, Workload::Queries(0)).contains("GPU"));
    let full = auto(Machine::FullGpu, Workload::Serving);
    assert!(full.starts_with("the CPU engine") && full.ends_with("(out of memory)"), "{full}");
}
