"""The hourly heat balance of a block of storeys, compiled by numba. records.py describes the fields.

Each zone has an air node, a radiant node and five surfaces, with conduction nodes behind them. The
correlations are those of the EnergyPlus Engineering Reference: TARP convection inside and DOE-2 outside.
All compiled code is in this file, because numba's cache notices changes to one file only.
"""

from functools import cache
from typing import Any

import numpy as np
from numba import njit
from numpy import float32 as f32

from heatbench.physics import air
from heatbench.physics.massing import FULLY_SUNLIT
from heatbench.physics.records import LANES, SIDES, Aggregation

# Not `arcp` or `afn`: they replace a division or a root with four instructions, whose result varies by processor.
_OPTIONS: dict[str, Any] = {"fastmath": {"nnan", "ninf", "nsz", "contract", "reassoc"}, "error_model": "numpy"}
_inlined = njit(forceinline=True, **_OPTIONS)

# A plain number would turn the arithmetic round it into float64, at half the speed.
ZERO, HALF, ONE = f32(0), f32(0.5), f32(1)
OPAQUE_EMITTANCE, GLASS_EMITTANCE, INSIDE_ABSORPTANCE = f32(0.9), f32(0.84), f32(0.7)
MEDIUM_ROUGH = f32(1.52)
FACADE_SKY_VIEW = f32(0.5**1.5)
# Radiation between faces grows as T ** 3: against that at 20 C, by the sum of their two temperatures.
RADIATION_AT_0_C, RADIATION_PER_K = f32(1 - 60 / 293), f32(1.5 / 293)
# Natural convection [W/m2K at 1 K]: on a wall, and on a level surface whose air is stirred or lies still.
UPRIGHT, STIRRED, STILL = f32(1.31), f32(1.52), f32(0.76)
COOLING_AIR_C = f32(air.COOLING_AIR_C)
# A room's specific heat against the usual one, by its moisture.
DRY_AIR_SHARE = f32(air.DRY_AIR_J_KGK / air.AIR_SPECIFIC_HEAT_J_KGK)
VAPOUR_SHARE_PER_K = f32(air.VAPOUR_J_KGK / air.VAPOUR_ENTHALPY_J_KG)
# Vapour's enthalpy at the coil against that at 25 C. Cooling it that far is part of the sensible load.
LATENT_SHARE_AT_COIL = ONE - VAPOUR_SHARE_PER_K * (f32(25) - COOLING_AIR_C)
SATURATED_ROOM_K = f32(60)  # the moisture of saturated air at 28 C
PER_SUNLIT = f32(1 / FULLY_SUNLIT)
BY_MONTH, BY_HOUR = int(Aggregation.MONTH), int(Aggregation.HOUR)


@_inlined
def _root(value: Any, power: float) -> Any:
    """abs(value) ** power to within 4 %, by scaling the float's bits, which are nearly its logarithm."""
    bits = f32(f32(abs(value) + f32(0.001)).view(np.int32))
    return np.int32(bits * f32(power) + f32((1 - power) * (127 - 0.057) * 2**23)).view(np.float32)


@_inlined
def _level_convection(rising_k: Any) -> Any:
    return (STIRRED if rising_k > ZERO else STILL) * _root(rising_k, 1 / 3)


@_inlined
def _with_wind(natural: Any, forced: Any, roughness: Any) -> Any:
    return natural + roughness * (np.sqrt(natural * natural + forced * forced) - natural)


@_inlined
def _quartic(terms: Any, i: int, x: Any) -> Any:
    return x * (terms[0, i] + x * (terms[1, i] + x * (terms[2, i] + x * terms[3, i])))


@_inlined
def _outer_face(hour: Any, air_c: Any, convection: Any, gain: Any, *ties: Any) -> Any:
    """The temperature of an opaque outside face, with two further ties of (link, temperature)."""
    (first, first_c), (second, second_c) = ties
    radiation = OPAQUE_EMITTANCE * hour.black_body_w_m2k * (ONE + f32(1.5 / 273) * (first_c - air_c))
    gain += first * (first_c - air_c) + second * (second_c - air_c)
    return air_c + gain / (convection + radiation + first + second)


