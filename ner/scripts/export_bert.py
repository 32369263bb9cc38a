"""Exports a BERT or DistilBERT token classifier to a folder that model_dir can name.

Usage: export_bert.py dslim/bert-base-NER FOLDER
"""

import json
import re
import shutil
import sys
from pathlib import Path

import numpy as np
from graph import Graph
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file
from tokenizers import BertWordPieceTokenizer


# DistilBERT is BERT without token types, under other names.
DISTILBERT_NAMES = {
    r"^distilbert\.": "bert.",
    r"\.transformer\.": ".encoder.",
    r"\.q_lin\.": ".self.query.",
    r"\.k_lin\.": ".self.key.",
    r"\.v_lin\.": ".self.value.",
    r"\.out_lin\.": ".output.dense.",
    r"\.sa_layer_norm\.": ".attention.output.LayerNorm.",
    r"\.ffn\.lin1\.": ".intermediate.dense.",
    r"\.ffn\.lin2\.": ".output.dense.",
    r"\.output_layer_norm\.": ".output.LayerNorm.",
}


def distilbert_as_bert(config: dict, weights: dict[str, np.ndarray]) -> tuple[dict, dict[str, np.ndarray]]:
    renamed = {}
    for name, weight in weights.items():
        for pattern, replacement in DISTILBERT_NAMES.items():
            name = re.sub(pattern, replacement, name)
        renamed[name] = weight
    renamed["bert.embeddings.token_type_embeddings.weight"] = np.zeros((1, config["dim"]), np.float32)
    settings = {
        "num_attention_heads": config["n_heads"],
        "num_hidden_layers": config["n_layers"],
        "hidden_size": config["dim"],
        "layer_norm_eps": 1e-12,
    }
    return config | settings, renamed


def export(repository: str, folder: Path) -> None:
    g = Graph(folder)
    shutil.copyfile(hf_hub_download(repository, "config.json"), folder / "config.json")
    config = json.loads((folder / "config.json").read_text())
    if config["model_type"] not in ("bert", "distilbert"):
        sys.exit(f"{repository} is a {config['model_type']} model; this script exports bert and distilbert")
    settings = json.loads(Path(hf_hub_download(repository, "tokenizer_config.json")).read_text())
    vocabulary = hf_hub_download(repository, "vocab.txt")
    tokenizer = BertWordPieceTokenizer(vocabulary, lowercase=settings.get("do_lower_case", True))
    tokenizer.save(str(folder / "tokenizer.json"))
    w = load_file(hf_hub_download(repository, "model.safetensors"))
    if config["model_type"] == "distilbert":
        config, w = distilbert_as_bert(config, w)
    heads = config["num_attention_heads"]
    width = config["hidden_size"]

    def linear(x: str, name: str) -> str:
        return g.linear(x, w[name + ".weight"], w[name + ".bias"])

    def add_and_norm(x: str, y: str, name: str) -> str:
        scale, bias = w[name + ".LayerNorm.weight"], w[name + ".LayerNorm.bias"]
        return g.op("LayerNormalization", g.op("Add", x, y), scale, bias, epsilon=config["layer_norm_eps"])

    def by_head(x: str, name: str, order: list[int]) -> str:
        return g.op("Transpose", g.op("Reshape", linear(x, name), [0, 0, heads, width // heads]), perm=order)

    def embed(kind: str, ids: str) -> str:
        return g.op("Gather", w[f"bert.embeddings.{kind}_embeddings.weight"], ids)

    x = g.op("Add", embed("word", "input_ids"), embed("token_type", "token_type_ids"))
    x = add_and_norm(x, embed("position", g.positions()), "bert.embeddings")
    padding = g.padding()
    for i in range(config["num_hidden_layers"]):
        layer = f"bert.encoder.layer.{i}."
        query = by_head(x, layer + "attention.self.query", [0, 2, 1, 3])
        key = by_head(x, layer + "attention.self.key", [0, 2, 3, 1])
        value = by_head(x, layer + "attention.self.value", [0, 2, 1, 3])
        scores = g.op("Add", g.op("Mul", g.op("MatMul", query, key), (width // heads) ** -0.5), padding)
        mixed = g.op("Transpose", g.op("MatMul", g.op("Softmax", scores), value), perm=[0, 2, 1, 3])
        attended = linear(g.op("Reshape", mixed, [0, 0, width]), layer + "attention.output.dense")
        x = add_and_norm(x, attended, layer + "attention.output")
        inner = g.op("Gelu", linear(x, layer + "intermediate.dense"))
        x = add_and_norm(x, linear(inner, layer + "output.dense"), layer + "output")
    g.save(["input_ids", "attention_mask", "token_type_ids"], linear(x, "classifier"), len(config["id2label"]))


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    export(sys.argv[1], Path(sys.argv[2]))
