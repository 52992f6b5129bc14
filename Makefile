# `make demo` and `make test` set everything up in .venv.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test lint setup

demo: setup
	$(BIN)/sparse-robot train relocate --minutes 8 --out runs/demo $(ARGS)

test: setup
	$(BIN)/pytest -n 2 $(ARGS)

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

setup: $(VENV)/installed

# NumPy goes first: where PyBullet has no wheel, it must find NumPy when it compiles.
$(VENV)/installed: setup.py constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet -c constraints.txt numpy setuptools wheel
	$(BIN)/pip install --quiet -c constraints.txt --no-build-isolation pybullet
	$(BIN)/pip install --quiet -c constraints.txt -e '.[all,dev]'
	touch $@
