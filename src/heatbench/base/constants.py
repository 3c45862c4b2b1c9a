"""Physical constants. Where EnergyPlus has its own value, it is the one here."""

KELVIN = 273.15
J_PER_KWH = 3.6e6
L_PER_M3 = 1000
STEFAN_BOLTZMANN_W_M2K4 = 5.6697e-8
AIR_GAS_CONSTANT_J_KGK = 287.0
AIR_J_LK = 1.2  # heat capacity of a litre of room air
