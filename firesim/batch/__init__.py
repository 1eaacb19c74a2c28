"""Many jobs in, their files and a manifest out, from worker processes or a Dask cluster.

    sweep | lines   the jobs, one at a time
    dispatch        plans each, cuts it into `tasks`, and keeps an executor busy with them
    local | cluster the executors; each runs `worker.execute`
    staging         a job's files wait in a hidden folder, and take their names together
    manifest        what was done, which is also what `--resume` goes by

A job is a `firesim.job` request and runs as one, so its bytes are those of a single render.
"""
