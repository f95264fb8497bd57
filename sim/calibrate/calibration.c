#include "calibrate/calibration.h"

#include <math.h>

#include "calibrate/fit.h"
#include "model/app_file.h"
#include "model/model_file.h"

static const double poor_error_pct = 15;

static void find_warnings(Calibrated *calibrated)
{
    const Series *series = calibrated->series;
    GPtrArray *warnings = calibrated->warnings;
    for (guint i = 0; i < series->points->len; i++) {
        const Point *point = &g_array_index(series->points, Point, i);
        g_autofree char *setup = point_describe(point, series->gpu);
        if (point_is_contradictory(point))
            g_ptr_array_add(warnings,
                            g_strdup_printf("weak model: the %u rows for %s contradict each other "
                                            "(a spread of %.0f%%); measure it again",
                                            point->trials, setup, 100 * point->spread));
    }
    if (series->points->len == 1)
        g_ptr_array_add(warnings, g_strdup("weak model: one set-up says nothing of any other, so "
                                           "all else is assumed; measure more placements"));
    else if (calibrated->misfit > FIT_MISFIT_LIMIT)
        g_ptr_array_add(warnings,
                        g_strdup_printf("weak model: its rows contradict each other or the "
                                        "formulas, which miss them by %.0f%%; check their units "
                                        "and placements",
                                        100 * calibrated->misfit));
    else if (calibrated->accuracy.runtime.mean > poor_error_pct)
        g_ptr_array_add(warnings,
                        g_strdup_printf("it misses a point left out by %.0f%% on average; "
                                        "trust it only near those measured",
                                        calibrated->accuracy.runtime.mean));
}

static void calibrate_series(gpointer data, gpointer partners)
{
    Calibrated *calibrated = data;
    const Series *series = calibrated->series;
    calibrated->app = fit_app(series, series->points, partners, &calibrated->misfit);
    calibrated->checks = g_array_new(FALSE, FALSE, sizeof(Check));
    check_left_out(calibrated->checks, series, &(LeaveOut){LEAVE_OUT_EACH}, partners);
    calibrated->accuracy = accuracy_of((Check *)calibrated->checks->data, calibrated->checks->len);
    calibrated->spread = NAN;
    for (guint i = 0; i < series->points->len; i++) {
        const Point *point = &g_array_index(series->points, Point, i);
        calibrated->rows += point->trials;
        if (point->trials > 1)
            calibrated->spread = fmax(calibrated->spread, point->spread);
    }
    calibrated->warnings = g_ptr_array_new_with_free_func(g_free);
    find_warnings(calibrated);
}

Calibration *calibration_new(const GPtrArray *all_series, const Catalog *catalog)
{
    Calibration *calibration = g_new(Calibration, 1);
    *calibration = (Calibration){fit_partners(all_series, catalog),
                                 g_new0(Calibrated, all_series->len), all_series->len};
    GThreadPool *pool = g_thread_pool_new(calibrate_series, calibration->partners,
                                          (int)g_get_num_processors(), FALSE, NULL);
    for (guint i = 0; i < calibration->count; i++) {
        calibration->apps[i].series = all_series->pdata[i];
        g_thread_pool_push(pool, &calibration->apps[i], NULL);
    }
    g_thread_pool_free(pool, FALSE, TRUE);

    g_autoptr(GArray) checks = g_array_new(FALSE, FALSE, sizeof(Check));
    for (guint i = 0; i < calibration->count; i++) {
        const GArray *own = calibration->apps[i].checks;
        g_array_append_vals(checks, own->data, own->len);
    }
    calibration->accuracy = accuracy_of((Check *)checks->data, checks->len);
    return calibration;
}

void calibration_free(Calibration *calibration)
{
    for (guint i = 0; i < calibration->count; i++) {
        app_free(calibration->apps[i].app);
        g_array_unref(calibration->apps[i].checks);
        g_ptr_array_unref(calibration->apps[i].warnings);
    }
    g_free(calibration->apps);
    g_hash_table_unref(calibration->partners);
    g_free(calibration);
}

cJSON *calibration_model_file(const Calibration *calibration, const char *source)
{
    cJSON *file = model_file_new(source);
    cJSON *entries = cJSON_AddArrayToObject(file, "apps");
    for (guint i = 0; i < calibration->count; i++) {
        AppModel model = *calibrated_model(&calibration->apps[i]);
        model.source = source;
        for (Trait trait = 0; trait < TRAIT_COUNT; trait++)
            if (!model.origins[trait].source)
                model.origins[trait].source = source;
        cJSON_AddItemToArray(entries, app_model_to_json(&model, source));
    }
    return file;
}
