"""One contract for every index. QDRANT_URL adds a real server to the run."""

import os
import secrets
import subprocess
import sys
from contextlib import closing
from random import Random

import numpy as np
import pytest
import qdrant_edge
from qdrant_client import QdrantClient

from ragtrail.common.errors import UnavailableError
from retrieval.index import Point
from retrieval.index.edge import EdgeIndex
from retrieval.index.server import ServerIndex, connect
from retrieval.index.term_counts import CountsFile, TermCounts

ACME = {"tenant": ["acme"]}
EAST, NORTH = np.array([1, 0, 0, 0], np.float32), np.array([0, 1, 0, 0], np.float32)


def point(number, dense=EAST, keywords=None, **tags):
    defaults = {"tenant": "acme", "source": "docs", "readers": ["everyone"], "document": f"d{number}"}
    return Point(name(number), dense, keywords or {}, defaults | tags)


def name(number):
    return f"{number:032x}"


def add(index, *points):
    index.replace({"document": []}, points)


def term_counts(folder):
    (file := CountsFile(folder)).create()
    return TermCounts(file, "things")


@pytest.fixture(params=["edge", "large edge", "client", *["server"] * bool(os.environ.get("QDRANT_URL"))])
def index(request, tmp_path, monkeypatch):
    if request.param.endswith("edge"):
        if request.param == "large edge":
            monkeypatch.setattr("retrieval.index.edge._LARGE", 0)
        made = EdgeIndex(tmp_path / "index")
    else:
        client = QdrantClient(":memory:") if request.param == "client" else connect(os.environ["QDRANT_URL"])
        made = ServerIndex(client, f"test_{secrets.token_hex(4)}", term_counts(tmp_path))
    assert not made.exists()
    made.create(4)
    assert made.exists()
    made.optimise()
    yield made
    made.drop()
    assert not made.exists()
    made.close()


def both(index, dense, keywords, where, limit):
    return index.nearest(dense, where, limit), index.match(keywords, where, limit)


def test_ranks_by_each_vector_and_respects_the_limit(index):
    assert both(index, EAST, {7: 1}, ACME, 5) == ({}, {})
    add(index, point(1, EAST, {7: 1}), point(2, NORTH, {7: 2}), point(3, (EAST + NORTH) * 0.5))
    by_meaning, by_keywords = both(index, EAST, {7: 1}, ACME, 2)
    assert by_meaning == {name(1): pytest.approx(1), name(3): pytest.approx(0.5)}
    assert list(by_keywords) == [name(2), name(1)]
    assert index.match({}, ACME, 2) == {}


def test_every_field_of_a_filter_must_match_one_of_its_values(index):
    tags = [{}, {"tenant": "globex"}, {"readers": ["group:hr", "user:ana"]}, {"readers": []}, {"source": "other"}]
    add(index, *(point(number, keywords={7: 1}, **each) for number, each in enumerate(tags, 1)))
    where = ACME | {"source": ["docs"], "readers": ["everyone", "user:ana"]}
    assert [set(found) for found in both(index, EAST, {7: 1}, where, 9)] == [{name(1), name(3)}] * 2
    for nobody in ([], ["user:zed"]):
        assert both(index, EAST, {7: 1}, ACME | {"readers": nobody}, 9) == ({}, {})
    assert len(index.nearest(EAST, {"tenant": ["acme", "globex"]}, 9)) == len(tags)


def test_a_filter_that_matched_everything_still_holds_after_a_write(index):
    everyone = ACME | {"readers": ["everyone"]}
    add(index, point(1), point(2))
    assert len(index.nearest(EAST, everyone, 9)) == 2
    index.retag({"document": ["d2"]}, {"readers": ["group:hr"]})
    assert list(index.nearest(EAST, everyone, 9)) == [name(1)]
    add(index, point(3, tenant="globex"))
    assert list(index.nearest(EAST, everyone, 9)) == [name(1)]


def test_rare_terms_weigh_more_counting_only_the_matching_points(index):
    add(index, point(1, keywords={7: 1}), point(2, keywords={8: 1}), point(3, keywords={8: 1}))
    before = index.match({7: 1, 8: 1}, ACME, 9)
    assert before[name(1)] > before[name(2)]
    add(index, *(point(number, keywords={7: 1}, tenant="globex") for number in range(10, 20)))
    assert index.match({7: 1, 8: 1}, ACME, 9) == pytest.approx(before)


