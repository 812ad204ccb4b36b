# `make fuzz` runs each target under ASan and UBSan; `make fuzz TARGETS="npy image" FUZZ_SECONDS=60`
# narrows it. `make tsan` runs the threaded paths under TSan. Each builds in a folder of its own.
SANITIZER_CXX ?= clang++-19
FUZZ_SECONDS ?= 600
# Tracing comparisons, most of them UBSan's own, would take half of the time.
FUZZ_FLAGS := -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all \
	-fno-sanitize-coverage=trace-cmp -D_GLIBCXX_ASSERTIONS
sanitized = $(MAKE) BUILD=$(BUILD)/$(1) CXX=$(SANITIZER_CXX) WARNINGS=-w OPTIMISE=$(2) \
	CXXFLAGS="-gline-tables-only $(3)"

.PHONY: fuzz fuzzer tsan packages-sanitize
packages-sanitize: packages-test
	@tools/setup/install-packages.sh sanitize

fuzzer: | packages-sanitize
	@+$(call sanitized,fuzz,-O1,$(FUZZ_FLAGS)) $(BUILD)/fuzz/libfuzzer

fuzz: all fuzzer
	@tests/fuzz/campaign.sh $(BUILD) $(FUZZ_SECONDS) $(TARGETS)

tsan: | packages-sanitize
	@+$(call sanitized,tsan,-O0,-fsanitize=thread) $(BUILD)/tsan/kiln $(BUILD)/tsan/share/cmake
	@tests/fuzz/threads.sh $(BUILD)/tsan/kiln

FUZZ_SOURCES := $(filter-out %_test.cpp,$(wildcard tests/fuzz/*.cpp))
# ASan stands in for libresolv's base64 calls, and then needs the real ones.
$(BUILD)/libfuzzer: $(call objects,$(FUZZ_SOURCES)) \
		$(filter-out $(BUILD)/obj/tools/runtime/% $(BUILD)/obj/tools/migrate/%,$(LIBRARY_OBJECTS))
	@echo "  LINK $@"
	@$(LINK) -fsanitize=fuzzer $^ -Wl,--no-as-needed -lresolv -Wl,--as-needed $(PROGRAM_LIBS) -o $@
