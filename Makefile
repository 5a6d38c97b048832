PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
LESSONS ?= overfit sample-size noise lambda bias-variance solvers textbook-stopping step-size

.PHONY: run test test-no-links lint experiments lab bench docs install-check clean

run: $(VENV)/.has-base
	$(BIN)/polyfit run configs/overfit.yaml

test: $(VENV)/.has-test
	$(BIN)/pytest -q -rs -n auto

# The commands again, with links refused as on Windows.
test-no-links: $(VENV)/.has-test
	POLYFIT_NO_LINKS=1 $(BIN)/pytest -q -n auto tests/cli

lint: $(VENV)/.has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

experiments: $(VENV)/.has-base
	tests/lessons.sh $(BIN)/polyfit

lab: $(VENV)/.has-base
	set -e; out=results/lab-$$(date +%Y-%m-%d_%H-%M-%S); \
	for name in $(LESSONS); do $(BIN)/polyfit run configs/$$name.yaml --out $$out; done; \
	$(BIN)/polyfit report $$(for name in $(LESSONS); do echo $$out/*_$$name; done) -o $$out/report.html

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
		(cd "$$away"; rm -rf configs; venv/bin/polyfit init; venv/bin/polyfit run configs/overfit.yaml; \
		 venv/bin/polyfit fit configs/calibration.csv; venv/bin/polyfit explore); \
	done

clean:
	rm -rf $(VENV) build dist

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.has-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q -e ".$(if $(filter base,$*),,[$*])"
	touch $@
