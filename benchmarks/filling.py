"""A large catalog in seconds: rows are written straight into it, with no parsing, embedding or audit chain."""

import random
from datetime import timedelta
from typing import NamedTuple

import sqlalchemy as sa

from agent.verified.vectors import QuestionVectors
from catalog import rows
from catalog.database import in_groups, insert
from catalog.documents import indexes, names
from catalog.schema.agents import Session
from catalog.schema.audit import Answer, AnswerPassage, AnswerText
from catalog.schema.audit import answers as answer_table
from catalog.schema.base import now
from catalog.schema.conflicts import Comparison, Conflict, Side
from catalog.schema.doors import Rating, ratings
from catalog.schema.knowledge import Chunk, Content, Document, Source, Version, sources
from catalog.schema.verified import Gap, GapQuestion, VerifiedAnswer, VerifiedPassage

TENANT, SOURCE, OWNER = "acme", "docs", "ana"
ASKERS = [f"user{number}" for number in range(500)]
TOPICS = ["annual leave", "travel", "expenses", "parking", "overtime", "training", "pensions", "equipment"]
SECTIONS, RETRIEVED, TURNS = 10, 5, 4


class Filled(NamedTuple):
    """Some of what was made, for requests to name."""

    edited: str  # the name of the most cited document, which has a second version
    answer: str
    session: str  # of the first asker


def fill(catalog, documents, answers):
    """One document in 10 is for HR alone, one in 20 has been edited, and one in 100 cannot be read."""
    chance, began = random.Random(2027), now() - timedelta(days=365)
    with catalog.write() as db:
        batch = rows.one(db, Source, sa.select(sources).filter_by(name=SOURCE)).last_batch
        chunking = indexes.active(db).chunking
        made = [_document(catalog.keys, chance, number, batch, chunking, began) for number in range(documents)]
        _store(db, made)
        cited = [(its[0], [row for row in its if isinstance(row, Chunk)][:SECTIONS]) for its in made if its[0].version]
        _conflicts(db, cited, began)
        _store(db, [_answer(chance, number, answers, cited, began) for number in range(answers)])
        _fill_gaps(catalog, db, chance, cited)
    return Filled(made[0][0].name, f"a{0:012x}", f"s{0:024x}")


def _fill_gaps(catalog, db, chance, documents):
    """Every refusal and bad rating is in one of 2,000 gaps, and one document in 20 has a verified answer."""
    is_bad = answer_table.c.id.in_(sa.select(ratings.c.answer).filter_by(rating="bad"))
    asked, model = rows.find(db, Answer, (answer_table.c.status == "refused") | is_bad), QuestionVectors(catalog).model
    gaps = [Gap(f"g{each.id}", TENANT, each.id, model, chance.randbytes(768)) for each in asked[:2000]]
    insert(db, *gaps)
    for some in in_groups(asked):
        facts = ((each.id, f"u{each.id}", TENANT, each.time, each.status == "refused") for each in some)
        insert(db, *(GapQuestion(*each, gap=chance.choice(gaps).id) for each in facts))
    for document, chunks in documents[::20]:
        key, texts = f"v{document.id}", (f"What does {document.name} allow?", "Twenty days.")
        insert(db, VerifiedAnswer(key, TENANT, SOURCE, document.id, 1, OWNER, now(), *texts, None, model, bytes(768)))
        insert(db, VerifiedPassage(key, chunks[0].key))


def _conflicts(db, cited, began):
    """One document in 5 is in a conflict."""
    insert(db, *(Comparison(document.id, None, False) for document, _ in cited))
    pairs = {f"c{number:012x}": pair for number, pair in enumerate(zip(cited[::10], cited[1::10], strict=False))}
    insert(db, *(Conflict(name, TENANT, "figure", "open", began) for name in pairs))
    both = ((name, *each) for name, pair in pairs.items() for each in enumerate(pair, 1))
    insert(db, *(Side(name, side, it.id, name, own[0].start, own[0].end) for name, side, (it, own) in both))


def _store(db, groups):
    made = [row for group in groups for row in group]
    for kind in (Document, Content, Version, Chunk, Session, Answer, AnswerText, AnswerPassage, Rating):
        for some in in_groups([row for row in made if isinstance(row, kind)]):
            insert(db, *some)


def _document(keys, chance, number, batch, chunking, began):
    path, newest = f"team{number % 50}/policy{number}.md", 1 + (number % 20 == 0)
    key, readers = names.document_id(keys, TENANT, SOURCE, path), ("group:hr" if number % 10 == 9 else "everyone",)
    document = Document(
        key, TENANT, SOURCE, keys.seal(path), f"{SOURCE}/{path}", "present", newest, OWNER, readers, None
    )
    if number % 100 == 77:
        return [document._replace(version=None, problem="is empty")]
    made, edited = [document], now() - timedelta(hours=1)
    for version in range(1, newest + 1):
        content, created = f"{key}.{version}", began if version == 1 else edited
        chunks = list(_chunks(number, version, content, chunking))
        text = "\n\n".join(chunk.text for chunk in chunks)
        made.append(Content(content, TENANT, "markdown", [], {"PERSON": 2}, chance.randbytes(256), text, None))
        made.append(
            Version(key, version, content, batch, created, edited if version < newest else None, created, content, None)
        )
        made += chunks
    return made


def _chunks(number, version, content, chunking):
    """An edit changes the figure in the first section."""
    start = 0
    for section in range(SECTIONS):
        days, topic = 20 + section + (version - 1) * (section == 0), TOPICS[(number + section) % len(TOPICS)]
        text = f"Under policy {number}, staff get {days} days for {topic}. " + "Ask your manager beforehand. " * 12
        key = f"{number}.{section}.{days}"
        yield Chunk(content, chunking, start, start + len(text), key, key, f"Policy {number} > {topic}", "", None, text)
        start += len(text) + 2


def _answer(chance, number, answers, documents, began):
    """One in 5 is a refusal and one in 20 is rated. The first document is cited by one in 100."""
    key, session = f"a{number:012x}", f"s{number // TURNS:024x}"
    user, time = ASKERS[number // TURNS % len(ASKERS)], began + timedelta(days=364) * (number / answers)
    seen = [documents[0] if number % 100 == 0 else chance.choice(documents), *chance.sample(documents, RETRIEVED - 1)]
    seen = [(document, chance.choice(chunks)) for document, chunks in seen]
    is_answered, best = number % 5 != 4, seen[0][1]
    question = f"How many days do I get for {best.heading.partition(' > ')[2]} in team {number % 997}?"
    said = f"{best.text.partition('. ')[0]}. [1]" if is_answered else "I am not sure."
    made = [
        Answer(key, TENANT, user, time, "answered" if is_answered else "refused", "knowledge", None, session, key),
        AnswerText(key, key, question, said, [{"step": "search", "ms": 20.0}, {"step": "quote", "ms": 90.0}], None),
    ]
    for rank, (document, chunk) in enumerate(seen, 1):
        citation = 1 if is_answered and rank == 1 else None
        made.append(AnswerPassage(key, rank, citation, document.id, 1, chunk.start, chunk.end, 1 / rank))
    made += [Session(session, TENANT, user, "auto", time, time)] if number % TURNS == 0 else []
    made += [Rating(key, user, chance.choice(["good", "bad"]), "It is too short.", time)] if number % 20 == 1 else []
    return made
