#!/usr/bin/env bash
# Installs a wheel in Debian's Python for Arm, and runs that under QEMU with the other arguments.
# Usage: tools/arm.sh FOLDER WHEEL ARGUMENT...    FOLDER keeps that Python for next time.
set -euo pipefail
mkdir -p "$1"
home=$(realpath "$1") wheel=$2
shift 2

for program in apt-get qemu-aarch64-static; do
    command -v "$program" >/dev/null || { echo "This needs $program on the PATH." >&2; exit 1; }
done

# apt works here with lists of its own, and only downloads. The system is left as it is.
if [[ ! -e $home/root/usr/bin/python3 ]]; then
    mkdir -p "$home/lists/partial" "$home/cache/archives/partial"
    touch "$home/status"
    apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o APT::Sandbox::User=
        -o Dir::State::lists="$home/lists" -o Dir::State::status="$home/status"
        -o Dir::Cache="$home/cache" -o Debug::NoLocking=true)
    "${apt[@]}" update
    "${apt[@]}" install --download-only --no-install-recommends python3 libstdc++6
    for package in "$home"/cache/archives/*.deb; do dpkg --extract "$package" "$home/root"; done
fi

# Python takes this script for itself, so the processes that it starts are emulated too.
cat >"$home/python" <<SCRIPT
#!/bin/sh
exec qemu-aarch64-static -L "$home/root" -0 "\$0" "$home/root/usr/bin/python3" "\$@"
SCRIPT
chmod +x "$home/python"

rm -rf "$home/site"
version=$(readlink "$home/root/usr/bin/python3")
"${PYTHON:-python3}" -m pip install --quiet --disable-pip-version-check --no-compile \
    --platform manylinux_2_28_aarch64 --platform manylinux_2_27_aarch64 \
    --platform manylinux2014_aarch64 --python-version "${version#python}" \
    --only-binary :all: --target "$home/site" "${wheel}[video,exr,svg]" psutil

unset PYTHONDONTWRITEBYTECODE
PYTHONHOME=$home/root/usr PYTHONPATH=$home/site "$home/python" -P "$@"
