PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test

run: .venv/.installed-run
	$(BIN)/gougu index gougu/sample --store .gougu
	$(BIN)/gougu serve --store .gougu --local-writes $(SERVE)

test: .venv/.installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.installed-run: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[docx]'
	touch $@

.venv/.installed-test: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[test]'
	touch $@