@_inlined
def _cast_shadows(storey: Any, zones: Any, sunlit: Any) -> None:
    """`sunlit` is that of massing.py for the sun's place now, by surface and lane."""
    for z in range(SIDES):
        for i in range(LANES):
            zones[z].glass_sunlit[i] = f32(sunlit[z, i]) * PER_SUNLIT
            zones[z].wall_sunlit[i] = f32(sunlit[SIDES + z, i]) * PER_SUNLIT
    for i in range(LANES):
        storey.roof_sunlit[i] = f32(sunlit[2 * SIDES, i]) * PER_SUNLIT


@_inlined
def _light(hour: Any, cosine: Any, sunlit: Any, sky_share: Any, horizon_share: Any) -> Any:
    """The beam and the diffuse irradiance on a facade."""
    diffuse = hour.facade_ground_w_m2 + sky_share * hour.facade_sky_w_m2 + horizon_share * hour.facade_horizon_w_m2
    return sunlit * cosine * hour.beam_w_m2, diffuse + sunlit * cosine * hour.circumsolar_w_m2


@_inlined
def _light_facade(storey: Any, zone: Any, hour: Any) -> None:
    """The sun that the wall and each face of the pane absorb, and that which enters the room."""
    for i in range(LANES):
        cosine = max(zone.normal_east[i] * hour.sun_east + zone.normal_north[i] * hour.sun_north, ZERO)
        beam, diffuse = _light(hour, cosine, zone.wall_sunlit[i], zone.wall_sky[i], zone.wall_horizon[i])
        zone.render_gain[i] = storey.opaque_absorptance[i] * (beam + diffuse)
        beam, diffuse = _light(hour, cosine, zone.glass_sunlit[i], zone.glass_sky[i], zone.glass_horizon[i])
        absorbed = beam * _quartic(storey.glass_absorptance, i, cosine)
        zone.pane_gain[i] = HALF * (absorbed + diffuse * storey.diffuse_absorptance[i])
        zone.beam_gain[i] = zone.glass.area[i] * beam * _quartic(storey.glass_transmittance, i, cosine)
        zone.diffuse_gain[i] = zone.glass.area[i] * diffuse * storey.diffuse_transmittance[i]


@_inlined
def _expose_facade(storey: Any, zone: Any, hour: Any) -> None:
    sky, glass = FACADE_SKY_VIEW * hour.sky_deficit_w_m2, zone.glass
    for i in range(LANES):
        windward, leeward = storey.windward[i] * hour.windward_w_m2k, storey.leeward[i] * hour.leeward_w_m2k
        facing_wind = zone.normal_east[i] * hour.wind_east + zone.normal_north[i] * hour.wind_north
        forced = windward if facing_wind >= ZERO else leeward
        air_c = hour.outdoor_c - storey.lapse_k[i]

        zone.render_c[i] = _outer_face(
            hour,
            air_c,
            _with_wind(UPRIGHT * _root(zone.render_c[i] - air_c, 1 / 3), forced, MEDIUM_ROUGH),
            zone.render_gain[i] - OPAQUE_EMITTANCE * zone.wall_sky[i] * sky,
            (storey.render_capacity[i], zone.render_c[i]),
            (storey.render_link[i], zone.outer_block_c[i]),
        )

        across_k = storey.glass_m2k_w[i] * zone.glass_link[i] * (glass.face_c[i] - glass.behind_c[i])
        natural = UPRIGHT * _root(glass.face_c[i] - across_k - air_c, 1 / 3)
        convection = storey.frame_convection[i] * _with_wind(natural, forced, ONE)
        film = ONE / (convection + GLASS_EMITTANCE * hour.black_body_w_m2k)
        glass.behind_c[i] = air_c + film * (zone.pane_gain[i] - GLASS_EMITTANCE * zone.glass_sky[i] * sky)
        zone.glass_link[i] = ONE / (storey.glass_m2k_w[i] + film)


