"""Runs many jobs on worker processes or a Dask cluster, and records them in a manifest.

    sweep | lines    make the jobs, one at a time
    dispatch         plans each, cuts it into `tasks`, and hides its files until all are whole
    claims           keeps each job's files off those that other jobs write or read
    local | cluster  are the executors; each runs `worker.execute`
    manifest         records what was done, which is also what `--resume` goes by

A job is a `firesim.job` request and runs as one, so its bytes are those of a single render.
"""
