"""An office with a table `invoices` on its source `docs`."""

from catalog.tables.declaration import Table
from pipelines.tables import flow

FIELDS = {
    "number": {"type": "text"},
    "supplier": {"required": False},
    "total": {"type": "number"},
    "due": {"type": "date", "required": False},
}


class Inbox:
    def __init__(self, office):
        self.office = office
        self.declare()

    def declare(self, fields=None, **settings):
        table = {"source": "docs", "key": "number", "fields": FIELDS | (fields or {})} | settings
        self.office.configure(tables={"invoices": table})

    @property
    def catalog(self):
        self.office.catalog.reload_settings()
        return self.office.catalog

    @property
    def table(self):
        return Table(self.catalog, "invoices")

    def deliver(self, files):
        """Write and sync, without running the table. Returns the batch's id."""
        for name, content in files.items():
            if content is None:
                (self.office.home / "docs" / name).unlink()
            else:
                self.office.write(f"docs/{name}", content)
        tables = self.office.config["tables"]
        self.office.configure(tables={})
        batch = self.office.sync(allow_deletes=True)
        self.office.configure(tables=tables)
        return batch["id"]

    def run(self, files=None, **options):
        if files:
            self.deliver(files)
        return flow.run(self.catalog, "invoices", **options).to_json()

    def rows(self, user=None, **options):
        return self.office.client(user).table_rows("invoices", **options).to_json()["rows"]

    def totals(self, user=None):
        return {row["values"]["number"]: row["values"]["total"] for row in self.rows(user)}

    def pending(self, user=None):
        return self.office.client(user).review().to_json()["items"]

    def decide(self, item, action, user=None, keep=(), confirm=False, **values):
        return self.office.client(user).decide(item["id"], action, values, keep=keep, confirm=confirm).to_json()

    def decisions(self, user=None):
        return self.office.client(user).decisions().to_json()["decisions"]


def csv(**totals):
    return "number,total\n" + "".join(f"{number},{total}\n" for number, total in totals.items())