@_inlined
def _expose_roof(storey: Any, core: Any, hour: Any) -> None:
    for i in range(LANES):
        air_c = hour.outdoor_c - storey.roof_lapse_k[i]
        forced = storey.roof_wind[i] * hour.windward_w_m2k
        light = storey.roof_sunlit[i] * hour.roof_sun_w_m2 + storey.roof_sky[i] * hour.roof_sky_w_m2
        storey.roof_c[i] = _outer_face(
            hour,
            air_c,
            _with_wind(_level_convection(storey.roof_c[i] - air_c), forced, MEDIUM_ROUGH),
            storey.opaque_absorptance[i] * light - OPAQUE_EMITTANCE * storey.roof_sky[i] * hour.sky_deficit_w_m2,
            (storey.screed_capacity[i], storey.roof_c[i]),
            (storey.ceiling.back_link[i], core.ceiling.node_c[i]),
        )


@_inlined
def _join_storeys(storey: Any, zone: Any, i: int) -> None:
    """Two lanes have each warmed their share of the deck between them. Give the shares one temperature."""
    ceiling_below_c, floor_above_c = zone.decks_c[i], zone.decks_c[LANES + i + 2]
    floor_c, ceiling_c = zone.floor.behind_c[i], zone.ceiling.behind_c[i]
    from_below = storey.floor_mixing[i] * (ceiling_below_c - floor_c)
    from_above = storey.ceiling_mixing[i] * (floor_above_c - ceiling_c)
    zone.floor.behind_c[i] = floor_c + from_below + storey.floor_own_mixing[i] * (ceiling_c - floor_c)
    zone.ceiling.behind_c[i] = ceiling_c + from_above + storey.ceiling_own_mixing[i] * (floor_c - ceiling_c)


@_inlined
def _share_gains(storey: Any, zone: Any, use: Any, through_plant: bool) -> None:
    """Spread sun, people, lights and equipment over the air and the surfaces."""
    wall, glass, floor, ceiling, partition = zone.wall, zone.glass, zone.floor, zone.ceiling, zone.partition
    for i in range(LANES):
        _join_storeys(storey, zone, i)  # alone, its loop is too short for the compiler to vectorise
        air_c, terms = zone.air_c[i], storey.sensible_w
        person_w = terms[0, i] + air_c * (terms[1, i] + air_c * terms[2, i])
        people = use.people[i] * min(max(person_w, ZERO), storey.activity_w[i])
        radiated = storey.people_radiant[i] * people
        zone.air_gain[i] = floor.area[i] * (use.convective[i] + people - radiated)
        zone.vapour_gain[i] = floor.area[i] * (use.people[i] * storey.activity_w[i] - people)

        # The beam falls on the floor and diffuse sun on what faces the window. What they reflect is scattered.
        longwave = floor.area[i] * (use.radiant[i] + radiated) * zone.per_emitting_area[i]
        beam, diffuse = zone.beam_gain[i], zone.diffuse_gain[i]
        reflected = (ONE - INSIDE_ABSORPTANCE) * (beam + diffuse)
        scattered = (reflected + floor.area[i] * use.visible[i]) * zone.per_absorbing_area[i]
        even = OPAQUE_EMITTANCE * longwave + INSIDE_ABSORPTANCE * scattered
        facing = even + INSIDE_ABSORPTANCE * diffuse * zone.per_facing_area[i]
        ceiling.gain[i] = partition.gain[i] = facing
        floor.gain[i] = facing + INSIDE_ABSORPTANCE * beam * zone.per_floor_area[i]
        # A wall cannot see its window, so take back what the radiant node passes between the two.
        warmth = RADIATION_AT_0_C + RADIATION_PER_K * (wall.face_c[i] + glass.face_c[i])
        warmer_k = (wall.face_c[i] - glass.face_c[i]) * (ONE if through_plant else warmth)
        wall.gain[i] = even + wall.radiation[i] * zone.glass_view[i] * warmer_k
        pane = zone.pane_gain[i] + GLASS_EMITTANCE * longwave + HALF * storey.diffuse_absorptance[i] * scattered
        glass.gain[i] = pane - glass.radiation[i] * zone.wall_view[i] * warmer_k


