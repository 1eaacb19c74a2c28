#!/usr/bin/env bash
# Installs a wheel in a Windows Python under Wine, and runs that Python with the other arguments.
# Usage: tools/windows.sh FOLDER WHEEL ARGUMENT...    FOLDER keeps Wine and Python for next time.
set -euo pipefail
mkdir -p "$1"
home=$(realpath "$1") wheel=$2
shift 2
version=3.13 # before it, Dask waits for a coarse clock that Wine does not have

if ! command -v wine >/dev/null && ((EUID == 0)) && command -v apt-get >/dev/null; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends wine wine64
fi
for program in wine micromamba; do
    command -v "$program" >/dev/null || { echo "This needs $program on the PATH." >&2; exit 1; }
done

if [[ ! -e $home/python/python.exe ]]; then
    micromamba create --quiet --yes --prefix "$home/python" --platform win-64 \
        --channel conda-forge "python=$version"
    rm "$home/python/DLLs/_wmi.pyd" # Wine 8 cannot answer its queries, and Python can do without
fi

# pip reads markers as on Linux, so what only Windows needs is named here.
# The svg extra is left out, since Wine 8 lacks bcryptprimitives.dll.
rm -rf "$home/site"
"${PYTHON:-python3}" -m pip install --quiet --disable-pip-version-check --no-compile \
    --platform win_amd64 --python-version $version --only-binary :all: --target "$home/site" \
    "${wheel}[video,exr,cluster]" colorama psutil

export WINEPREFIX=$home/wine WINEDEBUG=-all
export WINEDLLOVERRIDES="mscoree,mshtml=;ucrtbase=n,b" # Wine's C library lacks what numpy needs
export WINEPATH="Z:$home/python;Z:$home/python/Library/bin" PYTHONPATH="Z:$home/site"
unset PYTHONDONTWRITEBYTECODE XDG_CACHE_HOME XDG_STATE_HOME
trap 'wineserver -k || true' EXIT # ends whatever is left in this prefix
wine "$home/python/python.exe" -P "$@" </dev/null 2>&1 | cat # Wine's Python needs real handles
