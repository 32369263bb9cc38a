"""Has spaCy's Chinese NER model say what kind of name each of jieba's proper nouns is.

jieba tags many places and ordinary words as people, and some people as places.
"""
import collections
import json
import re

import opencc
from spacy.tokens import Doc

import teach
import wordlists
from sources import WORK

# Sentences in which any noun can stand, as the words before it and after it.
CARRIERS = [(["我们", "谈到", "了"], ["。"]), ([], ["的", "情况", "不同", "。"]), (["这", "与"], ["有关", "。"])]


def main() -> None:
    nlp = teach.teacher("zh_core_web_md")
    converter = opencc.OpenCC("t2s")
    nouns = {word for word, count, tag in wordlists.jieba()
             if re.fullmatch("[一-鿿]{2,6}", word) and count >= (5 if tag[:2] in ("nr", "ns", "nz") else 100) and tag[0] == "n"}
    simplified = {ord(char): converter.convert(char)[0] for char in set("".join(nouns))}
    words = sorted(word for word in {noun.translate(simplified) for noun in nouns} if nlp.vocab.has_vector(word))
    votes: dict[str, collections.Counter[str]] = {word: collections.Counter() for word in words}
    for before, after in CARRIERS:
        docs = (Doc(nlp.vocab, [*before, word, *after], [False] * (len(before) + 1 + len(after))) for word in words)
        for word, doc in zip(words, nlp.pipe(docs, batch_size=512)):
            votes[word][teach.ONTONOTES.get(doc[len(before)].ent_type_, "WORD")] += 1
    kinds = {word: counts.most_common(1)[0][0] for word, counts in votes.items() if counts.most_common(1)[0][1] > 1}
    table = {noun: kinds[noun.translate(simplified)] for noun in sorted(nouns) if noun.translate(simplified) in kinds}
    (WORK / "taught-words.json").write_text(json.dumps(table), encoding="utf-8")


if __name__ == "__main__":
    main()
