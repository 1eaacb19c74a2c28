# Every target makes its own environment, so a fresh machine needs only Python 3.11+ and make.
PYTHON ?= python3
NEWEST ?= 3.14
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check $(PIP_FLAGS) --editable
PYTEST := $(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist worksteal
WHEEL := dist/firesim-*.whl

.PHONY: demo test test-quick test-wheel test-windows test-arm test-oldest test-newest wheel test-gpu lint bench bench-gpu gallery clean

demo: $(VENV)/has-core
	mkdir -p out
	$(BIN)/firesim render fire-pit -o out/fire-pit.png
	$(BIN)/firesim render fire-pit --max-bytes 4.9M -o out/fire-pit.gif
	$(BIN)/firesim timeline fire-pit --frames 4 -o out/fire-pit-timeline.png
	$(BIN)/firesim render classic -o out/classic.png -o out/classic.gif
	$(BIN)/firesim timeline classic --frames 4 -o out/classic-timeline.png
	@echo "The pictures are in out/"

test: $(VENV)/has-dev
	$(PYTEST) --durations 15

test-quick: $(VENV)/has-dev
	$(PYTEST) -m "not slow"

# These three try an installed wheel, and take minutes. The first needs micromamba.
test-windows: wheel
	PYTHON=$(BIN)/python tools/windows.sh build/windows $(WHEEL) tools/acceptance.py

# It needs Debian, with qemu-user-static and binutils-aarch64-linux-gnu.
# Compiling is slow under the emulator, so only one preset is held to kernels compiled on the spot.
test-arm: wheel
	FIRESIM_TEST_PRESETS=campfire PYTHON=$(BIN)/python tools/arm.sh build/arm $(WHEEL) \
		tools/acceptance.py wheel formats plates meshes

test-oldest: wheel
	$(PYTHON) -m venv --clear build/oldest
	build/oldest/bin/python -m pip install --quiet $$($(PYTHON) tools/floors.py) $(WHEEL)
	build/oldest/bin/python tools/acceptance.py

# The newest Python, from conda-forge, with the newest libraries that pip picks. It needs micromamba.
test-newest: wheel
	rm -rf build/newest
	micromamba create --quiet --yes --prefix "$(CURDIR)/build/newest" --channel conda-forge python=$(NEWEST) pip
	build/newest/bin/python -m pip install --quiet --no-compile "$$(echo $(WHEEL))[video,exr,svg]" psutil
	build/newest/bin/python tools/acceptance.py still formats plates meshes

test-wheel: wheel
	rm -rf build/site
	$(BIN)/python -m pip install --quiet --no-deps --target build/site $(WHEEL)
	PYTHONPATH="$(CURDIR)/build/site" $(BIN)/python tools/acceptance.py wheel

# It needs x86-64 Linux and the ld of GNU binutils. With aarch64-linux-gnu-ld it serves Arm too.
wheel: $(VENV)/has-dev
	rm -rf dist
	$(BIN)/python tools/wheel.py dist $(WHEEL_FLAGS)

# This and bench-gpu need an NVIDIA GPU, and fail without one.
test-gpu: $(VENV)/has-dev $(VENV)/has-cuda
	FIRESIM_TEST_GPU=real $(BIN)/python -m pytest tests/gpu/test_card.py

lint: $(VENV)/has-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/has-bench wheel
	$(BIN)/python -m bench

bench-gpu: $(VENV)/has-cuda
	$(BIN)/python -m bench.gpu

gallery: $(VENV)/has-core
	$(BIN)/python tools/gallery.py

clean:
	rm -rf .venv out build dist .hypothesis .*_cache
	find . -name __pycache__ -prune -exec rm -rf {} +

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/has-core: pyproject.toml | $(BIN)/python
	$(INSTALL) .
	touch $@

$(VENV)/has-dev $(VENV)/has-bench $(VENV)/has-cuda: $(VENV)/has-%: pyproject.toml | $(BIN)/python
	$(INSTALL) ".[$*$(EXTRAS)]"
	touch $@
