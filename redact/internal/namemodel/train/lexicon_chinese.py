"""Builds the Chinese lexicon, in traditional characters, and the pools of Chinese templates."""
import collections
import json
import math
import re
from pathlib import Path

import opencc

import cjk_entry
import sources
import wordlists
from cjk_entry import Term, chances, char_chances
from vectors import WordVectors

SIZE = 150_000
CLASSES = {"ns": cjk_entry.PLACE, "nt": cjk_entry.ORG, "nz": cjk_entry.PROPER, "n": cjk_entry.NOUN,
           "v": cjk_entry.VERB, "a": cjk_entry.MODIFIER, "d": cjk_entry.MODIFIER, "p": cjk_entry.PARTICLE,
           "u": cjk_entry.PARTICLE, "c": cjk_entry.PARTICLE, "m": cjk_entry.NUMBER, "q": cjk_entry.NUMBER,
           "t": cjk_entry.NUMBER, "f": cjk_entry.SUFFIX, "k": cjk_entry.SUFFIX}
Counts = dict[str, float]


def read_variants() -> dict[str, str]:
    """Maps simplified characters, and spellings that Taiwan does not prefer, to the usual traditional ones."""
    variants = {}
    for line in (Path(opencc.__file__).parent / "dictionary" / "STCharacters.txt").read_text("utf-8").splitlines():
        simplified, *traditional = line.split()
        if simplified not in traditional:
            variants[simplified] = traditional[0]
    preferred = dict(zip("臺爲裏衆啓綫麪峯羣牀祕鍾", "台為裡眾啟線麵峰群床秘鐘"))
    return {variant: preferred.get(usual, usual) for variant, usual in variants.items()} | preferred


def speakers() -> list[str]:
    """Returns the names of those who speak in the transcripts. Only their characters are counted."""
    repository = "audreyt/transcript"
    lines = sources.git(repository, "grep", "-h", "^### ", sources.COMMITS[repository], "--", "20*.md").decode()
    return sorted(set(re.findall("^### ([一-鿿]{3})[:：]", lines, re.M)))


