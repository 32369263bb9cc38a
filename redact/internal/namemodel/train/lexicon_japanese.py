"""Builds the Japanese lexicon and the pools of Japanese templates."""
import collections
import functools
import itertools
import math
import re
from pathlib import Path

import ja_ginza
import sudachipy

import cjk_entry
import sources
import wordlists
from cjk_entry import HAN, KATAKANA, Term, chances, char_chances
from vectors import WordVectors

SIZE = 225_000
VARIANTS = dict(zip("髙﨑嵜德濵邉栁瀨𠮷", "高崎崎徳濱邊柳瀬吉"))
TO_HIRAGANA = {code: code - 0x60 for code in range(ord("ァ"), ord("ヶ"))}
Counts = dict[str, float]


@functools.cache
def use_of(part_of_speech: tuple[str, ...]) -> str | int:
    """Returns the kind of name that a part of speech of Sudachi's or IPAdic's is, or else its class."""
    major, minor, proper, kind = part_of_speech[:4]
    if minor == "固有名詞":
        if proper == "人名":
            return {"姓": "surname", "名": "given"}.get(kind, "whole")
        return {"地名": cjk_entry.PLACE, "地域": cjk_entry.PLACE, "組織": cjk_entry.ORG}.get(proper, cjk_entry.PROPER)
    if minor in ("数詞", "数") or proper.startswith("助数詞"):
        return cjk_entry.NUMBER
    if major == "接尾辞" or minor == "接尾":
        return cjk_entry.SUFFIX
    return {"名詞": cjk_entry.NOUN, "動詞": cjk_entry.VERB, "助詞": cjk_entry.PARTICLE, "形容詞": cjk_entry.MODIFIER,
            "形状詞": cjk_entry.MODIFIER, "副詞": cjk_entry.MODIFIER}.get(major, cjk_entry.OTHER)


class Uses:
    """How often each word has each use, in occurrences per word of text."""

    def __init__(self) -> None:
        self.by_use: dict[str | int, Counts] = collections.defaultdict(lambda: collections.defaultdict(float))

    def add_text(self, dictionary: sudachipy.Dictionary) -> None:
        tokenizer = dictionary.tokenizer(sudachipy.SplitMode.B, fields={"pos", "split_b"})
        texts = itertools.chain(itertools.islice(sources.japanese_news(), 0, None, 2), sources.japanese_everyday(),
                                sources.manual("vuejs-translations/docs-ja"))
        counts = collections.Counter((word.surface(), word.part_of_speech_id())
                                     for text in texts for word in tokenizer.tokenize(text))
        total = counts.total()
        for (word, part_of_speech), count in counts.items():
            self.by_use[use_of(dictionary.pos_of(part_of_speech))][word] += 0.5 * (count - 0.7) / total

    def add_web_words(self, dictionary: sudachipy.Dictionary, words: list[str]) -> None:
        """Adds words by their rank on the web, in the use that Sudachi prefers and faintly in its others."""
        tokenizer = dictionary.tokenizer(fields={"pos"})
        for rank, word in enumerate(words):
            if not re.fullmatch(f"[{HAN}{KATAKANA}ぁ-ゞ]+", word):
                continue
            chance = 0.05 / (rank + 10) / (1 + rank / 15_000)
            uses = {use_of(entry.part_of_speech()) for entry in dictionary.lookup(word)}
            parts = [use_of(part.part_of_speech()) for part in tokenizer.tokenize(word)]
            if len(parts) == 1:
                preferred = parts[0]
            else:
                preferred = "whole" if all(isinstance(use, str) for use in parts) else cjk_entry.PROPER
            self.by_use[preferred][word] += chance
            for use in uses - {preferred}:
                self.by_use[use][word] += min(chance / 8, 3e-7)

    def add_ipadic(self) -> None:
        for row in wordlists.ipadic():
            word = sources.normalise(row[0])
            use = use_of(tuple(row[4:8]))
            if isinstance(use, str):
                self.by_use[use][word] += 5e-8 * math.exp(min(max(8_000 - int(row[3]), -1_500), 3_000) / 900)
            elif use != cjk_entry.VERB and len(word) <= 5:
                self.by_use[use][word] += 2e-8


def readings(kind: str, weights: Counts) -> Counts:
    """Returns the katakana readings of the family names or the given names."""
    counts: Counts = collections.defaultdict(float)
    for row in wordlists.ipadic():
        if row[6] == "人名" and row[7] == kind and row[0] != row[11] and len(row[11]) > 1:
            counts[row[11]] += weights.get(row[0], 0) * math.exp(min(8_000 - int(row[3]), 0) / 600)
    return counts


