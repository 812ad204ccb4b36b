# Each folder of firmware/ has a record here of its tests' cycles, output hashes and findings.
# `make record` compares with them. After a change that is meant to move them, `make record-update`
# rewrites them, and the commit says why. RECORDS="cube matmul" narrows both.
RECORDS ?= $(sort $(foreach case,$(call find,firmware,*.toml),$(word 2,$(subst /, ,$(case)))))
.PHONY: record record-update
test: record
record: $(RECORDS:%=record-of-%)

$(BUILD)/recorder: $(call objects,tests/record/record_main.cpp) $(BUILD)/libkiln.a
	@$(LINK) $^ $(PROGRAM_LIBS) -o $@

$(BUILD)/record/%.txt: $(BUILD)/recorder program
	@mkdir -p $(@D)
	@$< firmware/$* >$@

record-of-%: $(BUILD)/record/%.txt
	@diff -N -U0 tests/record/$*.txt $< || \
		{ echo "firmware/$* has changed; if that is meant: make record-update RECORDS=$*"; exit 1; }

record-update: $(RECORDS:%=$(BUILD)/record/%.txt)
	@cp $^ tests/record/
