#include "base/path.h"

#include <stdlib.h>

#include "base/builtin.h"

char *path_from(const char *folder, const char *path)
{
    if (!folder || g_path_is_absolute(path) || g_str_has_prefix(path, BUILTIN_PREFIX))
        return g_strdup(path);
    return g_build_filename(folder, path, NULL);
}

static GStrv real_steps(const char *folder)
{
    g_autofree char *real = realpath(folder, NULL);
    g_autofree char *absolute = g_canonicalize_filename(real ? real : folder, NULL);
    return g_strsplit(g_path_skip_root(absolute), "/", -1);
}

char *path_between(const char *from, const char *to)
{
    g_auto(GStrv) from_steps = real_steps(from);
    g_auto(GStrv) to_steps = real_steps(to);
    guint shared = 0;
    while (from_steps[shared] && g_strcmp0(from_steps[shared], to_steps[shared]) == 0)
        shared++;
    GString *path = g_string_new(NULL);
    for (char **step = from_steps + shared; *step; step++)
        g_string_append(path, "../");
    for (char **step = to_steps + shared; *step; step++)
        g_string_append_printf(path, "%s/", *step);
    return g_string_free(
        path->len ? g_string_truncate(path, path->len - 1) : g_string_assign(path, "."), FALSE);
}
