# The host library: the C API, the ACL calls and <<<>>>. Never unloaded, as it has an exit handler.
program: $(BUILD)/libkiln.so

$(BUILD)/libkiln.so.1: $(call objects_in,tools/runtime) $(BUILD)/libkiln.a
	@echo "  LINK $@"
	@$(LINK) -shared -Wl,-soname,$(@F),-z,nodelete,--exclude-libs,ALL \
		-Wl,--wrap=__cxa_atexit,--wrap=__cxa_thread_atexit $^ $(LIBS) -o $@

$(BUILD)/libkiln.so: $(BUILD)/libkiln.so.1
	@ln -sf $(<F) $@
