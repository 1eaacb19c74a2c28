"""Drives the preview's page in a real browser, by keyboard and mouse."""

import io

import numpy as np
import pytest
from browser import Browser
from PIL import Image


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with Browser(tmp_path_factory.mktemp("profile")) as browser:
        yield browser


@pytest.fixture
def page(browser, preview):
    """Paused on frame 0. Afterwards it has raised nothing, and asked no other site for anything."""
    browser.events.clear()
    browser.call("Page.navigate", url=preview.url)
    browser.until(lambda: browser.text("#status") == "Up to date" and browser.text("#command"))
    browser.press("Home")
    showing(browser, "--at 0 ")
    yield browser
    for event in browser.events:
        assert event.get("method") != "Runtime.exceptionThrown", event
        assert "Content Security Policy" not in str(event)
        if event.get("method") == "Network.requestWillBeSent":
            assert event["params"]["request"]["url"].startswith(preview.url)
    browser.call("Page.navigate", url="about:blank")


def showing(page, *words, without="\0"):
    """Waits for the picture whose command has these words, and returns that command."""

    def command():
        text = page.text("#command")
        return all(word in text for word in words) and without not in text and text

    return page.until(command)


def on_screen(page):
    """The canvas's pixels, out of a screenshot."""
    page.value("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    box = page.value("document.querySelector('canvas').getBoundingClientRect().toJSON()")
    corners = [round(box[side]) for side in ("left", "top", "right", "bottom")]
    shot = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
    return np.asarray(shot.crop(corners).resize((64, 48), Image.Resampling.NEAREST))


def test_the_screen_shows_exactly_what_its_command_renders(page, preview):
    for key in ("ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft", "n", "b", "2"):
        page.press(key)
    command = showing(page, "--at 0.2 ", "--seed 43", "--background black", "green.alpha=0")
    seen = on_screen(page)
    with preview.carry_out(command) as still:
        assert np.array_equal(seen, still)
    assert seen[..., 0].max() > 200
    assert not seen[..., 1:].any()
    assert [page.text(f"li:nth-child({row}) .count") for row in (1, 2)] == ["20", "30"]
    assert page.text("#particles") == "50"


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
    page.click("[aria-label='Solo green']")
    page.click("[value=white]")
    showing(page, "--background white", "red.alpha=0", without="green")
    assert on_screen(page)[0, 0].tolist() == [255] * 3
    page.click("[aria-label='Solo green']")
    page.click("[value=chequered]")
    showing(page, "--transparent", without="alpha")
    assert len(np.unique(on_screen(page)[-1])) == 2  # two greys


def test_tab_reaches_every_control_and_each_has_a_name(page):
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
    assert page.value("document.images.length") == 1  # the logo
    assert np.array_equal(on_screen(page), good)
    preview.edit(f'color = "{markup}"', 'color = "yellow"')
    page.until(lambda: not np.array_equal(on_screen(page), good))
    assert page.value("document.querySelector('#mistake').hidden")


def test_sliders_the_seed_box_and_copy_keep_up(page, preview):
    page.value("navigator.clipboard.writeText = async (text) => { window.copied = text }")
    page.click("[name='adjust.height']", across=0.99)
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
    page.until(lambda: page.text("li .count") == "1")
    page.press("l")
    page.until(lambda: "forever" in page.text("#refusal") and page.text("#status") == "Up to date")
    assert page.value("document.querySelector('#loop').ariaChecked") == "false"
    preview.edit("[emitter.green]", "[emitter.green]\nrat = 1\nsise = 2\ncolr = 3")
    page.resize(640, 800)
    page.until(lambda: "colr" in page.text("#mistake"))
    assert page.value("document.querySelector('#stage').clientHeight") > 300
    page.resize(1280, 800)


def test_choices_outlast_a_restart_even_onto_a_broken_file(page, preview, start):
    page.press("n")
    showing(page, "--seed 43 ")
    preview.stop()
    page.until(lambda: page.value("document.querySelector('#next-seed').disabled"))
    preview.edit("rate = 20", "rat = 20")
    start(port=preview.address[1])
    page.until(lambda: "rat" in page.text("#mistake"))
    page.click("[aria-label='Hide green']")
    preview.edit("rat = 20", "rate = 20")
    showing(page, "--seed 43 ", "green.alpha=0")


def test_a_seventh_tab_freezes_none(page, preview):
    tabs = [page.call("Target.createTarget", url=preview.url, background=True) for _ in range(6)]

    def titles():
        return [tab["title"] for tab in page.call("Target.getTargets")["targetInfos"]]

    page.until(lambda: titles().count("my fire.toml · firesim") == 7)
    page.press("n")
    showing(page, "--seed 43 ")
    for tab in tabs:
        page.call("Target.closeTarget", **tab)


def test_dragging_on_a_plate_places_the_effect(page, preview):
    Image.new("RGB", (64, 48), "#102030").save("yard.png")
    preview.edit("description", "plate.file = 'yard.png'\ndescription")
    page.until(lambda: on_screen(page)[0, 0, 2] < 0x40)  # the plate, and no longer the background
    page.drag("canvas", (0.5, 0.5), (0.25, 0.75))
    page.click("[name='plate.height']", across=0.01)
    with preview.carry_out(showing(page, "--place 25%,75% --height 2% ", "--at 0 ")) as still:
        assert np.array_equal(on_screen(page), still)
        rows, columns = np.nonzero(np.asarray(still)[..., 1] > 100)
    assert (columns.mean(), rows.mean()) == pytest.approx((16, 36), abs=3)
