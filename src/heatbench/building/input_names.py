"""What people call a building's inputs, in US, British and Chinese tables."""

from collections.abc import Iterable
from dataclasses import dataclass

from heatbench.tables.names import Vocabulary, name_key
from heatbench.tables.units import Unit, read_heading

_WORDS = Vocabulary(
    {
        "climate": "climate, weather, weather file, weather station, epw, epw file, city, 气候, 城市, 气象文件",
        "function": "function, type, use, usage, use type, program, programme, occupancy type, building activity, "
        "principal building activity, 功能, 用途, 类型, 业态",
        "envelope": "envelope, 围护结构",
        "built": "built, year of construction, construction year, year constructed, build year, vintage, "
        "construction date, 建成年份, 建成年代, 建造年份, 建造年代, 竣工年份, 建筑年代",
        "area": "area, floor area, floor space, gfa, gia, tfa, size, 面积",
        "storeys": "storeys, stories, storys, floors, levels, floor count, storey count, story count, nfloor, "
        "层数, 楼层数",
        "storey height": "storey height, story height, floor height, floor to floor, floor to floor height, 层高",
        "height": "height, 高度",
        "clear height": "internal height, ceiling height, clear height, room height, 净高",
        "footprint": "footprint, footprint area, floor plate, floor plate area, ground floor area, 基底面积",
        "facade": "facade, façade, 立面",
        "shape factor": "shape factor, shape coefficient, form factor, surface to volume, compactness, "
        "体形系数, 体型系数",
        "aspect": "aspect ratio, length to width, 长宽比",
        "orientation": "orientation, azimuth, rotation, north axis, 朝向",
        "perimeter": "perimeter depth, perimeter zone depth",
        "wwr": "wwr, window to wall, window wall, window ratio, glazing ratio, glazing fraction, glazed fraction, "
        "window fraction, window to wall area, 窗墙比, 窗墙面积比",
        "south": "south, south facing, south facade, 南, 南向",
        "east": "east, east facing, east facade, 东, 东向",
        "north": "north, north facing, north facade, 北, 北向",
        "west": "west, west facing, west facade, 西, 西向",
        "overhang": "overhang, overhang depth, overhang projection, 挑檐, 水平遮阳",
        "wall": "wall, 墙, 墙体",
        "roof": "roof, 屋面, 屋顶",
        "window": "window, win, glazing, glass, fenestration, 窗, 窗户",
        "slab": "slab, floor, ground floor, 地面",
        "u": "u, u value, u factor, uval, k value, thermal transmittance, heat transfer coefficient, "
        "传热系数, k值, u值",
        "r": "r, r value, rsi, resistance, thermal resistance, 热阻",
        "insulation": "insulation, 保温",
        "shgc": "shgc, solar heat gain, g value, solar factor, 太阳得热系数, 得热系数",
        "shading coefficient": "shading coefficient, 遮阳系数",
        "infiltration": "infiltration, air change, ach, 渗透, 渗风, 换气次数",
        # Tables give these at a test's 10 to 75 Pa, and seldom say so.
        "pressure test": "leakage, air leakage, airtightness, permeability, air permeability, 气密性",
        "outdoor air": "outdoor air, outside air, fresh air, ventilation, 新风",
        "recovery": "heat recovery, hrv, erv, mvhr, 热回收",
        "lighting": "lighting, lights, lpd, 照明",
        "equipment": "equipment, plug, epd, small power, appliance, 设备",
        "people": "occupant, people, person, occupancy, worker, employee, staff, resident, 人员, 人数, 人均",
        "activity": "activity, activity level, metabolic, metabolic heat, 代谢",
        "heating": "heating, heat, htg, heated, winter, 供暖, 采暖, 供热, 冬季",
        "cooling": "cooling, cool, clg, summer, 供冷, 制冷, 空调, 夏季",
        "setpoint": "setpoint, set temperature, thermostat, sp, 设定, 设定点",
        "indoors": "indoor temperature, indoor temp, room temperature, room temp, internal temperature, 室内温度, 室温",
        "setback": "setback, night temperature, night temp, 值班温度",
        "night": "night, unoccupied, 夜间",
        "start": "start, 开始",
        "end": "end, 结束",
        # A column with one of these is about something else, whatever its other words.
        "other": "id, name, code, note, comment, description, source, cost, price, rent, score, rating, given, "
        "parking, garage, basement, underground, below, site, land, lot, plot, community, census, largest, hours, "
        "water, age, rank, margin, 编号, 名称, 备注, 地下, 用地",
        "": "building, bldg, property, primary, main, gross, total, internal, conditioned, treated, number, num, no, "
        "nr, n, of, the, in, above ground, above grade, external, exterior, ext, average, avg, mean, overall, "
        "value, ratio, rate, coefficient, density, power, load, gain, efficiency, effectiveness, temperature, temp, "
        "year, date, season, preset, angle, flow, number of, no of, "
        "建筑, 总, 地上, 外, 平均, 值, 功率, 密度, 效率, 温度, 量, 日期, 期",
    }
)