@_inlined
def _held(storey: Any, use: Any, i: int, free_c: Any) -> Any:
    return min(max(free_c, use.heating_c[i] - storey.heating_off_k[i]), use.cooling_c[i])


@_inlined
def _set_convection(storey: Any, zone: Any, hour: Any, use: Any) -> None:
    """Take in outdoor air, foresee the air's temperature from the last step's surfaces, and set their convection."""
    wall, glass, floor, ceiling, partition = zone.wall, zone.glass, zone.floor, zone.ceiling, zone.partition
    for i in range(LANES):
        last_c, capacity = zone.air_c[i], floor.area[i] * storey.air_capacity[i]
        zone.supplied[i] = supplied = floor.area[i] * use.outdoor_air[i]
        zone.leaked[i] = leaked = zone.leakage_m3_s[i] * hour.air_j_m3k
        exchanged = (supplied + leaked) * hour.specific_heat_ratio
        zone.air_gain[i] += exchanged * (hour.outdoor_c - storey.lapse_k[i])
        gain = zone.air_gain[i] + zone.surface_gain[i] + capacity * last_c
        foreseen_c = _held(storey, use, i, gain / (exchanged + zone.surface_loss[i] + capacity))
        air_c = last_c + storey.foresight[i] * (foreseen_c - last_c)

        scale = storey.convection[i]
        wall.convection[i] = scale * UPRIGHT * _root(wall.face_c[i] - air_c, 1 / 3)
        partition.convection[i] = scale * UPRIGHT * _root(partition.face_c[i] - air_c, 1 / 3)
        laminar = storey.glass_laminar[i] * _root(glass.face_c[i] - air_c, 1 / 4)
        turbulent = storey.glass_turbulent[0, i] * _root(glass.face_c[i] - air_c, 1 / 3) - storey.glass_turbulent[1, i]
        glass.convection[i] = max(laminar, turbulent)
        floor.convection[i] = scale * _level_convection(floor.face_c[i] - air_c)
        ceiling.convection[i] = scale * _level_convection(air_c - ceiling.face_c[i])


@_inlined
def _face(surface: Any, link: Any, i: int, last_air_c: Any, warmth: Any, sums: Any) -> Any:
    """Put a face's temperature as a constant, a share of the air's rise and a share of the radiant node's temperature.

    `sums` gather what the faces give the radiant node and the air, in the same three terms, and their convection.
    """
    convection, radiation = surface.convection[i], surface.radiation[i] * (warmth + RADIATION_PER_K * surface.face_c[i])
    inverse = ONE / (link + convection + radiation)
    constant_c = (link * surface.behind_c[i] + convection * last_air_c + surface.gain[i]) * inverse
    of_air, of_node = convection * inverse, radiation * inverse
    surface.face_c[i], surface.of_air[i], surface.of_node[i] = constant_c, of_air, of_node
    to_node, to_air = surface.area[i] * radiation, surface.area[i] * convection
    return (
        sums[0] + to_node * constant_c,
        sums[1] + to_node * of_air,  # also what the air gets of the radiant node, by symmetry
        sums[2] + to_node - to_node * of_node,
        sums[3] + to_air * constant_c,
        sums[4] + to_air * of_air,
        sums[5] + to_air,
    )


