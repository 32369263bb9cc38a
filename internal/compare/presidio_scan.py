"""Presidio behind the interface of `redactkit scan --jsonl`, for the comparisons in docs/.

With a file as its argument it prints Presidio's speed on it instead. It needs
presidio-analyzer and spaCy's en_core_web_lg, and makes no network request.
"""
import json
import sys
import time

import tldextract
from presidio_analyzer import AnalyzerEngine

# Its email check would otherwise download the public suffix list.
tldextract.extract = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None)
ENGINE = AnalyzerEngine()


def spans(text: str) -> list[dict[str, int]]:
    found = ENGINE.analyze(text=text, language="en") if text else []
    return [{"start": len(text[: r.start].encode()), "end": len(text[: r.end].encode())} for r in found]


def report_speed(path: str) -> None:
    with open(path, encoding="utf-8") as file:
        lines = file.readlines()
    spans("Mail a@example.org")
    start = time.perf_counter()
    found = sum(len(spans("".join(lines[at : at + 50]))) for at in range(0, len(lines), 50))
    megabytes = len("".join(lines).encode()) / 1e6
    print(f"{megabytes / (time.perf_counter() - start):.4f} MB/s, {found} findings")


if __name__ == "__main__":
    if len(sys.argv) > 1:
        report_speed(sys.argv[1])
    else:
        for line in sys.stdin:
            print(json.dumps({"spans": spans(json.loads(line)["text"])}))
