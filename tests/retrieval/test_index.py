"""One contract for every index. QDRANT_URL adds a real server to the run."""

import os
import secrets
import subprocess
import sys
from random import Random

import numpy as np
import pytest
from qdrant_client import QdrantClient

from ragtrail.common.errors import UnavailableError
from retrieval.index import Point
from retrieval.index.edge import EdgeIndex
from retrieval.index.server import ServerIndex, connect

ACME = {"tenant": ["acme"]}
EAST, NORTH = np.array([1, 0, 0, 0], np.float32), np.array([0, 1, 0, 0], np.float32)


def point(number, dense=EAST, keywords=None, **tags):
    defaults = {"tenant": "acme", "source": "docs", "readers": ["everyone"], "document": f"d{number}"}
    return Point(name(number), dense, keywords or {}, defaults | tags)


def name(number):
    return f"{number:032x}"


def add(index, *points):
    index.replace({"document": []}, points)


@pytest.fixture(params=["edge", "large edge", "client", *["server"] * bool(os.environ.get("QDRANT_URL"))])
def index(request, tmp_path, monkeypatch):
    if request.param.endswith("edge"):
        if request.param == "large edge":
            monkeypatch.setattr("retrieval.index.edge._LARGE", 0)
        made = EdgeIndex(tmp_path / "index")
    else:
        client = QdrantClient(":memory:") if request.param == "client" else connect(os.environ["QDRANT_URL"])
        made = ServerIndex(client, f"test_{secrets.token_hex(4)}")
    assert not made.exists()
    made.create(4)
    assert made.exists()
    yield made
    made.drop()
    assert not made.exists()
    made.close()


def test_ranks_by_each_vector_and_respects_the_limit(index):
    assert index.search(EAST, {7: 1}, ACME, 5) == ({}, {})
    add(index, point(1, EAST, {7: 1}), point(2, NORTH, {7: 2}), point(3, (EAST + NORTH) * 0.5))
    by_meaning, by_keywords = index.search(EAST, {7: 1}, ACME, 2)
    assert by_meaning == {name(1): pytest.approx(1), name(3): pytest.approx(0.5)}
    assert list(by_keywords) == [name(2), name(1)]
    assert index.match({7: 1}, ACME, 2) == by_keywords
    assert index.search(EAST, {}, ACME, 2)[1] == {}


def test_every_field_of_a_filter_must_match_one_of_its_values(index):
    tags = [{}, {"tenant": "globex"}, {"readers": ["group:hr", "user:ana"]}, {"readers": []}, {"source": "other"}]
    add(index, *(point(number, keywords={7: 1}, **each) for number, each in enumerate(tags, 1)))
    where = ACME | {"source": ["docs"], "readers": ["everyone", "user:ana"]}
    assert [set(found) for found in index.search(EAST, {7: 1}, where, 9)] == [{name(1), name(3)}] * 2
    for nobody in ([], ["user:zed"]):
        assert index.search(EAST, {7: 1}, ACME | {"readers": nobody}, 9) == ({}, {})
    assert len(index.search(EAST, {}, {"tenant": ["acme", "globex"]}, 9)[0]) == len(tags)


def test_a_filter_that_matched_everything_still_holds_after_a_write(index):
    everyone = ACME | {"readers": ["everyone"]}
    add(index, point(1), point(2))
    assert len(index.search(EAST, {}, everyone, 9)[0]) == 2
    index.retag({"document": ["d2"]}, {"readers": ["group:hr"]})
    assert list(index.search(EAST, {}, everyone, 9)[0]) == [name(1)]
    add(index, point(3, tenant="globex"))
    assert list(index.search(EAST, {}, everyone, 9)[0]) == [name(1)]


