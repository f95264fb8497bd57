#include "engine/cluster.h"

static void note_change(Gpu *gpu)
{
    Pool *pool = gpu->pool;
    gpu->changed_at = ++pool->changes;
    if (pool->last_changed == gpu)
        return;
    if (gpu->changed_after)
        gpu->changed_after->changed_before = gpu->changed_before;
    if (gpu->changed_before)
        gpu->changed_before->changed_after = gpu->changed_after;
    if (pool->last_changed)
        pool->last_changed->changed_after = gpu;
    gpu->changed_before = pool->last_changed;
    gpu->changed_after = NULL;
    gpu->node->last_changed = pool->last_changed = gpu;
}

void cluster_touch(Gpu *gpu)
{
    note_change(gpu);
    /* In a flat pool no index holds a GPU that follows a lead, or a vacant one. So followers
     * need no note, unless they may be kept for a moving job. */
    if (!gpu->pool->flat || gpu->pool->kept_count > 0)
        for (guint i = 1; i < gpu->width; i++)
            note_change(gpu + (gpu->tenants->spot.gpus[i] - gpu->id));
}

static inline void leave_vacant_set(const Gpu *gpu)
{
    Pool *pool = gpu->pool;
    bitset_remove(&pool->vacant, gpu->id);
    pool->vacant_count--;
    if (pool->widest_node > 1 && gpu->node->vacant_count-- > 1)
        bitset_remove(&pool->nodes_with_vacant[gpu->node->vacant_count + 1], gpu->node->id);
}

static inline void join_vacant_set(const Gpu *gpu)
{
    Pool *pool = gpu->pool;
    bitset_add(&pool->vacant, gpu->id);
    pool->vacant_count++;
    if (pool->widest_node > 1 && ++gpu->node->vacant_count > 1)
        bitset_add(&pool->nodes_with_vacant[gpu->node->vacant_count], gpu->node->id);
}

void cluster_keep(Gpu *gpu, int change)
{
    if (!gpu_is_busy(gpu) && gpu->incoming == 0)
        leave_vacant_set(gpu);
    gpu->incoming += change;
    gpu->pool->kept_count += change;
    if (!gpu_is_busy(gpu) && gpu->incoming == 0)
        join_vacant_set(gpu);
    cluster_touch(gpu);
}

static void take_host_share(const Cluster *cluster, const Spot *spot, int times)
{
    const HostShare *share = &spot->choice->claim.host;
    if (!host_share_is_nothing(share))
        for (guint i = 0; i < spot->gpu_count; i++)
            host_share_add(&cluster->gpus[spot->gpus[i]].node->free, share, -times);
}

static void wake(Cluster *cluster, Gpu *lead, const Spot *spot)
{
    for (guint i = 0; i < spot->gpu_count; i++) {
        Gpu *member = &cluster->gpus[spot->gpus[i]];
        member->lead = lead;
        if (member->incoming == 0)
            leave_vacant_set(member);
    }
    lead->width = spot->gpu_count;
    cluster->busy_gpus += spot->gpu_count;
    cluster->power_headroom -= spot->gpu_count * pool_wake_power(lead->pool);
}

static void vacate(Cluster *cluster, Gpu *lead, const Spot *spot)
{
    for (guint i = 0; i < spot->gpu_count; i++) {
        Gpu *member = &cluster->gpus[spot->gpus[i]];
        member->lead = member;
        if (member->incoming == 0)
            join_vacant_set(member);
    }
    lead->width = 1;
    cluster->busy_gpus -= spot->gpu_count;
    cluster->power_headroom += spot->gpu_count * pool_wake_power(lead->pool);
}

static void list_first_tenants(Gpu *lead)
{
    const Task *task = lead->tenants;
    for (guint i = 0; task && i < G_N_ELEMENTS(lead->first_tenants); i++, task = task->next)
        lead->first_tenants[i] = task;
}

void cluster_attach(Cluster *cluster, Task *task)
{
    const Spot *spot = &task->spot;
    Gpu *lead = cluster_lead_of(cluster, task);
    Task **link = &lead->tenants;
    while (*link)
        link = &(*link)->next;
    *link = task;
    task->next = NULL;
    list_first_tenants(lead);

    if (lead->tenant_count++ == 0)
        wake(cluster, lead, spot);
    guint free_sms_before = gpu_free_sms(lead);
    occupancy_add(&lead->occupancy, &spot->choice->claim, spot->space);
    cluster->free_sms -= spot->gpu_count * (free_sms_before - gpu_free_sms(lead));
    take_host_share(cluster, spot, 1);
    cluster->placed_jobs++;
}

void cluster_detach(Cluster *cluster, Task *task)
{
    const Spot *spot = &task->spot;
    Gpu *lead = cluster_lead_of(cluster, task);
    cluster_touch(lead);
    Task **link = &lead->tenants;
    while (*link != task)
        link = &(*link)->next;
    *link = task->next;
    list_first_tenants(lead);

    if (--lead->tenant_count == 0)
        vacate(cluster, lead, spot);
    guint free_sms_before = gpu_free_sms(lead);
    occupancy_remove(&lead->occupancy, &spot->choice->claim, spot->space);
    cluster->free_sms += spot->gpu_count * (gpu_free_sms(lead) - free_sms_before);
    take_host_share(cluster, spot, -1);
    cluster->placed_jobs--;
}
