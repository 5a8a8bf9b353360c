"""Shards return the rows that were added, although full ones are saved in the background."""

import numpy as np
import pytest

from featurestore.store import shards
from featurestore.store.shards import Shards, ShardWriter


@pytest.fixture(autouse=True)
def small_shards(monkeypatch):
    monkeypatch.setattr(shards, "_SHARD_ROWS", 4)


@pytest.mark.parametrize("max_resident_bytes", [0, 1 << 20])
def test_reader_returns_the_oldest_row_of_each_key(max_resident_bytes, tmp_path, monkeypatch):
    monkeypatch.setattr(shards, "_MAX_RESIDENT_BYTES", max_resident_bytes)
    rng = np.random.default_rng(0)
    writer = ShardWriter(Shards(tmp_path), 0)
    expected = {}
    for index, key in enumerate(rng.integers(0, 30, 50).astype(str).tolist()):
        row = rng.random(3, np.float32)
        expected.setdefault(key, row)
        writer.add(key, row)
        if index % 7 == 0:
            writer.save()
    writer.save()
    assert len(Shards(tmp_path).list_files()) == 13
    keys = rng.choice(list(expected), 300).tolist()
    for requested_keys in (keys, keys[:5]):
        rows = np.vstack(list(Shards(tmp_path).iter_blocks(requested_keys, 3)))
        np.testing.assert_array_equal(rows, [expected[key] for key in requested_keys])


def test_save_raises_the_error_of_a_background_save(tmp_path):
    (tmp_path / "file").touch()
    writer = ShardWriter(Shards(tmp_path / "file" / "shards"), 0)
    for key in "abcd":
        writer.add(key, np.zeros(3))
    with pytest.raises(NotADirectoryError):
        writer.save()
