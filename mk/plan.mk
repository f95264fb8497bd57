# The planner's solver, and its experiment.

DEBIAN_PACKAGES += libglpk-dev
EXTRA_LIBS      += -lglpk

.PHONY: packing-experiment

packing-experiment: $(BUILD)/packing-experiment ## Compare pack's methods on seeded cases
	@$< a100-80gb

$(BUILD)/packing-experiment: $(call objects_of,experiments/packing/experiment.c) $(LIBRARY)
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)
