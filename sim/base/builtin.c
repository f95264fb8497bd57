#include "base/builtin.h"

#include <gio/gio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"

/* Written by glib-compile-resources. */
GResource *builtin_get_resource(void);

GBytes *builtin_read(const char *path)
{
    g_autofree char *absolute = g_strconcat("/", path, NULL);
    return g_resource_lookup_data(builtin_get_resource(), absolute, 0, NULL);
}

char *builtin_text(const char *folder, const char *name, const char *suffix, const char *what,
                   GError **error)
{
    g_autofree char *path = g_strconcat(folder, "/", name, suffix, NULL);
    g_autoptr(GBytes) bytes = builtin_read(path);
    if (bytes)
        return g_strdup(g_bytes_get_data(bytes, NULL));
    g_auto(GStrv) known = builtin_names(folder, suffix);
    error_set_unknown(error, what, name, (const char *const *)known);
    return NULL;
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

GStrv builtin_names(const char *folder, const char *suffix)
{
    g_autofree char *absolute = g_strconcat("/", folder, NULL);
    g_auto(GStrv) files = g_resource_enumerate_children(builtin_get_resource(), absolute, 0, NULL);
    GPtrArray *names = g_ptr_array_new();
    for (char **file = files; file && *file; file++)
        if (g_str_has_suffix(*file, suffix))
            g_ptr_array_add(names, g_strndup(*file, strlen(*file) - strlen(suffix)));
    g_ptr_array_sort(names, compare_names);
    g_ptr_array_add(names, NULL);
    return (GStrv)g_ptr_array_free(names, FALSE);
}
