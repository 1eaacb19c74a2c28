"""Runs many jobs on worker processes or a Dask cluster, and records them in a manifest.

    sweep | lines    make the jobs, one at a time
    dispatch         plans each, cuts it into `tasks`, and keeps an executor busy with them
    claims           keeps each job's files off those that other jobs write or read
    local | cluster  are the executors; each runs `worker.execute`
    assignment       keeps a job's files in a hidden folder until all are whole
    manifest         records what was done, which is also what `--resume` goes by

A job is a `firesim.job` request and runs as one, so its bytes are those of a single render.
"""
