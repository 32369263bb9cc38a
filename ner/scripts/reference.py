"""Runs a model folder with Python's tokenizers and onnxruntime, for Go to be compared with.

Usage: reference.py FOLDER

For each line of standard input, a JSON string, it prints the CPU seconds that it took.
"""

import itertools
import json
import sys
import time
from pathlib import Path

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

Span = tuple[int, int, str]


def open_tokenizer(path: Path) -> Tokenizer:
    tokenizer = Tokenizer.from_file(str(path))
    tokenizer.encode_special_tokens = True  # "[SEP]" in a text is only text
    return tokenizer


def byte_offsets(text: str, offsets: list[tuple[int, int]]) -> list[tuple[int, int]]:
    at = [0, *itertools.accumulate(len(char.encode()) for char in text)]
    return [(at[start], at[end]) for start, end in offsets]


class Model:
    def __init__(self, folder: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self.session = onnxruntime.InferenceSession(folder / "model.onnx", options)
        self.tokenizer = open_tokenizer(folder / "tokenizer.json")
        names = json.loads((folder / "config.json").read_text())["id2label"]
        self.tags: list[str] = [names[str(i)] for i in range(len(names))]
        self.biases: dict[str, float] = {}
        if (calibration := folder / "viterbi_calibration.json").exists():
            self.biases = json.loads(calibration.read_text())["operating_points"]["default"]["biases"]
        self.moves = np.array([[self.move(a, b) for b in self.tags] for a in self.tags])

    def logits(self, ids: list[int]) -> np.ndarray:
        row = np.array([ids], dtype=np.int64)
        feeds = {"input_ids": row, "attention_mask": row * 0 + 1, "token_type_ids": row * 0}
        feeds["position_ids"] = np.arange(len(ids))[None]
        return self.session.run(None, {i.name: feeds[i.name] for i in self.session.get_inputs()})[0][0]

    def move(self, a: str, b: str) -> float:
        if a[0] in "BI":
            name = {"I": "inside_to_continue", "E": "inside_to_end"}.get(b[0]) if a[2:] == b[2:] else None
        elif a == "O":
            name = {"O": "background_stay", "B": "background_to_start", "S": "background_to_start"}.get(b[0])
        else:
            name = {"O": "end_to_background", "B": "end_to_start", "S": "end_to_start"}.get(b[0])
        return self.biases.get("transition_bias_" + name, 0.0) if name else -np.inf

    def viterbi(self, logits: np.ndarray) -> list[int]:
        rows = logits.astype(np.float64)
        rows -= np.logaddexp.reduce(rows, axis=1, keepdims=True)
        score = np.where([tag[0] in "OBS" for tag in self.tags], rows[0], -np.inf)
        back = []
        for row in rows[1:]:
            options = score[:, None] + self.moves
            back.append(options.argmax(0))
            score = options.max(0) + row
        path = [int(np.where([tag[0] in "OES" for tag in self.tags], score, -np.inf).argmax())]
        for best in reversed(back):
            path.append(int(best[path[-1]]))
        return path[::-1]

    def spans(self, text: str) -> list[Span]:
        encoding = self.tokenizer.encode(text)
        own = [i for i, special in enumerate(encoding.special_tokens_mask) if not special]
        if not own:
            return []
        logits = self.logits(encoding.ids)[own]
        path = self.viterbi(logits) if any(tag[0] == "E" for tag in self.tags) else logits.argmax(1)
        spans: list[Span] = []
        last = "O"
        for best, (start, end) in zip(path, byte_offsets(text, [encoding.offsets[i] for i in own])):
            tag = self.tags[best]
            if tag[0] in "IE" and last[0] in "BI" and tag[2:] == last[2:]:
                spans[-1] = (spans[-1][0], end, tag[2:])
            elif tag != "O":
                spans.append((start, end, tag[2:]))
            last = tag
        return spans


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    model = Model(Path(sys.argv[1]))
    for line in sys.stdin:
        began = time.process_time()
        model.spans(json.loads(line))
        print(time.process_time() - began, flush=True)
