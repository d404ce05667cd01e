"""The CNN and recurrent presets, and how many times as fast as ONNX Runtime each should be."""

from typing import NamedTuple


class Goal(NamedTuple):
    batch_1: float
    batch_64: float
    epochs: int = 1
    one_call_in: int = 1
    """The largest networks are timed on a sample, since each pass would take seconds."""


CNN = Goal(5, 2)
# These train quickly, so they get weights nearer to a finished model's.
ONE_LAYER = Goal(5, 2, epochs=2)
TWO_LAYERS = Goal(2, 2, epochs=2)
LARGE = Goal(2, 1.5, one_call_in=8)

GOALS = {
    **dict.fromkeys(["cnn-compact", "cnn-123", "cnn-234"], CNN),
    **dict.fromkeys(["cnn-rand", "cnn-static", "cnn-non-static"], CNN),
    **dict.fromkeys(["lstm", "bilstm", "bilstm-50", "bigru", "bilstm-fixed"], ONE_LAYER),
    **dict.fromkeys(["relu-bilstm", "bilstm-2relu"], ONE_LAYER),
    "bilstm2-50": TWO_LAYERS,
    **dict.fromkeys(["cnn-lstm-attention", "bilstm2", "bilstm3"], LARGE),
    **dict.fromkeys(["bilstm-attention", "bilstm2-attention", "bilstm3-attention"], LARGE),
}
