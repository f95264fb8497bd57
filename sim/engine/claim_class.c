#include "engine/claim_class.h"

/* Below this, memory seldom decides where a job fits, and a class of its own would not pay. */
#define LEAST_MEMORY_STEP amount_of(4)

static void clear_ranking(GpuRanking *ranking)
{
    for (guint rank = 0; rank < ranking->rank_count; rank++) {
        if (ranking->gpus[rank])
            bitset_clear(ranking->gpus[rank]);
        g_free(ranking->gpus[rank]);
    }
    bitset_clear(&ranking->ranks);
    g_free(ranking->gpus);
    g_free(ranking->rank_of);
}

static void free_class(gpointer data)
{
    ClaimClass *class = data;
    for (guint order = 0; order < GPU_ORDER_COUNT; order++)
        clear_ranking(&class->busy_with_room[order]);
    heap_clear(&class->ready_nodes);
    g_free(class);
}

GPtrArray *claim_classes_new(void)
{
    return g_ptr_array_new_with_free_func(free_class);
}

/* Powers of two, so that a trace with a footprint for every job still has few classes. */
static Amount memory_step_below(Amount memory)
{
    Amount step = 0;
    for (Amount next = LEAST_MEMORY_STEP; next <= memory; next *= 2)
        step = next;
    return step;
}

static gboolean same_need(const Claim *claim, const Claim *other)
{
    return claim->profile == other->profile && claim->kind == other->kind &&
           claim->pool == other->pool && claim->gpus == other->gpus &&
           claim->compute_slices == other->compute_slices && claim->memory == other->memory;
}

void claim_classify(Claim *claim, GPtrArray *classes)
{
    Claim weakest = *claim;
    weakest.gpus = claim->in_one_node ? claim->gpus : 1;
    weakest.memory = memory_step_below(claim->memory);
    weakest.host = (HostShare){0};
    for (guint i = 0; i < classes->len; i++) {
        claim->class = classes->pdata[i];
        if (same_need(&claim->class->weakest, &weakest))
            return;
    }
    weakest.class = claim->class = g_new0(ClaimClass, 1);
    claim->class->weakest = weakest;
    g_ptr_array_add(classes, claim->class);
}

static guint rank_for(GpuOrder order, guint gpu_sms, guint free_sms, guint jobs)
{
    if (order == GPU_ORDER_TIGHTEST)
        return free_sms;
    return order == GPU_ORDER_EMPTIEST ? (gpu_sms - free_sms) * (GPU_MAX_TENANTS + 1) + jobs : 0;
}

static void start_ranking(GpuRanking *ranking, const Cluster *cluster, guint sms, GpuOrder order)
{
    ranking->rank_count = MAX(sms, rank_for(order, sms, 0, GPU_MAX_TENANTS)) + 1;
    bitset_init(&ranking->ranks, ranking->rank_count);
    ranking->gpus = g_new0(Bitset *, ranking->rank_count);
    ranking->rank_of = g_new0(guint, cluster->gpu_count);
}

static void unrank(GpuRanking *ranking, guint gpu)
{
    guint rank = ranking->rank_of[gpu] - 1;
    ranking->rank_of[gpu] = 0;
    bitset_remove(ranking->gpus[rank], gpu);
    if (bitset_is_empty(ranking->gpus[rank]))
        bitset_remove(&ranking->ranks, rank);
}

static void enrank(GpuRanking *ranking, guint gpu, guint rank, guint gpu_count)
{
    if (!ranking->gpus[rank]) {
        ranking->gpus[rank] = g_new(Bitset, 1);
        bitset_init(ranking->gpus[rank], gpu_count);
    }
    ranking->rank_of[gpu] = rank + 1;
    bitset_add(ranking->gpus[rank], gpu);
    bitset_add(&ranking->ranks, rank);
}

static const GpuRanking *current_ranking(const Cluster *cluster, ClaimClass *class, GpuOrder order)
{
    const Claim *claim = &class->weakest;
    const Pool *pool = claim->pool;
    GpuRanking *ranking = &class->busy_with_room[order];
    if (ranking->seen == 0)
        start_ranking(ranking, cluster, pool->gpu->sms, order);

    for (const Gpu *gpu = pool->last_changed; gpu_changed_since(gpu, ranking->seen);
         gpu = gpu->changed_before) {
        if (ranking->rank_of[gpu->id])
            unrank(ranking, gpu->id);
        if (gpu->tenant_count > 0 && gpu->incoming == 0 &&
            occupancy_openings(&gpu->occupancy, claim)) {
            guint rank = rank_for(order, pool->gpu->sms, gpu_free_sms(gpu), gpu->tenant_count);
            enrank(ranking, gpu->id, rank, cluster->gpu_count);
        }
    }
    ranking->seen = pool->changes;
    return ranking;
}

static void enter_rank(GpuWalk *walk, guint least_rank)
{
    walk->busy_rank = bitset_next(&walk->ranking->ranks, least_rank);
    if (walk->busy_rank != BITSET_END)
        walk->next_busy = bitset_next(walk->ranking->gpus[walk->busy_rank], 0);
}

GpuWalk gpu_walk_start(const Cluster *cluster, ClaimClass *class, GpuOrder order)
{
    const Pool *pool = class->weakest.pool;
    GpuWalk walk = {
        .cluster = cluster,
        .pool = pool,
        .busy_rank = BITSET_END,
        .next_busy = BITSET_END,
        .vacant_rank = rank_for(order, pool->gpu->sms, pool->gpu->sms, 0),
        .next_vacant = bitset_next(&pool->vacant, 0),
    };
    if (class->weakest.kind != PLACEMENT_FULL) {
        walk.ranking = current_ranking(cluster, class, order);
        enter_rank(&walk, 0);
    }
    if (walk.next_busy == BITSET_END && walk.next_vacant == BITSET_END)
        class->full_at = pool->changes;
    return walk;
}

static gboolean vacant_comes_next(const GpuWalk *walk)
{
    if (walk->next_vacant == BITSET_END)
        return FALSE;
    return walk->vacant_rank != walk->busy_rank ? walk->vacant_rank < walk->busy_rank
                                                : walk->next_vacant < walk->next_busy;
}

Gpu *gpu_walk_next(GpuWalk *walk)
{
    guint id = 0;
    if (vacant_comes_next(walk)) {
        id = walk->next_vacant;
        walk->next_vacant = bitset_next(&walk->pool->vacant, id + 1);
    } else if (walk->next_busy != BITSET_END) {
        id = walk->next_busy;
        walk->next_busy = bitset_next(walk->ranking->gpus[walk->busy_rank], id + 1);
        if (walk->next_busy == BITSET_END)
            enter_rank(walk, walk->busy_rank + 1);
    } else {
        return NULL;
    }
    return &walk->cluster->gpus[id];
}

void gpu_walk_skip_vacant(GpuWalk *walk)
{
    walk->next_vacant = BITSET_END;
}