def main() -> None:
    dictionary = sudachipy.Dictionary()
    [config] = Path(ja_ginza.__file__).parent.glob("*/config.cfg")
    vectors = WordVectors(config.parent)
    uses = Uses()
    uses.add_text(dictionary)
    uses.add_web_words(dictionary, vectors.words())
    uses.add_ipadic()
    surnames, given, whole = (uses.by_use.pop(use) for use in ("surname", "given", "whole"))
    for name in wordlists.wikidata("family", "male", "female", "unisex"):
        if re.fullmatch(f"[{KATAKANA}]{{2,}}", name):
            whole[name] += 4e-8

    def is_katakana(word: str) -> bool:
        return bool(re.fullmatch(f"[{KATAKANA}]+", word))

    for names in (surnames, given):
        for name in list(filter(is_katakana, names)):
            whole[name] += names.pop(name)
    surname_readings = readings("姓", surnames)
    given_readings = readings("名", given)
    chinese_surnames = {name: 3e-5 / (rank + 4) for rank, name in enumerate(wordlists.taiwan_surnames()[0][:110] + "金朴崔呉鄧習")}

    terms: dict[str, Term] = collections.defaultdict(Term)
    likeliest: Counts = collections.defaultdict(float)
    for word_class, words in sorted(uses.by_use.items()):
        for word, chance in words.items():
            terms[word].ordinary += chance
            if chance > likeliest[word]:
                likeliest[word] = chance
                terms[word].word_class = int(word_class)
    for word, chance in chances(collections.Counter(surnames) + collections.Counter(chinese_surnames)).items():
        terms[word].surname = chance
    for word, chance in chances(given).items():
        terms[word].given = chance
    for word, chance in chances(whole).items():
        terms[word].whole = chance
    for word, chance in chances(surname_readings).items():
        for spelling, share in ((word, 0.3), (word.translate(TO_HIRAGANA), 0.05)):
            if chance * share > 3e-6:
                terms[spelling].surname += chance * share
    for word, chance in chances(given_readings).items():
        for spelling, share in ((word, 0.3), (word.translate(TO_HIRAGANA), 0.05)):
            if chance * share > 3e-6:
                terms[spelling].given += chance * share
    cjk_entry.mark_classes(terms, "japanese")

    def is_name(word: str) -> bool:
        return surnames.get(word, 0) + given.get(word, 0) + whole.get(word, 0) > terms[word].ordinary

    personal = vectors.personal_levels(filter(is_name, list(terms)), [word for word in terms if not is_name(word)][::3])
    for word, term in terms.items():
        row = vectors.row(word)
        term.personal = 0 if row is None else int(personal[row])

    def flatten(words: Counts) -> Counts:
        return {word: chance**0.6 for word, chance in words.items() if chance > 0}

    ordinary = {word: term.ordinary for word, term in terms.items()}
    entries = cjk_entry.pack(terms, SIZE, map(char_chances, [ordinary, flatten(surnames), flatten(given)]))
    cjk_entry.add_variants(entries, VARIANTS)

    def pool(words: Counts, pattern: str) -> Counts:
        return flatten({word: chance for word, chance in words.items() if re.fullmatch(pattern, word)})

    def things(word_class: int, pattern: str) -> Counts:
        return pool({word: chance for word, chance in uses.by_use[word_class].items() if not is_name(word)}, pattern)

    people = {word: chance for word, chance in whole.items() if is_name(word)}
    wordlists.save("japanese", entries, {
        "surname": {word: weight**1.3 for word, weight in pool(surnames, f"[{HAN}]+").items()},
        "given": pool(given, f"[{HAN}ぁ-ゞ]+"),
        "surname_kana": flatten(surname_readings),
        "given_kana": flatten(given_readings),
        "foreign": pool(people, f"[{KATAKANA}]{{2,8}}"),
        "place": things(cjk_entry.PLACE, f"[{HAN}{KATAKANA}]{{2,}}"),
        "brand": things(cjk_entry.PROPER, f"[{HAN}{KATAKANA}]{{2,}}") | things(cjk_entry.ORG, f"[{HAN}{KATAKANA}]{{2,}}"),
        "katakana": things(cjk_entry.NOUN, f"[{KATAKANA}]{{2,}}") | things(cjk_entry.PLACE, f"[{KATAKANA}]{{2,}}"),
        "word": things(cjk_entry.NOUN, f"[{HAN}]{{2,4}}|[{KATAKANA}]{{2,}}"),
    })


if __name__ == "__main__":
    main()
