PYTHON ?= python3
BIN = .venv/bin
BENCH ?= .venv-bench

.PHONY: demo test lint bench

# The example has two faults, so check exits 1.
demo: .venv/installed
	$(BIN)/entails check examples/answer.md --source examples/source.md || [ $$? -eq 1 ]

test: .venv/installed-dev
	$(BIN)/pytest

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy

# All three are optional: make bench DATA=folder PARTS="answers pairs" SCALE=0.5
bench: $(BENCH)/installed
	@PYTHONPATH=src:benchmarks:scripts $(BENCH)/bin/python -m speed $(PARTS) \
		$(if $(DATA),--data "$(DATA)") $(if $(SCALE),--scale $(SCALE))

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@

# The peers and the integrations pin many packages, so they have an environment of their own.
$(BENCH)/installed: pyproject.toml
	$(PYTHON) -m venv $(BENCH)
	$(BENCH)/bin/pip install --quiet --editable ".[bench]"
	touch $@
