#include "engine/cluster.h"

static void note_change(Watcher *watcher, const Gpu *gpu)
{
    guint id = watcher->by_node ? gpu->node->id : gpu->id;
    if (!watcher->listed[id]) {
        watcher->listed[id] = TRUE;
        watcher->ids[watcher->count++] = id;
    }
}

void cluster_touch(const Gpu *gpu)
{
    const Pool *pool = gpu->pool;
    /* In a flat pool no index holds a GPU that follows a lead, or a vacant one. So followers
     * need no report, unless they may be kept for a moving job. */
    guint count = pool->flat && pool->kept_count == 0 ? 1 : gpu->width;
    for (guint i = 0; i < count; i++) {
        const Gpu *member = i == 0 ? gpu : gpu + (gpu->tenants->spot.gpus[i] - gpu->id);
        for (guint w = 0; w < pool->watchers->len; w++)
            note_change(pool->watchers->pdata[w], member);
    }
}

Watcher *cluster_watch(const Cluster *cluster, Pool *pool, gboolean by_node)
{
    Watcher *watcher = g_new0(Watcher, 1);
    watcher->by_node = by_node;
    watcher->ids = g_new(guint, pool->gpu_count);
    watcher->listed = g_new0(guint8, cluster->gpu_count);
    for (guint id = 0; id < cluster->gpu_count; id++)
        if (cluster->gpus[id].pool == pool)
            note_change(watcher, &cluster->gpus[id]);
    g_ptr_array_add(pool->watchers, watcher);
    return watcher;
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

void cluster_attach(Cluster *cluster, Task *task)
{
    const Spot *spot = &task->spot;
    Gpu *lead = cluster_lead_of(cluster, task);
    Task **link = &lead->tenants;
    while (*link)
        link = &(*link)->next;
    *link = task;
    task->next = NULL;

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

    if (--lead->tenant_count == 0)
        vacate(cluster, lead, spot);
    guint free_sms_before = gpu_free_sms(lead);
    occupancy_remove(&lead->occupancy, &spot->choice->claim, spot->space);
    cluster->free_sms += spot->gpu_count * (gpu_free_sms(lead) - free_sms_before);
    take_host_share(cluster, spot, -1);
    cluster->placed_jobs--;
}
