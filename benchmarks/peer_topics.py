"""BERTopic with its defaults on given embeddings. Runs in the peers' Python: FOLDER SEED."""

import json
import sys
import time
from pathlib import Path

import numpy as np
from bertopic import BERTopic

folder = Path(sys.argv[1])
texts, vectors = json.loads((folder / "texts.json").read_text()), np.load(folder / "vectors.npy")
seconds = []
for _ in range(2):  # the first run also compiles UMAP's kernels
    model, started = BERTopic(), time.process_time()
    model.umap_model.random_state = int(sys.argv[2])
    topics, _ = model.fit_transform(texts, vectors)
    seconds.append(time.process_time() - started)
placed = model.reduce_outliers(texts, topics, strategy="embeddings", embeddings=vectors)
found = {"topics": list(map(str, topics)), "without_outliers": list(map(str, placed))}
json.dump(found | {"seconds": seconds[0], "seconds_again": seconds[1]}, sys.stdout)
