#include "engine/shapes.h"

#include <string.h>

#include "base/hash.h"
#include "engine/menu.h"
#include "engine/state.h"

enum { MOST_UNUSED_SHAPES = 4096 };

static guint shape_hash(gconstpointer shape)
{
    return ((const Shape *)shape)->hash;
}

/* Bit for bit, so that NAN, which stands for "not given", equals itself. */
static guint64 bits_of(double value)
{
    guint64 bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static gboolean shape_equal(gconstpointer left, gconstpointer right)
{
    const Shape *one = left;
    const Shape *other = right;
    const Workload *a = &one->workload;
    const Workload *b = &other->workload;
    return a->app == b->app && a->gpus == b->gpus && a->mem_gib == b->mem_gib &&
           bits_of(a->sm_activity) == bits_of(b->sm_activity) &&
           bits_of(a->offload_heat) == bits_of(b->offload_heat) && a->fixed_time == b->fixed_time &&
           one->cpus == other->cpus && one->host_memory == other->host_memory;
}

static void free_shape(gpointer data)
{
    Shape *shape = data;
    menu_free(shape->menu);
    g_free(shape);
}

void shapes_init(Shapes *shapes)
{
    *shapes = (Shapes){.all = g_hash_table_new_full(shape_hash, shape_equal, free_shape, NULL),
                       .choices = g_array_new(FALSE, FALSE, sizeof(Choice))};
}

void shapes_clear(Shapes *shapes)
{
    g_hash_table_unref(shapes->all);
    g_array_unref(shapes->choices);
}

static Shape key_for(const Cluster *cluster, const Job *job)
{
    const Workload *workload = &job->workload;
    Shape key = {.workload = *workload,
                 .cpus = cluster->limits_cpus ? amount_of(job->cpus) : 0,
                 .host_memory = cluster->limits_host_memory ? amount_of(job->host_mem_gib) : 0};
    guint64 sum = workload->app->index + ((guint64)workload->gpus << 16) +
                  3 * bits_of(workload->mem_gib) + 5 * bits_of(workload->sm_activity) +
                  7 * bits_of(workload->offload_heat) + 11 * key.cpus + 13 * key.host_memory;
    key.hash = (guint)hash_mix(sum);
    return key;
}

static Shape *intern(Engine *engine, const Job *job)
{
    Shapes *shapes = &engine->shapes;
    Shape key = key_for(&engine->cluster, job);
    Shape **recent = &shapes->recent[key.hash % SHAPES_RECENT];
    if (*recent && shape_equal(*recent, &key))
        return *recent;

    *recent = g_hash_table_lookup(shapes->all, &key);
    if (!*recent) {
        const Catalog *believed = engine->replay->believed_models;
        key.believed = key.workload;
        if (believed)
            key.believed.app = catalog_app(believed, key.workload.app->index);
        *recent = g_memdup2(&key, sizeof key);
        g_hash_table_add(shapes->all, *recent);
    }
    return *recent;
}

gboolean shapes_assign(Engine *engine, Task *task, GError **error)
{
    Shape *shape = task->shape = intern(engine, &task->job);
    shape->references++;
    task->menu = shape->menu;
    if (task->menu)
        return TRUE;

    gboolean only_this_job = FALSE;
    task->menu = menu_new(engine, task, &only_this_job, error);
    if (!only_this_job)
        shape->menu = task->menu;
    return task->menu != NULL;
}

void shapes_release(Shapes *shapes, Task *task)
{
    Shape *shape = g_steal_pointer(&task->shape);
    if (task->menu != shape->menu)
        menu_free(task->menu);
    task->menu = NULL;
    if (--shape->references > 0 || g_hash_table_size(shapes->all) <= MOST_UNUSED_SHAPES)
        return;
    if (shapes->recent[shape->hash % SHAPES_RECENT] == shape)
        shapes->recent[shape->hash % SHAPES_RECENT] = NULL;
    g_hash_table_remove(shapes->all, shape);
}
