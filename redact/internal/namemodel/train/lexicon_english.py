"""Builds the English lexicon, whose entries latin_token.go reads, and the pools of English templates."""
import bisect
import collections
import gzip
import json
import math
import re
from pathlib import Path

import spacy_lookups_data

import romanise
import sources
import wordlists
from vectors import WordVectors

SIZE = 250_000
WORD = re.compile(r"(?:[^\W\d_]')?[A-Za-zÀ-ÖØ-öø-ԯḀ-ỿ]{2,}")


def word_chances() -> dict[str, float]:
    """Returns the probability of each word, as it is cased."""
    path = Path(spacy_lookups_data.__file__).parent / "data" / "en_lexeme_prob.json.gz"
    return {word: math.exp(log) for word, log in json.loads(gzip.decompress(path.read_bytes())).items()
            if log > -18.6 and WORD.fullmatch(word)}


class Words:
    """What the lists say of each word, by its lower-case spelling."""

    def __init__(self) -> None:
        self.chances = word_chances()
        self.capital_chances: dict[str, float] = collections.defaultdict(float)
        self.spellings: dict[str, str] = {}
        for word, chance in sorted(self.chances.items(), key=lambda pair: pair[1]):
            self.spellings[word.lower()] = word
            if word[0].isupper():
                self.capital_chances[word.lower()] += chance
        self.given: dict[str, int] = collections.defaultdict(int)
        self.surname: dict[str, int] = collections.defaultdict(int)

    def frequency(self, word: str) -> int:
        return bisect.bisect([-16.5, -14.7, -13, -11.5, -10, -8.5, -7], math.log(self.chances.get(word, 1e-12)))

    def capitalised(self, word: str) -> int:
        if word not in self.spellings:
            return 3
        capital = self.capital_chances.get(word, 0)
        return bisect.bisect([0.25, 0.6, 0.85], capital / (capital + self.chances.get(word, 1e-9)))

    def is_common(self, word: str) -> bool:
        return self.frequency(word) >= 2 and self.capitalised(word) < 2

    def add(self, levels: dict[str, int], names: list[str], level: int) -> None:
        """Lists names. A list with no counts says little about a name that is also a common word."""
        for name in names:
            for word in re.split("[ -]", name.lower()):
                if WORD.fullmatch(word):
                    levels[word] = max(levels[word], min(level, 2) if self.is_common(word) else level)


def read_names() -> Words:
    words = Words()
    for name, births in wordlists.us_given_names().items():
        if births >= 25:
            words.given[name.lower()] = 1 + bisect.bisect([80, 600, 4_000, 20_000, 100_000, 500_000], births)
    for rank, name in enumerate(wordlists.us_surnames_1990()):
        words.surname[name.lower()] = 7 - bisect.bisect([100, 600, 2_500, 8_000, 25_000, 60_000], rank)
    words.add(words.surname, wordlists.us_surnames_2010(), 1)
    words.add(words.given, wordlists.wikidata("male", "female", "unisex"), 2)
    words.add(words.surname, wordlists.wikidata("family"), 2)
    words.add(words.given, list(wordlists.faker_names("first_")), 3)
    words.add(words.surname, list(wordlists.faker_names("last_")), 3)
    words.add(words.given, wordlists.popular("forenames"), 4)
    words.add(words.surname, wordlists.popular("surnames"), 5)
    words.add(words.given, romanise.japanese("名"), 3)
    words.add(words.surname, romanise.japanese("姓"), 2)
    words.add(words.given, romanise.GIVEN_SYLLABLES, 3)
    words.add(words.surname, romanise.CHINESE_SURNAMES, 5)
    return words


def main() -> None:
    words = read_names()
    given = dict(words.given)
    surname = dict(words.surname)
    places = wordlists.places()
    vectors = WordVectors(sources.model_folder("en_core_web_lg"))

    def strength(word: str) -> int:
        return max(given.get(word, 0), surname.get(word, 0))

    def row(word: str) -> int | None:
        """Returns the vector of the word with a capital, unless it is mostly written without."""
        usual = words.spellings.get(word, word.title())
        spellings = [word.title(), usual] if strength(word) >= 4 and words.frequency(word) < 6 else [usual]
        return next((row for row in map(vectors.row, [*spellings, word.title()]) if row is not None), None)

    by_use = sorted(words.spellings, key=lambda word: -words.chances[words.spellings[word]])
    people = [word.title() for word in sorted({*given, *surname})
              if strength(word) >= 3 and not words.is_common(word) and word.title() not in places]
    unlisted = [words.spellings[word] for word in by_use[:60_000] if strength(word) == 0]
    ordinary = [word.title() for word in by_use[:15_000] if strength(word) < 3 and words.is_common(word)]
    towns = [place for place, people_there in places.items() if strength(place.lower()) < 3 or people_there > 500_000]
    personal = vectors.personal_levels(people, [word for word in unlisted if word[0].isupper()] + unlisted[:8_000]
                                       + ordinary + towns * 2)
    clusters = vectors.clusters([words.spellings[word] for word in by_use[:30_000]] + people[::5] + towns[::3], 63)

    ranks = {word: rank for rank, word in enumerate(by_use)}
    known = {*given, *surname, *by_use, *(place.lower() for place in places if WORD.fullmatch(place))}

    def worth(word: str) -> tuple[float, str]:
        use = 12.5 - math.log(ranks[word] + 1) if word in ranks else 0
        return -(strength(word) + 1.5 * max(use, 0) + 1.2 * (row(word) is not None) + (word.title() in places)), word

    entries = {}
    for word in sorted(known, key=worth)[:SIZE]:
        facts = given.get(word, 0) | surname.get(word, 0) << 3 | words.frequency(word) << 6
        facts |= words.capitalised(word) << 9
        index = row(word)
        if index is not None:
            facts |= int(personal[index]) << 11 | int(clusters[index]) << 14
        elif word.title() in places and strength(word) == 0:
            facts |= 1 << 11
        entries[word] = facts

    def names(levels: dict[str, int]) -> dict[str, float]:
        return {word.title(): 3.2**level for word, level in levels.items()
                if words.frequency(word) < 6 and (level >= 4 or not words.is_common(word))}

    def level(word: str) -> int:
        return entries.get(word.lower(), 0) >> 11 & 7

    brands = [words.spellings[word] for word in by_use[:70_000]
              if words.capitalised(word) >= 2 and level(word) in (1, 2, 3) and strength(word) < 3]
    wordlists.save("english", entries, {
        "given": names(given),
        "surname": names(surname),
        "place": {place: people_there**0.6 for place, people_there in places.items()},
        "brand": {brand: words.chances[brand]**0.4 for brand in brands},
        "word": {word: words.chances[word]**0.3 for word in by_use[300:40_000]
                 if words.is_common(word) and given.get(word, 0) < 5},
        "japanese_given": dict.fromkeys(romanise.japanese("名"), 1),
        "japanese_surname": {name: 3**surname.get(name.lower(), 0) for name in romanise.japanese("姓")},
    })


if __name__ == "__main__":
    main()