@dataclass(frozen=True)
class Quantity:
    """Something that a column can give: the meanings that its name must have, those that it may, and its unit."""

    name: str
    needs: tuple[str, ...]
    unit: str | None = None
    may_have: tuple[str, ...] = ()
    # True where a bare number could as well be in another common unit.
    needs_unit: bool = False
    # The column holds one over the input, as a resistance does of a U-value.
    inverse: bool = False


QUANTITIES = (
    Quantity("climate", ("climate",)),
    Quantity("function", ("function",)),
    Quantity("envelope", ("envelope",)),
    Quantity("year_built", ("built",)),
    Quantity("floor_area_m2", ("area",), "m2", ("heating",), needs_unit=True),
    Quantity("storeys", ("storeys",), "fraction"),
    Quantity("storey_height_m", ("storey height",), "m"),
    Quantity("aspect_ratio", ("aspect",), "fraction"),
    Quantity("orientation_deg", ("orientation",), "degrees"),
    Quantity("perimeter_depth_m", ("perimeter",), "m"),
    Quantity("wwr", ("wwr",), "fraction"),
    *(Quantity(f"wwr_{side}", ("wwr", side), "fraction") for side in ("south", "east", "north", "west")),
    Quantity("overhang_m", ("overhang",), "m", ("window",)),
    Quantity("wall_u_w_m2k", ("wall", "u"), "W/m2K"),
    Quantity("wall_u_w_m2k", ("wall", "r"), "m2K/W", needs_unit=True, inverse=True),
    Quantity("roof_u_w_m2k", ("roof", "u"), "W/m2K"),
    Quantity("roof_u_w_m2k", ("roof", "r"), "m2K/W", needs_unit=True, inverse=True),
    Quantity("window_u_w_m2k", ("window", "u"), "W/m2K"),
    Quantity("window_u_w_m2k", ("window", "r"), "m2K/W", needs_unit=True, inverse=True),
    Quantity("slab_insulation_m2k_w", ("slab", "insulation"), "m2K/W", ("r",), needs_unit=True),
    Quantity("window_shgc", ("shgc",), "fraction", ("window",)),
    Quantity("infiltration_l_s_m2", ("infiltration",), "L/s/m2", needs_unit=True),
    Quantity("outdoor_air_l_s_person", ("outdoor air",), "L/s/person", needs_unit=True),
    Quantity("outdoor_air_l_s_m2", ("outdoor air",), "L/s/m2", needs_unit=True),
    Quantity("heat_recovery_fraction", ("recovery",), "fraction"),
    Quantity("lighting_w_m2", ("lighting",), "W/m2"),
    Quantity("equipment_w_m2", ("equipment",), "W/m2"),
    Quantity("area_per_person_m2", ("area",), "m2/person", ("people",), needs_unit=True),
    Quantity("area_per_person_m2", ("people",), "m2/person", needs_unit=True),
    Quantity("area_per_person_m2", ("people",), "person/m2", needs_unit=True, inverse=True),
    Quantity("area_per_person_m2", ("people", "area"), "m2", needs_unit=True),
    Quantity("activity_w", ("activity",), "W"),
    Quantity("activity_w", ("activity",), "W/person"),
    Quantity("heating_setpoint_c", ("setpoint",), "C", ("heating", "indoors")),
    Quantity("heating_setback_c", ("setback",), "C", ("heating", "setpoint", "night")),
    Quantity("heating_setback_c", ("setpoint", "night"), "C", ("heating", "indoors")),
    Quantity("cooling_setpoint_c", ("cooling", "setpoint"), "C", ("indoors",)),
    Quantity("cooling_setback_c", ("cooling", "setback"), "C", ("setpoint", "night")),
    Quantity("cooling_setback_c", ("cooling", "setpoint", "night"), "C", ("indoors",)),
    Quantity("heating_start", ("heating", "start")),
    Quantity("heating_end", ("heating", "end")),
    Quantity("height_m", ("height",), "m"),
    Quantity("footprint_m2", ("footprint",), "m2", needs_unit=True),
)
# Meanings that no input has, and the input that would say the same.
_NEAR_INPUTS = {
    ("window", "area"): "wwr",
    ("window",): "wwr",
    ("facade",): "aspect_ratio",
    ("wall", "area"): "aspect_ratio",
    ("shape factor",): "aspect_ratio",
    ("slab", "u"): "slab_insulation_m2k_w",
    ("slab", "r"): "slab_insulation_m2k_w",
    ("roof", "insulation"): "roof_u_w_m2k",
    ("insulation",): "wall_u_w_m2k",
    ("u",): "wall_u_w_m2k",
    ("shading coefficient",): "window_shgc",
    ("indoors",): "heating_setpoint_c",
    ("pressure test",): "infiltration_l_s_m2",
    ("clear height",): "storey_height_m",
}
# Where a table has several columns of types, the first of these is the building's.
FUNCTION_COLUMNS = ("primary property type", "property type", "building type", "use", "type")
# Only types that are plainly one of the programs.
_USUAL_TYPES = {
    "office": "offices, office building, financial office, bank branch, small- and mid-sized office, large office, "
    "办公, 办公楼, 办公建筑, 写字楼",
    "residential": "multifamily, multifamily housing, low-rise multifamily, mid-rise multifamily, "
    "high-rise multifamily, apartment, apartments, flats, housing, residence hall, residence hall/dormitory, "
    "dormitory, 住宅, 居住, 居住建筑, 公寓, 宿舍",
    "commercial": "retail, retail store, shop, mall, shopping mall, shopping centre, shopping center, enclosed mall, "
    "strip mall, other - mall, 商业, 商业建筑, 商场",
    "school": "k-12 school, primary school, secondary school, college/university, university, college, 学校, 教学楼",
    "hotel": "hotels, motel, 酒店, 宾馆, 旅馆",
    "hospital": "hospital (general medical & surgical), 医院",
    "warehouse": "non-refrigerated warehouse, distribution center, distribution centre, self-storage facility, 仓库",
}


