PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test lint generated benchmarks

demo: $(VENV)/.installed
	$(BIN)/leakcheck audit examples/authors/leaky.csv --target age --group author --time date \
		--html report.html || test $$? -eq 1

test: $(VENV)/.developing
	$(BIN)/pytest -q -n auto --dist worksteal

lint: $(VENV)/.developing
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# The example data, the sample reports and the rule catalogue.
generated: $(VENV)/.developing
	$(BIN)/python -m examples.generate
	$(BIN)/python -m examples.search.make
	$(BIN)/leakcheck rules --write rules
	$(BIN)/python -m examples.browser

benchmarks: $(VENV)/.developing
	$(BIN)/python -m pip install --quiet --editable '.[benchmarks]'
	for name in audit texts splitters 'verify time' hook guard links logs shapes beyond_memory cluster; do \
		$(BIN)/python -m benchmarks.$$name || exit; done

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(VENV)/.developing: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@
