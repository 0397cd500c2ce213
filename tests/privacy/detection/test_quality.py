"""Recall and precision on the texts of benchmarks/pii.py must not fall."""

import runpy
from dataclasses import asdict
from pathlib import Path
from statistics import fmean

import pytest

from catalog.settings.pii import PiiPolicy

BENCHMARK = runpy.run_path(str(Path(__file__).parents[3] / "benchmarks" / "pii.py"))
LEAST = {"PERSON": 0.88, "PERSON precision": 0.95, "STREET_ADDRESS": 0.85, "NATIONAL_ID": 0.75}  # all else: 1


@pytest.mark.parametrize("name", ["tuning.txt", "unseen.txt"])
def test_marked_values_are_masked_and_little_else(detector, name):
    records = BENCHMARK["read"](BENCHMARK["OWN_SETS"] / name)
    results = [{"findings": list(map(asdict, detector.find(each["text"], PiiPolicy())))} for each in records]
    shares = {measure: fmean(hits) for measure, hits in BENCHMARK["outcomes"](records, results).items()}
    assert {measure: share for measure, share in shares.items() if share < LEAST.get(measure, 1)} == {}
