# `make demo` and `make test` set up everything that they need.
PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
export PATH := $(BIN):$(PATH)
# The tests start hundreds of Python processes, and each would compile what it imports anew.
unexport PYTHONDONTWRITEBYTECODE
# Ninja and gcc would look for a share of `make -j`'s jobs, and warn.
unexport MAKEFLAGS

RUN_PACKAGES := gcc libc6-dev libegl1 libegl-mesa0 libgl1-mesa-dri
TEST_PACKAGES := $(RUN_PACKAGES) check pkg-config
LINT_PACKAGES := $(TEST_PACKAGES) clang clang-format clang-tidy libomp-dev
C_FILES = $(shell find csrc tests/c benchmarks -name '*.[ch]')
DIGEST_TESTS := $(addprefix tests/python/,test_model_version.py expressions/test_same_bits.py \
	wildlife/test_same_bits.py engine/test_genomes.py::test_the_digest_is_pinned)
# full, small or kept; see `python -m scripts.manual --help`
NOTEBOOKS ?= full
# These compile or start another model, drive a browser or kill worker after worker.
SLOW_TESTS := $(addprefix tests/python/,project/test_baselines.py project/test_slim.py \
	viewer/test_jupyterlab.py sweeps/test_engines.py)
# By default OpenMP's threads spin for so long that a busy machine takes ten times as long.
CTEST := GOMP_SPINCOUNT=8000 ctest --output-on-failure --test-dir
CONFIGURE = cmake -S . -G Ninja --log-level=WARNING -DPython_EXECUTABLE=$(BIN)/python
# uv is several times faster, but only pip follows a site's pip.conf.
INSTALL = $(BIN)/uv pip install --python $(BIN)/python -C wheel.cmake=false -e '$(1)' || \
	{ $(BIN)/pip install --quiet --upgrade pip && \
	$(BIN)/pip install --quiet --no-compile -C wheel.cmake=false -e '$(1)'; }

.PHONY: demo jupyter test test-c test-python test-slow test-notebooks test-lowest test-newest library c-suite
.PHONY: lint lint-python lint-c sanitize clang aarch64 wheel test-git-install docs format benchmarks slim clean
.PHONY: run-packages test-packages lint-packages

demo: library
	ecosim demo --out demo --force
	@echo "To use ecosim in this terminal, type '. $(VENV)/bin/activate'. Then follow docs/tutorial.md."

# It serves the whole repository, so that the notebooks' links to the manual work.
# Root needs JUPYTER_OPTIONS=--allow-root.
jupyter: library
	@$(call INSTALL,.[notebook])
	jupyter lab --LabApp.default_url=/lab/tree/notebooks $(JUPYTER_OPTIONS)

test: test-c test-python

test-c: c-suite
	cmake --build build/release
	$(CTEST) build/release

# One process more than there are cores, since many tests wait for processes of their own.
test-python: library $(VENV)/.ready
	pytest --numprocesses $$(($$(nproc) + 1)) --maxprocesses 4 --dist loadfile --no-loadscope-reorder \
		$(addprefix --ignore=,$(SLOW_TESTS))

test-slow: library $(VENV)/.ready
	pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(SLOW_TESTS)

docs: library $(VENV)/.ready
	python -m scripts.manual --notebooks $(NOTEBOOKS)
	@echo "The manual is in build/site/index.html"

test-notebooks: library $(VENV)/.ready
	python -m scripts.manual --notebooks small

# The tests that other versions break, at the lowest declared versions and on conda-forge's newest Python.
test-lowest test-newest: library $(VENV)/.ready
	scripts/other-versions $(@:test-%=%)

# Leaves the library beside the Python sources, where the editable install finds it.
library: run-packages $(VENV)/.can-build
	$(CONFIGURE) -B build/release
	cmake --build build/release --target ecosim
	cmake --install build/release --prefix .

# Adds the C suite to the library's build folder.
c-suite: test-packages library
	$(CONFIGURE) -B build/release -DECOSIM_TESTS=ON

lint: lint-python lint-c

lint-python: $(VENV)/.ready
	ruff check .
	ruff format --check .
	mypy
	lint-imports

lint-c: lint-packages c-suite $(VENV)/.ready
	clang-format --dry-run --Werror $(C_FILES)
	python -m scripts.c_circles
	printf '%s\n' $(filter %.c,$(C_FILES)) | xargs -P "$$(nproc)" -n 4 \
		clang-tidy --quiet -p build/release --extra-arg=-Wno-ignored-optimization-argument \
		--extra-arg=-Wno-bitwise-instead-of-logical

sanitize: test-packages $(VENV)/.ready
	$(CONFIGURE) -B build/sanitize -DECOSIM_TESTS=ON -DECOSIM_SANITIZE=ON -DCMAKE_BUILD_TYPE=RelWithDebInfo
	cmake --build build/sanitize
	$(CTEST) build/sanitize
	scripts/sanitize-python

# The pinned digests, from the other compiler and with options that the build must undo.
clang: lint-packages $(VENV)/.ready
	$(CONFIGURE) -B build/clang -DCMAKE_C_COMPILER=clang \
		-DCMAKE_C_FLAGS='-Ofast -ffast-math -ffp-contract=fast -march=native'
	cmake --build build/clang
	cmake --install build/clang --prefix build/clang/installed
	ECOSIM_LIBRARY=build/clang/installed/ecosim pytest $(DIGEST_TESTS)

# The pinned digests, on an emulated ARM processor.
aarch64: $(VENV)/.ready
	@scripts/system-packages $(PYTHON) gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user
	scripts/emulate-aarch64 -k 'pinned or model_version' $(DIGEST_TESTS)

# Builds the sdist, then the wheel from that, and tries the wheel in an empty environment.
wheel: run-packages $(VENV)/.ready
	scripts/portable-wheel
	scripts/check-install $(PYTHON) dist/*.whl

# Likewise from the last commit, as a user installs from a repository.
test-git-install: run-packages $(VENV)/.ready
	scripts/check-install $(PYTHON) git+file://$(CURDIR)

format: lint-packages $(VENV)/.ready
	ruff format .
	ruff check --fix .
	clang-format -i $(C_FILES)

benchmarks: library
	@$(call INSTALL,.[benchmarks])
	python -m benchmarks

# SLiM is a peer of the wildlife model. Its test and its benchmark are left out where it is missing.
slim:
	test -x build/slim/bin/slim || \
		micromamba create --quiet --yes --prefix $(abspath build/slim) --override-channels --channel conda-forge 'slim=5'

clean:
	rm -rf build ecosim/libecosim.so ecosim/*.h

# One after another, since apt runs only once at a time.
run-packages:
	@scripts/system-packages $(PYTHON) $(RUN_PACKAGES)

test-packages: run-packages
	@scripts/system-packages $(PYTHON) $(TEST_PACKAGES)

lint-packages: test-packages
	@scripts/system-packages $(PYTHON) $(LINT_PACKAGES)

# The demo needs only this much. The tests and the linters need `.ready`.
$(VENV)/.can-build: pyproject.toml | run-packages
	@echo "Installing the Python packages that ecosim needs into $(VENV)"
	@test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	@$(BIN)/pip install --quiet --disable-pip-version-check 'uv>=0.8'
	@$(call INSTALL,.[build])
	touch $@

$(VENV)/.ready: $(VENV)/.can-build
	@echo "Installing the tools for tests and development into $(VENV)"
	@$(call INSTALL,.[dev])
	touch $@