@_inlined
def _reduce_room(storey: Any, zone: Any) -> None:
    """Eliminate the five faces and the radiant node, which leaves their heat to the air linear in its temperature."""
    for i in range(LANES):
        last_c, warmth = zone.air_c[i], RADIATION_AT_0_C + RADIATION_PER_K * zone.radiant_c[i]
        sums = _face(zone.wall, storey.wall.link[i], i, last_c, warmth, (ZERO, ZERO, ZERO, ZERO, ZERO, ZERO))
        sums = _face(zone.glass, zone.glass_link[i], i, last_c, warmth, sums)
        sums = _face(zone.floor, storey.floor.link[i], i, last_c, warmth, sums)
        sums = _face(zone.ceiling, storey.ceiling.link[i], i, last_c, warmth, sums)
        sums = _face(zone.partition, storey.partition.link[i], i, last_c, warmth, sums)
        node_gain, coupling, node_loss, air_gain, air_return, convection = sums
        per_node_loss = ONE / node_loss
        zone.radiant_c[i] = node_c = node_gain * per_node_loss
        zone.node_of_air[i] = node_of_air = coupling * per_node_loss
        returned = (ONE - storey.air_lag[i]) * (air_return + coupling * node_of_air)
        zone.surface_gain[i] = air_gain + coupling * node_c - returned * last_c
        zone.surface_loss[i] = convection - returned


@_inlined
def _balance_room(storey: Any, zone: Any, hour: Any, use: Any, through_plant: bool) -> None:
    """Solve the air, and from its rise the radiant node and the faces that `_reduce_room` eliminated."""
    for i in range(LANES):
        last_c = zone.air_c[i]
        rise_k = (ONE - storey.air_lag[i]) * (_balance_air(storey, zone, hour, use, i, through_plant) - last_c)
        zone.radiant_c[i] = radiant_c = zone.radiant_c[i] + zone.node_of_air[i] * rise_k
        _settle(zone.wall, i, rise_k, radiant_c)
        _settle(zone.glass, i, rise_k, radiant_c)
        _settle(zone.floor, i, rise_k, radiant_c)
        _settle(zone.ceiling, i, rise_k, radiant_c)
        _settle(zone.partition, i, rise_k, radiant_c)


@_inlined
def _settle(surface: Any, i: int, air_rise_k: Any, radiant_c: Any) -> None:
    surface.face_c[i] += surface.of_air[i] * air_rise_k + surface.of_node[i] * radiant_c


@_inlined
def _balance_air(storey: Any, zone: Any, hour: Any, use: Any, i: int, through_plant: bool) -> Any:
    """Hold the air between its set points, count the heating and cooling that this takes, and return its temperature.

    Air that enters directly has a bypass, so recovery saves energy and never moves the room's temperature.
    The terms with `through_plant` are those of the first generator.
    """
    last_c, supplied = zone.air_c[i], zone.supplied[i]
    gain = zone.air_gain[i] + zone.surface_gain[i]
    loss = (supplied + zone.leaked[i]) * hour.specific_heat_ratio + zone.surface_loss[i]
    capacity = zone.floor.area[i] * storey.air_capacity[i]
    if through_plant:
        gain += supplied * storey.lapse_k[i]
        # Where the air settles exponentially, less of its capacity acts the faster it settles.
        capacity *= capacity / (capacity + HALF * loss)
    loss += capacity
    free_c, heating_c = (gain + capacity * last_c) / loss, use.heating_c[i] - storey.heating_off_k[i]
    if through_plant:  # recovery runs in full on a call for heat, even if that overshoots the set point
        recovered = storey.recovery[i] * supplied * max(last_c - hour.outdoor_c, ZERO)
        free_c += recovered / loss if free_c < heating_c else ZERO
    zone.air_c[i] = air_c = _held(storey, use, i, free_c)
    load = loss * (air_c - free_c)
    recoverable_k = storey.recovery[i] * hour.specific_heat_ratio * (air_c - hour.outdoor_c + storey.lapse_k[i])
    # For the first half hour, the plant warms outdoor air only to the room's last temperature.
    saved_k = HALF * (air_c - last_c) if through_plant else max(recoverable_k, ZERO)
    storey.heating[i] += max(load - supplied * saved_k, ZERO) if free_c < heating_c else ZERO
    storey.cooling[i] += max(supplied * min(recoverable_k, ZERO) - load, ZERO)
    zone.cooled[i] = max(-load, ZERO)
    return air_c


