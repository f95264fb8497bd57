# The built-in applications are fitted to the tables under models/, and the results are committed.

MEASURED_SETS := $(basename $(notdir $(sort $(wildcard models/measurements/*.csv))))

credit_miso     := MISO, training on MIG profiles (boringlee24/socc22-miso, MIT)
credit_nos      := nos, inference under three kinds of sharing (nebuly-ai/nos, Apache-2.0)
credit_parvagpu := ParvaGPU, inference on MIG with MPS (MunQ-Lee/ParvaGPU_SC24, MIT)
credit_zeus     := Zeus, training under power caps (ml-energy/zeus, Apache-2.0)

.PHONY: models

models: $(PROGRAM) ## Fit the built-in applications again, into models/
	@$(PROGRAM) calibrate --published --out models/apps-gh200.json
	@$(foreach set,$(MEASURED_SETS),$(PROGRAM) calibrate models/measurements/$(set).csv \
	    --infer-footprints --source '$(credit_$(set))' --out models/apps-$(set).json > /dev/null &&) :
