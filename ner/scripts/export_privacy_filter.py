"""Exports the Privacy Filter's published weights to a folder that model_dir can name.

Usage: export_privacy_filter.py WEIGHTS FOLDER BITS

WEIGHTS holds config.json, tokenizer.json and model.safetensors. BITS is 32, or 4
to round the experts' weights in blocks of 32.
"""

import json
import math
import shutil
import sys
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401 (teaches numpy bfloat16)
import numpy as np
from graph import Graph
from onnx import TensorProto
from safetensors import safe_open

BLOCK = 32
ALPHA, LIMIT = 1.702, 7.0  # of the experts' SwiGLU


def yarn(rope: dict[str, Any], size: int) -> tuple[np.ndarray, float]:
    """Returns the rotary frequencies, and the factor on their sines and cosines."""
    theta, factor = rope["rope_theta"], rope["factor"]
    low, high = (
        size * math.log(rope["original_max_position_embeddings"] / (rope[turns] * 2 * math.pi)) / (2 * math.log(theta))
        for turns in ("beta_fast", "beta_slow")
    )
    stretched = np.clip((np.arange(size // 2) - low) / (high - low), 0, 1)
    return theta ** (-np.arange(0, size, 2) / size) * (1 - stretched + stretched / factor), 0.1 * math.log(factor) + 1


def four_bits(weight: np.ndarray) -> list[np.ndarray]:
    """Returns the weights, two to a byte around a zero point of 8, and each block's scale."""
    blocks = weight.reshape(len(weight), -1, BLOCK)
    scales = np.take_along_axis(blocks, np.abs(blocks).argmax(-1, keepdims=True), -1) / -8
    steps = np.rint(blocks / np.where(scales == 0, 1, scales)) + 8
    nibbles = steps.clip(0, 15).astype(np.uint8)
    return [nibbles[..., 0::2] | nibbles[..., 1::2] << 4, scales[..., 0]]


def export(source: Path, folder: Path, bits: int) -> None:
    g = Graph(folder)
    for name in ("config.json", "tokenizer.json"):
        shutil.copyfile(source / name, folder / name)
    config = json.loads((source / "config.json").read_text())
    tensors = safe_open(source / "model.safetensors", "numpy")
    heads, shared, size = config["num_attention_heads"], config["num_key_value_heads"], config["head_dim"]

    def w(name: str) -> np.ndarray:
        return tensors.get_tensor(name).astype(np.float32)

    def linear(x: str, name: str) -> str:
        return g.linear(x, w(name + ".weight"), w(name + ".bias"))

    def norm(x: str, name: str) -> str:
        mean = g.op("ReduceMean", g.op("Mul", x, x), [-1])
        return g.op("Mul", g.op("Div", x, g.op("Sqrt", g.op("Add", mean, config["rms_norm_eps"]))), w(name + ".weight"))

    position = g.op("Cast", g.positions(), to=TensorProto.FLOAT)
    column = g.op("Unsqueeze", position, [1])
    frequencies, gain = yarn(config["rope_parameters"], size)
    angles, gain = g.op("Mul", column, frequencies.repeat(2)), gain * size**-0.25
    cos, sin = g.op("Mul", g.op("Cos", angles), gain), g.op("Mul", g.op("Sin", angles), np.tile([-gain, gain], size // 2))
    far = g.op("Greater", g.op("Abs", g.op("Sub", column, position)), float(config["sliding_window"]))
    mask = g.op("Unsqueeze", g.op("Add", g.op("Where", far, -1e9, 0.0), g.padding()), [1])

    def by_head(x: str, name: str, group: int) -> str:
        """Gives [batch, shared head, head in its group, token, size]."""
        return g.op("Transpose", g.op("Reshape", linear(x, name), [0, 0, shared, group, size]), perm=[0, 2, 3, 1, 4])

    def rotate(x: str) -> str:
        return g.op("Add", g.op("Mul", x, cos), g.op("Mul", g.op("Gather", x, np.arange(size) ^ 1, axis=4), sin))

    def attention(x: str, name: str) -> str:
        query, key = rotate(by_head(x, name + "q_proj", heads // shared)), rotate(by_head(x, name + "k_proj", 1))
        scores = g.op("Add", g.op("MatMul", query, g.op("Transpose", key, perm=[0, 1, 2, 4, 3])), mask)
        # A head's sink is one more score, whose share of the attention is thrown away.
        scores = g.op("Pad", g.op("Sub", scores, w(name + "sinks").reshape(shared, -1, 1, 1)), [0, 1], 0.0, [4])
        shares = g.op("Slice", g.op("Softmax", scores), [0], [-1], [4])
        mixed = g.op("Transpose", g.op("MatMul", shares, by_head(x, name + "v_proj", 1)), perm=[0, 3, 1, 2, 4])
        return linear(g.op("Reshape", mixed, [0, 0, heads * size]), name + "o_proj")

    def multiply(x: str, weight: np.ndarray) -> str:
        if bits == 32:
            return g.op("MatMul", x, weight)
        shape = {"K": weight.shape[0], "N": weight.shape[1], "bits": 4, "block_size": BLOCK}
        return g.op("MatMulNBits", x, *four_bits(weight.T), domain="com.microsoft", accuracy_level=4, **shape)

    def experts(x: str, name: str) -> str:
        """Sorts the tokens by the experts that they chose, so that each expert multiplies only its own.

        ONNX Runtime's MoE operators give the same, but pack the weights anew for every run.
        """
        chosen, total = config["num_experts_per_tok"], config["num_local_experts"]
        rows = g.op("Reshape", x, [-1, config["hidden_size"]])
        scores, choices = g.ops(2, "TopK", linear(rows, name + "router"), [chosen])
        choices = g.op("Reshape", choices, [-1])
        expert, order = g.ops(2, "TopK", choices, g.op("Shape", choices), largest=0)
        is_chosen = g.op("Cast", g.op("Equal", choices, np.arange(total)[:, None]), to=TensorProto.INT64)
        counts = g.op("ReduceSum", is_chosen, [1], keepdims=0)

        def project(x: str, part: str) -> str:
            products = map(multiply, g.ops(total, "Split", x, counts), w(f"{name}experts.{part}"))
            return g.op("Add", g.op("Concat", *products, axis=0), g.op("Gather", w(f"{name}experts.{part}_bias"), expert))

        both = project(g.op("Gather", rows, g.op("Div", order, chosen)), "gate_up_proj")
        gate, value = g.ops(2, "Split", both, axis=1, num_outputs=2)
        gate, value = g.op("Min", gate, LIMIT), g.op("Add", g.op("Clip", value, -LIMIT, LIMIT), 1.0)
        out = project(g.op("Mul", g.op("Mul", gate, g.op("Sigmoid", g.op("Mul", gate, ALPHA))), value), "down_proj")
        _, back = g.ops(2, "TopK", order, g.op("Shape", order), largest=0)
        out = g.op("Reshape", g.op("Gather", out, back), [-1, chosen, config["hidden_size"]])
        return g.op("Reshape", g.op("MatMul", g.op("Unsqueeze", g.op("Softmax", scores), [1]), out), g.op("Shape", x))

    x = g.op("Gather", w("model.embed_tokens.weight"), "input_ids")
    for i in range(config["num_hidden_layers"]):
        layer = f"model.layers.{i}."
        x = g.op("Add", x, attention(norm(x, layer + "input_layernorm"), layer + "self_attn."))
        x = g.op("Add", x, experts(norm(x, layer + "post_attention_layernorm"), layer + "mlp."))
    g.save(["input_ids", "attention_mask"], linear(norm(x, "model.norm"), "score"), len(config["id2label"]))


if __name__ == "__main__":
    if len(sys.argv) != 4 or sys.argv[3] not in ("4", "32"):
        sys.exit(__doc__)
    export(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]))
