PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
LOWEST := .venv-lowest
ISOLATED = $(BIN)/python -m tests.rig.isolated
WITH_GROK = GROK_BIN="$$($(BIN)/python -m tests.rig.install .grok-release)" && export GROK_BIN &&

.PHONY: run demo test lint lowest interop soak monkey compare bench screenshots

run: $(VENV)/.installed
	$(BIN)/grokview $(ARGS)

demo: $(VENV)/.installed
	$(BIN)/grokview --demo

# Many tests wait for a screen or the disk, so two run on each core.
test: $(VENV)/.installed-dev
	$(BIN)/pytest -n $$((2 * $$(getconf _NPROCESSORS_ONLN))) --maxprocesses 12 --dist worksteal $(ARGS)

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The tests, with each dependency at its lower bound. Snapshots depend on the versions.
lowest: $(LOWEST)/.installed
	$(LOWEST)/bin/pytest -n auto --ignore tests/screens/test_snapshots.py $(ARGS)

# These tests mostly wait for grok, so more of them than cores can run at once.
interop: $(VENV)/.installed-dev
	$(WITH_GROK) $(ISOLATED) $(BIN)/pytest -n 4 -m interop tests/interop $(ARGS)

# Random sessions against the truth. One seed, told step by step: make soak ARGS='1003 -v'
soak: $(VENV)/.installed-dev $(if $(ARGS),,monkey)
	$(WITH_GROK) $(ISOLATED) $(BIN)/python -m tests.soak $(ARGS)

# Random keys, clicks and sizes on every screen. Other seeds: make monkey SEEDS=100-120
monkey: $(VENV)/.installed-dev
	$(BIN)/pytest -n auto -m long tests/screens/test_monkey.py $(ARGS)

# grokview's rewind and fork against grok's own. One recording: make compare ARGS=pruned
compare: $(VENV)/.installed-dev
	$(WITH_GROK) $(ISOLATED) $(BIN)/python -m bench.time_travel $(ARGS)

# Bytecode is compiled first, as installing a wheel would do.
bench: $(VENV)/.installed-dev
	$(BIN)/pip install --quiet 'fast-resume==2.14.*'
	$(BIN)/python -m compileall -q grokview
	$(WITH_GROK) $(ISOLATED) $(BIN)/python -m bench $(ARGS)

screenshots: $(VENV)/.installed-dev
	$(BIN)/python -m screenshots.take

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@ $(VENV)/.installed

$(LOWEST)/.installed: pyproject.toml tests/lowest.py
	$(PYTHON) -m venv --clear $(LOWEST)
	$(LOWEST)/bin/python tests/lowest.py > $(LOWEST)/constraints.txt
	$(LOWEST)/bin/pip install --quiet --constraint $(LOWEST)/constraints.txt --editable '.[test]'
	touch $@
