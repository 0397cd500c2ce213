"""The check on answers as models write them. The pairs and their passages are model-written and model-labelled."""

import json
from pathlib import Path

import pytest

from agent.citations.checking import Checker
from agent.specialists.context import Source
from catalog.settings.models import Models
from inference.entailment import Entailment, Inference
from ragtrail.common.text import markdown


def passes(answer, question, passage, model):
    return not Checker([Source("", markdown.plain(passage))], question, model).check(f"{answer} [1]").problems


def test_most_faithful_answers_pass_and_most_wrong_ones_do_not():
    lines = Path(__file__).with_name("pairs.jsonl").read_text(encoding="utf-8").splitlines()
    pairs, model = [json.loads(line) for line in lines], Entailment(Models().entailment)
    faithful, wrong = (
        sum(passes(each[kind], each["question"], each["passage"], model) for each in pairs) / len(pairs)
        for kind in ("faithful", "unfaithful")
    )
    assert faithful >= 0.9 and wrong <= 0.35


class Agreeing:
    """Leaves the verdict to the exact checks."""

    def infer(self, pairs):
        return [Inference(0.99, 0.001)] * len(pairs)


@pytest.mark.parametrize(
    ("passage", "question", "answer", "right", "wrong"),
    [
        ("Meals are paid at $60 a day.", "3 day trip?", "You get {} for meals.", "$180", "$240"),
        ("Leave accrues at 1.5 days a month.", "Leave?", "You get 1.5 days a month, {} days a year.", 18, 20),
        ("The match is 4% of salary.", "I make 80k", "The match is 4%, or {}.", "$3,200", "$4,800"),
        ("New hires get half of the $1,200.", "I am new", "You get half of $1,200, or {}.", "$600", "$700"),
        ("Overtime is paid at one and one-half times pay.", "Overtime?", "It is paid at {} times pay.", 1.5, 2.5),
        ("The desk closes at 17:00.", "When?", "The desk closes at {} pm.", 5, 6),
        ("Run `backup resume`, not stop.", "How?", "Run `backup {}`.", "resume", "start"),
        ("加班按150%支付。", "时薪50，加班2小时", "加班按1.5倍算，共{}元。", 150, 250),
        ("试用期三个月，离职提前三日通知。", "提前多久", "提前{}通知。", "3天", "3周"),
        ("病假一天无需证明，每年以三天为限。", "最多几天", "病假{}最多3天。", "一年", "两年"),
        ("最多提前十四天预订，每次2小时。", "提前多久", "最多提前{}预订。", "两周", "两个月"),
        ("次年三月办理。", "何时办理", "{}三月办理。", "第二年", "第五年"),
    ],
)
def test_a_figure_may_be_restated_or_worked_out_but_not_changed(passage, question, answer, right, wrong):
    assert [passes(answer.format(each), question, passage, Agreeing()) for each in (right, wrong)] == [True, False]


@pytest.mark.parametrize(("opening", "stays"), [("Not quite.", True), ("Managers never write.", False)])
def test_a_short_opening_is_read_with_its_reason(opening, stays):
    passage = "Managers notify staff in writing of any change to the on-call rota. The rota is kept in a spreadsheet."
    answer = f"{opening} Your manager has to notify you of changes to the rota in writing."
    assert (
        passes(answer, "my boss told me on a call, is that enough", passage, Entailment(Models().entailment)) == stays
    )
