"""Setting a model's window-to-wall ratio by resizing its own windows.

geomeppy's `set_wwr` replaces every opening, which loses the doors, and with the windows' names their frames,
blinds and overhangs.
"""

from collections import Counter
from math import ceil, floor, sqrt

import numpy as np
from shapely import Polygon

from heatbench.base.errors import InputError
from heatbench.templates.own.edits.facade import FacadeWall, Opening, Points, Span, outside_walls
from heatbench.templates.own.model import Model
from heatbench.templates.own.zones import OPENING, is_clockwise, require_vertices, set_vertices

_CORNERS = ("UPPERLEFTCORNER", "LOWERLEFTCORNER", "LOWERRIGHTCORNER", "UPPERRIGHTCORNER")  # anticlockwise
# The engine merges vertices that are under 0.01 m apart.
_SMALLEST_SIDE_M = 0.02
_CLOSE_ENOUGH = 1e-4

Placed = list[tuple[FacadeWall, Opening]]


def set_wwr(model: Model, wwr: float) -> None:
    """Shrink the windows about their centres, or grow them; when they have no more room, glaze bare walls."""
    require_vertices(model)
    walls = outside_walls(model)
    facade_m2 = sum(wall.copies * wall.outline.area for wall in walls)
    if not facade_m2:
        raise InputError("the model has no outside wall. Leave this factor out.")
    windows = [(wall, opening) for wall in walls for opening in wall.openings if opening.kind == "WINDOW"]
    doors = [(wall, opening) for wall in walls for opening in wall.openings if opening.kind == "GLASSDOOR"]
    doors_m2, slack_m2 = _Glazing(doors).area_m2(1), _CLOSE_ENOUGH * facade_m2
    wanted_m2 = wwr * facade_m2 - doors_m2
    if wanted_m2 < -slack_m2:
        least = ceil(1000 * doors_m2 / facade_m2) / 1000
        raise InputError(f"{wwr:g} is less than the glass doors, which stay, take up alone. Use {least:g} or more.")
    if wanted_m2 <= slack_m2:
        _remove(model, windows)
        return
    if not windows:
        raise InputError("the model's walls have no window to copy. Draw one, with the construction that you want.")
    glazing = _Glazing(windows)
    if abs(wanted_m2 - glazing.area_m2(1)) <= slack_m2:
        return
    bare_m2 = sum(wall.copies * span.size.prod() for wall in walls for span in wall.bare)
    missing_m2 = wanted_m2 - glazing.area_m2(2)
    if missing_m2 > bare_m2 + slack_m2:
        most = floor(1000 * (doors_m2 + glazing.area_m2(2) + bare_m2) / facade_m2) / 1000
        raise InputError(
            f"{wwr:g} does not fit beside the doors and the walls of plenums and other unconditioned zones, "
            f"which count as wall. Use {most:g} or less."
        )
    too_small = glazing.resize(glazing.stage_for(wanted_m2))
    _remove(model, too_small)
    if missing_m2 > slack_m2:
        _glaze_bare_walls(model, walls, windows, min(1, missing_m2 / bare_m2))


class _Glazing:
    """Windows at any stage from 0 (points), through 1 (as drawn), to 2 (filling their room)."""

    def __init__(self, placed: Placed) -> None:
        self.placed = placed
        openings = [opening for _, opening in placed]
        self.drawn = np.array([opening.span for opening in openings]).reshape(-1, 2, 2)
        self.room = np.array([opening.room for opening in openings]).reshape(-1, 2, 2)
        self.frame_m = np.array([opening.frame_m for opening in openings])
        self.copies = np.array([wall.copies * opening.copies for wall, opening in placed])
        self.fill = np.array([Polygon(opening.outline).area / opening.span.size.prod() for opening in openings])

    def spans(self, stage: float) -> Points:
        if stage > 1:
            return self.drawn + (stage - 1) * (self.room - self.drawn)
        centres = self.drawn.mean(axis=1, keepdims=True)
        return centres + stage * (self.drawn - centres)

    def area_m2(self, stage: float) -> float:
        """Of the openings, frames included, as the engine counts it."""
        width_m, height_m = np.diff(self.spans(stage), axis=1)[:, 0].T
        frames_m2 = 2 * self.frame_m * (width_m + height_m + 2 * self.frame_m)
        return float(self.copies @ (self.fill * width_m * height_m + frames_m2))

    def stage_for(self, area_m2: float) -> float:
        low, high = 0.0, 2.0
        while high - low > 1e-9:
            middle = (low + high) / 2
            low, high = (middle, high) if self.area_m2(middle) < area_m2 else (low, middle)
        return high

    def resize(self, stage: float) -> Placed:
        """Redraw the windows, and return those that have become too small for the engine."""
        too_small = []
        for (wall, opening), (low, high) in zip(self.placed, self.spans(stage), strict=True):
            drawn = opening.span
            set_vertices(opening.item, wall.in_space(low + (opening.outline - drawn.low) * (high - low) / drawn.size))
            if (high - low).min() < _SMALLEST_SIDE_M:
                too_small.append((wall, opening))
        return too_small


def _remove(model: Model, windows: Placed) -> None:
    if not windows:
        return
    items = {opening.item.name.upper(): opening.item for _, opening in windows}
    for item in model.all("WindowShadingControl", "WindowProperty:*", "Shading:*", "Daylighting*", "AirflowNetwork:*"):
        if needed := [items[text.upper()].name for text in item.values[1:] if text.upper() in items]:
            raise InputError(f"would remove the window {needed[0]!r}, which {item} needs. Use a larger ratio.")
    model.remove(items.values())


def _glaze_bare_walls(model: Model, walls: list[FacadeWall], windows: Placed, share: float) -> None:
    constructions: Counter[str] = Counter()
    for wall, opening in windows:
        constructions[opening.item["Construction Name"]] += round(wall.copies * opening.span.size.prod())
    ((construction, _),) = constructions.most_common(1)
    for wall in walls:
        for number, strip in enumerate(wall.bare, start=1):
            centre, half = (strip.low + strip.high) / 2, strip.size * sqrt(share) / 2
            if 2 * half.min() >= _SMALLEST_SIDE_M:
                name = f"{wall.item.name[-75:]} heatbench window {number}"
                window = model.add(OPENING, name, "Window", construction, wall.item.name)
                set_vertices(window, wall.in_space(_corners(model, Span(centre - half, centre + half))))


def _corners(model: Model, span: Span) -> Points:
    """In the order that the model's rules ask for."""
    (left, bottom), (right, top) = span
    corners = np.array([(left, top), (left, bottom), (right, bottom), (right, top)])
    starts = [rules.key("Starting Vertex Position") for rules in model.all("GlobalGeometryRules")]
    first = next((_CORNERS.index(start) for start in starts if start in _CORNERS), 0)
    return corners[(first + np.arange(4) * (-1 if is_clockwise(model) else 1)) % 4]
