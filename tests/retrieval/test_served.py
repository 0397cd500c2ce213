"""Loading the passages at an index's points."""

import random

from retrieval import served


def test_any_points_give_their_readable_passages_in_their_order(office):
    office.source(rules=[{"path": "hr/**", "readers": ["group:hr"]}])
    for name in ("open.md", "hr/closed.md"):
        office.write(
            f"docs/{name}", "\n\n".join(f"# Rule {n} of {name}\n\n{'Keep it short. ' * 30}" for n in range(30))
        )
    office.sync()
    projection, generator = office.base.projection, random.Random(5)
    index = projection.current()
    everything = office.base.searcher.whole(office.identity(), points=list(dict(projection.index(index).scan())))
    assert len(everything) > 50
    with office.catalog.read() as db:
        shared = served.Loader(office.catalog, db, index, office.identity("bo"))
        for count in (0, 1, 10, 11, 40, 41, 50):
            points = generator.sample([*everything, "0" * 32], count)
            expected = [each for each in points if each in everything and everything[each].document == "docs/open.md"]
            for loader in (shared, served.Loader(office.catalog, db, index, office.identity("bo"))):
                found = [(point, passage.place) for point, passage in loader.at(points).items()]
                assert found == [(each, everything[each].place) for each in expected]
