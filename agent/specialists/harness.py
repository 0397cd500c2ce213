"""Running the agents for one question: it gives them their sources, model and tools, and quotes when they fail."""

from collections.abc import Sequence
from functools import partial, reduce
from itertools import chain

from agent.answering import differences
from agent.answering.draft import Draft
from agent.answering.phrases import say
from agent.answering.ranking import Evidence
from agent.citations import checking
from agent.llm import Model
from agent.llm.calls import REPAIRS
from agent.llm.replies import dumped
from agent.questions import completing, searching
from agent.questions.task import Task
from agent.specialists import router, specialist, specs
from agent.specialists.context import MARKS, Context, Source, conversation
from agent.specialists.sources import context_for, search_again
from agent.specialists.specialist import Outcome
from agent.specialists.specs import AgentSpec
from agent.tools.approvals import queueing, sharing
from agent.tools.toolbox import Toolbox
from catalog.agents import rates, referrals
from catalog.schema.audit import Referral
from catalog.settings.agents import BUILT_IN_AGENTS, Llm
from inference.entailment import Entailment
from ragtrail.common.errors import ModelError
from ragtrail.common.text.scrubbed import ScrubbedText, derived, trusted
from ragtrail.results.questions import Status
from ragtrail.results.steps import Details


class Harness:
    def __init__(self, task: Task, llm: Llm, agents: dict[str, AgentSpec]) -> None:
        """`agents` are those that are open to the asker."""
        self._task, self._llm, self._agents = task, llm, agents

    def run(self) -> Draft:
        task = self._task
        if not task.is_dry_run and (named := queueing.named("share", task.question.typed)):
            return searching.merged([self._share(call_id) for call_id in named])
        return self._answer().noting(*dict.fromkeys(task.notes))

    def _share(self, call_id: ScrubbedText) -> Draft:
        if sharing.share(self._task.catalog, self._task.identity, call_id):
            return self._said("shared", "answered", id=call_id)
        return self._said("not_shared", "refused", id=call_id)

    def _answer(self) -> Draft:
        task = self._task
        try:
            spec, asked = self._route()
        except ModelError as error:
            return self._fall_back(error, ())
        drafts, handed = [], list[Source]()
        while True:
            draft, outcome = self._specialist(spec, asked, handed)
            drafts.append(draft)
            if outcome is None or outcome.status != "answered" or spec.then is None:
                return searching.merged(drafts)
            if spec.then not in self._agents:
                task.steps.note("stop", reason="The next agent of the chain is not open to this user.")
                return searching.merged([*drafts, self._refer()])
            told = derived(dumped(outcome.result) if spec.returns else MARKS.sub("", outcome.text), outcome.text)
            spec, handed = self._agents[spec.then], [Source(trusted(f"result of the agent {spec.name}"), told)]

    def _route(self) -> tuple[AgentSpec, list[ScrubbedText]]:
        """The specialist, and the questions as the router rewrote them, if it did."""
        task, question = self._task, self._task.question.scrubbed
        candidates = router.choices(self._specialists(), question)
        task.agent = candidates[0]
        is_needed = router.is_needed(candidates, question, bool(task.turns))
        if specs.ROUTER not in self._agents or not (is_needed or self._rewords(candidates)):
            task.steps.note("route", category=task.agent.name, by="code")
            return task.agent, []
        route = self._ask_router(candidates, is_needed)
        asked = route.questions if is_needed else []
        reworded = [list[str](each.wordings) for each in route.rewordings]
        task.also = reworded if len(asked) > 1 else [[*chain(*task.also, *reworded[:1])]]
        return self._agents[route.category], asked

    def _rewords(self, candidates: Sequence[AgentSpec]) -> bool:
        """Only if there are documents to search, and steps to spare even for a rewording that needs its repairs."""
        task = self._task
        has_documents = any(each.limit(task.identity).sources for each in candidates)
        return self._llm.reword and has_documents and task.allowance.steps_left > REPAIRS + 1

    def _ask_router(self, candidates: Sequence[AgentSpec], is_needed: bool) -> router.Route:
        task, spec, reword = self._task, self._agents[specs.ROUTER], self._rewords(candidates)
        history, places = conversation(task.turns, (self._llm.context_tokens - self._llm.output_tokens) // 4)
        task.saw(places=places)
        with task.steps.step("route", **_versions(spec)) as step:
            try:
                typed = self._model(spec).typed
                route = router.route(spec, candidates, history, task.question.scrubbed, typed, reword=reword)
            except ModelError as error:
                if is_needed and error.reason != "invalid":
                    raise
                route = router.Route(category=task.agent.name)
            step.update({"category": route.category, "intent": route.intent, "questions": list(route.questions)})
        return route

    def _specialists(self) -> list[AgentSpec]:
        if (wanted := self._task.agent).name != specs.ROUTER:
            return [wanted]
        # An agent that a chain leads to needs its forerunner's result.
        unrouted = {specs.ROUTER, specs.QUOTER, *(each.then for each in self._agents.values())}
        found = [
            each for name, each in self._agents.items() if name not in unrouted and each.environment == "production"
        ]
        has_specialist = any(each.name != specs.CATALOG for each in found)
        return found if has_specialist else [specs.named(self._agents, specs.KNOWLEDGE)]

    def _specialist(
        self, spec: AgentSpec, asked: list[ScrubbedText], handed: list[Source]
    ) -> tuple[Draft, Outcome | None]:
        """The outcome is none where the draft is not the agent's own."""
        task = self._task
        task.agent = spec
        task.steps.note("agent", **_versions(spec))
        if task.is_rated:
            rate = {f"specialist {spec.name}": task.catalog.settings.limits.agent_per_minute}
            rates.admit(task.catalog, task.identity.tenant, rate)
        found = searching.gather(task, asked or [completing.completed(task)], task.also) if task.scope.sources else []
        model, tools = self._model(spec), Toolbox(task)
        try:
            context = context_for(task, asked, found, handed, tools.schemas, self._llm)
            if not context.sources and not tools.schemas:
                return self._said("unsure", "refused"), None
            again = partial(search_again, task, context) if task.may_search_again else None
            outcome = specialist.answer(spec, context, model, tools, lambda text: self._check(text, context), again)
        except queueing.OpenCall as waiting:
            task.approval = waiting.id
            return self._said(waiting.state, id=waiting.id), None
        except ModelError as error:
            draft = self._said("remembered", "answered") if tools.remembered else self._fall_back(error, found)
            return draft, None
        if outcome.status == "answered":
            task.notes += [say("shortened", task.question.typed)] if outcome.is_shortened else []
            draft = Draft("answered", outcome.text, outcome.citations)
            return draft if spec.returns else reduce(differences.noted, found, draft), outcome
        if tools.remembered:
            return self._said("remembered", "answered"), None
        if outcome.status == "needs_human":
            return self._refer(), outcome
        return self._unfound(found) if outcome.status == "refused" else self._said("failed", "failed"), outcome

    def _unfound(self, found: Sequence[Evidence]) -> Draft:
        """A quote that the model has passed over is worth reading, but it is not given as the answer."""
        task, said = self._task, self._said("unfound", "refused")
        quoted = searching.quote(task, found) if found and task.agent.name == specs.KNOWLEDGE else said
        if quoted.status != "answered":
            return said
        task.fallback = "declined"
        refusal = Draft("refused", said.text, quoted.citations, quotations=quoted.quotations, editions=quoted.editions)
        return refusal.noting(say("likeliest", task.question.typed), quoted.text)

    def _refer(self) -> Draft:
        task = self._task
        source = next((each.source for each in task.passages.values()), None)
        task.referral = Referral(referrals.new_id(), "", source)
        person = referrals.assignee(task.catalog.settings, task.identity.tenant, task.agent.name, source)
        if person is None:
            return self._said("referred_to_admins")
        name = task.catalog.settings.tenant(task.identity.tenant).name_of(person)
        return self._said("referred", person=task.scrub(name, lambda kind: True))

    def _check(self, text: str, context: Context) -> checking.Checked:
        task = self._task
        cheap = Model(task.catalog, task.payer, self._llm.cheap_model, task.steps, task.allowance)
        ask = partial(checking.second_opinion, cheap, context) if self._llm.cheap_model else None
        with task.steps.step("check") as step:
            entailment = Entailment(task.catalog.settings.models.entailment)
            checked = checking.Checker(context.sources, context.question, entailment, ask).check(text)
            step["claims"], step["problems"] = checked.claims, checked.problems
        task.counts.update(claims=checked.claims, supported_claims=max(checked.claims - len(checked.problems), 0))
        return checked

    def _fall_back(self, error: ModelError, found: Sequence[Evidence]) -> Draft:
        """Quotes cannot stand in for what an agent with tools of its own was to do, so without any it has failed."""
        task = self._task
        task.fallback = error.reason
        task.counts["fallbacks"] += 1
        task.steps.note("fall back", reason=error.reason, error=str(error))
        draft = searching.quote(task, found)
        if draft.status != "answered" and task.agent.name not in BUILT_IN_AGENTS and task.agent.tools:
            draft = self._said("failed", "failed")
        why = say(error.reason, task.question.typed)
        note = say("quoted" if draft.status == "answered" else "unwritten", task.question.typed, why=why)
        return draft.noting(note)

    def _said(self, phrase: str, status: Status = "needs_human", **values: ScrubbedText) -> Draft:
        return Draft(status, say(phrase, self._task.question.typed, **values))

    def _model(self, spec: AgentSpec) -> Model:
        task = self._task
        return Model(task.catalog, task.payer, spec.model, task.steps, task.allowance)


def _versions(spec: AgentSpec) -> Details:
    return {"agent": spec.name, "agent_version": spec.version, "prompt_version": spec.prompt_version}
