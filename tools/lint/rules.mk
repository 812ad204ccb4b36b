# `make lint` checks everything; `make lint FOLDERS="emu/units/cube tests/emu/units/cube"` checks some folders.
FOLDERS ?= isa linker emu tools tests firmware
FORMATTED := $(foreach kind,cpp h asc,$(call find,$(FOLDERS),*.$(kind)))
# Kernels and host programs are in the Ascend dialect, which only `kiln cc` can parse.
TIDIED := $(filter $(foreach folder,$(FOLDERS),$(BUILD)/obj/$(folder)/%), \
	$(OBJECTS) $(UNIT_OBJECTS) $(call objects,$(call find,emu tools tests,*_main.cpp)))
PYTHON_FILES := $(call find,$(FOLDERS),*.py) setup.py
TYPED_PYTHON := $(filter-out tests/%,$(PYTHON_FILES))

.PHONY: lint format lint-format lint-tidy lint-python lint-layers
lint: lint-format lint-layers lint-python lint-tidy

format: | packages-lint
	@clang-format-19 -i $(FORMATTED)

lint-format: | packages-lint
	@clang-format-19 --dry-run --Werror $(FORMATTED)

lint-layers: | packages-lint
	@$(PYTHON) -B tools/lint/check_layers.py

lint-python: | packages-lint
	$(if $(PYTHON_FILES),@$(PYTHON) -m flake8 $(PYTHON_FILES))
	$(if $(TYPED_PYTHON),@$(PYTHON) -m mypy --strict --scripts-are-modules \
		--cache-dir $(BUILD)/mypy $(TYPED_PYTHON))

lint-tidy: $(patsubst $(BUILD)/obj/%.o,$(BUILD)/tidy/%.ok,$(TIDIED))

define tidy
@mkdir -p $(@D)
@echo "  TIDY $*"
@clang-tidy-22 --quiet --config-file=.clang-tidy $(1) -- $(LANGUAGE) -DHWY_COMPILE_ONLY_STATIC \
	-fno-caret-diagnostics $(2)
@touch $@
endef

# An object file is rebuilt whenever a source or one of its headers changes.
$(BUILD)/tidy/%.group.ok: $(BUILD)/obj/%.group.o .clang-tidy | packages-lint
	$(call tidy,$(BUILD)/groups/$*.cpp)

$(BUILD)/tidy/%.ok: $(BUILD)/obj/%.o .clang-tidy | packages-lint
	$(call tidy,$*.cpp)
