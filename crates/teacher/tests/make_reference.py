"""Rewrites reference.json with what Python's `transformers` makes of a few queries.

Run it in an environment that has `torch` and `transformers`.
"""

import json
from pathlib import Path

import torch
import transformers

MODELS = [
    "sentence-transformers/all-MiniLM-L6-v2",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
]
QUERIES = [
    "What's the time in Paris?",
    "Crème brûlée für zwei, bitte: Straße № 5",
    "明天北京的天气怎么样。",
    "c++ vs. C#  (2+2=$4)... e-mail me@example.com 🙂",
    " wether\ttomorow ",
    "",
    "play it again " * 60,
]
TOKEN_LIMIT = 128
# Every value depends on every weight, so a spread of them pins the embedding.
STRIDE = 12


def cases(name: str) -> list[dict[str, object]]:
    # The file itself: AutoTokenizer may rebuild the pipeline from its own defaults.
    tokenizer = transformers.PreTrainedTokenizerFast.from_pretrained(name)
    model = transformers.AutoModel.from_pretrained(name).eval()
    results: list[dict[str, object]] = []
    for query in QUERIES:
        ids = tokenizer(query, truncation=True, max_length=TOKEN_LIMIT)["input_ids"]
        with torch.no_grad():
            pooled = model(torch.tensor([ids])).last_hidden_state[0].mean(dim=0)
        values = [round(value, 7) for value in (pooled / pooled.norm())[::STRIDE].tolist()]
        results.append({"model": name, "query": query, "ids": ids, "values": values})
    return results


def main() -> None:
    lines = [json.dumps(case, ensure_ascii=False) for name in MODELS for case in cases(name)]
    text = "[\n" + ",\n".join(lines) + "\n]\n"
    Path(__file__).with_name("reference.json").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
