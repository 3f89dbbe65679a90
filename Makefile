PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
READY := $(VENV)/ready
CORPORA ?= corpora/public

.PHONY: demo test lint corpus bench bench-accuracy bench-speed bench-server bench-scale
.PHONY: bench-ageing bench-unlabelled bench-habits bench-sweep bench-site bench-review
.PHONY: floor fuzz picture

demo: $(READY)
	@home=$$(mktemp -d) && trap 'rm -rf "$$home"' EXIT && export SPAMSCORE_HOME="$$home" && \
	run() { printf '\n$$ spamscore %s\n' "$$*"; $(BIN)/spamscore "$$@"; } && \
	run train corpora/sample && run classify corpora/unseen && run explain corpora/unseen/spam.eml

test: $(READY)
	$(BIN)/pytest -q -n 2

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

$(READY): pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

corpus: $(READY)
	$(BIN)/python -m bench.fetch_corpus

floor: corpus
	$(BIN)/python -m bench.floor

# Benchmarks time an installed copy, as users run it.
INSTALLED := build/installed
.PHONY: $(INSTALLED)
$(INSTALLED): $(READY)
	test -d $@ || $(PYTHON) -m venv $@
	$@/bin/pip install --quiet .
	$@/bin/pip install --quiet --no-deps --force-reinstall .

MEASURE = $(CORPORA) --command $(INSTALLED)/bin/spamscore

bench: bench-accuracy bench-speed

bench-accuracy: $(INSTALLED)
	$(BIN)/python -m bench.accuracy $(MEASURE)
	$(BIN)/python -m bench.robustness $(MEASURE)

bench-speed: $(INSTALLED)
	$(BIN)/python -m bench.speed $(MEASURE)

bench-server bench-scale bench-ageing bench-unlabelled bench-habits bench-site: bench-%: $(INSTALLED)
	$(BIN)/python -m bench.$* $(MEASURE)

bench-sweep: $(INSTALLED)
	$(BIN)/python -m bench.imap $(MEASURE) --program spamscore
	$(BIN)/python -m bench.full_inbox $(MEASURE) --program spamscore
	$(BIN)/python -m bench.habits $(MEASURE) --sweep

# It answers through the library, and times nothing.
bench-review: $(READY)
	$(BIN)/python -m bench.review $(CORPORA) --program spamscore

FUZZ_SECONDS ?= 600
fuzz: $(READY)
	$(BIN)/pip install --quiet atheris
	$(BIN)/python -m bench.fuzz -max_total_time=$(FUZZ_SECONDS)

picture: $(READY)
	$(BIN)/python -m bench.picture docs/balance.svg
