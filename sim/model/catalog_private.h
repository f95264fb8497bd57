/* What catalog.c and catalog_file.c share. */
#pragma once

#include "model/catalog.h"

struct Catalog {
    GPtrArray *gpus; /* shared with perturbed copies */
    GPtrArray *apps;
    GHashTable *apps_by_name;
    GPtrArray *default_mix; /* ends with NULL */
    const GpuModel *default_gpu;
    char *hash;
};

/* Takes a reference to `gpus`. */
Catalog *catalog_new(GPtrArray *gpus);
void catalog_add_app(Catalog *catalog, App *app);
/* Makes every application ready for every GPU. */
void catalog_prepare(Catalog *catalog);
