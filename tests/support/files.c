#include "support/files.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char *scratch_folder;

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status,
                        G_GNUC_UNUSED int type, G_GNUC_UNUSED struct FTW *position)
{
    return remove(path);
}

static void remove_scratch_folder(void)
{
    nftw(scratch_folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const char *path_within(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_intern_string(path);
}

const char *scratch_path(const char *name)
{
    if (!scratch_folder) {
        scratch_folder = g_dir_make_tmp("slicesim-test-XXXXXX", NULL);
        g_assert_nonnull(scratch_folder);
        atexit(remove_scratch_folder);
    }
    return path_within(scratch_folder, name);
}

const char *scratch_bytes(const char *name, const void *bytes, gsize length)
{
    const char *path = scratch_path(name);
    remove(path); /* GLib waits for the disk when it replaces a file. */
    g_assert_true(g_file_set_contents(path, bytes, (gssize)length, NULL));
    return path;
}

const char *scratch_file(const char *name, const char *text)
{
    return scratch_bytes(name, text, strlen(text));
}

char *file_text(const char *path)
{
    char *text = NULL;
    g_autoptr(GError) error = NULL;
    g_file_get_contents(path, &text, NULL, &error);
    g_assert_no_error(error);
    return text;
}

void assert_file_text(const char *path, const char *expected)
{
    g_autofree char *text = file_text(path);
    g_assert_cmpstr(text, ==, expected);
}

const char *outside_data(const char *name)
{
    const char *folder = g_getenv("SLICESIM_DATA");
    if (folder)
        return path_within(folder, name);
    g_test_skip("SLICESIM_DATA is not set");
    return NULL;
}
