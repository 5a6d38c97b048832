PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: run test lint experiments bench clean

run: $(VENV)/.has-base
	$(BIN)/polyfit run configs/overfit.yaml

test: $(VENV)/.has-test
	$(BIN)/pytest -q -n auto

lint: $(VENV)/.has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

experiments: $(VENV)/.has-base
	set -e; for spec in configs/*.yaml; do $(BIN)/polyfit run $$spec; done

bench: $(VENV)/.has-bench
	$(BIN)/python -m compileall -q polyfit_cli
	$(BIN)/python -m benchmarks $(ONLY)

clean:
	rm -rf $(VENV) build dist

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.has-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q -e ".$(if $(filter base,$*),,[$*])"
	touch $@