def main() -> None:
    variants = read_variants()
    usual = str.maketrans(variants)
    vectors = WordVectors(sources.model_folder("zh_core_web_md"))
    ranked, compound = wordlists.taiwan_surnames()
    common_surnames = set(ranked[:150].translate(usual))

    counts: Counts = {}
    tags: dict[str, str] = {}
    spellings: dict[str, str] = {}  # under which the vectors list a word
    for spelling, count, tag in wordlists.jieba():
        word = spelling.translate(usual)
        if re.fullmatch("[一-鿿]+", word):
            counts[word] = count
            tags[word] = tag
            if vectors.row(spelling) is not None and (word not in spellings or spelling != word):
                spellings[word] = spelling

    def is_native(word: str) -> bool:
        return len(word) in (2, 3) and word[0] in common_surnames

    # jieba tags many ordinary words as names. Their vectors, and then their characters, tell them apart.
    tagged = {word for word, tag in tags.items() if tag.startswith("nr") and len(word) > 1}
    foreign = char_chances({word: 1 for word in sorted(tagged) if tags[word] == "nrt"})
    text = char_chances(counts)

    def is_foreign(word: str) -> bool:
        return sum(math.log(foreign.get(char, 1e-7) / text[char]) for char in word) > 0.9 * len(word)

    for _ in range(2):
        foreign = char_chances({word: 1 for word in sorted(tagged) if len(word) > 2 and is_foreign(word)})
    taught = json.loads((sources.WORK / "taught-words.json").read_text("utf-8"))
    kinds = {word.translate(usual): kind for word, kind in taught.items()}
    towns = {town.translate(usual) for town in wordlists.chinese_places()}
    towns = {town for town in towns if kinds.get(town) != "PERSON" and (len(town) > 2 or town in counts)}
    kinds |= dict.fromkeys(towns, "PLACE")
    people = [word for word in spellings if word in tagged and kinds.get(word) != "PLACE"
              and (kinds.get(word) == "PERSON" or len(word) > 2 and (is_native(word) or is_foreign(word)))]
    others = [word for word in spellings if kinds.get(word) == "PLACE" or word not in tagged and kinds.get(word) != "PERSON"]
    levels = vectors.personal_levels((spellings[word] for word in people), (spellings[word] for word in others))
    personal = {word: int(levels[vectors.row(spelling)]) for word, spelling in spellings.items()}

    total = sum(counts.values())
    terms: dict[str, Term] = collections.defaultdict(Term)
    names: Counts = {}
    for word, count in counts.items():
        like_people = personal.get(word, 0)
        kind = kinds.get(word)
        has_form = is_native(word) or is_foreign(word)
        if kind == "PLACE":
            terms[word] = Term(cjk_entry.PLACE, count * 3 / total / 2.5)
            if like_people >= 6 and has_form:
                names[word] = count / 4
        elif kind == "PERSON" and (like_people >= 5 and has_form or word in tagged and (like_people >= 5 or has_form)):
            names[word] = count
        elif word in tagged and (like_people >= 6 or has_form and (like_people in (0, 5) or like_people == 4 and len(word) > 2)):
            names[word] = count
        elif word not in tagged or like_people or count > 10:
            word_class = cjk_entry.PROPER if word in tagged else CLASSES.get(tags[word], CLASSES.get(tags[word][0]))
            terms[word] = Term(word_class or cjk_entry.OTHER, count * (3 if like_people else 1) / total / 2.5)
    for word, chance in chances(names).items():
        if counts[word] > 3 and not (is_native(word) and counts[word] < 20) or word in personal:
            terms[word].whole = chance / 4
    for word, term in terms.items():
        term.personal = personal.get(word, 0)

    roads = wordlists.taiwan_table("roads_a")
    places = {name for row in roads for name in (row["city"], row["site_id"][3:], row["site_id"][3:-1])}
    companies = {row["short"] for row in wordlists.taiwan_table("tw_listed_companies")}
    streets = {row["road"] for row in roads if re.fullmatch("[一-鿿]{2,4}[路街]", row["road"])}
    for words, word_class, chance in ((places, cjk_entry.PLACE, 2e-6), (towns, cjk_entry.PLACE, 1e-7),
                                      (companies, cjk_entry.ORG, 3e-7)):
        for word in sorted(word.translate(usual) for word in words if len(word) > 1):
            terms[word].ordinary += chance
            terms[word].word_class = terms[word].word_class or word_class
    add_taiwanese_words(terms, usual, names)

    surnames = {name.translate(usual): 1 / (rank + 3) / (1 + (rank / 90)**1.5) for rank, name in enumerate(ranked[:700])}
    surnames |= {name.translate(usual): 2e-4 for name in compound}
    japanese = wordlists.load_pools("japanese")
    to_traditional = opencc.OpenCC("s2t")
    old_forms = str.maketrans("沢浜辺斎桜広徳黒関滝竜恵栄亜豊瀬塩稲横蔵", "澤濱邊齋櫻廣德黑關瀧龍惠榮亞豐瀨鹽稻橫藏")

    def from_japanese(pool: str, count: int) -> Counts:
        words = sorted((word for word in japanese[pool] if re.fullmatch("[一-鿿]{2,3}", word)),
                       key=lambda word: -japanese[pool][word])[:count]
        return chances({to_traditional.convert(word.translate(old_forms)).translate(usual): japanese[pool][word]
                        for word in words})

    japanese_surnames = from_japanese("surname", 2_500)
    japanese_given = from_japanese("given", 3_000)
    for word, chance in chances(surnames).items():
        terms[word].surname = chance
    for word, chance in japanese_surnames.items():
        terms[word].surname += chance / 15
    for word, chance in japanese_given.items():
        terms[word].given = chance / 10
    for prefix in "小阿":
        terms[prefix].surname = 0.004

    given = collections.Counter(name[1:] for name in names if is_native(name))
    for name in speakers():
        if name[0] in common_surnames:
            given[name[1:].translate(usual)] += 12
    taiwanese = [name.translate(usual) for name in wordlists.faker_names("first_names", "zh_TW")]
    for name in taiwanese:
        given[name] += 25
    for word, chance in chances(given).items():
        if len(word) == 2 and given[word] >= 4:
            terms[word].given += chance
    cjk_entry.mark_classes(terms, "chinese")

    likely_foreign = {char: chance for char, chance in foreign.items() if chance > 4e-5}
    entries = cjk_entry.pack(terms, SIZE, [text, char_chances(japanese_surnames), char_chances(given), likely_foreign])
    cjk_entry.add_variants(entries, variants)

    def things(word_class: int) -> Counts:
        return {word: term.ordinary**0.5 for word, term in terms.items()
                if term.word_class == word_class and 1 < len(word) < 7 and term.personal < 5
                and (word not in tagged or kinds.get(word) == "PLACE")}

    wordlists.save("chinese", entries, {
        "surname": {name: chance**0.8 for name, chance in surnames.items()},
        "given": given,
        "given_char": char_chances(given),
        "japanese_surname": japanese_surnames,
        "japanese_given": japanese_given,
        "listed": {name: count**0.4 for name, count in names.items() if personal.get(name, 0) >= 6},
        "foreign": {name: count**0.4 for name, count in names.items() if is_foreign(name) and len(name) < 7},
        "foreign_char": likely_foreign,
        "place": things(cjk_entry.PLACE),
        "foreign_place": {word: terms[word].ordinary**0.3 for word in sorted(terms)
                          if kinds.get(word) == "PLACE" and set(word) <= likely_foreign.keys() and is_foreign(word)},
        "street": dict.fromkeys(sorted(streets), 1),
        "brand": dict.fromkeys(sorted(companies), 1e-3) | things(cjk_entry.ORG) | things(cjk_entry.PROPER),
        "word": things(cjk_entry.NOUN),
        "verb": things(cjk_entry.VERB),
    })


def add_taiwanese_words(terms: dict[str, Term], usual: dict[int, str], names: Counts) -> None:
    """Raises the words that Taiwan uses more than jieba's text did, by their counts in Taiwanese text."""
    text = "\n".join([*sources.chinese_everyday(), *list(sources.transcripts(chinese=True))[::8],
                      *sources.manual("vuejs-translations/docs-zh-hk")]).translate(usual)
    pairs = collections.Counter(re.findall("(?=([一-鿿]{2}))", text))
    chars = collections.Counter(text)
    for pair, count in pairs.items():
        expected = chars[pair[0]] * chars[pair[1]] / len(text)
        if count >= 8 and count > 25 * expected and pair not in names and (pair in terms or count >= 25):
            terms[pair].ordinary = max(terms[pair].ordinary, count / len(text) / 2)
            terms[pair].word_class = terms[pair].word_class or cjk_entry.NOUN


if __name__ == "__main__":
    main()
