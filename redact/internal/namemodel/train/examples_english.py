"""Gathers the English training examples: labelled and taught text, filled templates, and source code."""
import random
import re
import subprocess
import sysconfig
from collections.abc import Iterator
from pathlib import Path

import romanise
import sources
import wordlists
from sources import WORK, Example, Span
from template import Templates, save_examples

chooser = random.Random(1)
entries = wordlists.load_entries("english")
TITLES = re.compile(r"((Mr|Mrs|Ms|Dr|Miss|Sir|Prof|President|Senator|King|Queen|Prince|Lord|Lady|Dear|Hi|Minister)\b\.? *)+")


def strength(word: str) -> int:
    facts = entries.get(word.lower(), 0)
    return max(facts & 7, facts >> 3 & 7)


def personal(word: str) -> int:
    return entries.get(word.lower(), 0) >> 11 & 7


def is_surely_name(word: str) -> bool:
    return strength(word) >= 3 and personal(word) >= 5 and entries[word.lower()] >> 9 & 3 >= 2


def invent(word: str, other: str) -> str:
    """Makes a name that no list has."""
    return word[:max(len(word) // 2, 2)] + other[len(other) // 2:].lower()


def read_templates() -> Templates:
    t = Templates("english", wordlists.load_pools("english"), chooser)
    t.slots["new_given"] = lambda: invent(t.expand("<pool_given>"), t.expand("<pool_given>"))
    t.slots["new_surname"] = lambda: invent(t.expand("<pool_surname>"), t.expand("<pool_surname>"))
    t.slots["coined"] = lambda: invent(t.expand("{<Word>|<Word>|<pool_brand>}"), t.expand("{<pool_word>|<pool_brand>}"))
    t.slots["new_place"] = lambda: invent(t.expand("<pool_place>"), t.expand("<pool_place>"))
    t.slots["Word"] = lambda: t.expand("<pool_word>").title()
    t.slots["upper"] = lambda: t.expand("<pool_brand>").upper()
    t.slots["mail"] = lambda: t.expand("<pool_given>{.|_|}<pool_surname>@<pool_word>.com").lower()
    t.slots["age"] = lambda: str(chooser.randint(16, 90))
    t.slots["syllable"] = lambda: chooser.choice(romanise.GIVEN_SYLLABLES)
    t.slots["lower_syllable"] = lambda: chooser.choice(romanise.GIVEN_SYLLABLES).lower()
    t.define("letter", *"ABCDEFGHJKLMNPRSTVW")
    t.define("han_surname", *romanise.CHINESE_SURNAMES)
    t.define("han_given", "<syllable>-<syllable>", "<syllable>-<lower_syllable>", "<syllable><lower_syllable>",
             "<syllable> <syllable>", "<syllable>")
    t.define("first", *["<pool_given>"] * 12, "<new_given>")
    t.define("last", *["<pool_surname>"] * 16, *["<new_surname>"] * 3, "<pool_surname>-<pool_surname>")
    t.define("asian", "[<han_surname> <han_given>]", "[<han_given> <han_surname>]", "[<han_surname> <han_given>]",
             "[<pool_japanese_given> <pool_japanese_surname>]", "[<pool_japanese_surname> <pool_japanese_given>]",
             "[<pool_given> <han_surname>]")
    t.define("given", "[<first>]")
    t.define("surname", "[<last>]")
    t.define("full", *["[<first> <last>]"] * 14, *["[<first> <letter>{.|} <last>]"] * 3, "<asian>", "<asian>",
             "[<first> {<first>|<last>} <last>]", "[{<letter>.|<letter>. <letter>.|<letter>.<letter>.} <last>]",
             "[<first> {de|van|von|da|van der|de la|bin|Al|De|Van|di} <last>]")
    t.define("person", "<full>", "<full>", "<full>", "<given>", "<given>", "<surname>")
    t.define("latin", "<asian>", "<asian>", "<full>", "<given>", "[<han_surname>, <han_given>]")
    t.define("word", "<pool_word>")
    t.define("surname_word", "<pool_surname>")
    t.define("place", *["<pool_place>"] * 9, "<new_place>")
    t.define("joined", "{<Word>|<Word>|Sub|Multi|Auto|Pre|Non|Ultra|Back|Meta|Re|Un}<pool_word>")
    t.define("town", "<pool_place>", "<pool_brand>", "<new_place>")
    t.define("org", "<firm>", "<firm>", "<pool_brand>", "<pool_brand> <body>", "<last> <body>", "<Word> <Word> <body>",
             "<place> <body>", "<last> <Word> <body>", "<last> {&|and} <last> <body>", "<coined>",
             "{<coined> <body>|<last> and Sons|<last>, <last> {&|and} <last> <body>}")
    t.define("thing", "<tech>", "<pool_brand>", "<firm> {<Word>|<pool_brand>|Pro|Max}", "<pool_brand> <Word>",
             "<coined>")
    t.define("brandlike", "<tech>", "<firm>", "<pool_brand>", "<thing>")
    t.define("named", "<last> <site>", "<first> <last> <site>", "<place> <site>", "{St.|San|Lake|Fort|Mount|Port} <first>")
    t.define("nonperson", "<place>", "<org>", "<thing>", "<Word>", "<Word> <Word>")
    return t


def trim(example: Example) -> Example:
    """Moves titles and possessives out of the names."""
    spans: list[Span] = []
    for start, end, label in example.spans:
        if label == "PERSON":
            title = TITLES.match(example.text, start, end)
            start = title.end() if title else start
            end = start + len(re.sub(r"(['’]s?|\W+)$", "", example.text[start:end]))
        if start < end:
            spans.append((start, end, label))
    return Example(example.text, spans)


def doubt(example: Example) -> Example:
    """Marks as unsure what the teacher and the lexicon disagree about."""
    spans: list[Span] = []
    for start, end, label in example.spans:
        words = re.findall(r"\w\w+", example.text[start:end])
        if label == "PERSON":
            is_plain = all(word[0].isupper() and word.isalpha() for word in words)
            is_likely = any(personal(word) >= 4 or personal(word) == 0 or strength(word) >= 5 for word in words)
            label = label if is_plain and is_likely else "UNSURE"
        elif all(is_surely_name(word) or word.lower() not in entries for word in words):
            label = "UNSURE"
        spans.append((start, end, label))
    for match in re.finditer(r"\b[A-Za-z]{3,}\b", example.text):
        if is_surely_name(match[0]) and not any(start < match.end() and match.start() < end for start, end, _ in spans):
            spans.append((*match.span(), "UNSURE"))
    return Example(example.text, spans)


def recase(example: Example) -> Example:
    """Returns the example in lower case, in capitals, or with only its entities so."""
    change = chooser.choice([str.lower, str.lower, str.upper])
    text = change(example.text)
    if len(text) != len(example.text):
        return example
    if chooser.random() < 0.25:
        text = "".join(text[i] if any(start <= i < end for start, end, _ in example.spans) else char
                       for i, char in enumerate(example.text))
    return Example(text, example.spans)


def code() -> Iterator[Example]:
    """Yields lines of Go's and Python's libraries. The few people in them are unsure, and all else is no name."""
    go = Path(subprocess.run(["go", "env", "GOROOT"], check=True, text=True, stdout=subprocess.PIPE).stdout.strip())
    python = Path(sysconfig.get_path("stdlib"))
    files = sorted((go / "src").glob("**/*.go"))[::5] + sorted(python.glob("*.py")) + sorted(python.glob("[a-r]*/*.py"))
    lines = {line for path in files for line in path.read_text("utf-8", errors="ignore").split("\n")[:1500]}
    for repository in ("vuejs-translations/docs-ja", "vuejs-translations/docs-zh-hk"):
        lines.update(sources.manual(repository))
    for line in sorted(lines):
        if len(line) < 300 and re.search(r"\b[A-Za-z][a-z]+\b", line) and chooser.random() < 0.4:
            line = sources.normalise(line)
            pairs = re.finditer(r"\b(?=(([A-Z][a-z]+) (?:[A-Z]\.? )?([A-Z][a-z]+)))", line)
            spans = [(*pair.span(1), "UNSURE") for pair in pairs if is_surely_name(pair[2])]
            spans += [(*word.span(), "UNSURE") for word in re.finditer(r"\b[A-Z][a-z]+\b", line)
                      if is_surely_name(word[0]) and entries[word[0].lower()] & 7 >= 5]
            yield Example(line, spans)


def main() -> None:
    templates = read_templates()

    def slot_for(label: str, old: str) -> str | None:
        if label != "PERSON":
            return {"PLACE": "place", "ORG": "org"}.get(label)
        return "full" if " " in old else "given" if entries.get(old.lower(), 0) & 7 >= 5 else "surname"

    natural = [trim(example) for example in sources.labelled_english()]
    natural += [doubt(trim(example)) for example in sources.load(WORK / "taught-english.jsonl")]
    with_entities = [example for example in natural if example.spans]
    made = [templates.substitute(example, slot_for) for example in with_entities]
    made += [templates.sentence() for _ in range(100_000)]
    recased = [recase(example) for example in natural + made if chooser.random() < 0.25]
    technical = [Example(line) for line in sources.manual("vuejs/docs") if not re.search("Evan|John|Jane|Doe", line)]
    save_examples("english", natural + made + recased + technical + list(code()))


if __name__ == "__main__":
    main()
