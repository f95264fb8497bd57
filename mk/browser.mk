# Opens every kind of report in Chromium. CHROMIUM=... names one that is not on the PATH.

.PHONY: test-browser

test-browser: $(PROGRAM) $(BUILD)/tests/charts/browser ## Check the reports in headless Chromium
	@command -v "$${CHROMIUM:-chromium}" >/dev/null || \
	    scripts/install-packages chromium fonts-liberation
	@SLICESIM=$(abspath $(PROGRAM)) scripts/run-tests $(BUILD)/tests/charts/browser
