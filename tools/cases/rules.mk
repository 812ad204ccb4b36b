# The goldens of large matmuls and convolutions are most of what `kiln test` computes.
$(BUILD)/obj/tools/cases/reference/products.o: OPTIMISE = -O3
LIBS += -lpugixml
