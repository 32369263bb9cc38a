"""Compares exported graphs' logits with those of transformers, which needs torch.

Usage: check_export.py WEIGHTS FOLDER...
"""

import sys
from pathlib import Path

import numpy as np
import torch
from reference import Model
from transformers import AutoModelForTokenClassification

TEXTS = [
    "Dear Ingrid Halvorsen, your parcel left 14 Birch Lane on 3 May; call 555-0134 if it is late.",
    "担当の佐々木美咲は東京都港区芝公園4丁目に住んでいます。",
    "請把合約寄給陳怡君，她的帳號是 012-345678901。",
]
TEXTS.append(" ".join(TEXTS * 4))  # longer than the Privacy Filter's band of attention


def main(weights: str, folders: list[str]) -> None:
    original = AutoModelForTokenClassification.from_pretrained(weights, dtype=torch.float32)
    for folder in folders:
        model = Model(Path(folder))
        for text in TEXTS:
            ids = model.tokenizer.encode(text).ids
            with torch.no_grad():
                want = original(torch.tensor([ids])).logits[0].numpy()
            got = model.logits(ids)
            agreed = (got.argmax(-1) == want.argmax(-1)).sum()
            print(f"{folder}: largest difference {np.abs(got - want).max():.5f}, same label on {agreed} of {len(ids)}")


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main(sys.argv[1], sys.argv[2:])
