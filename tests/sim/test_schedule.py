"""Tests how many particles are born, and when."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scenes import assert_uniform, exposure, flock, flocks, history

from firesim.errors import RenderError
from firesim.sim import schedule, simulation


@pytest.mark.parametrize("steps", [1, 7, 60, 1000])
@pytest.mark.parametrize("rate", [0.4, 7, 60, 333.3])
def test_birth_n_falls_at_start_plus_n_over_rate(rate, steps):
    text = f"rate = {rate}; start = 0.25; stop = 5.25; lifetime = 100; velocity = {{ x = 10 }}"
    born = flock(text, 6, time__steps_per_second=steps)
    ages = 6 - (0.25 + np.arange(1, int(5 * rate) + 1) / rate)
    assert_allclose(born.age, ages, atol=1e-5)
    assert_allclose(born.place[:, 0], 10 * ages, rtol=2e-4)


def test_a_burst_falls_at_its_start_and_lives_exactly_its_life():
    text = "burst = 70_000; start = 0.31; lifetime = 0.5"
    counts = [
        exposure(text, time, size=(1, 1)).view.counts()["a"] for time in (0.309, 0.31, 0.809, 0.81)
    ]
    assert counts == [0, 70_000, 70_000, 0]


def test_a_steady_emitter_holds_rate_times_lifetime():
    times = 2 + np.arange(120) / 60
    assert {len(now["a"].age) for now in history("rate = 50; lifetime = 1.5", times)} == {75}


def test_births_are_the_same_in_any_size_of_batch(monkeypatch):
    text = "rate = 300; burst = 50; speed = [1, 9]; spread = 90"
    whole = flock(text, 0.5)
    monkeypatch.setattr(schedule, "BATCH", 37)
    assert_array_equal(flock(text, 0.5).place, whole.place)


@pytest.mark.parametrize("lifetime", ["9", '"forever"'])
def test_ignition_and_dying_down_thin_the_births_evenly(lifetime):
    text = f"rate = 4000; start = 1; ignite = 1; stop = 5; die_down = 2; lifetime = {lifetime}"
    counts, _ = np.histogram(5 - flock(text, 5).age, bins=8, range=(1, 5))
    strength = [0.25, 0.75, 1, 1, 0.875, 0.625, 0.375, 0.125]
    assert_allclose(counts / 2000, strength, atol=0.03)


def test_capacity_is_kept_and_used():
    text = "rate = 200; capacity = 20; lifetime = [0.3, 0.9]"
    seen = [now["a"] for now in history(text, np.arange(1, 241) / 60)]
    assert [len(one.age) for one in seen[:3]] == [3, 6, 10]
    assert {len(one.age) for one in seen[30:]} == {20}
    assert_array_equal(flock(text, 4).key, seen[-1].key)


def test_attributes_are_uniform_and_uncorrelated():
    box = "{ x = [0, 1], y = [0, 1], z = [0, 1] }"
    text = f"burst = 20_000; lifetime = [1, 2]; position = {box}; velocity = {box}"
    both = flocks(f"[emitter.a]; {text}; [emitter.b]; {text}", space="3d")
    draws = np.vstack([[*one.place.T, *one.velocity.T, one.lifetime - 1] for one in both.values()])
    for row in draws:
        assert_uniform(row)
    with_neighbours = np.vstack([draws[:, 1:], draws[:, :-1]])
    assert np.abs(np.corrcoef(with_neighbours) - np.eye(28)).max() < 4.5 / np.sqrt(20_000)


def test_another_seed_draws_other_values():
    draws = [flock("burst = 5000; lifetime = [1, 2]", seed=seed).lifetime for seed in (0, 1, 2**32)]
    assert np.abs(np.corrcoef(draws) - np.eye(3)).max() < 0.05


def test_a_runaway_that_could_not_be_foreseen_stops_at_the_limit(monkeypatch):
    monkeypatch.setattr(simulation, "MAX_PARTICLES", 2000)
    text = """
        [collider.floor]; position = { y = -1 }
        [emitter.ball]; burst = 10; lifetime = 9; gravity = 200; collide = "bounce"; bounce = 1
        [emitter.shard]; parent = "ball"; on = "hit"; burst = 50; lifetime = 9
    """
    assert len(flocks(text, 0.2)["shard"].age) == 500
    with pytest.raises(RenderError, match=r"emitter\.shard .* limit of 2,000"):
        flocks(text, 3)
