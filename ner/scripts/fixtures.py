"""Writes the models and expected answers that the Go tests read.

Usage: fixtures.py FOLDER
"""

import json
import random
import shutil
import sys
from pathlib import Path
from typing import Any

import export_bert
import numpy as np
import o200k
import onnxruntime
from graph import Graph
from huggingface_hub import hf_hub_download
from reference import Model, byte_offsets, open_tokenizer

TOKENIZERS = {
    "roberta": "FacebookAI/roberta-base",
    "bert-cased": "google-bert/bert-base-cased",
    "bert-uncased": "google-bert/bert-base-uncased",
    "xlm-roberta": "FacebookAI/xlm-roberta-base",
}

PIECES = [
    *"Ann O'Neil McDONALD'S it's WE'LL naïve Zoë İstanbul ΟΔΟΣ Straße ǅ ﬁn ™ ½ ㈱ ㌔ … — “ ” ¿ $ ^ _ ## ▁ Ġ".split(),
    *"王小明 陳怡君 臺北市 𠮷田 髙橋 さくら ガッコウ ｶﾞｯｺｳ ﾊﾟﾝ 、 。 ， ： （ ） ＡＢＣ ０９０ 한국어 ภาษาไทย हिन्दी العربية Привет".split(),
    *"1 42 1234567 3.14 090-1234-5678 a.b@example.org https://example.org/a?b=c%20d {\"k\":[1]} \\n // !!! 🎉 🇹🇼 👍🏽".split(),
    *"[SEP] [UNK] <s> </s> <mask> <unk> <|endoftext|>".split(),
    *" \t\n\r\x00\x01\x0b\x1f\x7f\x85\xa0\xad\u2003\u200b\u200d\u2028\u3000\ufeff\ufffc\ufffd\ue000\u0301",
    *[" "] * 12,
    *["  ", "   \n\n  ", "\r\n", "e\u0301", "か\u3099", "a\u0323\u0302", "\u1112\u1161\u11ab", "👩\u200d💻", "x" * 120],
]

NAMES = ["Ingrid Halvorsen", "Tom", "Okonkwo Adebayo", "María-José Núñez", "Dr. Wu", "王小明", "佐々木美咲"]
FORMS = [
    "{} wrote to {} from Lisbon about the Siemens contract.",
    "🎉 Thanks, {}!\n\nRegards,\n{}",
    "name: {}, manager: {}",
    "昨日、{}と{}が来ました。",
]


def awkward(count: int) -> list[str]:
    rng = random.Random(7)
    return ["".join(rng.choices(PIECES, k=rng.randint(1, 14))) for _ in range(count)]


def write(path: Path, rows: list[dict[str, Any]]) -> None:
    path.write_text(json.dumps(rows))


def tokenizer_cases(folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    for name, repository in TOKENIZERS.items():
        shutil.copyfile(hf_hub_download(repository, "tokenizer.json"), folder / f"{name}.json")
    (folder / "o200k.json").write_text(json.dumps(o200k.tokenizer(folder)))
    # No tokenizer above has added words, or these steps.
    mixed = json.loads((folder / "bert-cased.json").read_text())
    steps = [{"type": "Replace", "pattern": {"Regex": " {2,}"}, "content": " "}, {"type": "NFKC"}, {"type": "Lowercase"}]
    mixed["normalizer"] = {"type": "Sequence", "normalizers": [*steps, {"type": "Strip", "strip_left": True, "strip_right": True}]}
    steps = [{"type": "Whitespace"}, {"type": "Digits", "individual_digits": True}, {"type": "Punctuation"}]
    mixed["pre_tokenizer"] = {"type": "Sequence", "pretokenizers": steps}
    for i, (word, normalized, strip) in enumerate([("王小明", False, True), ("王小", False, False), ("straße", True, False)]):
        flags = {"special": False, "single_word": False, "normalized": normalized, "lstrip": strip, "rstrip": strip}
        mixed["added_tokens"].append({"id": len(mixed["model"]["vocab"]) + i, "content": word, **flags})
    (folder / "mixed.json").write_text(json.dumps(mixed))
    for name in [*TOKENIZERS, "o200k", "mixed"]:
        tokenizer = open_tokenizer(folder / f"{name}.json")
        rows = []
        for text in awkward(3000):
            # If a precompiled normaliser deletes a text's first character, tokenizers gives every
            # offset one character too early. So they are taken from the rest of the text.
            lead = 0
            while name == "xlm-roberta" and lead < len(text) and not tokenizer.normalizer.normalize_str(text[lead]):
                lead += 1
            rest = tokenizer.encode(text[lead:])
            own = [(a + lead, b + lead) for (a, b), special in zip(rest.offsets, rest.special_tokens_mask) if not special]
            rows.append({"text": text, "ids": tokenizer.encode(text).ids, "offsets": byte_offsets(text, own)})
        write(folder / f"{name}.cases.json", rows)


def noise_model(folder: Path) -> None:
    """The Privacy Filter's tokenizer, labels and signature, around seeded noise that works Viterbi hard."""
    g, rng = Graph(folder), np.random.default_rng(7)
    shutil.copyfile(folder.parent / "tokenizers" / "o200k.json", folder / "tokenizer.json")
    entities = ["account_number", *("private_" + kind for kind in "address date email person phone url".split()), "secret"]
    labels = ["O", *(f"{place}-{entity}" for entity in entities for place in "BIES")]
    (folder / "config.json").write_text(json.dumps({"id2label": dict(enumerate(labels)), "max_position_embeddings": 131072}))
    moves = "background_stay background_to_start end_to_background end_to_start inside_to_continue inside_to_end"
    biases = {"transition_bias_" + move: rng.normal() for move in moves.split()}
    (folder / "viterbi_calibration.json").write_text(json.dumps({"operating_points": {"default": {"biases": biases}}}))
    row = g.op("Mod", g.op("Add", g.op("Mul", "input_ids", "attention_mask"), "position_ids"), 4093)
    g.save(["position_ids", "input_ids", "attention_mask"], g.op("Gather", rng.normal(size=(4093, 33)) * 2, row), 33)


def span_cases(folder: Path, texts: list[str]) -> None:
    model = Model(folder)
    rows = [{"text": text, "spans": [dict(zip(("start", "end", "label"), s)) for s in model.spans(text)]} for text in texts]
    write(folder.with_suffix(".cases.json"), rows)


def main(folder: Path) -> None:
    library = next((Path(onnxruntime.__file__).parent / "capi").glob("libonnxruntime.*"))
    shutil.copyfile(library, folder / "libonnxruntime")
    tokenizer_cases(folder / "tokenizers")
    noise_model(folder / "noise")
    span_cases(folder / "noise", awkward(500))
    export_bert.export("dslim/bert-base-NER", folder / "bert")
    span_cases(folder / "bert", [form.format(name, NAMES[i - 2]) for form in FORMS for i, name in enumerate(NAMES)])


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
