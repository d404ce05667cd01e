"""Triton from `nvidia-pytriton`, with one of our networks in int8 on ONNX Runtime."""

import json
import os
import shutil
import signal
import subprocess
import sysconfig
import venv
from dataclasses import replace
from pathlib import Path

from benches.cache import cached
from benches.load import HOST, Server
from benches.model_file import Inputs, ModelFile
from benches.peers.onnx_network import Formulation, export
from benches.peers.onnx_runtime import quantised
from benches.product import TrainedModel
from benches.queries import Workload

PYTRITON, BACKEND = "Triton, through PyTriton", "Triton, straight on its Python backend"
SCRIPT = Path(__file__).with_name("triton_model.py")
REQUIREMENTS = Path(__file__).parents[1] / "requirements-triton.txt"
CONFIG = """
backend: "python"
max_batch_size: 64
dynamic_batching {}
input [{ name: "text", data_type: TYPE_STRING, dims: [1] }]
output [{ name: "label", data_type: TYPE_STRING, dims: [1] }]
instance_group [{ kind: KIND_CPU }]
"""


def servers(model: TrainedModel, workload: Workload, like: Server) -> list[Server]:
    """They take the same requests as `like`, and listen on no other port."""
    environment = cached(model.settings.work.resolve() / "peers/triton", _install)
    packages = Path(sysconfig.get_path("purelib", vars={"base": environment}))
    triton, folder = packages / "pytriton/tritonserver", _model_folder(model, workload)
    stubs = triton / "python_backend_stubs" / sysconfig.get_python_version()
    shutil.copy(stubs / "triton_python_backend_stub", triton / "backends/python")

    libraries = f"{packages / 'nvidia_pytriton.libs'}:{sysconfig.get_config_var('LIBDIR')}"
    # The backend takes the environment of the first `python3` on the path.
    env = "env", f"PATH={environment / 'bin'}:{os.defpath}", f"LD_LIBRARY_PATH={libraries}"
    # -P keeps this folder's modules from hiding those of the same name.
    script = *env, environment / "bin/python", "-P", SCRIPT, folder
    direct: tuple[str | Path, ...] = (
        *(*env, triton / "bin/tritonserver", f"--backend-directory={triton / 'backends'}"),
        *(f"--model-repository={folder.parent}", f"--http-address={HOST}", "--http-thread-count=1"),
        *(f"--allow-{it}=false" for it in ("grpc", "metrics", "sagemaker", "vertex-ai")),
    )
    # It has processes and shared memory of its own to clear up.
    like = replace(like, stop_signal=signal.SIGINT)
    return [
        replace(like, name=PYTRITON, command=lambda port: [*script, str(port)]),
        replace(like, name=BACKEND, command=lambda port: [*direct, f"--http-port={port}"]),
    ]


def _install(path: Path) -> None:
    venv.create(path, symlinks=True, with_pip=True)
    subprocess.check_call([path / "bin/pip", "install", "--quiet", "--requirement", REQUIREMENTS])


def _model_folder(model: TrainedModel, workload: Workload) -> Path:
    """In a repository of Triton's form, and with the name that intentd gives the model."""
    work, file = model.settings.work.resolve(), ModelFile.read(model.path)
    shutil.rmtree(work / "triton-models", ignore_errors=True)
    folder = work / "triton-models" / model.path.stem
    (folder / "1").mkdir(parents=True)
    shutil.copy(SCRIPT, folder / "1/model.py")
    (folder / "config.pbtxt").write_text(CONFIG)

    inputs = Inputs.of(file, model.encode(workload.texts_file))
    graph = export(file, inputs.token_table, Formulation.TAPS, batch=1)
    shutil.copy(quantised(graph, work), folder / "network.onnx")
    queries = dict(zip(workload.texts, inputs.queries, strict=True))
    (folder / "names.json").write_text(json.dumps({"queries": queries, "labels": file.labels()}))
    return folder
