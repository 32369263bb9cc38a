"""Gathers the Chinese training examples: taught speech, everyday and technical text, and filled templates."""
import random
import re

import sources
import wordlists
from sources import WORK, Example, Span
from template import Templates, save_examples

chooser = random.Random(1)
entries = wordlists.load_entries("chinese")


def read_templates() -> Templates:
    japanese = {"japanese_word": wordlists.load_pools("japanese")["word"]}
    t = Templates("chinese", wordlists.load_pools("chinese") | japanese, chooser)
    t.slots["new_foreign"] = lambda: t.expand("<pool_foreign_char>" * chooser.choice([2, 3, 3, 3, 4, 4, 5]))
    t.define("given_word", *["<pool_given>"] * 3, *["<pool_given_char><pool_given_char>"] * 2)
    t.define("part", "<pool_foreign>", "<pool_foreign>", "<new_foreign>")
    t.define("surname", "[<pool_surname>]")
    t.define("native", *["[<pool_surname><given_word>]"] * 8, "[<pool_surname><pool_given_char>]")
    t.define("foreign", "[<part>]", "[<part>{·|·|‧|・}<part>]", "[<part>{·<part>|·<part>·<part>||}]")
    t.define("japanese", "[<pool_japanese_surname><pool_japanese_given>]")
    t.slots["any_part"] = lambda: "".join(
        t.expand("{<pool_foreign_char>|<pool_given_char>}") for _ in range(chooser.choice([2, 2, 3])))
    t.define("dotted", "[<part>·<part>]", "[<any_part>{·|‧}<any_part>]")
    t.define("full", *["<native>"] * 24, "<dotted>", "<dotted>", "<japanese>", "[<pool_surname><pool_surname><given_word>]")
    t.define("person", *["<full>"] * 10, "[<pool_given>]", "{[小<pool_given_char>]|[阿<pool_given_char>]|<foreign>}")
    t.define("anybody", *["<native>"] * 4, *["<foreign>"] * 5, "[<pool_surname><pool_given_char>]", "[<pool_listed>]",
             "<japanese>")
    t.define("latin", "John Smith", "Maria Rossi")
    for name in ("word", "verb", "brand", "street", "japanese_word"):
        t.define(name, f"<pool_{name}>")
    t.define("place", *["<pool_place>"] * 6, *["<pool_foreign_place>"] * 2, "<part>{州|省|市|島|河|郡|縣|鎮|山|地區}")
    t.define("surname_word", "<pool_surname>")
    t.define("coined", "<new_foreign>")
    t.define("town", "<pool_place>", "<pool_foreign_place>", "<pool_foreign_place>", "<new_foreign>")
    t.define("village", "{<given_word>|<pool_surname><pool_given_char>|<pool_surname>家}{村|鎮|鄉|里|莊|縣|街道}")
    t.define("org", "<brand>", "<brand><body>", "<given_word><body>", "<place><body>", "<part>{公司|大學|隊|集團}")
    t.define("named", "<place><site>", "<given_word><site>", "<part><site>", "<street>")
    return t


def looks_native(name: str) -> bool:
    surname = entries.get(name[0], 0) >> 8 & 7
    return len(name) == 3 and surname >= 4 and all(entries.get("@" + char, 0) >> 8 & 15 >= 7 for char in name[1:])


def doubt(example: Example) -> Example:
    """Marks as unsure what the teacher and the lexicon disagree about."""
    text = example.text
    spans: list[Span] = []
    for start, end, label in example.spans:
        name = text[start:end]
        if label == "PERSON":
            facts = entries.get(name, 0)
            is_surname = len(name) == 1 and facts >> 8 & 7 >= 4 and re.match("先生|小姐|教授|老師|委員|.長|主任|醫師", text[end:])
            is_foreign = len(name) > 2 and all(entries.get("@" + char, 0) >> 12 & 15 or char in "·‧・" for char in name)
            if facts & 15 >= 5 and len(name) > 1 and facts >> 17 < 5 and not facts >> 11 & 7:
                continue
            if not (looks_native(name) or is_surname or is_foreign and not facts & 15 or facts >> 14 & 7):
                label = "UNSURE"
        elif looks_native(name) and name not in entries:
            label = "UNSURE"
        spans.append((start, end, label))

    # The teacher misses many names: those before a title, and given names alone.
    for match in re.finditer("(?=(.{1,3}?)(?:先生|小姐|教授|老師|委員|政委|[部次處司局市院署科組]長|主任|醫師|總統|律師))", text):
        start, end = match.span(1)
        facts = entries.get(match[1], 0)
        is_likely = looks_native(match[1]) or facts >> 8 & 7 >= 5 or len(match[1]) == 2 and not facts & 15 and all(
            entries.get("@" + char, 0) >> 8 & 15 >= 8 for char in match[1])
        if is_likely and not any(first < end and start < last for first, last, _ in spans):
            spans.append((start, end, "UNSURE"))
    for start in range(len(text) - 2):
        is_unlisted = not any(entries.get(text[i:i + 2], 0) & 15 for i in range(max(start - 1, 0), start + 2))
        is_likely = looks_native(text[start:start + 3]) and is_unlisted or text[start:start + 2] == "唐鳳"
        if is_likely and not any(first < start + 3 and start < last for first, last, _ in spans):
            spans.append((start, start + 3, "UNSURE"))
    return Example(text, spans)


def main() -> None:
    templates = read_templates()

    def slot_for(label: str, old: str) -> str | None:
        if label != "PERSON":
            return {"PLACE": "place", "ORG": "org"}.get(label)
        return "surname" if len(old) == 1 else chooser.choice(["full", "anybody"])

    taught = [doubt(example) for example in sources.load(WORK / "taught-chinese.jsonl")]
    with_names = [example for example in taught if any(label == "PERSON" for *_, label in example.spans)]
    made = [templates.substitute(example, slot_for) for example in with_names * 3]
    made += [templates.substitute(example, slot_for) for example in taught[::2] if example.spans]

    # A pronoun makes room for a name in a natural sentence.
    for example in taught:
        pronoun = re.search("(?<![其吉利])[他她](?![們人])", example.text)
        if pronoun and not example.spans:
            made.append(templates.substitute(Example(example.text, [(*pronoun.span(), "PERSON")]), slot_for_pronoun))
    technical = [Example(text) for text in sources.manual("vuejs-translations/docs-zh-hk")]
    made += [templates.sentence() for _ in range(75_000)]
    japanese = [Example(templates.expand("<pool_japanese_word>{|<pool_japanese_word>}")) for _ in range(4_000)]
    save_examples("chinese", taught + technical + made + japanese)


def slot_for_pronoun(_label: str, _old: str) -> str:
    return chooser.choice(["person", "anybody"])


if __name__ == "__main__":
    main()