@_inlined
def _condense(storey: Any, zone: Any, hour: Any) -> None:
    """Step the air's moisture. The flow that does the sensible cooling leaves the coil no more than saturated."""
    for i in range(LANES):
        capacity, exchanged = zone.floor.area[i] * storey.air_capacity[i], zone.supplied[i] + zone.leaked[i]
        gain = capacity * zone.moisture_k[i] + exchanged * hour.moisture_k + zone.vapour_gain[i]
        loss, cooled = capacity + exchanged, zone.cooled[i]
        # The flow's link is `cooled` over the air's fall in temperature, and damp air holds more heat per kelvin.
        specific_heat_ratio = DRY_AIR_SHARE + VAPOUR_SHARE_PER_K * zone.moisture_k[i]
        fall_k = specific_heat_ratio * max(zone.air_c[i] - COOLING_AIR_C, ONE)
        latent = cooled * max(gain - loss * hour.coil_moisture_k, ZERO) / (loss * fall_k + cooled)
        zone.moisture_k[i] = min((gain - latent) / loss, SATURATED_ROOM_K)
        storey.cooling[i] += LATENT_SHARE_AT_COIL * latent


@_inlined
def _store(surface: Any, mass: Any, i: int, back_c: Any) -> Any:
    """Step the node behind a surface, and return what it passes on."""
    taken = mass.link[i] * (surface.face_c[i] - surface.behind_c[i])
    surface.node_c[i] = surface.behind_c[i] + HALF * mass.rise[i] * taken
    passed = mass.back_link[i] * (surface.node_c[i] - back_c)
    surface.behind_c[i] += mass.rise[i] * (taken - passed)
    return passed


@_inlined
def _conduct(storey: Any, zone: Any) -> None:
    for i in range(LANES):
        _store(zone.floor, storey.floor, i, storey.ground_c[i])
        _store(zone.ceiling, storey.ceiling, i, storey.roof_c[i])
        zone.decks_c[i + 1], zone.decks_c[LANES + i + 1] = zone.ceiling.behind_c[i], zone.floor.behind_c[i]
        partition = zone.partition
        taken = storey.partition.link[i] * (partition.face_c[i] - partition.behind_c[i])
        partition.behind_c[i] += storey.partition.rise[i] * taken
        zone.room_c[i] = partition.face_c[i] + storey.partition_film_m2k_w[i] * taken
        taken = _store(zone.wall, storey.wall, i, zone.outer_block_c[i])
        passed = storey.render_link[i] * (zone.outer_block_c[i] - zone.render_c[i])
        zone.outer_block_c[i] += storey.outer_block_rise[i] * (taken - passed)


@_inlined
def _join(storey: Any, before: Any, zone: Any, after: Any, core: Any, i: int) -> Any:
    """Give a zone's partition the heat from its three neighbours, and return that from the core."""
    own_c = zone.room_c[i]
    from_core = zone.core_link[i] * (core.room_c[i] - own_c)
    from_after = zone.next_link[i] * (after.room_c[i] - own_c)
    _receive(storey, zone, i, from_core + from_after + before.next_link[i] * (before.room_c[i] - own_c))
    return from_core


@_inlined
def _receive(storey: Any, zone: Any, i: int, gain: Any) -> None:
    # The boards are too light for an explicit step of an hour, unless the flow is smoothed.
    zone.neighbour_gain[i] = gain = HALF * (zone.neighbour_gain[i] + gain)
    zone.partition.behind_c[i] += storey.partition.rise[i] * gain * zone.per_partition_area[i]


@_inlined
def _join_zones(storey: Any, zones: Any) -> None:
    south, east, north, west, core = zones[0], zones[1], zones[2], zones[3], zones[4]
    for i in range(LANES):
        given = _join(storey, west, south, east, core, i) + _join(storey, south, east, north, core, i)
        given += _join(storey, east, north, west, core, i) + _join(storey, north, west, south, core, i)
        _receive(storey, core, i, -given)


