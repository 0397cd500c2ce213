"""Tables that the extractor and cleaner agents fill."""

from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from catalog.settings.base import Readers, Section, Words, require_known, suggestion

if TYPE_CHECKING:
    from catalog.settings import Settings

DateOrder = Literal["dmy", "mdy", "ymd"]
DecimalMark = Literal[".", ","]


class FieldSettings(Section):
    type: Literal["text", "number", "integer", "date", "boolean"] = "text"
    description: str = ""
    required: bool = True
    aliases: Words = ()
    choices: Words = ()
    unit: str | None = None
    minimum: float | None = None
    maximum: float | None = None
    date_order: DateOrder | None = None
    decimal_mark: DecimalMark | None = None

    @property
    def is_numeric(self) -> bool:
        return self.type in {"number", "integer"}

    @model_validator(mode="after")
    def _options_fit_the_type(self) -> Self:
        fits = dict.fromkeys(("unit", "minimum", "maximum", "decimal_mark"), self.is_numeric)
        for option, fitting in (fits | {"choices": self.type == "text", "date_order": self.type == "date"}).items():
            if option in self.model_fields_set and not fitting:
                raise ValueError(f"'{option}' does not apply to a field of type {self.type}")
        return self


def _type_alone(value: Any) -> Any:
    """Lets `total: number` stand for `total: {type: number}`."""
    return {"type": value} if isinstance(value, str) else value


class TableSettings(Section):
    source: str
    key: Annotated[Words, Field(min_length=1)]
    fields: dict[str, Annotated[FieldSettings, BeforeValidator(_type_alone)]]
    description: str = ""
    date_order: DateOrder | None = None
    decimal_mark: DecimalMark | None = None
    reviewers: Readers = ()

    @model_validator(mode="after")
    def _key_is_a_required_field(self) -> Self:
        for name in self.key:
            if name not in self.fields:
                raise ValueError(f"the key '{name}' is not among the fields{suggestion(name, list(self.fields))}")
            if not self.fields[name].required:
                raise ValueError(f"'{name}' is the key, so it cannot have `required: false`")
        return self

    def check_references(self, settings: "Settings", place: str) -> None:
        require_known(f"{place}.source", "source", [self.source], settings.sources)
