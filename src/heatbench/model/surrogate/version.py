"""The version of all that turns runs into a fit: the surrogates, the physics model and the building description."""

# Part of a fit's key, so raising it makes `fit` repeat what a folder holds. Raise it whenever a result can change;
# tests/model/surrogate/test_version.py fails if one has.
FIT_VERSION = 4
