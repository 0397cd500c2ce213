"""Only the scrubber makes scrubbed text, and stores and models take nothing else."""

import ast
import subprocess
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[3]
PACKAGES = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["mypy"]["packages"]
HOME = "ragtrail/common/text/scrubbed.py"
ALLOWED = {
    "ScrubbedText": {
        HOME,
        "privacy/scrubber.py",
        # These write out JSON or numbers whose every string has passed the scrubber.
        "agent/llm/calls.py",
        "agent/tables/reviewing/corrections.py",
        "agent/tools/approvals/queueing.py",
        "agent/tools/kinds/tables.py",
    },
    "trusted": {
        "agent/answering/phrases.py",
        "agent/llm/calls.py",
        "agent/specialists/context.py",
        "agent/specialists/harness.py",
        "agent/specialists/router.py",
        "agent/specialists/sources.py",
        "agent/specialists/specialist.py",
        "agent/tables/extracting/prose.py",
        "agent/tools/approvals/outcomes.py",
        "agent/tools/approvals/telling.py",  # only the id of a call
        "governance/audit/answers.py",  # an answer as it was stored
        "agent/tools/approvals/queueing.py",
    },
}
SAMPLE = """
from agent.conversation import memory
from agent.llm import Model
from catalog.agents import tool_calls
from catalog.audit.answers import Record
from catalog.schema import agents, doors, knowledge, tables
from inference.embedder import Embedder
from inference.reranker import Reranker
from privacy.scrubber import Scrubber
from ragtrail.common.text.scrubbed import ScrubbedText, derived, joined, phrase, rewritten
from typing import Any

def sample(
    raw: str, clean: ScrubbedText, other: Any, model: Model, embedder: Embedder, reranker: Reranker, scrubber: Scrubber,
    content: knowledge.Content, chunk: knowledge.Chunk, document: knowledge.Document, rating: doors.Rating,
    fact: agents.Memory, decision: tables.TableDecision,
) -> None:
    content._replace(text=raw)  # refused
    chunk._replace(text=raw)  # refused
    chunk._replace(heading=raw)  # refused
    document._replace(name=raw)  # refused
    Record("answered", raw, clean, [], [], "")  # refused
    Record("answered", clean, raw, [], [], "")  # refused
    fact._replace(text=raw)  # refused
    memory.remember(other, other, "", raw)  # refused
    rating._replace(comment=raw)  # refused
    tool_calls.set_outcome(other, other, "done", raw, None)  # refused
    decision._replace(corrections={"name": raw})  # refused
    embedder.passages([raw])  # refused
    model.chat([{"role": "user", "content": raw}])  # refused
    model.chat([{"role": "user", "content": clean + raw}])  # refused
    model.typed(other, clean, f"{clean} {raw}")  # refused
    phrase("{}", raw)  # refused
    joined(" ", [clean, raw])  # refused
    rewritten(raw, str.lower)  # refused
    derived(raw, raw)  # refused
    model.chat([{"role": "user", "content": phrase("{} {}", clean[:9], scrubber.scrub(raw).text)}])
    embedder.passages([content.text, chunk.text])
    embedder.question(raw)
    reranker.scores(raw, [clean])
"""


def faults(path, source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.alias) and node.asname and node.name in {*ALLOWED, "phrase", "joined"}:
            yield f"{path} renames {node.name}"
        if not isinstance(node, ast.Call):
            continue
        name, first = ast.unparse(node.func).rpartition(".")[2], node.args[0] if node.args else None
        # A maker may also be handed to `cast` or `map`.
        handed = [ast.unparse(first)] if first and name in {"cast", "map", "partial"} else []
        for maker, modules in ALLOWED.items():
            if path not in modules and (name == maker or any(maker in each for each in handed)):
                yield f"{path} uses {maker}"
        if name in {"phrase", "joined"} and not isinstance(first, ast.Constant):
            yield f"{path} gives {name} no literal"


def test_only_a_few_modules_declare_a_text_scrubbed():
    for line in ("ScrubbedText(x)", "cast('ScrubbedText', x)", "map(scrubbed.trusted, x)", "phrase(f'{x}')"):
        assert list(faults("other.py", line))
    sources = {each.relative_to(ROOT).as_posix(): each for name in PACKAGES for each in (ROOT / name).rglob("*.py")}
    texts = {path: file.read_text() for path, file in sources.items()}
    assert [fault for path, text in texts.items() if "crubbed" in text for fault in faults(path, text)] == []


def test_mypy_refuses_a_plain_string_at_every_store_and_model(tmp_path):
    (sample := tmp_path / "sample.py").write_text(SAMPLE)
    run = subprocess.run([sys.executable, "-m", "mypy", sample], cwd=ROOT, capture_output=True, text=True, check=False)
    errors = [line for line in run.stdout.splitlines() if ": error: " in line]
    refused = {number for number, line in enumerate(SAMPLE.splitlines(), 1) if line.endswith("# refused")}
    assert {int(each.split(":")[1]) for each in errors} == refused, run.stdout + run.stderr
    assert all("sample.py" in each and "ScrubbedText" in each for each in errors), run.stdout
