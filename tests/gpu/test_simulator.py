"""Under numba-cuda's simulator, every kernel runs, and the results are the CPU's."""

import os
import pickle
import subprocess
import sys

from gpu import trials

from firesim.backend.threads import Pool


def test_the_scenes_match_the_cpu_and_run_every_kernel(tmp_path):
    """The simulator is chosen before numba is imported, so it needs a process of its own."""
    file = tmp_path / "outcomes"
    environment = {"NUMBA_ENABLE_CUDASIM": "1", "PYTHONPATH": os.pathsep.join(sys.path)}
    command = [sys.executable, "-m", "gpu.simulator", "gpu.trials", file, *trials.SCENES]
    subprocess.run(command, env=os.environ | environment, check=True)
    outcomes, kernels = pickle.loads(file.read_bytes())
    for scene in trials.SCENES:
        found = outcomes[scene]
        trials.assert_matches(found, trials.outcome(scene, Pool(1), passes="mask" in found))
    assert kernels == set(trials.device_kernels())
