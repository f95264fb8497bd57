#include <gsl/gsl_cdf.h>
#include <math.h>

#include "base/error.h"
#include "base/hash.h"
#include "model/catalog_private.h"
#include "model/correction.h"

Catalog *catalog_new(GPtrArray *gpus)
{
    Catalog *catalog = g_new0(Catalog, 1);
    catalog->gpus = g_ptr_array_ref(gpus);
    catalog->apps = g_ptr_array_new_with_free_func((GDestroyNotify)app_free);
    catalog->apps_by_name = g_hash_table_new(g_str_hash, g_str_equal);
    catalog->default_mix = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    return catalog;
}

void catalog_free(Catalog *catalog)
{
    if (!catalog)
        return;
    g_ptr_array_unref(catalog->default_mix);
    g_hash_table_unref(catalog->apps_by_name);
    g_ptr_array_unref(catalog->apps);
    g_ptr_array_unref(catalog->gpus);
    g_free(catalog->hash);
    g_free(catalog);
}

void catalog_add_app(Catalog *catalog, App *app)
{
    app->index = catalog->apps->len;
    g_ptr_array_add(catalog->apps, app);
    g_hash_table_insert(catalog->apps_by_name, (char *)app->name, app);
}

void catalog_prepare(Catalog *catalog)
{
    for (guint i = 0; i < catalog->apps->len; i++)
        for (guint gpu = catalog->gpus->len; gpu-- > 0;)
            app_prepare(catalog->apps->pdata[i], catalog_gpu(catalog, gpu));
    for (guint i = 0; i < catalog->apps->len; i++)
        app_correct(catalog->apps->pdata[i], catalog->apps_by_name);
}

/* Log-normal factors, which are positive and have a mean of 1. */
static void perturb_model(AppModel *model, double spread, guint64 seed)
{
    double sigma = sqrt(log1p(spread * spread));
    guint64 hash = hash_text(hash_text(hash_mix(seed), model->name), model->gpu->name);
    for (Trait trait = 0; trait < TRAIT_MEM_GIB; trait++) {
        const Parameter *parameter = &app_parameters[trait];
        /* A value at its bound could only move one way. */
        if (model->origins[trait].provenance < PROVENANCE_FITTED ||
            parameter_get(parameter, &model->traits) == parameter->max)
            continue;
        double normal = gsl_cdf_ugaussian_Pinv(hash_to_unit(hash_text(hash, parameter->name)));
        double factor = exp(sigma * normal - sigma * sigma / 2);
        double value = parameter_get(parameter, &model->traits) * factor;
        parameter_set(parameter, &model->traits, CLAMP(value, parameter->min, parameter->max));
    }
}

Catalog *catalog_perturb(const Catalog *catalog, double spread, guint64 seed)
{
    Catalog *copy = catalog_new(catalog->gpus);
    copy->default_gpu = catalog->default_gpu;
    copy->hash = g_strdup(catalog->hash);
    for (guint i = 0; i < catalog->apps->len; i++) {
        const App *original = catalog_app(catalog, i);
        App *app = app_new(original->name);
        for (guint j = 0; j < original->models->len; j++) {
            AppModel model = g_array_index(original->models, AppModel, j);
            perturb_model(&model, spread, seed);
            app_add_model(app, &model);
        }
        catalog_add_app(copy, app);
    }
    for (const App *const *app = catalog_default_mix(catalog); *app; app++)
        g_ptr_array_add(copy->default_mix, copy->apps->pdata[(*app)->index]);
    catalog_prepare(copy);
    return copy;
}

const char *catalog_hash(const Catalog *catalog)
{
    return catalog->hash;
}

guint catalog_gpu_count(const Catalog *catalog)
{
    return catalog->gpus->len;
}

const GpuModel *catalog_gpu(const Catalog *catalog, guint index)
{
    return catalog->gpus->pdata[index];
}

const GpuModel *catalog_find_gpu(const Catalog *catalog, const char *name, GError **error)
{
    g_autofree const char **known = g_new0(const char *, catalog->gpus->len + 1);
    for (guint i = 0; i < catalog->gpus->len; i++) {
        known[i] = catalog_gpu(catalog, i)->name;
        if (g_str_equal(known[i], name))
            return catalog_gpu(catalog, i);
    }
    error_set_unknown(error, "GPU", name, known);
    return NULL;
}

guint catalog_app_count(const Catalog *catalog)
{
    return catalog->apps->len;
}

const App *catalog_app(const Catalog *catalog, guint index)
{
    return catalog->apps->pdata[index];
}

const App *catalog_find_app(const Catalog *catalog, const char *name, GError **error)
{
    const App *app = g_hash_table_lookup(catalog->apps_by_name, name);
    if (app || !error)
        return app;
    g_autofree const char **known = g_new0(const char *, catalog->apps->len + 1);
    for (guint i = 0; i < catalog->apps->len; i++)
        known[i] = catalog_app(catalog, i)->name;
    error_set_unknown(error, "application", name, known);
    return NULL;
}

GHashTable *catalog_apps_by_name(const Catalog *catalog)
{
    return catalog->apps_by_name;
}

const App *const *catalog_default_mix(const Catalog *catalog)
{
    return (const App *const *)catalog->default_mix->pdata;
}

static gboolean all_modelled_on(const App *const *apps, guint count, const GpuModel *gpu)
{
    for (guint i = 0; i < count; i++)
        if (!app_model_on(apps[i], gpu))
            return FALSE;
    return TRUE;
}

const GpuModel *catalog_gpu_for(const Catalog *catalog, const App *const *apps, guint count)
{
    for (guint i = 0; count > 0 && i < apps[0]->models->len; i++) {
        const GpuModel *gpu = g_array_index(apps[0]->models, AppModel, i).gpu;
        if (all_modelled_on(apps, count, gpu))
            return gpu;
    }
    return catalog->default_gpu;
}

/* From 0 for equal figures to 1 for ones of different orders; 0 where the job gives none. */
static double mismatch(double job, double app)
{
    double relative = (job - app) / (job + app);
    return isnan(relative) ? 0 : relative * relative;
}

const App *app_nearest(const App *const *candidates, guint count, const GpuModel *gpu,
                       double sm_activity, double mem_gib)
{
    /* Activity says more of how a job scales than its footprint does. */
    const double activity_weight = 4;
    const App *nearest = NULL;
    double least = INFINITY;
    for (guint i = 0; i < count; i++) {
        const App *app = candidates[i];
        double occupancy = app->responses[gpu->index].traits.occupancy;
        double distance =
            activity_weight * mismatch(sm_activity, occupancy) + mismatch(mem_gib, app->mem_gib);
        if (distance < least) {
            least = distance;
            nearest = app;
        }
    }
    return nearest;
}

Provenance app_provenance(const App *app, const GpuModel *gpu)
{
    const Response *response = &app->responses[gpu->index];
    return response->least_sms < gpu->sms ? response->whole
                                          : provenance_weaker(response->whole, response->scaling);
}
