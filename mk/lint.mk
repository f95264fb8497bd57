# Formatting, static analysis and the order of modules. FILES=... narrows them to those files.

FILES ?= $(sort $(shell find sim tests policies docs experiments \
                        -name '*.[ch]' -o -name '*.lua' 2>/dev/null))
C_FILES   := $(filter %.c %.h,$(FILES))
LUA_FILES := $(filter %.lua,$(FILES))

.PHONY: lint lint-deps format

lint: $(patsubst %.c,$(BUILD)/tidy/%.ok,$(filter %.c,$(C_FILES))) ## Run the linters
	@$(if $(C_FILES),clang-format --dry-run --Werror $(C_FILES))
	@$(if $(LUA_FILES),luacheck --quiet $(LUA_FILES))
	@scripts/check-layers

lint-deps: ## Install the linters
	@scripts/install-packages clang-format clang-tidy lua-check

format: ## Format the C code
	@clang-format -i $(C_FILES)

# The object file stands for the source and every header that it includes.
$(BUILD)/tidy/%.ok: $(BUILD)/obj/%.o .clang-tidy
	@mkdir -p $(@D)
	@echo TIDY $*.c
	@clang-tidy --quiet $*.c -- $(LANGUAGE) > $@.log 2>&1 || { cat $@.log; false; }
	@mv $@.log $@
