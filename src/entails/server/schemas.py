"""Bodies, for validation and the OpenAPI description. A verdict is described by its own class."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from entails.core.labels import Label


class _Request(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    question: str | None = Field(
        None, max_length=10_000, description="The question that was answered."
    )
    explain: bool = Field(False, description="Add each member's answer and features to each claim.")
    id: str | int | None = None


class JudgeRequest(_Request):
    text: str = Field(examples=["The trail is 2.4 km long."])
    hypothesis: str = Field(examples=["The trail is 2,400 metres long."])


class NamedSource(BaseModel):
    model_config = ConfigDict(extra="forbid")

    text: str
    file: str | None = None
    page_starts: list[int] = []
    line_starts: list[int] = []
    warnings: list[str] = Field([], description="From /v1/read: what it could not read.")


_Source = Annotated[str | NamedSource | dict[str, Any], Field(union_mode="left_to_right")]
"""Any other object is a retrieved passage with its metadata, or a record."""


class CheckRequest(_Request):
    answer: str = Field(examples=["The clinic opens at 8 am. It has a pharmacy."])
    sources: str | Annotated[list[_Source], Field(max_length=1000)] = Field(
        examples=[["The clinic opens at 8 am. Parking is free."]]
    )


class PredictRequest(BaseModel):
    inputs: str | list[str] | list[list[str]] = Field(
        description="[premise, hypothesis], or a list of such pairs.",
        examples=[["A spaniel is asleep.", "A dog is asleep."]],
    )
    raw_scores: bool = Field(False, description="Log probabilities in place of probabilities.")
    truncate: bool | None = Field(None, description="Ignored: long input is judged whole.")
    truncation_direction: Literal["right", "left", "Right", "Left"] = "right"


class Prediction(BaseModel):
    score: float
    label: Label


class ErrorReply(BaseModel):
    error: str
    error_type: str
