PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: run test lint experiments bench docs install-check clean

run: $(VENV)/.has-base
	$(BIN)/polyfit run configs/overfit.yaml

test: $(VENV)/.has-test
	$(BIN)/pytest -q -rs -n auto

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
	$(if $(ONLY),,$(BIN)/python -m benchmarks.accuracy)

docs: $(VENV)/.has-base
	$(BIN)/python -m docs.tables
	$(BIN)/python -m docs.images

# A wheel, and then a git URL, each into an empty venv outside the checkout.
install-check: | $(BIN)/pip
	set -e; away=$$(mktemp -d); trap 'rm -rf "$$away"' EXIT; \
	$(BIN)/pip wheel -q --no-deps --wheel-dir "$$away" .; \
	for source in "$$away"/*.whl $(if $(wildcard .git),"git+file://$(CURDIR)"); do \
		$(PYTHON) -m venv --clear "$$away/venv"; "$$away/venv/bin/pip" install -q "$$source"; \
		(cd "$$away"; rm -rf configs; venv/bin/polyfit init; venv/bin/polyfit run configs/overfit.yaml); \
	done

clean:
	rm -rf $(VENV) build dist

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.has-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q -e ".$(if $(filter base,$*),,[$*])"
	touch $@