def test_rare_terms_weigh_more_counting_only_the_matching_points(index):
    add(index, point(1, keywords={7: 1}), point(2, keywords={8: 1}), point(3, keywords={8: 1}))
    before = index.search(EAST, {7: 1, 8: 1}, ACME, 9)[1]
    assert before[name(1)] > before[name(2)]
    add(index, *(point(number, keywords={7: 1}, tenant="globex") for number in range(10, 20)))
    assert index.search(EAST, {7: 1, 8: 1}, ACME, 9)[1] == pytest.approx(before)


def test_replaces_retags_and_scans(index):
    add(index, point(1, document="a"), point(2, document="a"), point(3, document="b"))
    index.replace({"document": ["a"]}, [point(2, document="a", version=2)])
    index.retag({"document": ["b"]}, {"readers": ["group:hr"]})
    index.optimise()
    expected = [point(2, document="a", version=2), point(3, document="b", readers=["group:hr"])]
    assert dict(index.scan()) == {each.id: each.tags for each in expected}
    assert list(index.search(EAST, {}, {"readers": ["everyone"]}, 9)[0]) == [name(2)]


def test_gives_back_the_vectors_of_matching_points(index):
    add(index, point(1, NORTH, {9: 0.5, 7: 2}), point(2), point(3))
    found = {each.id: (each.dense.tolist(), each.keywords) for each in index.points({"document": ["d1", "d2"]})}
    assert found == {name(1): (NORTH.tolist(), {7: 2, 9: 0.5}), name(2): (EAST.tolist(), {})}


def test_two_processes_take_turns_with_an_edge_index_and_a_kill_loses_nothing(tmp_path):
    index = EdgeIndex(tmp_path / "index")
    index.create(4)
    add(index, point(1))
    script = f"""
import os, pathlib, numpy
from retrieval.index import Point
from retrieval.index.edge import EdgeIndex
point = Point("{name(2)}", numpy.ones(4), {{}}, {{"tenant": "acme"}})
EdgeIndex(pathlib.Path({str(tmp_path / "index")!r})).replace({{"document": []}}, [point])
os.kill(os.getpid(), 9)
"""
    assert subprocess.run([sys.executable, "-c", script], check=False, timeout=120).returncode == -9
    assert set(index.search(EAST, {}, ACME, 9)[0]) == {name(1), name(2)}
    index.close()


def random_points(random, numbers, count):
    terms = [{term: random.uniform(0.5, 2) for term in random.sample(range(8), random.randrange(4))} for _ in numbers]
    return [
        point(number, EAST, each, document=f"d{number % count}") for number, each in zip(numbers, terms, strict=True)
    ]


def counted_by_the_engine(index, keywords):
    """A point of another tenant makes it count the matching ones itself."""
    add(index, point(10**6, tenant="globex"))
    scores = index.match(keywords, ACME, 10**4)
    index.replace({"tenant": ["globex"]}, [])
    return pytest.approx(scores, rel=1e-4)


@pytest.fixture
def large(tmp_path):
    index = EdgeIndex(tmp_path / "index")
    index.create(4)
    add(index, *random_points(Random(1), range(5500), 50))
    index.optimise()
    yield index
    index.close()


def test_deleted_points_do_not_sway_the_keyword_scores_of_a_large_index(large):
    random, everything = Random(2), dict.fromkeys(range(8), 1.0)
    large.replace({"document": ["d1", "d2"]}, [])
    large.replace({"document": ["d3"]}, random_points(random, [3, 4, 4, 9000], 50))
    large.close()
    assert large.match(everything, ACME, 10**4) == counted_by_the_engine(large, everything)
    assert large.search(EAST, {2: 1}, ACME, 10**4)[1] == counted_by_the_engine(large, {2: 1})


def test_keyword_scores_stay_right_after_a_write_that_was_cut_short(large, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(UnavailableError):
        patch.setattr("qdrant_edge.UpdateOperation.upsert_points", None)
        large.replace({"document": ["d1", "d2"]}, [point(1)])
    add(large, point(9000, keywords={2: 1}))
    assert large.match({2: 1}, ACME, 10**4) == counted_by_the_engine(large, {2: 1})
