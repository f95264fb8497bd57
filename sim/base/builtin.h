/* The files of models/, policies/, traces/ and clusters/, compiled into the program. */
#pragma once

#include <glib.h>

/* `path` is as in the source tree: "policies/mig.lua". NULL where there is none. The data is
 * followed by a NUL. */
GBytes *builtin_read(const char *path);

/* How a user names a built-in trace or cluster in place of a path. */
#define BUILTIN_PREFIX "builtin:"

/* The text of folder/NAME + suffix; or an error that calls `name` an unknown `what`. */
char *builtin_text(const char *folder, const char *name, const char *suffix, const char *what,
                   GError **error);

/* The sorted names in `folder` that end in `suffix`, without it. */
GStrv builtin_names(const char *folder, const char *suffix);