def test_replaces_retags_and_scans(index):
    add(index, point(1, document="a"), point(2, document="a"), point(3, document="b"))
    index.replace({"document": ["a"]}, [point(2, document="a", version=2)])
    index.retag({"document": ["b"]}, {"readers": ["group:hr"]})
    index.optimise()
    expected = [point(2, document="a", version=2), point(3, document="b", readers=["group:hr"])]
    assert dict(index.scan()) == {each.id: each.tags for each in expected}
    assert list(dict(index.scan({"readers": ["group:hr"]}))) == [name(3)]
    assert list(index.nearest(EAST, {"readers": ["everyone"]}, 9)) == [name(2)]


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
    assert set(index.nearest(EAST, ACME, 9)) == {name(1), name(2)}
    index.close()


def random_points(random, numbers, count):
    terms = [{term: random.uniform(0.5, 2) for term in random.sample(range(8), random.randrange(4))} for _ in numbers]
    return [
        point(number, EAST, each, document=f"d{number % count}") for number, each in zip(numbers, terms, strict=True)
    ]


def counted_by_the_engine(index, keywords, where=ACME):
    """Only the engine can count by documents."""
    return pytest.approx(index.match(keywords, {**where, "document": [f"d{n}" for n in range(50)]}, 10**4), rel=1e-4)


def test_keyword_scores_are_the_engines_own_after_any_writes(index):
    random, everything = Random(3), dict.fromkeys(range(9), 1.0)

    def access():
        readers = random.sample(["everyone", "group:hr", "user:ana"], random.randrange(3))
        return {"source": random.choice(["docs", ["wiki#", "wiki#1"]]), "readers": readers}

    for _ in range(12):
        documents = {"document": [f"d{number}" for number in random.sample(range(10), 2)]}
        if random.random() < 0.3:
            index.retag(documents, access())
        else:
            points = random_points(random, random.sample(range(40), 8), 10)
            index.replace(documents, [each._replace(tags=each.tags | access()) for each in points])
        for where in (ACME, ACME | {"source": ["wiki#1"]}, ACME | {"readers": ["group:hr", "user:ana"]}):
            assert index.match(everything, where, 99) == counted_by_the_engine(index, everything, where)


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
    assert large.match({2: 1}, ACME, 10**4) == counted_by_the_engine(large, {2: 1})


def test_keyword_scores_stay_right_after_a_write_that_was_cut_short(large, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(UnavailableError):
        patch.setattr("qdrant_edge.UpdateOperation.upsert_points", None)
        large.replace({"document": ["d1", "d2"]}, [point(1)])
    assert large.match({2: 1}, ACME, 10**4) == counted_by_the_engine(large, {2: 1})
    add(large, point(9000, keywords={2: 1}, document="d1"))
    expected = counted_by_the_engine(large, {2: 1})
    corpora = statistics_asked_for(monkeypatch)
    assert large.match({2: 1}, ACME, 10**4) == expected
    assert corpora == [["document"]]


def statistics_asked_for(monkeypatch):
    """The fields of each filter over whose points the engine counts terms."""
    asked, original = [], qdrant_edge.IdfParams
    monkeypatch.setattr(qdrant_edge, "IdfParams", lambda by: asked.append([at.key for at in by.must]) or original(by))
    return asked


@pytest.mark.parametrize("forbidden_nearby", [3, 300])
def test_who_reads_most_through_several_groups_gets_the_exact_nearest(tmp_path, monkeypatch, forbidden_nearby):
    vectors = np.random.default_rng(1).normal(size=(5500, 16)).astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    ranked = np.argsort(-(vectors @ vectors[0])).tolist()
    forbidden, groups = set(ranked[:forbidden_nearby]), ["group:north", "group:south", "group:west"]
    readers = [["group:hr"] if number in forbidden else [groups[number % 3]] for number in range(5500)]
    with closing(EdgeIndex(tmp_path / "index")) as index:
        index.create(16)
        add(index, *(point(at, vectors[at], {7: 1}, readers=readers[at]) for at in range(5500)))
        index.optimise()
        corpora = statistics_asked_for(monkeypatch)
        nearest, by_keywords = both(index, vectors[0], {7: 1}, ACME | {"readers": groups}, 20)
    assert list(nearest)[:15] == [name(number) for number in ranked[forbidden_nearby:][:15]]
    assert len(nearest) == len(by_keywords) == 20
    assert set(map(name, forbidden)).isdisjoint([*nearest, *by_keywords])
    assert corpora == [["document"]]
