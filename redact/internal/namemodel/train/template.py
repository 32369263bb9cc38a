"""Fills the sentences under templates/ with names and other words."""
import bisect
import itertools
import json
import random
import re
from collections.abc import Callable, Mapping

import sources
from sources import Example, Span

# A filled slot is marked in the text, so that slots can hold other slots.
NAME_START, NAME_END = "\ue000", "\ue001"


class Pool:
    """Draws words by their weights."""

    def __init__(self, weights: Mapping[str, float], chooser: random.Random) -> None:
        self.words = list(weights)
        self.totals = list(itertools.accumulate(weights.values()))
        self.chooser = chooser

    def __call__(self) -> str:
        return self.words[bisect.bisect(self.totals, self.chooser.random() * self.totals[-1])]


class Templates:
    """One language's sentences. A slot is a list of that file's, a pool, or a slot that the caller defines."""

    def __init__(self, language: str, pools: Mapping[str, Mapping[str, float]], chooser: random.Random) -> None:
        self.chooser = chooser
        self.sentences: list[str] = []
        self.slots: dict[str, Callable[[], str]] = {"pool_" + name: Pool(pool, chooser) for name, pool in pools.items()}
        self.slots["number"] = lambda: str(chooser.randrange(10 ** chooser.randint(1, 5)))
        for line in (sources.TEMPLATES / f"{language}.txt").read_text(encoding="utf-8").splitlines():
            if line.startswith("@"):
                name, *words = line[1:].split()
                self.define(name, *(word.replace("_", " ") for word in words))
            elif not line.startswith("#"):
                self.sentences.append(line.replace(r"\n", "\n").replace(r"\t", "\t").replace(r"\|", "\ue002"))

    def define(self, name: str, *choices: str) -> None:
        """Adds a slot. A choice is a template, in which [ and ] enclose a person's name."""
        marked = [choice.replace("[", NAME_START).replace("]", NAME_END) for choice in choices]
        self.slots[name] = lambda: self.expand(self.chooser.choice(marked))

    def expand(self, template: str) -> str:
        text = re.sub(r"\{([^{}]*)\}", lambda match: self.chooser.choice(match[1].split("|")), template)
        return re.sub(r"<(\w+)>", lambda match: self.slots[match[1]](), text)

    def fill(self, template: str) -> Example:
        text = ""
        spans: list[Span] = []
        for i, part in enumerate(re.split(f"[{NAME_START}{NAME_END}]", sources.normalise(self.expand(template)))):
            if i % 2:
                spans.append((len(text), len(text) + len(part), "PERSON"))
            text += part.replace("\ue002", "|")
        return Example(text, spans)

    def sentence(self) -> Example:
        return self.fill(self.chooser.choice(self.sentences))

    def substitute(self, example: Example, slot_for: Callable[[str, str], str | None]) -> Example:
        """Replaces each entity by the slot that slot_for gives for its label and text, if any."""
        result = Example("")
        done = 0
        for start, end, label in sorted(example.spans):
            old = example.text[start:end]
            slot = slot_for(label, old)
            new = self.fill(f"<{slot}>").text if slot else old
            result.text += example.text[done:start]
            result.spans.append((len(result.text), len(result.text) + len(new), label))
            result.text += new
            done = end
        result.text += example.text[done:]
        return result


def save_examples(language: str, examples: list[Example]) -> None:
    """Writes the examples as the Go trainer reads them."""
    with (sources.WORK / f"examples-{language}.jsonl").open("w", encoding="utf-8") as out:
        for example in examples:
            def ranges(label: str) -> list[list[int]]:
                return [[len(example.text[:offset].encode()) for offset in (start, end)]
                        for start, end, kind in example.spans if kind == label]
            row = {"text": example.text, "names": ranges("PERSON"), "unsure": ranges("UNSURE")}
            out.write(json.dumps(row, ensure_ascii=False) + "\n")
