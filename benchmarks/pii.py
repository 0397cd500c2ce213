"""Measures the detection of personal data through `ragtrail scrub --file`.

    python benchmarks/pii.py [DATA]

The texts in data/personal-data are model-written and model-labelled, with each value marked as `{name:Ana Ruiz}`. Rules
may be adjusted to tuning.txt, never to unseen.txt. DATA, or its `pii` folder, holds further sets: JSON Lines files of
`{"text": ..., "spans": [{"start", "end", "type"}]}`.

A span is recalled only if all its letters and digits are masked. Name precision is the share of PERSON findings that
touch a labelled name. The exit status is 1 if a target is missed.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from typing import Any

Record = dict[str, Any]

PRECISION = "PERSON precision"
EVERYWHERE = dict.fromkeys(("EMAIL_ADDRESS", "CREDIT_CARD", "IBAN_CODE", "US_SSN", "CN_ID"), 0.99)
TARGETS = {
    "presidio-synth": {"PHONE_NUMBER": 0.95, "STREET_ADDRESS": 0.85, "PERSON": 0.92, PRECISION: 0.90},
    "wikigold": {"PERSON": 0.92, PRECISION: 0.90},
    "zh-office": {"PHONE_NUMBER": 0.99, "PERSON": 0.92, PRECISION: 0.90},
    "msra": {"PERSON": 0.90, PRECISION: 0.95},
}
OWN_SETS = Path(__file__).with_name("data") / "personal-data"
MARKS = {
    "name": "PERSON",
    "phone": "PHONE_NUMBER",
    "address": "STREET_ADDRESS",
    "mail": "EMAIL_ADDRESS",
    "card": "CREDIT_CARD",
    "cn": "CN_ID",
    "id": "NATIONAL_ID",
    "passport": "PASSPORT",
    "account": "BANK_ACCOUNT",
    "birth": "DATE_OF_BIRTH",
}
REPORTED = {*EVERYWHERE, *MARKS.values(), PRECISION, "IP_ADDRESS"}


def read(path: Path) -> list[Record]:
    if path.suffix == ".jsonl":
        return [json.loads(line) for line in path.read_bytes().splitlines() if line.strip()]
    return [_unmarked(text) for text in path.read_text(encoding="utf-8").strip().split("\n===\n")]


def _unmarked(marked: str) -> Record:
    text, *rest = re.split(r"\{(\w+):([^}]+)\}", marked)
    spans = []
    for mark, value, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        spans.append({"start": len(text), "end": len(text) + len(value), "type": MARKS[mark]})
        text += value + after
    return {"text": text, "spans": spans}


def scrub(records: list[Record]) -> list[Record]:
    """Scrubs with default settings, in a knowledge base of its own."""
    command = shutil.which("ragtrail", path=Path(sys.executable).parent) or "ragtrail"
    with tempfile.TemporaryDirectory() as home:
        path = Path(home, "texts.jsonl")
        path.write_text("".join(f"{json.dumps({'text': each['text']})}\n" for each in records), encoding="utf-8")
        result = subprocess.run(
            [command, "scrub", "--file", str(path), "--json"],
            cwd=home,
            env=os.environ | {"RAGTRAIL_HOME": home},
            stdout=subprocess.PIPE,
            check=True,
        )
    return [json.loads(line) for line in result.stdout.splitlines()]


def outcomes(records: list[Record], results: list[Record]) -> dict[str, list[bool]]:
    scored: dict[str, list[bool]] = defaultdict(list)
    for record, result in zip(records, results, strict=True):
        masked = {offset for finding in result["findings"] for offset in _offsets(finding)}
        for span in record["spans"]:
            scored[span["type"]].append(all(i in masked for i in _offsets(span) if record["text"][i].isalnum()))
        names = {offset for span in record["spans"] if span["type"] == "PERSON" for offset in _offsets(span)}
        people = [finding for finding in result["findings"] if finding["type"] == "PERSON"]
        scored[PRECISION] += (not names.isdisjoint(_offsets(person)) for person in people)
    return scored


def _offsets(span: Record) -> range:
    return range(span["start"], span["end"])


def report(path: Path) -> bool:
    records = read(path)
    targets = EVERYWHERE | TARGETS.get(path.stem, {})
    met = True
    for measure, hits in sorted(outcomes(records, scrub(records)).items()):
        if measure in REPORTED and hits:
            share, target = fmean(hits), targets.get(measure, 0)
            met &= share >= target
            verdict = f"target {target:.2f}{'' if share >= target else '  MISSED'}" if target else ""
            print(f"{path.stem:16}{measure:18}{share:6.3f} of {len(hits):<6}{verdict}", flush=True)
    return met


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, nargs="?")
    data = parser.parse_args().data
    paths = sorted([*data.glob("*.jsonl"), *data.glob("pii/*.jsonl")]) if data else []
    if data and not paths:
        parser.error(f"no .jsonl file in {data} or its pii folder")
    met = [report(path) for path in (*sorted(OWN_SETS.glob("*.txt")), *paths)]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
