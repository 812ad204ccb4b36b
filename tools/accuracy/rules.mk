.PHONY: accuracy accuracy-fit
test: accuracy
accuracy: all | packages-test
	@$(PYTHON) -B tools/accuracy/compare.py $(BUILD)/kiln

# `make accuracy-fit HOLD_OUT=1` leaves every third row out, from the second.
accuracy-fit: all | packages-test
	@$(PYTHON) -B tools/accuracy/fit.py $(BUILD)/kiln $(HOLD_OUT)