@dataclass(frozen=True)
class Match:
    """What a column's name says. `quantity` is None if it only resembles the input `name`."""

    name: str
    quantity: Quantity | None = None
    unit: Unit | None = None


def match_input(column: str) -> Match | None:
    """The input that a column gives or resembles, by its name alone."""
    heading = read_heading(column)
    unit, words = heading.unit, heading.words
    if unit and not unit.certain and not any(q.unit and unit.factor(q.unit) for q in QUANTITIES):
        unit, words = None, column
    if unit and (unit.factor("kWh") or unit.factor("kWh/m2")):
        return None
    reading = _WORDS.read(words)
    meanings = reading.meanings or _meanings_of_unit(unit, reading.unknown)
    if "other" in meanings:
        return None
    if not reading.unknown:
        for quantity in QUANTITIES:
            if set(quantity.needs) <= meanings <= {*quantity.needs, *quantity.may_have} and _fits(unit, quantity):
                return Match(quantity.name, quantity, unit)
    return _resemblance(meanings | _WORDS.read(words, misspelt=True).meanings, unit, bool(reading.unknown))


def function_names(functions: Iterable[str]) -> dict[str, str]:
    """The function for each usual type of property, by its `name_key`."""
    known = list(functions)
    usual = {name_key(kind): name for name in known for kind in _USUAL_TYPES.get(name, name).split(",")}
    return usual | {name_key(name): name for name in known}


def _meanings_of_unit(unit: Unit | None, other_words: tuple[str, ...]) -> frozenset[str]:
    """A heading may be all unit: "Square footage", "m2 per person", "ACH50"."""
    implied = {"ACH": "infiltration", "m2": "area", "m2/person": "area", "person/m2": "people"}
    if unit is None or not all(word.isdecimal() for word in other_words):
        return frozenset()
    return frozenset(meaning for target, meaning in implied.items() if unit.factor(target))


def _fits(unit: Unit | None, quantity: Quantity) -> bool:
    if unit is None:
        return not quantity.needs_unit
    return quantity.unit is not None and unit.factor(quantity.unit) is not None


def _resemblance(meanings: frozenset[str], unit: Unit | None, has_unknown_words: bool) -> Match | None:
    if "function" in meanings or ("people" in meanings and has_unknown_words):
        return None
    near = [(quantity.needs, quantity.name) for quantity in QUANTITIES if quantity.unit] + list(_NEAR_INPUTS.items())
    found = [(needs, name) for needs, name in near if set(needs) <= meanings]
    if not found:
        return None
    needs, name = max(found, key=lambda pair: len(pair[0]))
    # A lone letter among unknown words is seldom a U-value.
    if needs == ("u",) and has_unknown_words and unit is None:
        return None
    return Match(name, unit=unit)
