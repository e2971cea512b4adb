# Each target installs the packages that it needs, and says so first.

GRAPH_COMPILER ?= ON
CMAKE_FLAGS ?=

# Paths stay relative or quoted, since the checkout's own may hold spaces.
export PATH := $(CURDIR)/build/venv/bin:$(PATH)
export CMAKE_BUILD_PARALLEL_LEVEL ?= $(shell nproc)
export CTEST_PARALLEL_LEVEL ?= $(shell nproc)
export CTEST_OUTPUT_ON_FAILURE := 1
# Without bytecode, each import of torch compiles it anew.
unexport PYTHONDONTWRITEBYTECODE

WITH_SDK := ASCEND_HOME_PATH="$(CURDIR)/build/sdk" PYTHONPATH="$(CURDIR)/build/sdk/python/site-packages"
EVERYTHING := -DJUMAR_TESTS=ON -DJUMAR_PYTHON=ON -DPython_EXECUTABLE="$(CURDIR)/build/venv/bin/python"

.PHONY: demo sdk dist everything frameworks test test-all test-npu test-dist test-asan test-tsan test-large test-arm lint bench clean
.NOTPARALLEL:

# $(call build_sdk,CMAKE OPTIONS)
define build_sdk
scripts/install-packages build $(if $(filter ON,$(GRAPH_COMPILER)),mlir)
cmake --preset release -DJUMAR_GRAPH_COMPILER=$(GRAPH_COMPILER) $(1) $(CMAKE_FLAGS)
cmake --build build/release
cmake --install build/release --prefix build/sdk
endef

# These two keep the parts that build/sdk has already, since libjumar.so exports only what its parts use.
demo: GRAPH_COMPILER := $(if $(wildcard build/sdk/libexec/jumar/jumar-graph-compiler),ON,OFF)
demo: sdk
	build/sdk/bin/jumar run examples/embedding.cpp

sdk:
	$(call build_sdk,-DJUMAR_TESTS=OFF)

# The wheel and the SDK's archive, in build/dist.
dist: build/venv/has-dist sdk
	scripts/dist -DJUMAR_GRAPH_COMPILER=$(GRAPH_COMPILER) $(CMAKE_FLAGS)

# The SDK with the Python package, and the tests.
everything: build/venv/has-test
	scripts/install-packages test
	$(call build_sdk,$(EVERYTHING))

test: everything
	ctest --test-dir build/release
	$(WITH_SDK) pytest --numprocesses $(CTEST_PARALLEL_LEVEL) --dist worksteal --durations 10
	@test -e build/venv/has-frameworks || echo "PyTorch, JAX and torch-npu take several gigabytes. \`make test-all\` installs and tests those too."

# With these installed, `make test` covers PyTorch, JAX and ONNX too. They take several gigabytes.
frameworks: build/venv/has-frameworks

test-npu: everything
	scripts/test-npu

test-all: frameworks test test-npu

test-dist: dist
	scripts/test-dist

# The sanitizers' builds are Clang's, so they also try the other compiler.
# $(call sanitize,PRESET,TESTS)
define sanitize
scripts/install-packages build test clang
cmake --preset $(1) $(CMAKE_FLAGS)
cmake --build build/$(1) --target $(2:=_test)
JUMAR_THREADS=$(if $(filter tsan,$(1)),8,2) ctest --test-dir build/$(1) -R '^($(subst $() ,|,$(2)))_test$$'
endef

# All but `kernels`, which takes longer than the rest together.
ASAN_TESTS ?= core graph toolchain ophost runtime native copy cube library vector machine check profile trace report
test-asan:
	$(call sanitize,asan,$(ASAN_TESTS))

# The tests that start threads.
TSAN_TESTS ?= core runtime machine check copy
test-tsan:
	$(call sanitize,tsan,$(TSAN_TESTS))

test-large: everything
	build/release/tests/native_test --gtest_also_run_disabled_tests --gtest_filter='*DISABLED*'

test-arm:
	scripts/install-packages build arm
	cmake --preset arm64 $(CMAKE_FLAGS)
	cmake --build build/arm64 --target native_test
	ctest --test-dir build/arm64 -R native_test

lint: everything frameworks build/venv/has-lint
	scripts/install-packages lint
	scripts/lint

# AGAINST names another SDK, which is then timed in place of the peers.
bench: build/venv/has-bench
	scripts/install-packages bench
	$(MAKE) everything
	cmake --build build/release --target tiny_call
	build/release/bin/tiny_call
	$(WITH_SDK) python bench/compare.py $(if $(AGAINST),--against "$(AGAINST)",--chart build/speed.svg)
	$(WITH_SDK) python bench/scaling.py
	$(WITH_SDK) python bench/everyday.py
	$(WITH_SDK) python bench/cube.py
	$(WITH_SDK) PATH="$(CURDIR)/build/sdk/bin:$$PATH" python bench/language_model.py
	for sdk in build/sdk $(if $(AGAINST),"$(AGAINST)"); do for level in basic full; do echo "$$sdk, $$level checks"; \
	  "$$sdk/bin/jumar" run --threads 1 --check $$level bench/simulator.cpp || exit; done; done

clean:
	rm -rf build

build/venv/has-%: requirements/%.txt
	scripts/install-packages python
	test -x build/venv/bin/uv || { python3 -m venv build/venv && build/venv/bin/pip install --quiet uv; }
	@echo "Installing into build/venv: $$(xargs <$<)"
	build/venv/bin/uv pip install --quiet --python build/venv/bin/python -r $<
	touch $@
