/* The files of models/, policies/ and traces/, compiled into the program. */
#pragma once

#include <glib.h>

/* `path` is as in the source tree: "policies/mig.lua". NULL where there is none. The data is
 * followed by a NUL. */
GBytes *builtin_read(const char *path);

/* The sorted names in `folder` that end in `suffix`, without it. */
GStrv builtin_names(const char *folder, const char *suffix);
