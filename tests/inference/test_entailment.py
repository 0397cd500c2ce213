import json

from catalog.settings.models import Models
from inference import runtime
from inference.entailment import Entailment
from ragtrail.api.setup import fetch_models

TEXT = "Employees may work remotely. Contractors do not get laptops."


def test_the_exported_model_keeps_its_judgement():
    name = Models().entailment
    assert "not_exported" not in json.loads((runtime.prepare(name, "entail") / runtime.CARD).read_text())
    same, opposite = Entailment(name).infer([(TEXT, "员工可以远程工作。"), (TEXT, "Employees may not work remotely.")])
    assert min(same.follows, opposite.contradicts) > 0.9


def test_it_is_fetched_without_a_language_model_too_and_so_are_the_matcher_and_the_judge(tmp_path):
    fetched = {each.model for each in fetch_models(tmp_path).models}
    assert {Models().entailment, Models().matcher, Models().judge} <= fetched
