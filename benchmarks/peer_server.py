"""Run by the peers' Python: sentence-transformers with a linear head, timed on single queries or behind uvicorn."""

import statistics
import sys
import time
from pathlib import Path

import numpy as np
import uvicorn
from sentence_transformers import SentenceTransformer
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

CATEGORIES = 67

name, mode, argument = sys.argv[1:]
encoder = SentenceTransformer(name, device="cpu")
head = np.random.default_rng(0).normal(size=(len(encoder.encode("width")), CATEGORIES)).astype(np.float32)


def predict(texts: list[str]) -> list[int]:
    return (encoder.encode(texts, normalize_embeddings=True) @ head).argmax(axis=1).tolist()


async def respond(request: Request) -> JSONResponse:
    texts = (await request.json())["texts"]
    return JSONResponse(
        {"predictions": predict(texts) if mode == "inline" else await run_in_threadpool(predict, texts)}
    )


if mode == "time":
    laps = []
    for text in Path(argument).read_text(encoding="utf-8").splitlines():
        started = time.perf_counter()
        predict([text])
        laps.append(time.perf_counter() - started)
    print(statistics.median(laps))
else:
    uvicorn.run(Starlette(routes=[Route("/predict", respond, methods=["POST"])]), port=int(argument), log_level="error")
