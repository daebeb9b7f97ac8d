"""Values come back as they went in, whole transactions or none, and owning their memory."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pytest
from scipy.sparse import csr_array

from stores.codec import BadValueError, pack, unpack
from stores.derived import DerivedStore
from stores.environment import Environment
from stores.errors import DamagedStore
from stores.transaction import numbered


@dataclass
class Result:
    dense: np.ndarray
    sparse: csr_array
    terms: pa.Array


def test_a_result_outlives_its_store(tmp_path):
    dense = np.arange(60_000, dtype=np.float32).reshape(300, 200).T
    store = DerivedStore(tmp_path)
    store.put_result("stage", "stamp", Result(dense, csr_array(dense), pa.array(["x", "é", ""]).slice(1)))
    assert store.result("stage", Result, "another stamp") is None
    result = store.result("stage", Result, "stamp")
    for _ in range(4):  # reuses the pages that it was read from
        store.put_result("stage", "later", bytes(600_000))
    del store
    assert np.array_equal(result.dense, dense) and np.array_equal(result.sparse.toarray(), dense)
    assert result.terms.to_pylist() == ["é", ""]


def test_any_changed_byte_is_noticed():
    data = pack({"query": [1, 2, 3]})
    for place in range(len(data)):
        with pytest.raises(BadValueError):
            unpack(data[:place] + bytes([data[place] ^ 1]) + data[place + 1 :], dict)


def test_a_failed_transaction_writes_nothing(tmp_path):
    environment = Environment.at(tmp_path / "store")
    with pytest.raises(KeyboardInterrupt), environment.write() as values:
        values.put("key", 1)
        raise KeyboardInterrupt
    with Environment.at(tmp_path / "store").read() as values:
        assert values.get("key", int) is None


def test_a_gap_is_damage_and_not_the_end(tmp_path):
    with pytest.raises(DamagedStore), Environment.at(tmp_path / "store").write() as values:
        for number in (0, 2):
            values.put(numbered("imports", number), number)
        list(values.scan("imports", int))


def test_vectors_are_kept_by_encoder_and_text(tmp_path):
    store, vectors = DerivedStore(tmp_path), np.eye(2, dtype=np.float16)
    store.put_vectors("one", ["a", "b" * 2000], vectors)
    found, stored = store.vectors("one", ["b" * 2000, "c", "a"])
    assert found.tolist() == [True, False, True] and np.array_equal(stored, vectors[::-1])
    assert not store.vectors("another", ["a"])[0].any()
