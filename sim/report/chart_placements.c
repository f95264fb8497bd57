#include "report/chart_placements.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_APPS_SHOWN = 20, ROW_PX = 21 };

/* What a job holds, from least to most. MIG instances go by their share of the GPU. */
typedef enum {
    HOLDS_1G,
    HOLDS_1G_MORE_MEMORY,
    HOLDS_2G,
    HOLDS_3G,
    HOLDS_4G,
    HOLDS_7G,
    HOLDS_MPS,
    HOLDS_TIMESLICE,
    HOLDS_FULL,
    HOLDS_NOTHING,
} Holding;

typedef struct {
    Holding holding;
    const char *name; /* of what is held */
    gboolean shares_instance, offloads;
    guint index;
} Key;

struct PlacementKeys {
    GArray *keys; /* Key */
};

struct PlacementCounts {
    const Catalog *catalog;
    GArray *jobs; /* guint, by key and then by application */
};

PlacementKeys *placement_keys_new(void)
{
    PlacementKeys *keys = g_new(PlacementKeys, 1);
    keys->keys = g_array_new(FALSE, FALSE, sizeof(Key));
    return keys;
}

void placement_keys_free(PlacementKeys *keys)
{
    g_array_unref(keys->keys);
    g_free(keys);
}

static Holding holding_of(const Placement *placement)
{
    const MigProfile *profile = placement->profile;
    if (profile && profile->compute_slices == 1)
        return profile->memory_slices > 1 ? HOLDS_1G_MORE_MEMORY : HOLDS_1G;
    if (profile)
        return MIN(HOLDS_2G + profile->compute_slices - 2, HOLDS_7G);
    if (placement->kind == PLACEMENT_FULL)
        return HOLDS_FULL;
    return placement->kind == PLACEMENT_MPS ? HOLDS_MPS : HOLDS_TIMESLICE;
}

static int compare_keys(gconstpointer left, gconstpointer right)
{
    const Key *a = left, *b = right;
    if (a->holding != b->holding)
        return (int)a->holding - (int)b->holding;
    int order = strcmp(a->name, b->name);
    return order ? order
                 : 2 * (a->shares_instance - b->shares_instance) + a->offloads - b->offloads;
}

guint placement_key(PlacementKeys *keys, const Placement *placement, gboolean offloads)
{
    Key key = {HOLDS_NOTHING, "rejected", .index = keys->keys->len};
    if (placement) {
        key.holding = holding_of(placement);
        key.name =
            placement->profile ? placement->profile->name : placement_kind_name(placement->kind);
        key.shares_instance = placement->profile && placement->kind != PLACEMENT_MIG;
        key.offloads = offloads;
    }
    for (guint i = 0; i < keys->keys->len; i++)
        if (compare_keys(&key, &g_array_index(keys->keys, Key, i)) == 0)
            return i;
    g_array_append_val(keys->keys, key);
    return key.index;
}

GPtrArray *placement_keys_add_series(const PlacementKeys *keys, Chart *chart)
{
    /* Instances darken with size, as in viridis, so that their order survives printing in grey. */
    static const char *const colours[] = {
        [HOLDS_1G] = "#fde725",   [HOLDS_1G_MORE_MEMORY] = "#86d549",
        [HOLDS_2G] = "#22a884",   [HOLDS_3G] = "#2d708e",
        [HOLDS_4G] = "#433e85",   [HOLDS_7G] = "#440154",
        [HOLDS_MPS] = "#cc79a7",  [HOLDS_TIMESLICE] = "#d55e00",
        [HOLDS_FULL] = "#c4c4c4", [HOLDS_NOTHING] = "#000000"};
    static const SvgHatch hatches[2][2] = {{HATCH_NONE, HATCH_RISING}, {HATCH_DOTS, HATCH_FALLING}};

    g_autoptr(GArray) sorted = g_array_copy(keys->keys);
    g_array_sort(sorted, compare_keys);
    GPtrArray *series = g_ptr_array_new();
    g_ptr_array_set_size(series, (int)sorted->len);
    for (guint i = 0; i < sorted->len; i++) {
        const Key *key = &g_array_index(sorted, Key, i);
        g_autofree char *name = g_strconcat(key->name, key->offloads ? "+offload" : "",
                                            key->shares_instance ? ", shared" : "", NULL);
        series->pdata[key->index] = chart_add_blocks(chart, name, colours[key->holding],
                                                     hatches[key->shares_instance][key->offloads]);
    }
    return series;
}

