"""Has spaCy's NER models label the texts that come with no labels.

Usage: teach.py english|chinese
"""
import random
import re
import sys
from collections.abc import Iterable, Iterator

import opencc
import spacy
from spacy.language import Language

import sources
from sources import WORK, Example

UNUSED = ["tok2vec", "tagger", "parser", "senter", "attribute_ruler", "lemmatizer"]
ONTONOTES = {"PERSON": "PERSON", "ORG": "ORG", "GPE": "PLACE", "LOC": "PLACE", "FAC": "THING", "PRODUCT": "THING",
             "EVENT": "THING", "WORK_OF_ART": "THING"}


def teacher(name: str) -> Language:
    """Loads a conda package's NER component, which has its own encoder."""
    return spacy.load(sources.model_folder(name), exclude=UNUSED)


def label(nlp: Language, texts: list[str], readings: Iterable[str], labels: dict[str, str]) -> Iterator[Example]:
    """Labels each text by its reading, which has the same offsets."""
    for text, doc in zip(texts, nlp.pipe(readings, batch_size=128)):
        yield Example(text, [(e.start_char, e.end_char, labels[e.label_]) for e in doc.ents if e.label_ in labels])


def sample(texts: Iterable[str], count: int) -> list[str]:
    distinct = sorted(set(texts))
    return random.Random(1).sample(distinct, min(count, len(distinct)))


def english() -> Iterator[Example]:
    talk = (text for text in sources.transcripts(chinese=False) if re.search(r"[a-z,] [A-Z][a-z]", text))
    texts = sample(sources.masc(), 40_000) + sample(talk, 5_000)
    capitalised = [text for text in texts if re.search(r". [A-Z]\w", text) or len(text) < 30]
    return label(teacher("en_core_web_lg"), capitalised, capitalised, ONTONOTES)


def chinese() -> Iterator[Example]:
    talk = sample(sources.transcripts(chinese=True), 400_000)
    addressed = [text for text in talk if re.search("先生|小姐|教授|老師|委員|部長|總統|市長|主任|處長|醫師|[·‧・]", text)]
    texts = sample(addressed, 5_000) + talk[:4_000] + sample(sources.chinese_everyday(), 9_000)
    # The teacher reads simplified characters. One character for one keeps the offsets.
    converter = opencc.OpenCC("t2s")
    simplified = {ord(char): converter.convert(char)[0] for char in set("".join(texts))}
    return label(teacher("zh_core_web_md"), texts, (text.translate(simplified) for text in texts), ONTONOTES)


if __name__ == "__main__":
    language = sys.argv[1]
    output = WORK / f"taught-{language}.jsonl"
    if not output.exists():
        sources.save(output, {"english": english, "chinese": chinese}[language]())
