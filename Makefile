PYTHON ?= python3
BIN := .venv/bin
# Two processes, since each may hold a few gigabytes. More BLAS threads would only compete for the cores.
PYTEST := OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadgroup
INSTALLED := .venv/.installed
# CUDA is several gigabytes, so only machines with NVIDIA's driver get it.
EXTRAS ?= dev,serve,faces,cluster,hub$(if $(shell command -v nvidia-smi),$(comma)gpu)
comma := ,

# Set these on the command line. They reach the shell as variables, so paths may hold spaces and quotes.
PATHS := DATA BACKBONES STORE OUT
$(foreach name,$(PATHS) ARGS,$(eval $(name) :=))
$(foreach name,$(PATHS),$(eval export COCKTAIL_MAKE_$(name) = $$(value $(name))))
option = $(if $(value $(1)),$(2) "$$COCKTAIL_MAKE_$(1)")
store := $(call option,STORE,--store)
backbones := $(call option,BACKBONES,--backbones)
need_data = $(if $(value DATA),,echo 'DATA is required: make $@ DATA=path/to/images' >&2; exit 2)

.PHONY: help install demo label fit features heads compare export serve test test-all test-weights bench bench-all bench-gpu lint docs lock

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "  make %-13s %s\n", $$1, $$2}' Makefile
	@echo 'Variables: DATA, BACKBONES, STORE, OUT, and ARGS for any other option.'

install: $(INSTALLED) ## Create .venv with the locked dependencies

$(INSTALLED): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(None if (3, 11) <= sys.version_info < (3, 15) else "cocktail needs Python 3.11 to 3.14. Pass PYTHON=python3.12, say.")'
	@echo 'Installing into .venv. The first time takes a few minutes.' >&2
	@$(PYTHON) -m venv .venv
	@$(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt -e '.[$(EXTRAS)]' >&2
	@touch $@

demo: $(INSTALLED) ## Run the whole pipeline on handwritten digits, in demo/
	$(BIN)/python examples/digits.py demo
	$(BIN)/cocktail fit demo/digits --backbones efficientnet-b0,resnet18 --store demo/features --out demo/model
	$(BIN)/cocktail predict demo/model demo/new

label: $(INSTALLED) ## Label the images in DATA on a local page, or review their labels
	@$(need_data)
	@$(BIN)/cocktail label $(call option,DATA) $(backbones) $(store) $(ARGS)

fit: $(INSTALLED) ## Train on the images in DATA, and export the model to OUT (default model/)
	@$(need_data)
	@$(BIN)/cocktail fit $(call option,DATA) $(backbones) $(store) $(call option,OUT,--out) $(ARGS)

features: $(INSTALLED) ## Extract and cache the features of the images in DATA
	@$(need_data)
	@$(BIN)/cocktail features $(call option,DATA) $(backbones) $(store) $(ARGS)

heads: $(INSTALLED) ## Search combinations of the cached backbones, and heads for them
	@$(BIN)/cocktail heads $(backbones) $(store) $(ARGS)

compare: $(INSTALLED) ## Show the ranked table, and write the HTML report
	@$(BIN)/cocktail compare $(store) $(ARGS)

export: $(INSTALLED) ## Export the winner as a fused model to OUT (default model/)
	@$(BIN)/cocktail export $(call option,OUT,--out) $(backbones) $(store) $(ARGS)

serve: $(INSTALLED) ## Serve the model in OUT (default model/) on 127.0.0.1
	@$(BIN)/cocktail serve $(or $(call option,OUT),model) $(ARGS)

test: $(INSTALLED) ## Run the quick tests
	$(PYTEST) -m 'not slow and not download' $(ARGS)

test-all: test ## Run the slow tests too
	$(PYTEST) -m 'slow and not download' $(ARGS)

test-weights: $(INSTALLED) ## Download the keras.applications weights and the large transformers, and check them
	$(BIN)/pytest -m download $(ARGS)

bench: $(INSTALLED) ## Benchmark every command and the Python API on DATA against comparable tools
	@$(need_data)
	@$(BIN)/python -m benchmarks.commands $(call option,DATA) $(ARGS)

bench-all: $(INSTALLED) ## Reproduce the tables of docs/performance.md from the data sets in DATA
	@$(need_data)
	@$(BIN)/python -m benchmarks $(call option,DATA) $(ARGS)

bench-gpu: $(INSTALLED) ## Check a GPU's features of DATA against the CPU's, and time them
	$(BIN)/python -m benchmarks.gpu $(call option,DATA) $(ARGS)

lint: $(INSTALLED) ## Run ruff, mypy and import-linter
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo

docs: $(INSTALLED) ## Regenerate the references in docs/commands.md and docs/python.md
	$(BIN)/python -m docs.generate_reference

# h5py is left to TensorFlow, whose wheel for each Python asks for another version of it.
lock: ## Rewrite constraints.txt from pyproject.toml, and check it on each platform (needs uv)
	uv pip compile pyproject.toml --quiet --all-extras --universal --python-version 3.11 --no-annotate \
		--no-emit-package h5py --custom-compile-command 'make lock' -o constraints.txt $(ARGS)
	for python in 3.11 3.12 3.13 3.14; do for platform in x86_64-manylinux_2_28 aarch64-apple-darwin; do \
		MACOSX_DEPLOYMENT_TARGET=14.0 uv pip compile pyproject.toml --quiet --all-extras -c constraints.txt \
			--only-binary :all: --python-version $$python --python-platform $$platform > /dev/null || exit; \
	done; done
