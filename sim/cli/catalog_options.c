#include "cli/catalog_options.h"

#include "base/error.h"
#include "base/output.h"

const Setting catalog_settings[] = {
    {"models", "FILE", "More GPUs and applications, or replacements; repeatable",
     &setting_text_list, offsetof(CatalogOptions, models)},
    {"json", NULL, "Print the result as JSON", &setting_flag, offsetof(CatalogOptions, json)},
    {NULL},
};

gboolean find_optional_gpu(const Catalog *catalog, const char *name, const GpuModel **gpu,
                           GError **error)
{
    *gpu = name ? catalog_find_gpu(catalog, name, error) : NULL;
    return !name || *gpu;
}

gboolean check_not_an_input(const char *option, const char *path, const char *const *inputs,
                            GError **error)
{
    for (; path && *inputs; inputs++)
        if (output_same_file(path, *inputs))
            return fail_input(error, "%s would overwrite %s", option, *inputs);
    return TRUE;
}
