"""An epoch of `bilstm` at paper A's scale, beside a PyTorch script."""

from collections.abc import Iterator

from benches.gpu import models
from benches.gpu.rig import Check, Rig
from benches.peers import torch_training
from benches.product import epochs_in
from benches.settings import BenchError

TARGET_SECONDS = 15
# About twice the standard error of an accuracy on the validation rows.
EQUAL_WITHIN = 0.005


def run(rig: Rig) -> Iterator[Check]:
    rows, batch_size = rig.sizes.training_rows, rig.sizes.training_batch
    training, validation = models.data(rig, rows), models.data(rig, min(rows, 20_000), seed=3)
    # Without character n-grams it is the paper's network, and the peer's.
    flags = ["--arch", "bilstm", "--no-char-ngrams", "--teacher", "none", "--no-checkpoint"]
    flags += ["--epochs", "1", "--batch-size", str(batch_size), "--device", rig.device]
    out = rig.work / "bilstm.safetensors"
    said = rig.run("intent", "train", training, "--valid", validation, "--out", out, *flags).stderr
    epochs = epochs_in(said)
    if not epochs:
        raise BenchError(f"`intent train` reported no epoch: {said[-500:]}")
    seconds, accuracy = epochs[0]
    name = f"An epoch of {rows:,} queries in batches of {batch_size:,}"
    yield rig.gpu_check(
        name, f"{seconds:.1f} s", f"at most {TARGET_SECONDS} s", seconds <= TARGET_SECONDS
    )

    peer = torch_training.fit("bilstm", training, validation, 1, batch_size, rig.device)
    measured = f"{seconds / peer.seconds:.2f} ({seconds:.1f} s to {peer.seconds:.1f})"
    yield rig.gpu_check("That epoch, to PyTorch's", measured, "at most 1", seconds <= peer.seconds)
    yield rig.gpu_check(
        "Validation accuracy, beside PyTorch's",
        f"{accuracy:.2%} and {peer.accuracy:.2%}",
        f"at most {100 * EQUAL_WITHIN:g} lower",
        accuracy >= peer.accuracy - EQUAL_WITHIN,
    )
