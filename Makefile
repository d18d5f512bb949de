PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
INSTALL ?= $(BIN)/pip install
SAMPLE := fairseq_egd/sample

.PHONY: demo test dev lint peers

demo: .venv/.base
	$(BIN)/egd train --kb $(SAMPLE)/kb.jsonl --text $(SAMPLE)/texts.txt --recipe quick --from-scratch --out demo/model.pt
	$(BIN)/python examples/sample/show.py demo/model.pt $(SAMPLE)/held_out.jsonl

test: .venv/.base
	OMP_NUM_THREADS=1 OMP_WAIT_POLICY=passive $(BIN)/pytest --numprocesses 2 --dist loadgroup --no-loadscope-reorder

dev: .venv/.dev

peers: .venv/.dev
	$(INSTALL) --quiet --force-reinstall $(FAIRSEQ)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# The tested torch goes in first, so that pip does not choose another. TORCH= picks a build of your own.
TORCH ?= torch==2.16.0

FAIRSEQ := --no-build-isolation --no-cache-dir --no-deps fairseq-fixed==0.12.3.1

# READTHEDOCS is fairseq's switch for leaving out its compiled parts, which take minutes and which we never call.
.venv/.base: pyproject.toml $(wildcard startup/*.py startup/*.pth)
	$(PYTHON) -m venv .venv
	$(INSTALL) --quiet $(TORCH) cython numpy setuptools
	READTHEDOCS=1 $(INSTALL) --quiet $(FAIRSEQ)
	$(INSTALL) --quiet --editable ".[test]"
	touch $@

.venv/.dev: .venv/.base
	$(INSTALL) --quiet --editable ".[dev]"
	bash .ci/spacy-model $(BIN)/python
	touch $@
