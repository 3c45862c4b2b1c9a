import numpy as np
import pytest

from heatbench.model.forecast.direct.balance.duty import learnt_signs
from heatbench.model.forecast.direct.features.timeline import Timeline
from heatbench.model.forecast.periods import as_room


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("every", [1, 4])
def test_a_sensor_that_has_jumped_by_the_first_reading_after_a_switch_gives_the_right_duty(office, sign, every):
    table = office.table().iloc[::every]
    noise_k = np.random.default_rng(0).normal(0, 0.05, len(table))
    room = as_room(table.assign(room_c=20 + 3 * sign * table["hvac_on"] + noise_k))
    in_cool_weather, _ = learnt_signs([Timeline(room, 1, None)])
    assert in_cool_weather == sign
