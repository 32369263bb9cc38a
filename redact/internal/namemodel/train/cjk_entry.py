"""The entries of the Japanese and Chinese lexicons, which cjk_unit.go reads."""
import collections
import dataclasses
import math
import re
from collections.abc import Iterable, Mapping

import sources

TITLE, NAMING, NOUN, VERB, MODIFIER, PARTICLE, SUFFIX, PLACE, ORG, PROPER, NUMBER, ROLE, BODY, OTHER = range(1, 15)

HAN = "一-鿿々ヶ"
KATAKANA = "ァ-ヵー"
UNIT = re.compile(f"[{KATAKANA}]+|[{HAN}ぁ-ゞ]")
MAX_UNITS = 6


def level(chance: float, top: int, step: float = 1, most: int = 15) -> int:
    """Returns the level whose cost in cjk_unit.go is nearest to the chance's."""
    return min(max(round((top + math.log(chance)) / step), 1), most) if chance > 0 else 0


def chances(counts: Mapping[str, float]) -> dict[str, float]:
    total = sum(counts.values())
    return {word: count / total for word, count in counts.items()}


def char_chances(words: Mapping[str, float]) -> dict[str, float]:
    counts: dict[str, float] = collections.defaultdict(float)
    for word, count in words.items():
        for char in re.findall(f"[{HAN}ぁ-ゞ]", word):
            counts[char] += count
    return chances(counts)


@dataclasses.dataclass
class Term:
    """A word's class, and its probability in each use."""

    word_class: int = 0
    ordinary: float = 0
    surname: float = 0
    given: float = 0
    whole: float = 0
    personal: int = 0

    def pack(self, units: int) -> int:
        surname, given, whole = (level(chance, 15, 1.5, 7) for chance in (self.surname, self.given, self.whole))
        personal = self.personal if units < 4 else 0
        return level(self.ordinary, 18) | self.word_class << 4 | surname << 8 | given << 11 | whole << 14 | personal << 17


def mark_classes(terms: dict[str, Term], language: str) -> None:
    """Gives the words that the templates list as titles, roles and so on their classes."""
    classes = {"@role": ROLE, "@body": BODY, "@naming": NAMING, "@title": TITLE, "@honorific": TITLE}
    lines = (sources.TEMPLATES / f"{language}.txt").read_text(encoding="utf-8").splitlines()
    for name, word_class in classes.items():
        for line in lines:
            if line.startswith(name + " "):
                for word in line.split()[1:]:
                    terms[word].word_class = word_class
                    terms[word].ordinary = max(terms[word].ordinary, 2e-5)


def pack(terms: Mapping[str, Term], size: int, uses: Iterable[Mapping[str, float]]) -> dict[str, int]:
    """Packs the likeliest terms, and each character's probability in text, surnames, given and foreign names."""
    def worth(word: str) -> tuple[float, str]:
        term = terms[word]
        # A rare long word is found again from its parts.
        return -(term.ordinary / len(word) + (term.surname + term.given + term.whole) / 10), word

    entries = {}
    for word in sorted(terms, key=worth):
        units = UNIT.findall(word)
        if len(entries) < size and "".join(units) == word and 0 < len(units) <= MAX_UNITS:
            entries[word] = terms[word].pack(len(units))
    for position, use in enumerate(uses):
        for char, chance in use.items():
            entries["@" + char] = entries.get("@" + char, 0) | level(chance, 16) << 4 * position
    return entries


def add_variants(entries: dict[str, int], variants: Mapping[str, str]) -> None:
    """Has each variant character read as its usual form."""
    for variant, usual in variants.items():
        entries["@" + variant] = entries.get("@" + usual, 0) | 1 << 16
        entries["=" + variant] = ord(usual)
