"""What the validated records of buildings, climates and studies have in common."""

from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints

from heatbench.base.calendar import parse_month_day

MonthDay = Annotated[str, AfterValidator(lambda text: f"{parse_month_day(text):%m-%d}")]
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


def between(low: float, high: float, meaning: str) -> Any:
    return Field(ge=low, le=high, description=meaning)
