PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test lint calibration bench docs

demo: $(VENV)/.has-plot
	$(BIN)/cvcompare splits sample_data/reversal/a.csv sample_data/reversal/b.csv
	@echo
	$(BIN)/cvcompare rows sample_data/losses/old.csv sample_data/losses/new.csv \
		--public-ids sample_data/losses/public_ids.txt

test: $(VENV)/.has-dev
	$(BIN)/pytest -q

lint: $(VENV)/.has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

calibration: $(VENV)/.has-dev
	$(BIN)/python -m tests.calibration

bench: $(VENV)/.has-bench
	$(BIN)/python -m tests.bench $(JOBS)

# Rewrites the API's keywords, the references of flags and API, the output shown in the docs, the golden files and the README's picture.
docs: $(VENV)/.has-dev
	$(BIN)/python -m tests.keywords
	$(BIN)/python -m tests.reference
	$(BIN)/python -m tests.examples

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[plot,$*]"
	$(BIN)/python -m compileall -q cvcompare
	touch $@
