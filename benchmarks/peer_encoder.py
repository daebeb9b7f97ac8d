"""Run by the peers' Python: encodes a file's lines with sentence-transformers, and prints the seconds that took.

The first figure is that of encoding, and the second that of warming up before it.
"""

import sys
import time
from pathlib import Path

import numpy as np
from sentence_transformers import SentenceTransformer

if __name__ == "__main__":
    name, source, output = sys.argv[1:]
    model, texts = SentenceTransformer(name, device="cpu"), Path(source).read_text(encoding="utf-8").splitlines()
    loaded = time.perf_counter()
    model.encode(texts[:200])
    started = time.perf_counter()
    np.save(output, model.encode(texts, normalize_embeddings=True))
    print(time.perf_counter() - started, started - loaded)
