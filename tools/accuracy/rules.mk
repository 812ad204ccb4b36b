.PHONY: accuracy accuracy-update
test: accuracy
accuracy: program | packages-test
	@$(PYTHON) -B tools/accuracy/compare.py $(BUILD)/kiln
	@$(PYTHON) -B tools/accuracy/score.py

# After measured.csv has changed.
accuracy-update: | packages-test
	@$(PYTHON) -B tools/accuracy/score.py --update
