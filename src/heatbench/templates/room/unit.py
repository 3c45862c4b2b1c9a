"""A room's own heating and cooling unit: its size, its controller, and the hand on its switch.

Ideal loads would pin the room to its set point and cannot lose capacity on a schedule, so the unit is a
convective source under proportional control, written in the engine's runtime language. Its figures are our
assumptions.
"""

from dataclasses import dataclass

from heatbench.base.constants import AIR_J_LK, L_PER_M3
from heatbench.building.description import Building
from heatbench.building.geometry import ZonePlan
from heatbench.templates.room.occupants import SWITCHED_OFF
from heatbench.templates.room.period import STEP
from heatbench.templates.settings import IdfObject

MODE_VARIABLE = "Unit Mode"  # 1 heating, -1 cooling, 0 off
# Of a unit that a controller switches in place of the occupants.
COMMANDS = ("commanded_mode", "commanded_c")
PLANT_VARIABLE = "Plant Output"  # W of heating or cooling, through the unit and the corridor
FURNISHED_AIR_MULTIPLIER = 10  # light furnishings follow the air closely, and add to its heat capacity

_AIR_J_M3K = AIR_J_LK * L_PER_M3
_PICKUP_W_M2 = 20  # to bring a room back after a night without HVAC
_DESIGN_SUN_W_M2 = 300
_NARROWEST_BAND_K = 2
_FROST_GUARD_C = 5
_CHANGEOVER_K = 1
_BY_COMMANDS = (
    "SET mode = commanded_mode",
    "SET too_cold_k = commanded_c - room_c",
    "SET too_warm_k = room_c - commanded_c",
)


