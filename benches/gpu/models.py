"""Generated data, and the models that the checks serve."""

import subprocess
from collections import Counter
from functools import cache
from pathlib import Path

import torch
from tokenizers import BertWordPieceTokenizer
from transformers import BertConfig, BertModel

from benches.gpu.rig import Rig
from benches.model_file import ModelFile

NETWORKS = ("cnn-lstm-attention", "transformer")
MINILM_VOCABULARY = 30_522


@cache
def data(rig: Rig, rows: int, seed: int = 0) -> Path:
    path = rig.work / f"{rows}-rows-{seed}.tsv"
    with path.open("w") as file:
        command = rig.command("zipf-queries", "--rows", rows, "--seed", seed)
        subprocess.run(command, stdout=file, check=True)
    return path


def validation(rig: Rig) -> Path:
    """The first training rows, so that no label is unknown. They only calibrate."""
    return data(rig, min(rig.sizes.model_rows, 1000))


def texts(labelled: Path) -> list[str]:
    return [line.split("\t")[0] for line in labelled.read_text().splitlines()[1:]]


@cache
def trained(rig: Rig, architecture: str, seed: int = 0) -> Path:
    """One epoch on the device, which is enough for answers that depend on the query."""
    path = rig.work / f"{architecture}-{seed}.safetensors"
    rows = data(rig, rig.sizes.model_rows)
    teacher = _random_minilm(rig) if architecture == "transformer" else "none"
    flags: list[object] = ["--arch", architecture, "--teacher", teacher, "--seed", seed]
    if architecture == "rules":
        labelled = (line.split("\t") for line in rows.read_text().splitlines()[1:20])
        rules = {text.split()[0]: label for text, label in labelled}
        lines = [f"{pattern}\t{label}" for pattern, label in rules.items()]
        flags += ["--rules", rig.write_lines("rules.tsv", ["pattern\tlabel", *lines])]
    flags += ["--valid", validation(rig), "--epochs", 1, "--device", rig.device, "--threads", 1]
    rig.run("intent", "train", rows, "--out", path, *flags)
    return path


@cache
def known_queries(rig: Rig) -> list[str]:
    """Queries of words that both networks know, so that a peer needs no character n-grams."""
    known = set(ModelFile.read(trained(rig, NETWORKS[0])).words())
    queries = (text.split() for text in texts(data(rig, 10_000, seed=1)))
    kept = (" ".join(word for word in words if word in known) for words in queries)
    return [query for query in kept if query]


def _random_minilm(rig: Rig) -> Path:
    """A teacher's folder in the shape of all-MiniLM-L6-v2, whose pieces are the data's words."""
    words = Counter(" ".join(texts(data(rig, rig.sizes.model_rows))).split())
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    pieces += [word for word, _ in words.most_common(MINILM_VOCABULARY - len(pieces))]
    config = BertConfig(
        vocab_size=MINILM_VOCABULARY,
        hidden_size=384,
        intermediate_size=1536,
        num_attention_heads=12,
        num_hidden_layers=rig.sizes.encoder_layers,
    )
    folder = rig.work / "minilm"
    torch.manual_seed(0)
    BertModel(config).save_pretrained(folder)
    tokenizer = BertWordPieceTokenizer({piece: index for index, piece in enumerate(pieces)})
    tokenizer.save(str(folder / "tokenizer.json"))
    return folder
