# `make bench` measures everything; `make bench CASES="gemm add"` only these files of cases/.
# AGAINST=PATH also times another build's `kiln`.
.PHONY: bench
bench: all $(BUILD)/bench/measure $(BUILD)/bench/baseline | packages-test
	@$(PYTHON) -B tools/bench/bench.py $(BUILD) "$(AGAINST)" $(CASES)

$(BUILD)/obj/tools/bench/baseline_main.o: OPTIMISE = -O3
$(BUILD)/obj/tools/bench/baseline_main.o: | packages-test
$(BUILD)/bench/baseline: BENCH_LIBS = -lopenblas

$(BUILD)/bench/%: $(BUILD)/obj/tools/bench/%_main.o
	@mkdir -p $(@D)
	@$(LINK) $< $(BENCH_LIBS) -o $@
