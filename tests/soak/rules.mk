# `make soak` runs a seeded random host program under a memory cap, and checks that costs follow
# the work. `make soak SOAK_SEED=7 SOAK_LAUNCHES=1000000` varies it.
SOAK_SEED ?= 1
SOAK_LAUNCHES ?= 100000

.PHONY: soak
soak: all | packages-test
	@$(PYTHON) -B tests/soak/soak.py $(BUILD)/kiln $(SOAK_SEED) $(SOAK_LAUNCHES)

# `make soak-asan` and `make soak-tsan` run libkiln and the Python package under a sanitizer.
.PHONY: soak-asan soak-tsan
soak-asan: SANITIZER := address
soak-tsan: SANITIZER := thread
soak-asan soak-tsan: soak-%: all | packages-sanitize
	@+$(call sanitized,$*,-O0,-fsanitize=$(SANITIZER)) all
	@PYTHON=$(PYTHON) tests/soak/sanitized.sh $(BUILD)/kiln $(BUILD)/$* $(SANITIZER) \
		"$$($(SANITIZER_CXX) -print-file-name=libclang_rt.$*-$$(uname -m).so)"
