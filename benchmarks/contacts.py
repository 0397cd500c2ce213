"""How many offered contacts are shown, and how many private ones: python benchmarks/contacts.py WORK_FOLDER

The texts in data/contacts.jsonl are model-written and model-labelled. A value that the scrubber misses is not counted.
"""

import sys
from collections import Counter
from pathlib import Path

from common import index, records

import ragtrail


def main(home):
    cases = {
        f"docs/{number}.{case['suffix']}": case
        for number, case in enumerate(records(Path(__file__).with_name("data") / "contacts.jsonl"))
    }
    (home / "docs").mkdir(parents=True, exist_ok=True)
    for name, case in cases.items():
        (home / name).write_text(case["text"], encoding="utf-8")
    scrubbed, shown = Counter(), Counter()
    with ragtrail.open(index(home, [])) as base:
        for name, case in cases.items():
            document = base.as_operator().show(name)
            for kind in ("offered", "private"):
                values = [value for value in case[kind] if value not in document.text]
                scrubbed[kind] += len(values)
                shown[kind] += sum(value in document.display for value in values)
    for kind, count in scrubbed.items():
        print(f"{shown[kind]} of {count} {kind} values shown")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