PlacementCounts *placement_counts_new(const Catalog *catalog)
{
    PlacementCounts *counts = g_new(PlacementCounts, 1);
    *counts = (PlacementCounts){catalog, g_array_new(FALSE, TRUE, sizeof(guint))};
    return counts;
}

void placement_counts_free(PlacementCounts *counts)
{
    g_array_unref(counts->jobs);
    g_free(counts);
}

void placement_counts_add(PlacementCounts *counts, const App *app, guint key)
{
    guint index = key * catalog_app_count(counts->catalog) + app->index;
    if (index >= counts->jobs->len)
        g_array_set_size(counts->jobs, index + 1);
    g_array_index(counts->jobs, guint, index)++;
}

typedef struct {
    const App *app;
    guint jobs;
} AppTotal;

static int commonest_first(gconstpointer left, gconstpointer right)
{
    const AppTotal *a = left, *b = right;
    return (a->jobs < b->jobs) - (a->jobs > b->jobs);
}

static int smallest_first(const void *left, const void *right)
{
    const App *a = ((const AppTotal *)left)->app, *b = ((const AppTotal *)right)->app;
    return a->mem_gib != b->mem_gib ? (a->mem_gib > b->mem_gib) - (a->mem_gib < b->mem_gib)
                                    : strcmp(a->name, b->name);
}

/* The applications that have jobs: those to be shown by footprint, and then the rest. */
static GArray *order_apps(const PlacementCounts *counts)
{
    guint app_count = catalog_app_count(counts->catalog);
    GArray *totals = g_array_new(FALSE, FALSE, sizeof(AppTotal));
    for (guint app = 0; app < app_count; app++) {
        AppTotal total = {catalog_app(counts->catalog, app)};
        for (guint i = app; i < counts->jobs->len; i += app_count)
            total.jobs += g_array_index(counts->jobs, guint, i);
        if (total.jobs > 0)
            g_array_append_val(totals, total);
    }
    g_array_sort(totals, commonest_first);
    if (totals->len > 0)
        qsort(totals->data, MIN(totals->len, MOST_APPS_SHOWN), sizeof(AppTotal), smallest_first);
    return totals;
}

static void stack_row(Chart *chart, guint row, const PlacementCounts *counts,
                      const PlacementKeys *keys, const GPtrArray *series, const AppTotal *apps,
                      guint app_count)
{
    double all_jobs = 0;
    for (guint a = 0; a < app_count; a++)
        all_jobs += apps[a].jobs;
    g_autoptr(GArray) sorted = g_array_copy(keys->keys);
    g_array_sort(sorted, compare_keys);
    for (guint k = 0; k < sorted->len; k++) {
        guint key = g_array_index(sorted, Key, k).index, jobs = 0;
        for (guint a = 0; a < app_count; a++) {
            guint index = key * catalog_app_count(counts->catalog) + apps[a].app->index;
            jobs += index < counts->jobs->len ? g_array_index(counts->jobs, guint, index) : 0;
        }
        g_autofree char *label = g_strdup_printf("%u", jobs);
        chart_stack(chart, series->pdata[key], row, 100 * (jobs / all_jobs), label);
    }
}

Chart *placement_counts_chart(const PlacementCounts *counts, const PlacementKeys *keys,
                              const char *title)
{
    g_autoptr(GArray) totals = order_apps(counts);
    const AppTotal *apps = (const AppTotal *)totals->data;
    guint rows = MIN(totals->len, MOST_APPS_SHOWN + 1);
    g_autofree const char **names = g_new0(const char *, rows + 1);
    for (guint row = 0; row < rows; row++)
        names[row] = row < MOST_APPS_SHOWN || rows == totals->len ? apps[row].app->name : "others";

    Chart *chart = chart_new(title, &(ChartAxis){"Share of its jobs", "%", .from_zero = TRUE},
                             &(ChartAxis){.names = names});
    chart_set_row_height(chart, ROW_PX);
    chart_reach(chart, 100, NAN);
    g_autoptr(GPtrArray) series = placement_keys_add_series(keys, chart);
    for (guint row = 0; row < rows; row++)
        stack_row(chart, row, counts, keys, series, &apps[row],
                  row < MOST_APPS_SHOWN ? 1 : totals->len - row);
    return chart;
}
