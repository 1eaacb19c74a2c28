"""Prints, for pip, the oldest version allowed of each dependency that needs no GPU."""

import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
extras = project["optional-dependencies"]
groups = [extras[name] for name in extras.keys() - {"dev", "bench", "cuda"}]
for group in (project["dependencies"], *groups):
    for requirement in group:
        print(requirement.partition(",")[0].replace(">=", "=="))
