/* Paths that one file gives for another. */
#pragma once

#include <glib.h>

/* `path` as seen from `folder`. It is unchanged where it is absolute or built in, or `folder` is
 * NULL. */
char *path_from(const char *folder, const char *path);

/* The relative path from one existing folder to another, whatever links lead to them. */
char *path_between(const char *from, const char *to);
