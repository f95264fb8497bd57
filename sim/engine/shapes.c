#include "engine/shapes.h"

#include "base/hash.h"
#include "engine/menu.h"
#include "engine/state.h"

enum { MOST_UNUSED_SHAPES = 4096 };

static guint shape_hash(gconstpointer shape)
{
    return ((const Shape *)shape)->hash;
}

/* Bit for bit where NAN, which stands for "not given", must equal itself. */
static gboolean shape_equal(gconstpointer left, gconstpointer right)
{
    const Shape *one = left;
    const Shape *other = right;
    const Workload *a = &one->workload;
    const Workload *b = &other->workload;
    return a->app == b->app && a->gpus == b->gpus && a->mem_gib == b->mem_gib &&
           real_bits(a->sm_activity) == real_bits(b->sm_activity) &&
           real_bits(a->offload_heat) == real_bits(b->offload_heat) &&
           a->fixed_time == b->fixed_time && one->cpus == other->cpus &&
           one->host_memory == other->host_memory;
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

static guint hash_of(const Shape *key)
{
    const Workload *workload = &key->workload;
    guint64 sum = workload->app->index + ((guint64)workload->gpus << 16) +
                  3 * real_bits(workload->mem_gib) + 5 * real_bits(workload->sm_activity) +
                  7 * real_bits(workload->offload_heat) + 11 * key->cpus + 13 * key->host_memory;
    return (guint)hash_mix(sum);
}

static Shape *acquire(Engine *engine, const Workload *workload, Amount cpus, Amount host_memory);

static Shape *add_shape(Engine *engine, const Shape *key)
{
    const Catalog *believed = engine->replay->believed_models;
    Shape *shape = g_memdup2(key, sizeof *key);
    shape->believed = key->workload;
    if (believed)
        shape->believed.app = catalog_app(believed, key->workload.app->index);
    shape->plain = key->cpus || key->host_memory ? acquire(engine, &key->workload, 0, 0) : shape;
    g_hash_table_add(engine->shapes.all, shape);
    return shape;
}

static Shape *acquire(Engine *engine, const Workload *workload, Amount cpus, Amount host_memory)
{
    Shape key = {.workload = *workload, .cpus = cpus, .host_memory = host_memory};
    key.hash = hash_of(&key);
    Shape **recent = &engine->shapes.recent[key.hash % SHAPES_RECENT];
    if (!*recent || !shape_equal(*recent, &key)) {
        Shape *known = g_hash_table_lookup(engine->shapes.all, &key);
        *recent = known ? known : add_shape(engine, &key);
    }
    (*recent)->references++;
    return *recent;
}

static void release(Shapes *shapes, Shape *shape)
{
    if (--shape->references > 0 || g_hash_table_size(shapes->all) <= MOST_UNUSED_SHAPES)
        return;
    if (shapes->recent[shape->hash % SHAPES_RECENT] == shape)
        shapes->recent[shape->hash % SHAPES_RECENT] = NULL;
    if (shape->plain != shape)
        release(shapes, shape->plain);
    g_hash_table_remove(shapes->all, shape);
}

gboolean shapes_assign(Engine *engine, Task *task, GError **error)
{
    const Cluster *cluster = &engine->cluster;
    const Job *job = &task->job;
    Shape *shape = task->shape =
        acquire(engine, &job->workload, cluster->limits_cpus ? amount_of(job->cpus) : 0,
                cluster->limits_host_memory ? amount_of(job->host_mem_gib) : 0);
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
    release(shapes, shape);
}
