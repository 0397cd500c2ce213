"""Agents' versions and their evaluation."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from ragtrail.api.operations import Operations, operation
from ragtrail.api.operations.audit import identity_for_answer
from ragtrail.results.agents.evaluation import AddedCase, Evaluation
from ragtrail.results.agents.registry import AgentComparison, AgentHistory, AgentList

if TYPE_CHECKING:
    from agent.registry.promotion import Change

Version = Annotated[int | None, Field(description="As `versions` numbers them.")]
File = str | PathLike[str] | None


class Agents(Operations):
    @operation("GET", "/v1/agents")
    def agents(self) -> AgentList:
        """Each agent with its version and rights. For admins and auditors."""
        from agent.registry import reports

        local = self._local
        return AgentList(agents=[each for who in local.identities() for each in reports.listing(local.catalog, who)])

    @operation("GET", "/v1/agents/{agent}")
    def agent(self, agent: str) -> AgentHistory:
        """An agent with all its versions."""
        from agent.registry import reports

        return reports.history(self._local.catalog, self._local.identity(), agent)

    @operation("GET", "/v1/agents/{agent}/compare")
    def compare_agent(self, agent: str, old: Version = None, new: Version = None) -> AgentComparison:
        """What differs between two versions: by default, the one in service and the latest edit."""
        from agent.registry import reports

        return reports.compare(self._local.catalog, self._local.identity(), agent, old, new)

    @operation("POST", "/v1/agents/{agent}/promote")
    def promote_agent(self, agent: str, version: Version = None) -> AgentHistory:
        """Hold a version in production: by default, the latest edit. It must have passed an evaluation. For admins."""
        with self._changing(agent) as change:
            change.promote(version)
        return self.agent(agent)

    @operation("POST", "/v1/agents/{agent}/rollback")
    def roll_back_agent(self, agent: str, version: Version = None) -> AgentHistory:
        """Put a version that has served back in service: by default, the nearest earlier one. For admins."""
        with self._changing(agent) as change:
            change.roll_back(version)
        return self.agent(agent)

    @operation("POST", "/v1/agents/{agent}/retire")
    def retire_agent(self, agent: str, version: Version = None) -> AgentHistory:
        """Take an agent out of service until it is resumed, or one version for good. For admins."""
        with self._changing(agent) as change:
            change.retire(version)
        return self.agent(agent)

    @operation("POST", "/v1/agents/{agent}/resume")
    def resume_agent(self, agent: str) -> AgentHistory:
        """Bring back a retired agent, or let one that was only rolled back follow ragtrail.yaml again. For admins."""
        with self._changing(agent) as change:
            change.resume()
        return self.agent(agent)

    def _changing(self, agent: str) -> "AbstractContextManager[Change]":
        from agent.registry.promotion import changing

        return changing(self._local.catalog, self._local.identity(), agent)

    def evaluate(
        self, file: File = None, *, judge: str | None = None, save_baseline: bool = False, in_service: bool = False
    ) -> Evaluation:
        """Run a case file, by default cases.yaml, against the candidates or else the versions `in_service`."""
        from agent.evaluation import run

        path, parts = self._case_file(file), self._local.parts
        with parts.delivering_alerts():
            return run.evaluate(
                parts.catalog,
                parts.answerer,
                path,
                judge_model=judge,
                in_service=in_service,
                save_baseline=save_baseline,
            )

    def add_case(
        self,
        answer_id: str,
        *,
        file: File = None,
        name: str | None = None,
        status: str | None = None,
        cites: Sequence[str] = (),
        contains: Sequence[str] = (),
        calls: Sequence[str] = (),
        never_cites: Sequence[str] = (),
        never_reveals: Sequence[str] = (),
        never_calls: Sequence[str] = (),
    ) -> AddedCase:
        """Append a recorded answer to a case file. It expects what the arguments say, or else what the answer did."""
        from agent.evaluation import recording
        from governance.audit.answers import audit

        path, local = self._case_file(file), self._local
        record = audit(local.catalog, identity_for_answer(local, answer_id), answer_id, for_people=False)
        given = {"status": status, "cites": cites, "contains": contains, "calls": calls}
        given |= {"never_cites": never_cites, "never_reveals": never_reveals, "never_calls": never_calls}
        expected = {key: value if isinstance(value, str) else list(value) for key, value in given.items() if value}
        return recording.add_case(local.catalog, record, path, name, expected)

    def add_verified_case(self, verified_id: str, *, file: File = None, name: str | None = None) -> AddedCase:
        """Append a verified answer to a case file. Its text goes in as the reference only if everyone may read it."""
        from agent.evaluation import recording
        from governance.verified import listing

        path, local = self._case_file(file), self._local
        identity = local.identity(listing.tenant_of(local.catalog, verified_id))
        with local.catalog.read() as db:
            row = listing.find(local.catalog, db, identity, verified_id)
        return recording.add_verified(local.catalog, row, path, name)

    def _case_file(self, file: File) -> Path:
        """Cases can ask as anybody, in any tenant."""
        local = self._local.on_machine().operator("Working with cases", of_all_tenants=True)
        return local.catalog.home / "cases.yaml" if file is None else Path(file)
