"""Drives the preview's page in a real browser, by keyboard and mouse."""

from pathlib import Path

import numpy as np
import pytest
from pages import on_screen, showing
from PIL import Image


@pytest.fixture
def page(visit, preview):
    return visit(preview)


def test_the_screen_shows_exactly_what_its_command_renders(page, preview):
    for key in ("ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft", "n", "b", "2"):
        page.press(key)
    command = showing(page, "--at 0.2 ", "--seed 43", "--background black", "green.visible=false")
    seen = on_screen(page)
    with preview.carry_out(command) as still:
        assert np.array_equal(seen, still)
    assert seen[..., 0].max() > 200
    assert not seen[..., 1:].any()
    page.click("#layers summary")
    page.until(lambda: page.text("li .count"))
    page.press("ArrowRight")
    showing(page, "--at 0.3 ")
    assert [page.text(f"li:nth-child({row}) .count") for row in (1, 2)] == ["20", "30"]
    assert page.text("#particles") == "50 particles"


def test_it_plays_pauses_and_scrubs(page):
    page.press(" ")
    assert showing(page, ".apng") == "firesim render 'my fire.toml' --quality draft -o my_fire.apng"
    frames = set()
    page.until(lambda: frames.add(page.text("#time")) or len(frames) > 3)
    page.click("#scrubber", across=0.99)
    showing(page, "--at 1.1 ")
    page.click("#forward")
    showing(page, "--at 0 ")


def test_the_mouse_solos_and_changes_the_background(page):
    page.click("#layers summary")
    page.click("[aria-label='Solo green']")
    page.click("[value=white]")
    showing(page, "--background white", "red.visible=false", without="green")
    assert on_screen(page)[0, 0].tolist() == [255] * 3
    page.click("[aria-label='Solo green']")
    page.click("[value=chequered]")
    showing(page, "--transparent", without="visible")
    assert len(np.unique(on_screen(page)[-1])) == 2  # two greys


def test_tab_reaches_every_control_and_each_has_a_name(page):
    page.value("document.querySelector('[data-panel=tune] details').open = true")
    seen = ".filter((control) => control.checkVisibility())"
    count = page.value(f"[...document.querySelectorAll('button, input, summary')]{seen}.length")
    name = "(e => e.ariaLabel || e.innerText || e.labels[0].innerText)(document.activeElement)"
    names = set()
    for _ in range(count):
        page.press("Tab")
        names.add(here := page.value(name))
        if here == "Seed":
            for key in ("7", "Enter"):
                page.press(key)
            showing(page, "--seed 7 ")
        if here == "Seamless loop":
            page.press(" ")
            showing(page, "--loop", "--at 0 ")
    assert len(names) == count
    assert {"Seed", "Seamless loop"} < names


def test_a_mistake_shows_as_text_with_its_line_and_the_picture_stays(page, preview):
    markup = "<img src=x onerror=alert(1)>"
    preview.edit("first", markup)
    page.until(lambda: page.text("#description") == markup and page.text("#status") == "Up to date")
    good = on_screen(page)
    preview.edit('"lime"', f'"{markup}"')
    page.until(lambda: "my fire.toml:18" in page.text("#mistake"))
    assert f'18 | color = "{markup}"' in page.text("#mistake")
    assert not page.value("document.querySelector('img[onerror]')")
    assert np.array_equal(on_screen(page), good)
    preview.edit(f'color = "{markup}"', 'color = "yellow"')
    page.until(lambda: not np.array_equal(on_screen(page), good))
    assert page.value("document.querySelector('#mistake').hidden")


def test_sliders_the_seed_box_and_copy_keep_up(page, preview):
    page.value("navigator.clipboard.writeText = async (text) => { window.copied = text }")
    page.click("[data-choice='adjust.height']", across=0.99)
    command = showing(page, "--set adjust.height=3 ")
    with preview.carry_out(command) as still:
        assert np.array_equal(on_screen(page), still)
    page.click("#reset")
    showing(page, without="adjust")
    page.value("for (const id of ['next-seed', 'copy']) document.getElementById(id).click()")
    assert page.until(lambda: page.value("window.copied")) == showing(page, "--seed 43 ")
    page.click("#seed")
    preview.edit("description", "seed = 9\ndescription")
    page.until(lambda: page.value("document.activeElement.value") == "9")


def test_a_refused_switch_is_no_bad_save_and_mistakes_leave_the_picture_room(page, preview):
    preview.edit("rate = 20", "burst = 1\nlifetime = 'forever'")
    page.until(lambda: page.text("#particles") == "31 particles")
    page.press("l")
    page.until(lambda: "forever" in page.text("#refusal") and page.text("#status") == "Up to date")
    assert page.value("document.querySelector('#loop').ariaChecked") == "false"
    preview.edit("[emitter.green]", "[emitter.green]\nrat = 1\nsise = 2\ncolr = 3")
    page.resize(400, 800)
    page.until(lambda: "colr" in page.text("#mistake"))
    assert page.value("document.querySelector('#stage').clientHeight") > 300


