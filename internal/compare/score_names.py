"""Scores how a scanner hides names and addresses in labelled corpora.

Usage: score_names.py CORPUS.jsonl... -- redactkit scan --jsonl

A corpus has one JSON object a line: text, and spans with start and end in UTF-8 bytes, and a label. Recall is the share
of PERSON spans whose letters and digits are all masked, in any category. Precision is the share of the scanner's PERSON
spans that touch one.
"""

import json
import re
import subprocess
import sys
from pathlib import Path

TITLE = re.compile("(先生|小姐|女士|太太|經理|醫師|老師|同學|主任|さん|様)$")


def is_hidden(text: bytes, label: dict, found: list[dict]) -> bool:
    value = text[label["start"] : label["end"]].decode()
    offset = label["start"]
    for char in TITLE.sub("", value) if label["label"] == "PERSON" else value:
        if char.isalnum() and not any(span["start"] <= offset < span["end"] for span in found):
            return False
        offset += len(char.encode())
    return True


def share(outcomes: list[bool]) -> str:
    return f"{sum(outcomes) / len(outcomes):6.1%} of {len(outcomes):<4}" if outcomes else "     - of 0   "


def score(corpus: Path, command: list[str]) -> str:
    rows = [json.loads(line) for line in corpus.read_bytes().splitlines()]
    texts = "".join(json.dumps({"text": row["text"]}) + "\n" for row in rows)
    answers = subprocess.run(command, input=texts.encode(), stdout=subprocess.PIPE, check=True).stdout.splitlines()
    recall: list[bool] = []
    precision: list[bool] = []
    addresses: list[bool] = []
    for row, answer in zip(rows, answers, strict=True):
        text = row["text"].encode()
        found = json.loads(answer)["spans"] or []
        names = [label for label in row["spans"] if label["label"] == "PERSON"]
        recall += [is_hidden(text, name, found) for name in names]
        addresses += [is_hidden(text, label, found) for label in row["spans"] if label["label"] == "ADDRESS"]
        for span in found:
            if span["category"] == "PERSON":
                precision.append(any(name["start"] < span["end"] and span["start"] < name["end"] for name in names))
    return f"recall {share(recall)}  precision {share(precision)}  addresses {share(addresses)}"


if __name__ == "__main__":
    if "--" not in sys.argv[2:]:
        sys.exit(__doc__)
    divide = sys.argv.index("--")
    for path in map(Path, sys.argv[1:divide]):
        print(f"{path.stem:28}", score(path, sys.argv[divide + 1 :]))
