"""Under numba-cuda's simulator, every kernel runs, and the results are the CPU's."""

import os
import pickle
import subprocess
import sys

import pytest
from gpu import trials

from firesim.backend.threads import Pool


@pytest.fixture(scope="module")
def simulated(tmp_path_factory):
    """The simulator is chosen before numba is imported, so it needs a process of its own."""
    pytest.importorskip("numba_cuda")
    file = tmp_path_factory.mktemp("simulator") / "outcomes"
    environment = {"NUMBA_ENABLE_CUDASIM": "1", "PYTHONPATH": os.pathsep.join(sys.path)}
    command = [sys.executable, "-m", "gpu.simulator", "gpu.trials", file, *trials.SCENES]
    subprocess.run(command, env=os.environ | environment, check=True)
    return pickle.loads(file.read_bytes())


@pytest.mark.parametrize("scene", trials.SCENES)
def test_a_scene_matches_the_cpu(simulated, scene):
    found = simulated[0][scene]
    trials.assert_matches(found, trials.outcome(scene, Pool(1), passes="mask" in found))


def test_the_scenes_run_every_kernel(simulated):
    assert simulated[1] == set(trials.device_kernels())
