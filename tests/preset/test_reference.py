import contextlib
import json
import re
import tomllib
from pathlib import Path

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from firesim import limits
from firesim.errors import InputError, amount
from firesim.preset import bundled, reference
from firesim.preset.emitter import Emitter
from firesim.scene import resolve
from firesim.scene.loader import load, parse

DOCS = Path(__file__).parents[2] / "docs"
SCHEMA = json.loads(reference.json_schema())
VALIDATOR = jsonschema.Draft7Validator(SCHEMA)
SCALARS = st.sampled_from([0, 1, -1, 0.5, 1e30, True, False, "", "red", "UP", "Forever", "a"])
NAMES = st.sampled_from(["x", "y", "red", "points", "image", "other"])
VALUES = st.recursive(
    SCALARS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES, inner, max_size=2),
    max_leaves=4,
)


def test_the_schema_is_well_formed():
    jsonschema.Draft7Validator.check_schema(SCHEMA)


def test_bundled_presets_load_and_meet_the_schema():
    for name, file in bundled().items():
        assert load(name).description
        VALIDATOR.validate(tomllib.loads(file.read_text(encoding="utf-8")))


@pytest.mark.parametrize("page", ["presets.md", "scenes.md"])
def test_the_examples_in_the_guide_load_and_meet_the_schema(page):
    examples = re.findall(r"```toml\n(.*?)```", (DOCS / page).read_text("utf-8"), re.S)
    assert examples
    for example in examples:
        VALIDATOR.validate(tomllib.loads(example))
        assert resolve(parse(example)).preset.emitters


@pytest.mark.parametrize(
    "line",
    [
        "lifetme = 1",
        "rate = -1",
        "burst = 1.5",
        "position = [0, 1]",
        'blend = "x"',
        'color = "#12"',
    ],
)
def test_the_schema_rejects_mistakes(line):
    assert not VALIDATOR.is_valid(tomllib.loads(f"[emitter.a]\n{line}"))


def test_any_value_is_refused_or_meets_the_schema():
    accepted = set()

    @settings(derandomize=True, max_examples=800, deadline=None, database=None)
    @given(st.sampled_from(list(Emitter.entries)), VALUES)
    def check(key, value):
        with contextlib.suppress(InputError):
            parse("[emitter.a]", overrides={f"emitter.a.{key}": value})
            accepted.add(key)
            VALIDATOR.validate({"emitter": {"a": {key: value}}})

    check()
    assert len(accepted) > len(Emitter.entries) / 4, "too few keys reached the schema"


def test_the_page_of_keys_is_current():
    page = (DOCS / "keys.md").read_text(encoding="utf-8")
    assert page == reference.markdown(), "run: firesim schema --markdown > docs/keys.md"
    for name in Emitter.fields:
        assert f"| `{name}` " in page


def test_the_guide_states_every_limit():
    guide = (DOCS / "presets.md").read_text(encoding="utf-8")
    for name, limit in vars(limits).items():
        if name.startswith("MAX_"):
            assert f"| {amount(limit)} " in guide, name
