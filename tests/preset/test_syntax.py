import contextlib
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from firesim.errors import InputError
from firesim.scene.loader import load, parse

CLEAN = 'description = "Café"\n[emitter.a]  # 20°\nrate = 50\ncolor = [\n  "red",\n  "#4cf",\n]\n'


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"]
)
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_any_encoding_and_line_ending_reads_the_same(encoding, newline, write):
    assert load(write("a.toml", CLEAN.replace("\n", newline).encode(encoding))) == parse(CLEAN)


def test_invisible_characters_are_forgiven():
    assert parse(CLEAN.replace(" = ", "\u00a0=\u200b ") + "\x1a") == parse(CLEAN)


@pytest.mark.parametrize(
    ("typed", "corrected"),
    [
        ("color = “red”", 'color = "red"'),
        ("color = [\u2018#f00\u2019, “#00f”]", 'color = ["#f00", "#00f"]'),
        ("color = #ff8800", 'color = "#ff8800"'),
        ("color = 1850K", 'color = "1850K"'),
        ('color = "red', 'color = "red"'),
        ("rate = 1,5", "rate = 1.5"),
        ("rate = 10,000", "rate = 10000"),
        ("size = [0,5, 1,5]", "size = [0.5, 1.5]"),
        ("size = [0,5; 1,5]", "size = [0.5, 1.5]"),
        ("size_over_life = [0, 0,5, 1]", "size_over_life = [0, 0.5, 1]"),
        ("position = { x = 1,5, y = 7 }", "position = { x = 1.5, y = 7 }"),
        ("alpha = [.5, 1]", "alpha = [0.5, 1]"),
        ("inherit_color = True", "inherit_color = true"),
        ("inherit_color = yes", "inherit_color = true"),
        ("size = [1, 2", "size = [1, 2]"),
    ],
)
def test_a_slip_gets_a_corrected_line_that_works(typed, corrected, refusal):
    message, shown = refusal(f"[emitter.a]\n{typed}\nspread = 5\n").splitlines()
    assert message.startswith("fire.toml:2: ")
    assert message.endswith(f"Write: {corrected}")
    assert shown == f"    2 | {typed.splitlines()[0]}"
    parse(f"[emitter.a]\n{corrected}")


def test_evenly_tight_commas_separate_whole_numbers():
    tight = parse('description = "[0,5, 1]"\n[emitter.a]\nsize_over_life = [[0,0], [1,5]]')
    assert tight.emitters["a"].size.over_life == ((0, 0), (1, 5))


def test_mistakes_of_every_sort_are_reported_together_in_order(refusal):
    text = """description = '''
[emitter.fire]
rate = decoy'''
[[flow.air.eddies]]
size = 1
[[flow.air.eddies]]
size = -1
[emitter.fire]
speed = [1, 2
lifetme = [1.5, 3]
alpha = .5
alpha = 1
spread = True
sway.phase = 900
flow = "aer"
"""
    message = refusal(text)
    lines = [int(line) for line in re.findall(r"^fire.toml:(\d+):", message, re.M)]
    assert lines == [7, 9, 10, 11, 12, 13, 13, 14, 15]
    assert (
        'fire.toml:10: emitter.fire has no key "lifetme". Did you mean "lifetime"?\n'
        "   10 | lifetme = [1.5, 3]\n"
    ) in message


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[image]\n[time]\n[image]", "3: this table is there twice"),
        ("seed = 1\nseed = 2", "2: this key is set twice"),
        ("[emitter]\nrate = 5", "1: emitter needs a name"),
        ("\nseed: 5", "2: this is not TOML (expected '='"),
        ("seed = 2s", "1: this is not TOML"),
        ("image = {\n  width = 4,\n}", "1: this is not TOML"),
        ("\nwhat is this", "2: this is not TOML"),
        ("seed = " + "[" * 5000 + "]" * 5000, "1: this is nested deeper"),
        ("a." * 50_000 + "a = 1", "1: this is nested deeper"),
        ("seed = " + "9" * 5000, "1: this number has too many digits"),
        ("?\n" * 100_000, "50: this is not TOML"),
    ],
    ids=lambda text: text[:20],
)
def test_what_cannot_be_mended_is_still_placed(text, expected, refusal):
    message = refusal(text)
    assert f"fire.toml:{expected}" in message
    assert len(message) < 10_000


def test_control_characters_never_reach_the_terminal(refusal):
    assert "\x1b" not in refusal('[emitter."\\u001b[2J"]\ncolor = "\\u001b"\n\x1b[2J = 1')


@settings(derandomize=True, max_examples=400, deadline=None, database=None)
@given(st.lists(st.tuples(st.integers(0, len(CLEAN)), st.text("[]{}\"'“#=,.\n\\ a0;", max_size=3))))
def test_damaged_text_is_read_or_refused_but_never_crashes(edits):
    text = CLEAN
    for index, insertion in edits:
        text = text[:index] + insertion + text[index + 1 :]
    with contextlib.suppress(InputError):
        assert parse(text).name == "preset"
