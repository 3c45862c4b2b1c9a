"""From one study file to an EnergyPlus corpus, heating surrogates and forecaster stress tests."""

from heatbench.base.errors import HeatbenchError, InputError
from heatbench.base.lazy import lazy_names

__version__ = "0.1.0"

_PUBLIC = {
    "init": "heatbench.pipeline.init",
    "run": "heatbench.pipeline.run",
    "plan": "heatbench.pipeline.plan",
    "simulate": "heatbench.pipeline.simulate",
    "export": "heatbench.pipeline.export",
    "load_corpus": "heatbench.pipeline.corpus",
    "fit": "heatbench.pipeline.fit",
    "predict": "heatbench.pipeline.predict",
    "load_model": "heatbench.pipeline.predict",
    "write_report": "heatbench.pipeline.report",
    "score": "heatbench.pipeline.score",
    "analyse_scale": "heatbench.pipeline.scale",
    "benchmark": "heatbench.pipeline.benchmark",
    "traces": "heatbench.pipeline.traces",
    "stress": "heatbench.pipeline.stress",
    "forecast": "heatbench.forecast",
    "weather": "heatbench.weather",
}

__all__ = ["HeatbenchError", "InputError", *_PUBLIC]
__getattr__ = lazy_names(__name__, _PUBLIC)
