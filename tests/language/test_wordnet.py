import random
from collections import Counter

import pytest
from nltk_wordnet import SYSTEM_WORDNET, nltk_wordnet

from entails.language.tagger import tag
from entails.language.wordnet import wordnet


def test_tags_and_lemmas():
    words = tag("The children didn't want to work, and parking costs $5.")
    assert [(w.lemma, w.tag) for w in words if w.tag[:2] in ("NN", "VB")] == [
        ("child", "NNS"), ("do", "VBD"), ("want", "VB"), ("work", "VB"), ("parking", "NN"), ("cost", "VBZ"),
    ]  # fmt: skip


@pytest.mark.skipif(not SYSTEM_WORDNET.exists(), reason="needs Debian's wordnet-base")
@pytest.mark.parametrize("pos", "nv")
def test_lin_and_path_agree_with_nltk(pos, tmp_path_factory):
    theirs, ours = nltk_wordnet(tmp_path_factory.getbasetemp()), wordnet()
    lemmas = sorted(name for name in theirs.all_lemma_names(pos) if ours.uses(name, pos))
    chance = random.Random(0)
    pairs = [chance.sample(lemmas, 2) for _ in range(150)]

    def senses(lemma):
        return [
            theirs.synset_from_pos_and_offset(pos, o)
            for o in theirs._lemma_pos_offset_map[lemma][pos]
        ]

    # Our synsets are numbered in the order of the data files: nouns, then verbs.
    lines = [
        (SYSTEM_WORDNET / f"data.{name}").read_text().splitlines() for name in ("noun", "verb")
    ]
    nouns, verbs = ([int(line[:8]) for line in part if line[0] != " "] for part in lines)
    numbered = enumerate(nouns) if pos == "n" else enumerate(verbs, len(nouns))
    counts = Counter({offset: ours.counts(number, pos)[0] for number, offset in numbered})
    counts[0] = ours.counts(0, pos)[1]

    for a, b in pairs:
        both = [(x, y) for x in senses(a) for y in senses(b)]
        lin = max(x.lin_similarity(y, {pos: counts}) for x, y in both)
        path = max(x.path_similarity(y) for x, y in both)
        assert ours.similarity(a, [b], pos) == pytest.approx((lin, path)), (a, b)
