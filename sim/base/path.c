#include "base/path.h"

char *path_from(const char *folder, const char *path)
{
    if (!folder || g_path_is_absolute(path))
        return g_strdup(path);
    return g_build_filename(folder, path, NULL);
}
