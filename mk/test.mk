# Each tests/MODULE/test_NAME.c is a program of its own, linked with tests/support/.

TEST_SOURCES  := $(sort $(wildcard tests/*/test_*.c))
TEST_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(filter tests/$(ONLY)%,$(TEST_SOURCES)))
TEST_SUPPORT  := $(BUILD)/libtestsupport.a
SANITIZERS    := -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all

.PHONY: test test-sanitized

test: $(PROGRAM) $(TEST_PROGRAMS) ## Run the tests; ONLY=engine runs one folder's
	@SLICESIM=$(abspath $(PROGRAM)) scripts/run-tests $(TEST_PROGRAMS)

test-sanitized: ## Run the tests under ASan and UBSan
	@G_SLICE=always-malloc $(MAKE) --no-print-directory test BUILD=$(BUILD)/sanitized \
	    CFLAGS='-O1 -g $(SANITIZERS)'

$(TEST_SUPPORT): $(call objects_of,$(wildcard tests/support/*.c))
	@rm -f $@
	@$(AR) rcs $@ $^

$(BUILD)/tests/%: $(BUILD)/obj/tests/%.o $(TEST_SUPPORT) $(LIBRARY)
	@mkdir -p $(@D)
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)
