"""All that release 0.1.0 stored is still there. Only the command line and HTTP are used, as they were documented."""

from tests.scripted_model import calls, said

NORTH = ("--tenant", "north")
ERASED = ("Lindqvist", "Whitfield", "marmalade", "gooseberry", "honeymoon")


def as_much_as(now, then):
    """`now` without the fields that were added since, and with what it takes from the clock as it was."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {name: then[name] if name == "stale" else as_much_as(now[name], then[name]) for name in then}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return [as_much_as(*pair) for pair in zip(now, then, strict=True)]
    return now


def client(old, holder):
    return old.site.client(old.keys[holder])


def found(old, holder, question):
    hits = client(old, holder).post("/v1/search", json={"question": question, "k": 50}).raise_for_status().json()
    return [hit["document"] for hit in hits["hits"]]


def totals(old):
    rows = old.office.json("table", "rows", "invoices", *NORTH)["rows"]
    return {row["values"]["number"]: row["values"]["total"] for row in rows}


def waiting(old):
    return client(old, "ines").get("/v1/review").raise_for_status().json()["items"]


def test_answers_documents_rows_and_memories_read_as_they_did(old):
    for each in old.printed:
        assert as_much_as(old.office.json(*each["command"]), each["output"]) == each["output"], each["command"]


def test_the_audit_chain_is_whole_and_the_index_sound(old):
    before = old.log["records"]
    now = old.office.json("audit", "--log", "--limit", "1000", *NORTH)["records"][-len(before) :]
    assert [(each["number"], each["hash"]) for each in now] == [(each["number"], each["hash"]) for each in before]
    assert old.office.json("verify")["problems"] == []


def test_keys_and_cookies_open_what_they_did(old):
    def holder(client):
        me = client.get("/v1/me").raise_for_status().json()
        return me["tenant"], me["user"]

    holders = [holder(client(old, name)) for name in ("ines", "quinn", "south", "operator")]
    assert holders == [("north", "ines"), ("north", "quinn"), ("south", "owen"), ("north", None)]
    assert holder(old.site.client(Cookie=old.cookie)) == ("north", "owen")
    assert client(old, "metrics").get("/metrics").status_code == 200
    assert client(old, "revoked").get("/v1/me").status_code == 401
    address = f"/v1/answers/{old.answers['approver']}"
    opened = [client(old, name).get(address).status_code for name in ("owen", "petra", "quinn", "south")]
    assert opened == [200, 200, 404, 404]


def test_everyone_reads_what_they_did_and_a_held_move_stays_held(old):
    common = {f"handbook/{name}.md" for name in ("leave", "travel", "病假", "keys", "bikes")}
    common |= {"inbox/january.csv", "inbox/february.csv"}
    assert set(found(old, "owen", "euros")) == common
    assert set(found(old, "ines", "euros")) == common | {"handbook/pay/bands.md", "handbook/bonus.md"}
    assert found(old, "south", "euros") == ["wiki/parking.md"]
    assert found(old, "owen", "带薪病假")[0] == "handbook/病假.md"


def test_the_vault_gives_its_values_back(old):
    shown = old.office.json("show", "handbook/leave.md", "--reveal", "--as", "ines", *NORTH)
    assert "Maria Gonzalez, phone +1 415 555 0132" in shown["display"]
    assert found(old, "owen", "Maria Gonzalez")[0] == "handbook/leave.md"


def test_a_rating_keeps_its_comment(old):
    (rating,) = client(old, "south").get(f"/v1/answers/{old.answers['south']}").json()["ratings"]
    assert (rating["user"], rating["rating"], rating["comment"]) == ("owen", "bad", "It opens later now.")


def test_a_conversation_goes_on_and_a_memory_is_recalled(old):
    assert [each["id"] for each in client(old, "owen").get(f"/v1/sessions/{old.session}").json()["turns"]] == [
        old.answers["session"]
    ]
    old.model.always = "NO_ANSWER"
    asked = {"question": "Which shift do I work in?", "agent": "knowledge"}
    client(old, "owen").post("/v1/ask", json=asked).raise_for_status()
    assert any("I work in the night shift" in said(request) for request in old.model.requests)


def test_the_promoted_agent_serves_and_its_edit_waits(old):
    agent = old.office.json("agents", "show", "support", *NORTH)
    assert (agent["version"], agent["held"], agent["passed"]) == (1, True, True)
    assert agent["prompt"].startswith("Be brief.") and agent["candidate"]


def test_a_waiting_call_can_be_approved_and_no_earlier_one_runs_again(old):
    old.model.always = "NO_ANSWER"
    for order in ("11", "12"):
        old.model.script(calls("refund", order=order))
        asked = {"question": f"Please refund order {order}", "agent": "support"}
        client(old, "owen").post("/v1/ask", json=asked).raise_for_status()
    (call,) = (item for item in waiting(old) if item["id"] == old.calls["pending"])
    assert (call["user"], call["arguments"]) == ("owen", {"order": "13"})
    assert client(old, "ines").post(f"/v1/review/{call['id']}", json={"action": "approve"}).json()["state"] == "done"
    assert (old.office.home / "refunds.txt").read_text().split() == ["11", "13"]


def test_an_unchanged_sync_changes_nothing_and_brings_nothing_erased_back(old):
    batches = old.office.json("sync")["batches"]
    counts = {each[name] for each in batches for name in ("added", "changed", "deleted", "failed")}
    assert (len(batches), counts) == (3, {0})
    # The default embedder is another, so each chunk is embedded once: now, or by the restore.
    assert sum(each["chunks_embedded"] for each in batches) == (0 if old.is_restored else 11)
    assert {each["chunks_embedded"] for each in old.office.json("sync")["batches"]} == {0}
    assert "handbook/bonus.md" not in found(old, "owen", "bonus pool")
    assert old.office.json("verify")["ok"]

    old.office.write("handbook/new.md", "Thomas Lindqvist and Amelia Whitfield water the plants.")
    for name in ("merger", "lawsuit"):
        old.office.write(f"handbook/copy of {name}.md", (old.office.home / f"handbook/{name}.md").read_bytes())
    assert old.office.json("sync", "handbook")["batches"][0]["added"] == 1
    assert old.office.json("show", "handbook/new.md", *NORTH)["text"] == "<ERASED> and <ERASED> water the plants."
    assert not old.office.files_holding(*ERASED)
    (old.office.home / "handbook/new.md").unlink()
    old.office.json("sync", "handbook")


def test_decisions_hold_when_their_files_are_edited_and_renamed(old):
    def records():
        return {item["values"]["number"]: item for item in waiting(old) if item["kind"] != "tool_call"}

    decided = {"A1": 100, "A2": 200.5, "A4": 400, "A5": 550, "A6": 600}
    assert (totals(old), records().keys()) == (decided, {"A7", "A8"})
    with (old.office.home / "inbox/january.csv").open("a") as file:
        file.write("A9,900,,\n")
    with (old.office.home / "inbox/february.csv").open("a") as file:
        file.write("B1,1\n")
    (old.office.home / "inbox/january.csv").rename(old.office.home / "inbox/2025-01.csv")
    old.office.json("sync", "inbox")
    assert (totals(old), records().keys()) == (decided | {"A9": 900, "B1": 1}, {"A7", "A8"})
    old.office.json("review", "correct", records()["A8"]["id"], "total=800", *NORTH)
    assert totals(old)["A8"] == 800


def test_a_file_that_is_only_read_in_a_new_way_outdates_no_answer(old):
    def outdated():
        return {each["id"] for each in old.office.json("impact", "--since", "2024-01-01", *NORTH)["answers"]}

    before = outdated()
    sources = old.office.config["sources"]
    old.office.configure(sources=sources | {"handbook": {**sources["handbook"], "pii": {"allow": ["Maria Gonzalez"]}}})
    assert old.office.json("sync", "handbook")["batches"][0]["changed"] == 1
    assert "Maria Gonzalez" in old.office.json("show", "handbook/leave.md", *NORTH)["text"]
    assert outdated() == before
    assert (old.answers["edited"] in before, old.answers["approver"] in before) == (True, False)
    old.office.write("handbook/leave.md", "# Leave\n\nNobody approves requests any more.\n")
    old.office.json("sync", "handbook")
    assert old.answers["approver"] in outdated()
