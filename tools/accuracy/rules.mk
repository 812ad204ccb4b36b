.PHONY: accuracy accuracy-fit
test: accuracy
accuracy: program | packages-test
	@$(PYTHON) -B tools/accuracy/compare.py $(BUILD)/kiln

# `make accuracy-fit HOLD_OUT=1` leaves every third row out, from the second.
accuracy-fit: program | packages-test
	@$(PYTHON) -B tools/accuracy/fit.py $(BUILD)/kiln $(HOLD_OUT)
