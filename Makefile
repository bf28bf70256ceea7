PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable
# A test loads the exports with it. It pins an older pyewts than Tendrel needs, and loading does without that.
TOOLKIT := openpecha==2.5.0
STUBS ?= shared
DEMO := --data build/demo

# An editable install has no bytecode until Python writes it, and every process would compile it anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: help install dev demo compile test test-slow lint format bench bench-canon bench-indic bench-release snapshot axe font \
	lock protos models up down chaos machines clean

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "%-12s %s\n", $$1, $$2}' Makefile

install: .venv/.installed ## Install the command at .venv/bin/tendrel

dev: .venv/.dev ## Install it with training, and the tools for tests and checks

demo: install ## Ingest the example texts, show their parallels, and open the reader
	$(BIN)/tendrel ingest examples $(DEMO)
	$(BIN)/tendrel parallels lamp-sutra $(DEMO)
	$(BIN)/tendrel parallels ferry-verses $(DEMO)
	$(BIN)/tendrel search 有人持燈，暫入其中 --to bo --top 1 $(DEMO)
	$(BIN)/tendrel parallels dipa-sanskrit $(DEMO)
	$(BIN)/tendrel search prajñā --language sa --to pi $(DEMO)
	$(BIN)/tendrel trace 油盡燈自滅，添油焰復生 $(DEMO)
	$(BIN)/tendrel collate lamp-sutra:85-115 lamp-commentary:33-62 $(DEMO)
	@echo "The reader stays up until you press Ctrl-C."
	$(BIN)/tendrel serve --open --port 0 $(DEMO)

# Once, and not in each process of the tests.
compile: dev ## Compile the inner loops, unless they are cached
	$(BIN)/tendrel compile

# Three processes keep the cores busy, and BLAS and PyTorch threads would spin while they wait for one.
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 3 --dist loadfile --no-loadscope-reorder

test: compile ## Run the quick tests
	$(PYTEST) -m "not slow"

test-slow: compile ## Run the others: the browser, images, training, canonical works, migrations, damage and the suite's processes
	$(PYTEST) -m slow

lint: dev ## Check style, types and the imports between services
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: dev ## Format the code
	$(BIN)/ruff check --fix --select I .
	$(BIN)/ruff format .

bench: dev ## Measure speed and accuracy on the reference data; PARTS="speed planted" runs some
	$(BIN)/python -m benchmarks $(PARTS)

bench-canon: dev ## Measure both whole canons in build/canon; it resumes, and takes PARTS too
	$(BIN)/python -m benchmarks.canon $(PARTS)

bench-indic: dev ## Measure Sanskrit and Pāli; it takes PARTS too
	$(BIN)/python -m benchmarks.indic $(PARTS)

bench-release: dev ## Compare speed with the checkout of a release in RELEASE; it takes PARTS too
	$(BIN)/python -m benchmarks.versus $(RELEASE) $(PARTS)

snapshot: dev ## Keep this version's interfaces and a library that it wrote, for later versions' tests
	$(BIN)/python -m tests.release.snapshot

axe: ## Install axe-core, with which test-slow checks the reader's accessibility
	npm install --silent --no-audit --no-fund --prefix build/node axe-core@4.14.1

font: dev ## Copy the reader's Tibetan font out of its npm package
	$(BIN)/python scripts/fetch_font.py

lock: dev ## Rewrite constraints.txt and deploy/requirements after a change of dependencies
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --all-extras --no-header --no-annotate \
		pyproject.toml --output-file constraints.txt
	$(BIN)/python scripts/lock_images.py

protos: dev ## Regenerate the gRPC stubs from protos/
	$(BIN)/python -m grpc_tools.protoc -Iprotos --python_out=$(STUBS) protos/tendrel/v1/*.proto

up: dev ## Start the whole suite as local processes, with Redis and PostgreSQL
	$(BIN)/python -m deploy.local up

down: dev ## Stop it, and keep its library in build/suite
	$(BIN)/python -m deploy.local down

chaos: dev ## Kill and freeze a suite while 200 real books go in, then search beside a greedy key
	$(BIN)/python -m benchmarks.chaos

machines: dev ## Measure the suite on groups of processes with no folder in common; it takes PARTS too
	$(BIN)/python -m benchmarks.machines $(PARTS)

models: dev ## Train the bundled models' successors into build/models; see docs/models.md
	$(BIN)/python -m benchmarks.reference
	mkdir -p build/models
	$(BIN)/tendrel train phrasing build/corpus --output build/models/phrasing.safetensors
	$(BIN)/python -c 'from benchmarks.indic import folder_of; folder_of("sa"); folder_of("pi")'
	$(BIN)/tendrel train phrasing build/indic/sa build/indic/pi --language sa --max-tokens 100000 \
		--output build/models/phrasing-indic.safetensors
	$(BIN)/tendrel train vectors build/corpus/zh --language zh --epochs 3 \
		--output build/models/vectors-zh.safetensors
	$(BIN)/tendrel train vectors build/corpus/bo --language bo --epochs 3 --min-count 10 \
		--output build/models/vectors-bo.safetensors
	$(BIN)/python -m benchmarks projections training
	$(BIN)/python -m benchmarks.books
	$(BIN)/tendrel train tagger build/books/train.jsonl --validation build/books/val.jsonl \
		--start compact --epochs 9 --rate 0.002 --validate-every 3 --output build/models/tagger.safetensors

clean: ## Delete compiled loops and build outputs, but not the libraries of `up` and `bench-canon`
	rm -rf $(filter-out build/suite build/canon,$(wildcard build/*))
	find shared services -name __pycache__ -prune -exec rm -r {} +

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	touch $@

.venv/.dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[dev,train]'
	$(BIN)/python -m pip install --quiet --no-deps $(TOOLKIT)
	touch .venv/.installed $@
