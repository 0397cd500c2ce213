PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

# PyPI's PyTorch for Linux brings gigabytes of CUDA libraries, so a machine without a GPU gets the CPU build.
TORCH_INDEX ?= https://download.pytorch.org/whl/cpu
GPU := $(shell command -v nvidia-smi)$(wildcard /dev/nvidiactl /dev/kfd)
CPU_TORCH = $(BIN)/python -m pip install --no-deps "$$(grep '^torch==' constraints.txt)+cpu"

.PHONY: setup demo test lint bench constraints

setup: $(READY)

$(READY): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit("ragtrail needs Python 3.11 or newer; set PYTHON to one." if sys.version_info < (3, 11) else 0)'
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
ifeq ($(shell uname)$(GPU),Linux)
	$(CPU_TORCH) 2>/dev/null || $(CPU_TORCH) --retries 1 --index-url $(TORCH_INDEX) \
		|| echo "Found no CPU build of PyTorch, so the larger one follows; TORCH_INDEX=URL names a mirror."
endif
	$(BIN)/python -m pip install --constraint constraints.txt --editable '.[dev,all]'
	$(BIN)/python -m compileall -q ragtrail governance pipelines agent retrieval privacy inference catalog
	touch $@

demo: $(READY)
	@PATH="$(CURDIR)/$(BIN):$$PATH" sh examples/demo.sh

test: $(READY)
	$(BIN)/ragtrail models fetch
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal -m "not language_model"

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/hadolint Dockerfile

# docs/performance.md says what these are.
PEER ?= $(if $(PEERS),$(PEERS)/bin/python benchmarks/peer.py)
LLAMAINDEX ?= $(if $(PEERS),$(PEERS)/bin/python benchmarks/peer_llamaindex.py)

bench: $(READY)
	$(BIN)/python benchmarks/speed.py "$(CORPUS)" --haystack "$(PEER)" --llamaindex "$(LLAMAINDEX)" $(OPTIONS)

# Pins what is installed now. A local version such as +cpu is dropped, so that the pin holds on every platform.
constraints:
	$(BIN)/python -m pip list --format freeze --exclude ragtrail --exclude pip | sed 's/+.*//' > constraints.txt
