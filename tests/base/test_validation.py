from typing import Literal

import pytest
from pydantic import BaseModel, Field

from heatbench import InputError
from heatbench.base.validation import read_toml, validated


class Window(BaseModel, extra="forbid"):
    ratio: float = Field(ge=0, le=0.95)
    glass: Literal["single", "double"] = "double"
    size_m: tuple[float, ...] = Field((1, 1), min_length=2, max_length=2)


class House(BaseModel, extra="forbid"):
    window: Window | None = None


@pytest.mark.parametrize(
    ("window", "message"),
    [
        ({"ratio": 25}, "window.ratio: 25 is not between 0 and 0.95. For 25 %, write 0.25."),
        ({"ratio": -1}, "window.ratio: -1 is not between 0 and 0.95. Use a value in that range."),
        ({"raito": 0.2}, "window.raito: unknown key. Did you mean 'ratio'?"),
        (0.2, "window: '0.2' is not a table."),
        ({"ratio": 0.2, "size_m": 1}, "window.size_m: '1' is not a list."),
        ({"ratio": 0.2, "size_m": [1]}, "window.size_m: the list has 1 values. Give 2."),
        ({"ratio": 0.2, "size_m": [1, 2, 3]}, "window.size_m: the list has 3 values. Give 2."),
        ({}, "window.ratio: missing."),
        ({"ratio": "wide"}, "window.ratio: 'wide' is not accepted: it should be a valid number."),
        ({"ratio": 0.2, "glass": "triple"}, "window.glass: 'triple' is not known. Use 'single' or 'double'."),
    ],
)
def test_a_message_names_the_place_the_cause_and_the_remedy(window, message):
    with pytest.raises(InputError) as caught:
        validated(House, {"window": window}, "house.toml: ")
    assert str(caught.value).startswith(f"house.toml: {message}")


def test_good_values_become_the_record():
    assert validated(House, {"window": {"ratio": 0.2}}).window.ratio == 0.2


def test_bad_toml_is_shown_with_its_line(tmp_path):
    (tmp_path / "a.toml").write_text('name = "a"\nratio = 0,25\n')
    with pytest.raises(InputError, match=r"line 2.*ratio = 0,25"):
        read_toml(tmp_path / "a.toml")


def test_an_invisible_fault_is_named(tmp_path):
    (tmp_path / "a.toml").write_text("ratio =\u00a00.25\n", encoding="utf-8")
    with pytest.raises(InputError, match=r"ratio =<no-break space>0\.25"):
        read_toml(tmp_path / "a.toml")