def test_after_a_restart_new_options_and_edits_outrank_old_choices(page, preview, start):
    for key in ("n", "s", "b"):
        page.press(key)
    showing(page, "--seed 43 ", "--style toon", "--background black")
    preview.stop()
    page.until(lambda: "stopped" in page.text("#status"))
    preview.edit("description", "style.kind = 'none'\ndescription")
    start(port=preview.address[1], seed=7)
    page.until(lambda: "stopped" not in page.text("#status"))
    page.value(
        "navigator.clipboard.writeText = (text) => { window.copied = [text, command.innerText] }"
    )
    page.press("c")
    copied, shown = page.until(lambda: page.value("window.copied"))
    assert copied == shown
    showing(page, "--seed 7 ", "--background black", without="--style")


def test_choices_outlast_a_restart_even_onto_a_broken_file(page, preview, start):
    page.press("n")
    showing(page, "--seed 43 ")
    preview.stop()
    page.until(lambda: page.value("document.querySelector('aside').inert"))
    preview.edit("rate = 20", "rat = 20")
    start(port=preview.address[1])
    page.until(lambda: "rat" in page.text("#mistake"))
    page.press("2")
    preview.edit("rat = 20", "rate = 20")
    showing(page, "--seed 43 ", "green.visible=false")


def test_a_seventh_tab_freezes_none(page, preview):
    tabs = [page.call("Target.createTarget", url=preview.url, background=True) for _ in range(6)]

    def titles():
        return [tab["title"] for tab in page.call("Target.getTargets")["targetInfos"]]

    page.until(lambda: titles().count("my fire.toml · firesim") == 7)
    page.press("n")
    showing(page, "--seed 43 ")
    for tab in tabs:
        page.call("Target.closeTarget", **tab)


def test_a_placed_effect_is_hidden_or_soloed_whole(visit, start):
    placed = "\n".join(f'effect.{name}.preset = "my fire.toml"' for name in ("left", "right"))
    Path("two.toml").write_text(f"image = {{ width = 64, height = 48 }}\n{placed}")
    page = visit(start("two.toml", duration=0.1))
    page.press("1")
    showing(page, "left.red.visible", "left.green.visible", without="right")
    page.click("#layers summary")
    page.click("[aria-label='Solo left']")
    showing(page, "right.red.visible", "right.green.visible", without="left")


def test_the_colour_in_use_is_marked(page):
    marked = "document.querySelector('#colors [aria-pressed=true]').ariaLabel"
    assert page.value(marked) == "Its own colour"
    page.click("[aria-label=Green]")
    showing(page, "adjust.color=[#")
    assert page.value(marked) == "Green"


def test_on_a_track_the_effect_moves_as_far_as_the_pointer(visit, start):
    Image.new("RGB", (64, 48), "#102030").save("yard.png")
    Path("path.csv").write_text("frame,x,y\n0,16,36\n20,36,36\n")
    page = visit(start(plate="yard.png", track="path.csv"))
    page.press("End")
    page.press("b")  # which a plate has no use for
    showing(page, "--at 1.1 ")
    page.drag("#picture", (0.4, 0.6), (0.5, 0.5), (0.6, 0.5))
    showing(page, "--place 45%,65% ")
    page.press("ArrowLeft", shift=True)
    showing(page, "--place 40%,65% ")
    page.click("[data-resets^=place]")
    showing(page, without="--place")
    assert not page.value("document.querySelector('[value=black]').ariaPressed == 'true'")


@pytest.mark.parametrize("window", [(1280, 800), (400, 800)])
def test_the_picture_the_notes_and_the_command_stay_in_view(visit, start, window):
    page = visit(start(loop=True, duration=0.25))
    page.resize(*window)
    page.click("[data-panel=tune] details:last-child summary")
    assert "loop lasts" in page.text("#notes")
    for part in ("#picture", "#notes", "#command", "#to-save", "[data-tab=tune]"):
        box = page.value(f"document.querySelector({part!r}).getBoundingClientRect().toJSON()")
        assert 0 <= box["left"] < box["right"] <= window[0]
        assert 0 <= box["top"] < box["bottom"] <= window[1]


def test_a_click_before_the_picture_has_caught_up_lands_where_it_is_made(visit, start, monkeypatch):
    Image.new("RGB", (64, 48), "#102030").save("yard.png")
    page = visit(preview := start(plate="yard.png"))
    monkeypatch.setattr(preview.stage, "frame", lambda *_: None)  # the old picture stays
    for point in (0.75, 0.75), (0.25, 0.5), (0.25, 0.5):
        page.drag("#picture", point)
    page.value("import('/studio.js').then(({ link }) => link.settled)")
    assert preview.until(bool)["view"]["place"] == "25%,50%"


def test_what_was_drawn_on_one_plate_does_not_outlast_a_restart_on_another(visit, start):
    for name in ("yard.png", "field.png"):
        Image.new("RGB", (64, 48), "#102030").save(name)
    page = visit(preview := start(plate="yard.png"))
    page.drag("#picture", (0.25, 0.5))
    showing(page, "--place")
    preview.stop()
    page.until(lambda: "stopped" in page.text("#status"))
    start(port=preview.address[1], plate="field.png")
    showing(page, "field.png")
    page.press("n")
    assert "--place" not in showing(page, "--seed 43 ")


def test_a_command_is_never_broken_at_a_hyphen(page):
    page.value("command.style.cssText = 'flex: none; width: 24ch'")
    for word in ("--quality", "my_fire-0000.png"):
        assert (
            page.value(f"find({word!r}) && getSelection().getRangeAt(0).getClientRects().length")
            == 1
        )
