site_name: heatbench
use_directory_urls: false  # so that the built pages also open from disk

theme:
  name: material
  font: false  # no request to a font service
  features: [content.code.copy, navigation.footer, toc.integrate]

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      toc_depth: 3

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            heading_level: 3
            show_root_heading: true
            show_source: false
            show_bases: false
            inherited_members: true
            show_if_no_docstring: true  # a dataclass's fields have none
            members_order: source
            filters: ["!^_", "!^(of|run)$"]  # those two build results, and are not for users
            separate_signature: true
            show_signature_annotations: true

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - Start:
      - index.md
      - tutorial.md
      - notebooks.md
      - glossary.md
  - Simulate a study:
      - study-file.md
      - climates.md
      - shapes-and-districts.md
      - your-own-idf.md
      - quick-corpora.md
      - regenerating.md
      - clusters.md
  - Predict loads:
      - surrogates.md
      - contest.md
      - report.md
  - Assess real buildings:
      - calibration.md
      - benchmarking.md
  - Forecast and control rooms:
      - sensor-exports.md
      - forecasting.md
      - control.md
      - comfort.md
      - traces-and-stress.md
  - Look up:
      - commands.md
      - python-api.md
      - classes.md
      - building-inputs.md
      - programs-and-envelopes.md
      - input-files.md
      - tables.md
  - Understand:
      - assumptions.md
      - physics-model.md
      - equations.md
      - architecture.md
  - Check:
      - Ground truth: validation/ground-truth.md
      - Weather: validation/weather.md
      - Your own IDF: validation/own-idf.md
      - Physics model: validation/physics-model.md
      - Surrogates: validation/surrogates.md
      - Shapes: validation/shapes.md
      - Building size: validation/scale.md
      - Calibration: validation/calibration.md
      - Benchmarks: validation/benchmarking.md
      - Forecasts: validation/forecasts.md
      - Stress tests: validation/stress.md
      - Alarms: validation/faults.md
      - Control: validation/control.md
      - Speed: validation/speed.md
