/* The options that the commands about models share, and what they select. */
#pragma once

#include "base/setting.h"
#include "model/catalog.h"
#include "model/option.h"

typedef struct {
    TextList models;
    gboolean json;
} CatalogOptions;

extern const Setting catalog_settings[];

/* For the value of --gpu. Gives a NULL `gpu` where there is no `name`. */
gboolean find_optional_gpu(const Catalog *catalog, const char *name, const GpuModel **gpu,
                           GError **error);

/* `path` is the value of `option`, and may be NULL. `inputs` ends with NULL. */
gboolean check_not_an_input(const char *option, const char *path, const char *const *inputs,
                            GError **error);

/* One job on one GPU, as `predict` and `advise` take it. */
typedef struct {
    const char *app, *gpu;
    double power_cap_w, mem_gib, mem_scale, sm_activity, offload_heat;
} QueryOptions;

extern const Setting query_settings[];
extern const QueryOptions query_defaults;

typedef struct {
    Catalog *catalog;
    const GpuModel *gpu;
    GpuSupply supply;
    Workload workload;
} Query;

Query *query_new(const QueryOptions *options, const CatalogOptions *catalog, GError **error);
void query_free(Query *query);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Query, query_free)

/* An object with the format number, the application, the GPU, the cap and the footprint. */
cJSON *query_to_json(const Query *query);
/* "lammps (4 GiB) on gh200-96gb at 700 W". */
void query_append_title(const Query *query, GString *text);
/* A paragraph on what the application's model rests on. */
void query_append_basis(const Query *query, GString *text);

/* The keys of `predict`. `reason` says why an option does not fit. */
void option_add_to_json(cJSON *object, const Option *option, const char *reason);
