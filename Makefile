# Each target makes the virtual environment that it needs, and remakes it when the requirements change.

PYTHON ?= python3
CUDA ?= 12
PORT ?= 8000

SITE := .venv-site
DEV := .venv
GPU := .venv-cuda$(CUDA)
BENCH := .venv-bench
CONFORMANCE := .venv-conformance
SPHINX_ARGS := -c . -d build/doctrees -j auto docs build/html

.PHONY: html serve test doctest lint legends test-gpu bench conformance clean

html: $(SITE)/.ready
	$(SITE)/bin/sphinx-build --fail-on-warning $(SPHINX_ARGS)

serve: $(SITE)/.ready
	$(SITE)/bin/sphinx-autobuild --port $(PORT) --watch scatter_ref --re-ignore __pycache__ $(SPHINX_ARGS)

test: $(DEV)/.ready
	$(DEV)/bin/python -m pytest -n auto -ra $(ARGS)

doctest: $(DEV)/.ready
	$(DEV)/bin/python -m pytest tests/site/test_doctests.py $(ARGS)

lint: $(DEV)/.ready
	$(DEV)/bin/ruff check .
	$(DEV)/bin/ruff format --check .
	$(DEV)/bin/mypy

legends: $(SITE)/.ready
	$(SITE)/bin/scatter-ref legends $(ARGS)

test-gpu: $(GPU)/.ready
	$(GPU)/bin/python -m pytest tests/backends --device=gpu $(ARGS)

bench: $(BENCH)/.ready
	$(BENCH)/bin/python -m benchmarks $(ARGS)
	$(BENCH)/bin/python -m benchmarks.figures
	$(BENCH)/bin/python -m benchmarks.site

conformance: $(CONFORMANCE)/.ready
	$(CONFORMANCE)/bin/python -m conformance $(ARGS)

clean:
	rm -rf build

$(SITE)/.ready: INSTALL = -e '.[site]'
$(DEV)/.ready: INSTALL = -e '.[test]'
$(GPU)/.ready: INSTALL = -e '.[cuda$(CUDA)]' pytest hypothesis
$(BENCH)/.ready: INSTALL = -e '.[site]' -r benchmarks/requirements.txt
$(BENCH)/.ready: benchmarks/requirements.txt
$(CONFORMANCE)/.ready: INSTALL = -e . -r conformance/requirements.txt
$(CONFORMANCE)/.ready: conformance/requirements.txt

$(addsuffix /.ready,$(SITE) $(DEV) $(GPU) $(BENCH) $(CONFORMANCE)): pyproject.toml
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet --disable-pip-version-check $(INSTALL)
	touch $@
