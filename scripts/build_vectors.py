"""Build data/vectors.npz: a static vector and a rarity for each common English word.

Vectors are all-MiniLM-L6-v2's reading of each word alone, reduced by PCA. Rarity is the negative
log probability of the word's forms in DeBERTa-v3's unigram vocabulary.

Usage: pip install sentence-transformers && python scripts/build_vectors.py
"""

import json
import math
from collections import defaultdict

import numpy as np
from sentence_transformers import SentenceTransformer

from entails.core.resources import DATA
from entails.encoder.checkpoints import BASE
from entails.language.wordnet import wordnet

DIMENSIONS = 96


def main() -> None:
    lexicon = wordnet()
    mass: dict[str, float] = defaultdict(float)
    tokenizer = json.loads((BASE.folder() / "tokenizer.json").read_bytes())
    for piece, log_probability in tokenizer["model"]["vocab"]:
        if piece.startswith("▁") and piece[1:].isalpha() and piece[1:].isascii():
            mass[lexicon.stem(piece[1:].lower())] += math.exp(log_probability)
    # Names get a rarity but no vector: two names that are alike are still two names.
    common = sorted(w for w in mass if len(w) > 2 and lexicon.is_common_word(w))
    words = common + sorted(set(mass) - set(common))

    model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2")
    vectors = model.encode(common, batch_size=256, normalize_embeddings=True)
    vectors -= vectors.mean(0)
    vectors = vectors @ np.linalg.svd(vectors, full_matrices=False)[2][:DIMENSIONS].T
    np.savez_compressed(
        DATA / "vectors.npz",
        words=np.frombuffer("\n".join(words).encode(), np.uint8),
        rarity=np.array([-math.log(mass[word]) for word in words], np.float16),
        vectors=np.rint(vectors / np.abs(vectors).max(1, keepdims=True) * 31).astype(np.int8),
    )


if __name__ == "__main__":
    main()
