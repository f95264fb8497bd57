/* Files for tests. Paths are interned, so nobody frees them. */
#pragma once

#include <glib.h>

const char *path_within(const char *folder, const char *name);

/* A path in a folder that is removed when the test program ends. */
const char *scratch_path(const char *name);
/* The same, with `text` written there. */
const char *scratch_file(const char *name, const char *text);
const char *scratch_bytes(const char *name, const void *bytes, gsize length);

char *file_text(const char *path);
void assert_file_text(const char *path, const char *expected);

/* A file under $SLICESIM_DATA, which holds data that the project may not carry. Without that
 * folder, marks the test as skipped and gives NULL. */
const char *outside_data(const char *name);
