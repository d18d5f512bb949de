PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
SAMPLE := fairseq_egd/sample

.PHONY: demo test dev lint

demo: .venv/.base
	$(BIN)/egd train --kb $(SAMPLE)/kb.jsonl --text $(SAMPLE)/texts.txt --recipe quick --from-scratch --out demo/model.pt
	$(BIN)/python examples/sample/show.py demo/model.pt $(SAMPLE)/held_out.jsonl

test: .venv/.base
	OMP_NUM_THREADS=1 OMP_WAIT_POLICY=passive $(BIN)/pytest --numprocesses 2 --dist loadgroup --no-loadscope-reorder

dev: .venv/.dev

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# The tested torch goes in first, so that pip does not choose another. TORCH= picks a build of your own.
TORCH ?= torch==2.16.0

# fairseq is compiled. Left to itself, pip would fetch torch again for that, and optimise code that we never call.
.venv/.base: pyproject.toml $(wildcard startup/*.py startup/*.pth)
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet $(TORCH) cython numpy setuptools
	CXXFLAGS="-O0 -g0" $(BIN)/pip install --quiet --no-build-isolation --no-deps fairseq-fixed==0.12.3.1
	$(BIN)/pip install --quiet --editable ".[test]"
	touch $@

.venv/.dev: .venv/.base
	$(BIN)/pip install --quiet --editable ".[dev]"
	bash .ci/spacy-model $(BIN)/python
	touch $@
