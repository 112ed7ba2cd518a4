PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint validate-deploy

demo: .venv/.installed
	$(BIN)/jre mine examples/invented.xml -o out/demo --rebuild
	@$(BIN)/python examples/show_relations.py out/demo

test: .venv/.installed-dev
	$(BIN)/pytest -n auto --maxprocesses 4 --dist worksteal

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

validate-deploy: .venv/.installed-dev
	PATH="$(CURDIR)/$(BIN):$$PATH" deploy/validate

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "jre needs Python 3.11 or later: set PYTHON")'
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet -e .
	@touch $@

.venv/.installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet -e '.[dev]'
	@touch $@ .venv/.installed