@dataclass(frozen=True)
class RoomUnit:
    heating_w: float
    cooling_w: float
    band_k: float  # from no output to full output

    @classmethod
    def sized(
        cls, building: Building, plan: ZonePlan, top: bool, design_c: tuple[float, float], sizing: float
    ) -> "RoomUnit":
        """`sizing` times the steady loads at the coldest and hottest design temperatures, with a margin for pickup."""
        facade_m2, roof_m2 = plan.facade_length_m * building.storey_height_m, plan.floor_m2 * top
        window_m2, people = facade_m2 * building.wwr, plan.floor_m2 / building.area_per_person_m2
        outdoor_air_l_s = people * building.outdoor_air_l_s_person + plan.floor_m2 * building.outdoor_air_l_s_m2
        air_l_s = outdoor_air_l_s * (1 - building.heat_recovery_fraction)
        air_l_s += building.infiltration_l_s_m2 * (facade_m2 + roof_m2)
        loss_w_k = (
            window_m2 * building.window_u_w_m2k
            + (facade_m2 - window_m2) * building.wall_u_w_m2k
            + roof_m2 * building.roof_u_w_m2k
            + air_l_s / L_PER_M3 * _AIR_J_M3K
        )
        gains_w = (
            plan.floor_m2 * (building.lighting_w_m2 + building.equipment_w_m2)
            + people * building.activity_w
            + window_m2 * building.window_shgc * _DESIGN_SUN_W_M2
        )
        cold_c, hot_c = design_c
        pickup_w = _PICKUP_W_M2 * plan.floor_m2
        heating_w = sizing * (pickup_w + loss_w_k * max(0, building.heating_setpoint_c - cold_c))
        cooling_w = sizing * (pickup_w + gains_w + loss_w_k * max(0, hot_c - building.cooling_setpoint_c))
        # The controller sees the last step's temperature. In a narrower band it would overshoot at every step.
        air_j_k = plan.floor_m2 * building.storey_height_m * _AIR_J_M3K * FURNISHED_AIR_MULTIPLIER
        band_k = max(_NARROWEST_BAND_K, max(heating_w, cooling_w) * STEP.total_seconds() / air_j_k)
        return cls(round(heating_w), round(cooling_w), round(band_k, 2))

    def objects(self, zone: str, building: Building, corridor_w_k: float, steered: bool) -> list[IdfObject]:
        """The unit, given the schedules tolerance_k, setpoint_shift_k and capacity_share.

        Its source also carries the heat from a corridor that stays between the building's set points.
        The plant serves both, so what the unit loses of its capacity the corridor loses too.
        A `steered` unit follows COMMANDS, and not the occupants.
        """
        ems = "EnergyManagementSystem:"
        schedules = ("tolerance_k", "setpoint_shift_k", "capacity_share")
        reset, steering = ["SET mode = 0"], []
        program = [*self._by_occupants(building), *self._output(), *_corridor(building, corridor_w_k)]
        if steered:
            reset += [f"SET {name} = 0" for name in COMMANDS]
            program = [*_BY_COMMANDS, *self._output(), "SET unit_w = power_w", *_corridor(building, corridor_w_k)]
            program += ["SET corridor_w = power_w - unit_w", "SET plant_w = (@Abs unit_w) + (@Abs corridor_w)"]
            steering = [
                (f"{ems}GlobalVariable", *COMMANDS, "plant_w"),
                (f"{ems}OutputVariable", PLANT_VARIABLE, "plant_w", "Averaged", "ZoneTimestep"),
                ("Output:Variable", "*", PLANT_VARIABLE, "Timestep"),
            ]
        return [
            ("Schedule:Constant", "Always", "Any number", 1),
            ("OtherEquipment", "Unit", "None", zone, "Always", "EquipmentLevel", 0, "", "", 0, 0, 0),
            (f"{ems}Actuator", "power_w", "Unit", "OtherEquipment", "Power Level"),
            (f"{ems}Sensor", "room_c", zone, "Zone Mean Air Temperature"),
            *((f"{ems}Sensor", name, name, "Schedule Value") for name in schedules),
            (f"{ems}GlobalVariable", "mode"),
            (f"{ems}OutputVariable", MODE_VARIABLE, "mode", "Averaged", "ZoneTimestep"),
            (f"{ems}Program", "Reset", *reset),
            (f"{ems}Program", "Control", *program),
            (f"{ems}ProgramCallingManager", "Start", "BeginNewEnvironment", "Reset"),
            (f"{ems}ProgramCallingManager", "Each step", "BeginZoneTimestepBeforeInitHeatBalance", "Control"),
            *steering,
        ]

    def _by_occupants(self, building: Building) -> list[str]:
        return [
            f"SET too_cold_k = {building.heating_setpoint_c:f} + setpoint_shift_k - room_c",
            f"SET too_warm_k = room_c - setpoint_shift_k - {building.cooling_setpoint_c:f}",
            f"IF tolerance_k < (0 - {-SWITCHED_OFF / 2})",
            "SET mode = 0",
            f"ELSEIF too_cold_k > tolerance_k + ({_CHANGEOVER_K} * (@Abs mode))",
            "SET mode = 1",
            f"ELSEIF too_warm_k > tolerance_k + ({_CHANGEOVER_K} * (@Abs mode))",
            "SET mode = 0 - 1",
            "ENDIF",
        ]

    def _output(self) -> list[str]:
        return [
            "IF mode == 1",
            f"SET demand = 0.5 + (too_cold_k / {self.band_k})",
            f"SET full_w = {self.heating_w}",
            "ELSEIF mode == 0",
            f"SET demand = 0.5 + (({_FROST_GUARD_C} - room_c) / {self.band_k})",
            f"SET full_w = {self.heating_w}",
            "ELSE",
            f"SET demand = 0.5 + (too_warm_k / {self.band_k})",
            f"SET full_w = 0 - {self.cooling_w}",
            "ENDIF",
            "SET demand = @Max demand 0",
            "SET demand = @Min demand 1",
            "SET power_w = demand * full_w * capacity_share",
        ]


def _corridor(building: Building, corridor_w_k: float) -> list[str]:
    return [
        f"SET corridor_c = @Max room_c {building.heating_setpoint_c:f}",
        f"SET corridor_c = @Min corridor_c {building.cooling_setpoint_c:f}",
        f"SET power_w = power_w + ({corridor_w_k:f} * (corridor_c - room_c) * capacity_share)",
    ]
