# `make mutants` mutates the synchronisation of every shipped kernel; `make test` tries a sample.
.PHONY: mutants mutants-sample
test: mutants-sample

$(BUILD)/obj/tests/support/oracle.o: OPTIMISE = -O1
$(BUILD)/judge: $(call objects,tests/mutants/judge_main.cpp tests/support/oracle.cpp) $(BUILD)/libkiln.a
	@$(LINK) $^ $(LIBS) -o $@

mutants: $(BUILD)/judge
	@$(PYTHON) -B tests/mutants/mutate.py $< $(MUTANT_FLAGS)

mutants-sample: $(BUILD)/judge
	@$(PYTHON) -B tests/mutants/mutate.py $< --sample 40 \
		$(addprefix firmware/,coherence hazards mixed vector)
