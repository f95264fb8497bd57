# The source archive holds the last commit, so that its name stands for known contents.

VERSION := $(shell sed -n 's/.*SLICESIM_VERSION "\(.*\)"/\1/p' sim/base/version.h)
ARCHIVE := $(BUILD)/slicesim-$(VERSION).tar.gz

.PHONY: dist

dist: ## Make a source archive of the last commit
	@test -e .git || { echo "make dist needs a git clone" >&2; false; }
	@git diff --quiet HEAD || echo "Changes that are not committed are left out." >&2
	@mkdir -p $(BUILD)
	@git archive --prefix=slicesim-$(VERSION)/ --output=$(ARCHIVE) HEAD
	@echo $(ARCHIVE)
