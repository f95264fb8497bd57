#include "cli/catalog_options.h"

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
