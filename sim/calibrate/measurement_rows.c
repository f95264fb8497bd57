#include "calibrate/measurement_rows.h"

#include <math.h>

#include "base/csv_text.h"
#include "base/error.h"
#include "base/table.h"

enum {
    APP,
    GPU,
    PLACEMENT,
    RUNTIME_S,
    THROUGHPUT,
    COPIES,
    PARTNER,
    POWER_CAP_W,
    POWER_W,
    OCCUPANCY,
    BANDWIDTH_UTIL,
    GPU_MEM_GIB,
    OFFLOAD_GIB,
    FORMAT,
};

static const char *const columns[] = {
    "app",         "gpu",         "placement", "runtime_s", "throughput",     "copies",
    "partner",     "power_cap_w", "power_w",   "occupancy", "bandwidth_util", "gpu_mem_gib",
    "offload_gib", "format",      NULL};

static double read_positive(Table *table, guint column)
{
    double value = table_real(table, column, -INFINITY, INFINITY);
    if (value <= 0)
        table_fault(table, column, "it must be above 0; remove the rows of failed runs");
    else if (value < 1e-9 || value > 1e9)
        table_fault(table, column, "it must be from 1e-9 to 1e9");
    return value;
}

static double read_runtime(Table *table)
{
    double runtime_s = read_positive(table, RUNTIME_S);
    double throughput = read_positive(table, THROUGHPUT);
    if (isnan(runtime_s) && isnan(throughput))
        table_fault(table, table_has(table, RUNTIME_S) ? RUNTIME_S : THROUGHPUT,
                    "a row needs runtime_s or throughput");
    return isnan(runtime_s) ? 1 / throughput : runtime_s;
}

static guint read_copies(Table *table)
{
    double copies = table_real(table, COPIES, 1, GPU_MAX_TENANTS);
    if (copies > floor(copies))
        table_fault(table, COPIES, "it must be a whole number");
    return isnan(copies) ? 1 : (guint)copies;
}

static void read_numbers(Table *table, Point *trial)
{
    if (table_real(table, FORMAT, 1, G_MAXINT) > 1)
        table_fault(table, FORMAT, "this version reads format 1");
    trial->trials = 1;
    trial->copies = read_copies(table);
    trial->power_cap_w = table_real(table, POWER_CAP_W, 1, 1e5);
    trial->mem_gib = table_real(table, GPU_MEM_GIB, 0, 1e6);
    trial->offload_gib = table_real(table, OFFLOAD_GIB, 0, 1e6);
    trial->outcome.runtime_s = read_runtime(table);
    trial->outcome.power_w = table_real(table, POWER_W, 1, 1e5);
    trial->outcome.bandwidth_util = table_real(table, BANDWIDTH_UTIL, 0, 1);
    double occupancy = table_real(table, OCCUPANCY, 0, 1);
    double least = app_parameters[TRAIT_OCCUPANCY].min;
    trial->outcome.occupancy = occupancy < least ? least : occupancy;
}

/* Interned. A no-break space would split an application into two that look alike. */
static const char *read_name(const Table *table, guint column)
{
    g_autoptr(GString) name = g_string_new(csv_unguard(table_text(table, column)));
    g_string_replace(name, "\u00a0", " ", 0);
    return g_intern_string(name->str);
}

static gboolean read_names(const Table *table, const Catalog *catalog, Row *row, GError **error)
{
    Point *trial = &row->trial;
    const char *partner = read_name(table, PARTNER);
    row->app = read_name(table, APP);
    trial->partner = *partner ? partner : NULL;
    if (trial->partner == row->app) {
        trial->partner = NULL;
        trial->copies++;
    }
    if (!model_check_name(row->app, error))
        return FALSE;
    row->gpu = catalog_find_gpu(catalog, table_text(table, GPU), error);
    if (!row->gpu)
        return FALSE;
    if (isnan(trial->power_cap_w))
        trial->power_cap_w = row->gpu->default_cap_w;
    return placement_parse(row->gpu, table_text(table, PLACEMENT), &trial->placement, error);
}

/* Files joined with `cat` have their header more than once. */
static gboolean is_header(const Table *table)
{
    return g_ascii_strcasecmp(table_text(table, GPU), columns[GPU]) == 0 &&
           g_ascii_strcasecmp(table_text(table, PLACEMENT), columns[PLACEMENT]) == 0;
}

gboolean measurement_rows_read(const char *path, const Catalog *catalog, const GpuModel *only,
                               GArray *rows, GError **error)
{
    g_autoptr(Table) table = table_open(path, columns, PLACEMENT + 1, error);
    if (!table)
        return FALSE;
    if (!table_has(table, RUNTIME_S) && !table_has(table, THROUGHPUT))
        return fail_input(error, "%s:%u: no column is named runtime_s or throughput", path,
                          (guint)table_line(table));
    while (table_next(table)) {
        if (is_header(table))
            continue;
        Row row = {path, table_line(table)};
        for (guint column = APP; column <= PLACEMENT; column++)
            table_need(table, column);
        read_numbers(table, &row.trial);
        if (!table_ok(table))
            break;
        if (rows->len == MAX_MEASUREMENT_ROWS)
            return fail_input(error, "%s:%u: over %d rows in all", path, row.line,
                              MAX_MEASUREMENT_ROWS);
        if (!read_names(table, catalog, &row, error))
            return fail_within(error, "%s:%u: ", path, row.line);
        if (!only || row.gpu == only)
            g_array_append_val(rows, row);
    }
    return table_check(table, error);
}
