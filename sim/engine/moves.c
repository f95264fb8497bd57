#include "engine/moves.h"

#include "engine/siting.h"
#include "engine/tenancy.h"

static void keep_gpus(Engine *engine, const Spot *spot, int change)
{
    for (guint i = 0; i < spot->gpu_count; i++)
        cluster_keep(&engine->cluster.gpus[spot->gpus[i]], change);
}

void moves_forget_destination(Engine *engine, Task *task)
{
    Spot *destination = g_steal_pointer(&task->destination);
    if (!destination)
        return;
    keep_gpus(engine, destination, -1);
    g_queue_remove(&engine->moving, task);
    g_free(destination->gpus);
    g_free(destination);
}

void moves_preempt(Engine *engine, Task *task)
{
    moves_forget_destination(engine, task);
    tenancy_stop(engine, task);
    engine->stops++;
}

gboolean moves_send(Engine *engine, Task *task, const Spot *spot, GError **error)
{
    g_autofree guint *gpus = g_memdup2(spot->gpus, spot->gpu_count * sizeof *gpus);
    Spot destination = {spot->choice, gpus, spot->gpu_count, spot->space};
    if (!siting_check_gpus(engine, &destination, error))
        return FALSE;

    moves_forget_destination(engine, task);
    if (task->state == TASK_WAITING) {
        wait_queue_remove(&engine->queue, task);
        task->state = TASK_IN_TRANSIT;
    } else if (task->state == TASK_PLACED) {
        tenancy_stop(engine, task);
    }
    destination.gpus = g_steal_pointer(&gpus);
    task->destination = g_memdup2(&destination, sizeof destination);
    keep_gpus(engine, &destination, 1);
    g_queue_push_tail(&engine->moving, task);
    engine->stops++;
    return TRUE;
}

void moves_set_alarm(Engine *engine, Micros time)
{
    timers_add_alarm(&engine->timers, time);
}

static gboolean has_checkpointing_tenant(const Engine *engine, const Spot *spot)
{
    for (guint i = 0; i < spot->gpu_count; i++)
        for (const Task *task = engine->cluster.gpus[spot->gpus[i]].lead->tenants; task;
             task = task->next)
            if (task->phase == PHASE_CHECKPOINT)
                return TRUE;
    return FALSE;
}

/* Opens the GPUs that are kept for moving jobs, or closes them again. */
static void keep_for_all_moving(Engine *engine, int change)
{
    for (const GList *link = engine->moving.head; link; link = link->next)
        keep_gpus(engine, ((const Task *)link->data)->destination, change);
}

static gboolean try_to_land(Engine *engine, Task *task, GError **error)
{
    keep_for_all_moving(engine, -1);
    gboolean fits = siting_complete(engine, task, task->destination, NULL);
    keep_for_all_moving(engine, 1);
    if (!fits && has_checkpointing_tenant(engine, task->destination))
        return TRUE;
    if (fits)
        tenancy_begin(engine, task, task->destination);
    moves_forget_destination(engine, task);
    return fits || wait_queue_add(engine, task, error);
}

gboolean moves_land(Engine *engine, GPtrArray *stopped, GError **error)
{
    for (guint i = 0; i < stopped->len; i++) {
        Task *task = stopped->pdata[i];
        if (!task->destination && !wait_queue_add(engine, task, error))
            return FALSE;
    }
    g_ptr_array_set_size(stopped, 0);

    for (GList *link = engine->moving.head, *next = NULL; link; link = next) {
        Task *task = link->data;
        next = link->next;
        if (task->state == TASK_IN_TRANSIT && !try_to_land(engine, task, error))
            return FALSE;
    }
    return TRUE;
}
