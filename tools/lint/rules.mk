# `make lint` checks everything; `make lint FOLDERS="emu/units/cube tests/emu/units/cube"` checks some folders.
FOLDERS ?= isa linker emu tools tests firmware
FORMATTED := $(foreach kind,cpp h asc,$(call find,$(FOLDERS),*.$(kind)))
# Kernels and host programs are in the Ascend dialect, which only `kiln cc` can parse.
TIDIED := $(filter-out firmware/% tests/e2e/%,$(call find,$(FOLDERS),*.cpp))
PYTHON_FILES := $(call find,$(FOLDERS),*.py)
TYPED_PYTHON := $(filter-out tests/%,$(PYTHON_FILES))

.PHONY: lint format lint-format lint-tidy lint-python lint-layers
lint: lint-format lint-layers lint-python lint-tidy

format: | packages-lint
	@clang-format-19 -i $(FORMATTED)

lint-format: | packages-lint
	@clang-format-19 --dry-run --Werror $(FORMATTED)

lint-layers:
	@tools/lint/check-layers.sh

lint-python: | packages-lint
	$(if $(PYTHON_FILES),@$(PYTHON) -m flake8 $(PYTHON_FILES))
	$(if $(TYPED_PYTHON),@$(PYTHON) -m mypy --strict --scripts-are-modules \
		--cache-dir $(BUILD)/mypy $(TYPED_PYTHON))

lint-tidy: $(patsubst %.cpp,$(BUILD)/tidy/%.ok,$(TIDIED))

# The object file is rebuilt whenever the source or one of its headers changes.
$(BUILD)/tidy/%.ok: $(BUILD)/obj/%.o .clang-tidy | packages-lint
	@mkdir -p $(@D)
	@echo "  TIDY $*.cpp"
	@clang-tidy-22 --quiet $*.cpp -- $(LANGUAGE) -DHWY_COMPILE_ONLY_STATIC -fno-caret-diagnostics
	@touch $@
