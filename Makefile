# Sources are found by glob. A folder under tools/ or tests/ adds targets in its own rules.mk.
BUILD ?= build
PYTHON ?= /usr/bin/python3
# Kernels need clang anyway, and it builds Kiln faster than GCC does.
ifeq ($(origin CXX),default)
CXX := clang++-19
endif
MAKEFLAGS += --no-builtin-rules --no-print-directory
ifeq ($(MAKELEVEL)$(filter -j%,$(MAKEFLAGS)),0)
MAKEFLAGS += -j$(shell nproc)
endif
.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:

find = $(sort $(shell find $(1) -type f -name '$(2)' 2>/dev/null))
objects = $(patsubst %.cpp,$(BUILD)/obj/%.o,$(1))
# Neighbouring sources are compiled together, as most of their time goes to the headers that they
# share. So names in an unnamed namespace must differ within a folder. SIMD sources include
# themselves once for each target, and stay alone.
ALONE := $(shell grep -rlE --include='*.cpp' '<hwy/foreach_target.h>' isa emu tools) \
	tools/cases/reference/products.cpp
grouped = $(patsubst $(BUILD)/groups/%.cpp,$(BUILD)/obj/%.group.o, \
	$(shell tools/setup/group-sources.sh $(BUILD)/groups $(filter-out $(ALONE),$(1)))) \
	$(call objects,$(filter $(ALONE),$(1)))

# A file named *_main.cpp is a program of its own, and is built by its folder's rules.mk.
LIBRARY_SOURCES := $(filter-out %_main.cpp,$(call find,isa linker emu tools,*.cpp))
OBJECTS := $(call grouped,$(LIBRARY_SOURCES))
objects_in = $(filter $(BUILD)/obj/$(1)/%,$(OBJECTS))
LIBRARY_OBJECTS := $(filter-out $(call objects_in,tools/cli) $(call objects_in,tools/python),$(OBJECTS))
UNIT ?= tests
UNIT_OBJECTS := $(call objects, \
	$(filter-out %_main.cpp tests/e2e/%,$(call find,$(UNIT) tests/support,*.cpp)))

# `#include "emu/chip/220x.toml.inc"` gives the text of that file as a string literal.
EMBEDDED := $(patsubst %,$(BUILD)/embed/%.inc,$(wildcard emu/chip/*.toml linker/*.ld) \
	$(foreach kind,html css js,$(call find,tools,*.$(kind))))
# `#include "isa/table/dma.names.h"` gives a constant for each operand name in dma.def.
EMBEDDED += $(patsubst %.def,$(BUILD)/embed/%.names.h, \
	$(filter-out %/ops.def %/traits.def,$(wildcard isa/table/*.def)))

WARNINGS := -Wall -Wextra -Wconversion -Wno-sign-conversion $(if $(CI),-Werror)
# Fused multiply-adds are written out, never inferred, so every host gives the same bits.
LANGUAGE := -std=c++20 -ffp-contract=off -I. -I$(BUILD)/embed \
	-DTOML_HEADER_ONLY=0 -DTOML_SHARED_LIB=1 -DHWY_SHARED_DEFINE -DFMT_SHARED
OPTIMISE = -O2
$(BUILD)/obj/tools/%.o: OPTIMISE = -O1
# These wait for a person, a compiler or the emulator, and optimising them doubles their build time.
$(foreach folder,calibrate console dap fix gdb migrate op sweep,$(BUILD)/obj/tools/$(folder)/%.o): OPTIMISE = -O0
$(BUILD)/obj/tests/%.o: OPTIMISE = -O0
# Format strings are checked by `make lint`: doing so here would add a tenth to the build.
FLAGS = $(LANGUAGE) $(WARNINGS) -DFMT_CONSTEVAL= -fPIC -fvisibility=hidden \
	-fvisibility-inlines-hidden $(CXXFLAGS)
COMPILE = $(shell command -v ccache) $(CXX) $(FLAGS) $(OPTIMISE) $(USE_PRECOMPILED)
LINK = $(CXX) $(if $(shell command -v mold),-fuse-ld=mold) -Wl,--as-needed $(CXXFLAGS) $(LDFLAGS)
LIBS := -lunicorn -lcapstone -lhwy -lfmt -ltomlplusplus -ldw -lelf -ledit -lresolv -pthread
# Commands are small and short-lived, which suits mimalloc. Sanitizers bring their own allocator.
ALLOCATOR = $(if $(findstring -fsanitize,$(CXXFLAGS)),,-lmimalloc)
# Relocating Unicorn and Capstone would take over half of a small run.
PROGRAM_LIBS = -no-pie -l:libunicorn.a -l:libcapstone.a $(ALLOCATOR) $(LIBS)

.PHONY: all program run test unit scripts firmware packages-build packages-test packages-lint clean
all: program
program: $(BUILD)/kiln

packages-build packages-test packages-lint:
	@tools/setup/install-packages.sh $(@:packages-%=%)
packages-test packages-lint: packages-build

$(BUILD)/embed/%.inc: %
	@mkdir -p $(@D)
	@{ printf 'R"kiln_embed('; cat $<; printf ')kiln_embed"\n'; } >$@

$(BUILD)/embed/%.names.h: %.def isa/table/operand-names.sh | packages-build
	@mkdir -p $(@D)
	@isa/table/operand-names.sh "$(CXX)" $< >$@

include tools/setup/precompiled.mk

$(BUILD)/obj/%.o: %.cpp $(PRECOMPILED) | $(EMBEDDED) packages-build
	@mkdir -p $(@D)
	@echo "  CXX $<"
	@$(COMPILE) -MMD -MP -c $< -o $@

$(BUILD)/obj/%.group.o: $(BUILD)/groups/%.cpp $(PRECOMPILED) | $(EMBEDDED) packages-build
	@mkdir -p $(@D)
	@echo "  CXX $(*D), group $(*F)"
	@$(COMPILE) -MMD -MP -c $< -o $@

$(BUILD)/libkiln.a: $(LIBRARY_OBJECTS)
	@rm -f $@
	@$(AR) rcsT $@ $^

$(BUILD)/kiln: $(call objects,tools/cli/kiln_main.cpp) $(call objects_in,tools/cli) \
		$(BUILD)/libkiln.a
	@echo "  LINK $@"
	@$(LINK) $^ $(PROGRAM_LIBS) -o $@

run: program
	@tools/setup/demo.sh $(BUILD)/kiln

test: unit scripts firmware

# `make unit UNIT=tests/emu/units/cube` builds and runs one folder's tests.
$(UNIT_OBJECTS): | packages-test
unit: $(UNIT_OBJECTS) $(BUILD)/libkiln.a | packages-test
	@$(LINK) $^ $(LIBS) -o $(BUILD)/unit_tests
	@$(BUILD)/unit_tests $(UNIT_FLAGS)

# `make scripts SCRIPTS=tests/e2e/as` runs one folder's or one file's end-to-end scripts.
SCRIPTS ?= tests/e2e
scripts: all | packages-test
	@KILN=$(abspath $(BUILD)/kiln) $(PYTHON) tests/run_scripts.py $(SCRIPTS)

firmware: program | packages-test
	@$(BUILD)/kiln test firmware

clean:
	rm -rf $(BUILD)

include $(sort $(wildcard tools/*/rules.mk tests/*/rules.mk))
-include $(call find,$(BUILD)/obj,*.d)
