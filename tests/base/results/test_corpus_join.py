import pandas as pd
import pytest

from heatbench import InputError
from heatbench.base.results.corpus import Corpus
from heatbench.base.results.corpus_join import joined


def runs_of(idf, sha256):
    template = {"idf": idf, "sha256": sha256, "design_days": {}}
    provenance = {"name": "study", "seed": 0, "factors": [], "climates": {}, "versions": {}, "template": template}
    return Corpus(pd.DataFrame({"heating_kwh_m2": [50.0]}), provenance)


def test_models_are_told_apart_by_their_content_and_not_their_names():
    assert len(joined([runs_of("in.idf", "aa"), runs_of("copy.idf", "aa")]).table) == 2
    with pytest.raises(InputError, match="different models"):
        joined([runs_of("in.idf", "aa"), runs_of("in.idf", "bb")])
