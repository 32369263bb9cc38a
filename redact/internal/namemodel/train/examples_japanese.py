"""Gathers the Japanese training examples: news, everyday and technical text, and filled templates."""
import random
import re

import sudachipy

import sources
import wordlists
from cjk_entry import HAN, KATAKANA, PLACE
from sources import Example, Span
from template import Templates, save_examples

chooser = random.Random(1)
tokenizer = sudachipy.Dictionary().tokenizer(fields={"pos"})
entries = wordlists.load_entries("japanese")
HONOURED = re.compile("氏|さん|容疑者|被告")
TITLED = re.compile("氏|さん|さま|様|君|くん|ちゃん|先生|容疑者|被告|[前元副]?(選手|投手|監督|首相|総理|大統領|社長|会長|知事|議員|教授|代表"
                    "|幹事長|官房長官|大臣|外相|総裁|委員長|議長|裁判長|騎手|博士|医師|弁護士|アナ|コーチ|内野手|外野手|捕手)|\\(\\d\\d歳?\\)")
INSTITUTION = re.compile("[駅市町村区県郡線川港島湾賞杯社]($|[^長])|電[器機鉄]|工業|建設|商[事店]|病院|大学|学園|高校|空港|公園|製[作薬菓]|銀行|自動車")
TO_HIRAGANA = {code: code - 0x60 for code in range(ord("ァ"), ord("ヶ"))}


def read_templates() -> Templates:
    chinese = {"chinese_" + name: pool for name, pool in wordlists.load_pools("chinese").items()}
    pools = wordlists.load_pools("japanese")
    # Many towns have the names of families, and only their context tells them apart.
    towns = {name: weight for name, weight in pools["surname"].items() if len(name) > 1 and entries.get(name, 0) >> 4 & 15 == PLACE}
    t = Templates("japanese", pools | chinese | {"town": towns}, chooser)

    def invent(slot: str) -> str:
        return t.expand(slot)[:-1] + t.expand(slot)[-1]

    t.slots["new_surname"] = lambda: invent("<pool_surname>")
    t.slots["new_given"] = lambda: invent("<pool_given>")
    t.slots["new_foreign"] = lambda: t.expand("<pool_foreign>")[:3] + t.expand("<pool_foreign>")[-3:]
    t.slots["new_word"] = lambda: t.expand("<pool_katakana>")[:chooser.randint(2, 4)] + t.expand("<pool_katakana>")[-3:]
    t.define("coined", "<new_word>", "<new_word>", "<pool_katakana>", "<pool_katakana><pool_katakana>")
    t.define("foreign_word", "<pool_foreign>・<pool_foreign>")
    t.define("town", "<pool_town>")
    t.define("surname_word", "<pool_surname>")
    t.slots["hiragana"] = lambda: t.expand("<pool_surname_kana>{ |}<pool_given_kana>").translate(TO_HIRAGANA)
    t.define("last", *["<pool_surname>"] * 20, "<new_surname>")
    t.define("first", *["<pool_given>"] * 12, "<new_given>", "<new_given>", "<pool_given_kana>")
    t.define("part", *["<pool_foreign>"] * 4, "<new_foreign>")
    t.define("surname", "[<last>]")
    t.define("given", "[<first>]")
    t.define("full", "[<last>{|| }<first>]")
    t.define("kana", *["[<pool_surname_kana>{ | |・|}<pool_given_kana>]"] * 3, "[<hiragana>]")
    t.define("foreign_one", "[<part>]")
    t.define("foreign_full", *["[<part>・<part>]"] * 8, "[<part>{・<part>・|・F・|=| }<part>]")
    t.define("foreign", "<foreign_one>", "<foreign_full>", "<foreign_full>")
    t.define("chinese", "[{王|李|張|陳|劉|金|朴|林|黄|楊|周|呉}<pool_chinese_given>]")
    t.define("person", *["<full>"] * 8, *["<surname>"] * 6, "<foreign>", "<foreign>", "{[<pool_surname_kana>]|<kana>}")
    for name in ("place", "word"):
        t.define(name, f"<pool_{name}>")
    t.define("brand", *["<pool_brand>"] * 5, "<pool_brand>・<pool_word>")
    t.define("org", "<brand>", "株式会社<brand>", "<last><body>", "<place><body>", "<word><body>", "株式会社<last><body>")
    t.define("named", "<last><site>", "<place><site>", "<place><site>")
    return t


