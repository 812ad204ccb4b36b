# The build folder serves as a prefix too: with it on PATH, CMake finds Kiln's packages.
program: $(BUILD)/share/cmake $(BUILD)/share/kiln/ascend/set_env.sh

$(BUILD)/share/kiln/ascend/set_env.sh: tools/package/make-ascend-home.sh
	@$< $(BUILD) kiln libkiln.so

$(BUILD)/share/cmake:
	@mkdir -p $(@D)/kiln
	@ln -sfnr firmware/include $(@D)/kiln/include
	@ln -sfnr firmware/runtime $(@D)/kiln/runtime
	@ln -sfnr tools/package/cmake $@

PREFIX ?= /usr/local
.PHONY: install package

install: program
	@tools/package/install.sh "$(BUILD)" "$(DESTDIR)" "$(PREFIX)"

package: program
	@tools/package/make-deb.sh "$(BUILD)"
