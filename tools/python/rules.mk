# The Python package, in build/python, for the interpreter that PYTHON names.
PACKAGE := $(BUILD)/python/kiln
python_variable = $(shell $(PYTHON) -c 'import sysconfig; print(sysconfig.get_config_var("$(1)"))' 2>/dev/null)
PYTHON_TAG := $(call python_variable,SOABI)
PYTHON_HEADERS = -isystem $(call python_variable,INCLUDEPY)
BINDINGS := $(BUILD)/obj/tools/python/bindings.$(PYTHON_TAG).o

.PHONY: python python-files packages-python
all: python
packages-python: packages-build
	@tools/setup/install-packages.sh python

# The interpreter may only just have been installed, so its tag is read again.
python: program | packages-python
	@$(MAKE) python-files

# The .dist-info folder is how pytest finds the plug-in.
python-files: $(PACKAGE)/_native.$(PYTHON_TAG).so
	@mkdir -p $(PACKAGE)/bin $(PACKAGE)/share/kiln $(PACKAGE)-0.dist-info
	@ln -sfnr firmware $(PACKAGE)/share/kiln/examples
	@ln -sfnr emu/chip $(PACKAGE)/share/kiln/profiles
	@ln -sfr -t $(PACKAGE) $(filter-out %__pycache__,$(wildcard tools/python/kiln/*))
	@ln -sfr -t $(PACKAGE)/bin $(BUILD)/kiln
	@printf 'Metadata-Version: 2.1\nName: kiln\nVersion: 0\n' >$(PACKAGE)-0.dist-info/METADATA
	@printf '[pytest11]\nkiln = kiln.pytest_plugin\n' >$(PACKAGE)-0.dist-info/entry_points.txt

$(BINDINGS): tools/python/bindings_main.cpp $(PRECOMPILED)
	@mkdir -p $(@D)
	@echo "  CXX $<"
	@$(COMPILE) $(PYTHON_HEADERS) -MMD -MP -c $< -o $@

$(BUILD)/tidy/tools/python/bindings_main.ok: $(BINDINGS) .clang-tidy | packages-lint
	$(call tidy,tools/python/bindings_main.cpp,$(PYTHON_HEADERS))

$(PACKAGE)/_native.$(PYTHON_TAG).so: $(BINDINGS) $(call objects_in,tools/python) $(BUILD)/libkiln.a
	@mkdir -p $(@D)
	@echo "  LINK $@"
	@$(LINK) -shared -Wl,--exclude-libs,ALL $^ $(LIBS) -o $@
