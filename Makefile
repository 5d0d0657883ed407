PYTHON ?= python3
BIN = .venv/bin

.PHONY: demo test lint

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

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@