@_inlined
def _step(storey: Any, zones: Any, hour: Any, use: Any, through_plant: bool) -> None:
    # Short loops over all zones in turn, so that the processor can overlap them. Given a constant for their number,
    # the compiler would copy each loop five times, and the step would outgrow the processor's instruction cache.
    count = len(zones)
    _expose_roof(storey, zones[SIDES], hour)
    for z in range(count - 1):
        _expose_facade(storey, zones[z], hour)
    for z in range(count):
        _share_gains(storey, zones[z], use, through_plant)
    for z in range(count):
        _set_convection(storey, zones[z], hour, use)
    for z in range(count):
        _reduce_room(storey, zones[z])
    for z in range(count):
        _balance_room(storey, zones[z], hour, use, through_plant)
    for z in range(count):
        _conduct(storey, zones[z])
    for z in range(count):
        _condense(storey, zones[z], hour)
    _join_zones(storey, zones)


@_inlined
def _start_day(storey: Any, day: Any) -> None:
    for i in range(LANES):
        begun, ended = day.of_year >= storey.first_day[i], day.of_year > storey.last_day[i]
        wraps = storey.first_day[i] > storey.last_day[i]
        in_season = (begun or not ended) if wraps else (begun and not ended)
        storey.heating_off_k[i] = 0 if in_season else 200
        storey.ground_c[i] = storey.monthly_ground_c[day.month, i]


@_inlined
def _count_day(lanes_w_m2: Any, rows: Any, day: Any, period: int, energy_kwh_m2: Any, peaks_w_m2: Any) -> None:
    """Add up each building's lanes, of one use, and count its hours in their periods."""
    for i in range(LANES):
        row = rows[i]
        if row < 0:
            break
        if i + 1 < LANES and rows[i + 1] == row:
            for clock in range(24):
                lanes_w_m2[i + 1, clock] += lanes_w_m2[i, clock]
            continue
        total, peak = ZERO, peaks_w_m2[row]
        for clock in range(24):
            total, peak = total + lanes_w_m2[i, clock], max(peak, lanes_w_m2[i, clock])
        peaks_w_m2[row] = peak
        if period != BY_HOUR:
            energy_kwh_m2[row, day.month if period == BY_MONTH else day.number] += total / 1000
        else:
            for clock in range(24):
                energy_kwh_m2[row, 24 * day.number + clock] = lanes_w_m2[i, clock] / 1000


@cache
def compiled_loop(through_plant: bool) -> Any:
    """Each generator has a loop of its own, so that neither pays for the other's terms."""

    @njit(cache=True, nogil=True, **_OPTIONS)
    def run_block(
        storeys: Any,
        zones: Any,
        uses: Any,
        sunlit: Any,
        steps: Any,
        days: Any,
        rows: Any,
        period: int,
        energy_kwh_m2: Any,
        peaks_w_m2: Any,
    ) -> None:
        """Run the one record of `storeys` through `days`. `rows` has each lane's building in the results, or -1."""
        storey, lanes_w_m2, was_light = storeys[0], np.zeros((2, LANES, 24), np.float32), True
        for day in days:
            _start_day(storey, day)
            for clock in range(24):
                hour = steps[24 * day.number + clock]
                is_light = hour.facade_ground_w_m2 > ZERO
                if is_light and len(sunlit):
                    _cast_shadows(storey, zones, sunlit[int(hour.sun_bin)])
                if is_light or was_light:  # the first dark hour clears the gains for the night
                    for z in range(len(zones) - 1):
                        _light_facade(storey, zones[z], hour)
                was_light = is_light
                _step(storey, zones, hour, uses[24 * day.is_off + clock], through_plant)
                for i in range(LANES):
                    lanes_w_m2[0, i, clock] = storey.share[i] * storey.heating[i]
                    lanes_w_m2[1, i, clock] = storey.share[i] * storey.cooling[i]
                    storey.heating[i] = storey.cooling[i] = ZERO
            if day.counts:
                for use in range(2):
                    _count_day(lanes_w_m2[use], rows, day, period, energy_kwh_m2[use], peaks_w_m2[use])

    return run_block