def label(text: str) -> Example:
    """Labels a sentence by Sudachi's parts of speech. A name that nothing else confirms is unsure."""
    people: list[tuple[int, int, list[str]]] = []
    others: list[Span] = []
    for word in tokenizer.tokenize(text):
        _, minor, proper, kind, *_ = word.part_of_speech()
        if proper == "人名":
            start, _, kinds = people.pop() if people and people[-1][1] == word.begin() else (word.begin(), 0, [])
            people.append((start, word.end(), [*kinds, kind]))
        elif minor == "固有名詞":
            others.append((word.begin(), word.end(), "PLACE" if proper == "地名" else "ORG"))

    spans: list[Span] = []

    def add(start: int, end: int, name: str) -> None:
        if not any(first < end and start < last for first, last, _ in spans):
            spans.append((start, end, name))

    for match in re.finditer(f"[{KATAKANA}]{{2,}}(?:[・=](?:[{KATAKANA}]+|[A-Z](?=・)))*", text):
        parts = re.split("[・=]", match[0])
        named = sum(entries.get(part, 0) >> 14 & 7 > 0 and entries[part] & 15 < 6 for part in parts)
        unknown = sum(part not in entries for part in parts)
        is_titled = TITLED.match(text, match.end())
        if named + unknown == len(parts) and (is_titled and named or named > 1 or HONOURED.match(text, match.end())):
            add(*match.span(), "PERSON")
        elif named and len(parts) > 1 or unknown and (is_titled or len(parts) > 1):
            add(*match.span(), "UNSURE")
    for start, end, kinds in people:
        is_whole = not re.match(f"[{HAN}{KATAKANA}]", text[end:]) or TITLED.match(text, end)
        is_full = kinds == ["姓", "名"] and end - start > 2 or kinds == ["一般"] and re.fullmatch(f"[{HAN}]{{4,}}", text[start:end])
        is_alone = kinds == ["姓"] and not re.fullmatch(f"[{HAN}]", text[start - 1:start])
        if INSTITUTION.match(text, end):
            add(start, end, "THING")
        elif is_full and is_whole or is_alone and TITLED.match(text, end):
            add(start, end, "PERSON")
        else:
            add(start, end, "UNSURE")
    # Sudachi splits names that it does not know into other words.
    for match in re.finditer(f"[{HAN}]{{1,5}}(?={HONOURED.pattern}|\\(\\d\\d歳?\\))", text):
        if match[0] not in ("同", "両") and not any(last == match.end() and name == "PERSON" for _, last, name in spans):
            spans.append((*match.span(), "UNSURE"))
    for start, end, name in others:
        add(start, end, "UNSURE" if TITLED.match(text, end) and entries.get(text[start:end], 0) >> 8 & 7 else name)
    return Example(text, spans)


def is_plain(example: Example) -> bool:
    ordered = sorted(example.spans)
    return all(a[1] <= b[0] for a, b in zip(ordered, ordered[1:]))


def coin_noun(example: Example, templates: Templates) -> Example | None:
    """Puts a word that no list has in the place of a katakana noun. Most such words in real text are no names."""
    noun = re.search(f"(?<![{KATAKANA}・=])[{KATAKANA}]{{2,}}(?![{KATAKANA}・=])", example.text)
    if not noun or entries.get(noun[0], 0) & 15 < 4 or not is_plain(example) or TITLED.match(example.text, noun.end()):
        return None
    if any(start < noun.end() and noun.start() < end for start, end, _ in example.spans):
        return None
    marked = Example(example.text, [*example.spans, (*noun.span(), "NOUN")])
    return templates.substitute(marked, lambda kind, _: "coined" if kind == "NOUN" else None)


def main() -> None:
    templates = read_templates()

    def slot_for(kind: str, old: str) -> str | None:
        if kind != "PERSON":
            return {"PLACE": "place", "ORG": "org"}.get(kind)
        if "・" in old or len(old) > 2:
            return chooser.choice(["full", "full", "foreign", "person"])
        return chooser.choice(["surname", "surname", "full", "foreign_one"])

    sentences = sorted(set(sources.japanese_news()))
    news = [label(text) for text in chooser.sample(sentences, min(len(sentences), 45_000))]
    made = [templates.substitute(example, slot_for) for example in news
            if is_plain(example) and any(kind == "PERSON" for *_, kind in example.spans)]

    # The pronouns of these simple sentences make room for names.
    everyday = []
    for text in list(sources.japanese_everyday()):
        example = label(text)
        everyday.append(example)
        pronoun = re.search("(彼女|彼)(?=[はがのにをと])", text)
        if pronoun and not example.spans:
            slot = chooser.choice(["person", "person", "given", "foreign_one"])
            made.append(templates.substitute(Example(text, [(*pronoun.span(), "PERSON")]), lambda *_: slot))
    made += [renamed for example in news + everyday if (renamed := coin_noun(example, templates))]
    technical = [Example(text) for text in sources.manual("vuejs-translations/docs-ja")]
    made += [templates.sentence() for _ in range(60_000)]
    chinese = [Example(templates.expand("<pool_chinese_word>{|<pool_chinese_word>}")) for _ in range(4_000)]
    save_examples("japanese", news + everyday + technical + made + chinese)


if __name__ == "__main__":
    main()
