# Parsing the standard library would be a third of the build, so clang does it once for optimised
# code and once for the rest.
ifneq ($(findstring clang,$(CXX)),)
PRECOMPILED := $(BUILD)/precompiled-O0.pch $(BUILD)/precompiled-O2.pch
USE_PRECOMPILED = -include-pch $(BUILD)/precompiled$(or $(filter -O0,$(OPTIMISE)),-O2).pch \
	-Xclang -fno-pch-timestamp
# The file holds the checkout's path, so ccache is given a sum of its source instead.
export CCACHE_SLOPPINESS := pch_defines,time_macros
export CCACHE_PCH_EXTSUM := true

$(BUILD)/precompiled%.pch: tools/setup/precompiled.h | packages-build
	@mkdir -p $(@D)
	@$(CXX) $(FLAGS) $* -Xclang -fno-pch-timestamp -fpch-instantiate-templates -x c++-header $< -o $@
	@$(CXX) $(FLAGS) $* -E -P -x c++-header $< | sha256sum >$@.sum
endif
