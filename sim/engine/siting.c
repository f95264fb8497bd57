#include "engine/siting.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "engine/progress.h"
#include "engine/tenancy.h"

typedef struct {
    Engine *engine;
    const Claim *claim;
    const Task *task; /* NULL for one of any length */
    const Choice *choice;
} Request;

static gboolean ends_in_time(const Request *request, double speed)
{
    const Engine *engine = request->engine;
    return request->task && tenancy_expected_stay(engine, request->task, request->choice, speed) <=
                                engine->reservation.time - engine->now;
}

/* Whether the reservation has no say over a request that would run as fast as it does alone. */
static gboolean is_unhindered(const Request *request)
{
    return !request->engine->reservation.stands ||
           (request->task && ends_in_time(request, request->choice->speed));
}

static double speed_among_neighbours(const Request *request, const Gpu *gpu, guint space)
{
    Situation situation = {.gpu = gpu,
                           .power_cap_w = gpu->power_cap_w,
                           .after_setup = TRUE,
                           .newcomer = request->task,
                           .choice = request->choice,
                           .space = space};
    Prediction prediction;
    prediction_make(request->engine->predictions, &situation, &prediction);
    return prediction.each[prediction.count - 1].speed;
}

static gboolean reservation_allows(const Request *request, const Gpu *gpu, guint space)
{
    Intrusion intrusion = {request->claim, &gpu->id, 1, space};
    if (is_unhindered(request) &&
        (!gpu->tenants || ends_in_time(request, speed_among_neighbours(request, gpu, space))))
        return TRUE;
    return reservation_survives(request->engine, &intrusion, 1, NULL);
}

static gboolean budget_can_wake(const Request *request)
{
    const Claim *claim = request->claim;
    return claim->gpus * pool_wake_power(claim->pool) <= request->engine->cluster.power_headroom;
}

static guint host_room(const Node *node, const Claim *claim, guint most)
{
    return host_share_is_nothing(&claim->host) ? most
                                               : host_share_room(&node->free, &claim->host, most);
}

static SpaceSet openings_for(const Request *request, const Gpu *gpu)
{
    const Claim *claim = request->claim;
    if (gpu->pool != claim->pool || gpu->incoming > 0 || host_room(gpu->node, claim, 1) == 0 ||
        (!gpu_is_busy(gpu) && !budget_can_wake(request)))
        return 0;
    SpaceSet openings = occupancy_openings(&gpu->lead->occupancy, claim);
    if (request->engine->reservation.stands)
        for (SpaceSet rest = openings; rest; rest &= rest - 1)
            if (!reservation_allows(request, gpu, __builtin_ctz(rest)))
                openings &= ~(rest & -rest);
    return openings;
}

/* The next GPU of the walk that has openings, and those. */
static Gpu *next_open_gpu(const Request *request, GpuWalk *walk, SpaceSet *openings)
{
    for (Gpu *gpu = gpu_walk_next(walk); gpu; gpu = gpu_walk_next(walk)) {
        *openings = openings_for(request, gpu);
        if (*openings)
            return gpu;
        /* What keeps a job off one vacant GPU of a flat pool keeps it off them all. */
        if (!gpu->tenants && gpu->pool->flat)
            gpu_walk_skip_vacant(walk);
    }
    return NULL;
}

/* A quick yes, which spares bringing a ranking up to date. */
static gboolean fits_first_vacant_gpu(const Request *request)
{
    const Pool *pool = request->claim->pool;
    return pool->vacant_count > 0 && !request->engine->reservation.stands &&
           openings_for(request, &request->engine->cluster.gpus[bitset_next(&pool->vacant, 0)]);
}

static gboolean find_one(const Request *request, Spot *spot)
{
    if (!spot && fits_first_vacant_gpu(request))
        return TRUE;
    GpuWalk walk =
        gpu_walk_start(&request->engine->cluster, request->claim->class, GPU_ORDER_TIGHTEST);
    SpaceSet openings = 0;
    const Gpu *gpu = next_open_gpu(request, &walk, &openings);
    if (gpu && spot) {
        spot->gpus[0] = gpu->id;
        spot->space = occupancy_best_space(&gpu->occupancy, request->claim, openings);
    }
    return gpu != NULL;
}

static gboolean find_in_flat_pool(const Request *request, guint *gpus)
{
    const Claim *claim = request->claim;
    const Bitset *vacant = &claim->pool->vacant;
    guint gpu = bitset_next(vacant, 0);
    Intrusion each = {claim, &gpu, 1, SPACE_WHOLE};
    if (!is_unhindered(request) && !reservation_survives(request->engine, &each, claim->gpus, NULL))
        return FALSE;
    for (guint i = 0; gpus && i < claim->gpus; i++, gpu = bitset_next(vacant, gpu + 1))
        gpus[i] = gpu;
    return TRUE;
}

/* Takes the most that it may, from `least` to `most`, of a node's lowest vacant GPUs. Returns how
 * many, and writes them unless `gpus` is NULL. */
static guint take_from_node(const Request *request, const Node *node, guint least, guint most,
                            Toll *toll, guint *gpus)
{
    guint vacant[NODE_MAX_GPUS];
    Intrusion part = {request->claim, vacant, 0, SPACE_WHOLE};
    most = host_room(node, request->claim, most);
    for (guint i = 0; i < node->gpu_count && part.gpu_count < most; i++)
        if (bitset_has(&request->claim->pool->vacant, node->gpus[i].id))
            vacant[part.gpu_count++] = node->gpus[i].id;

    for (; part.gpu_count >= least; part.gpu_count--) {
        if (is_unhindered(request) || reservation_survives(request->engine, &part, 1, toll)) {
            if (gpus)
                memcpy(gpus, vacant, part.gpu_count * sizeof *gpus);
            return part.gpu_count;
        }
    }
    return 0;
}

static gboolean find_in_one_node(const Request *request, guint *gpus)
{
    guint needed = request->claim->gpus;
    const Bitset *nodes = &request->claim->pool->nodes_with_vacant[needed];
    for (guint id = bitset_next(nodes, 0); id != BITSET_END; id = bitset_next(nodes, id + 1))
        if (take_from_node(request, &request->engine->cluster.nodes[id], needed, needed, NULL,
                           gpus))
            return TRUE;
    return FALSE;
}

static gboolean find_across_nodes(const Request *request, guint *gpus)
{
    const Claim *claim = request->claim;
    Toll toll = {0};
    guint found = 0;
    guint id = bitset_next(&claim->pool->vacant, 0);
    while (id != BITSET_END && found < claim->gpus) {
        const Node *node = request->engine->cluster.gpus[id].node;
        found += take_from_node(request, node, 1, claim->gpus - found, &toll,
                                gpus ? gpus + found : NULL);
        id = bitset_next(&claim->pool->vacant, node->gpus->id + node->gpu_count);
    }
    return found == claim->gpus;
}

/* With no `spot`, says only whether there is one. */
static gboolean find(const Request *request, Spot *spot)
{
    const Claim *claim = request->claim;
    if (claim->kind != PLACEMENT_FULL)
        return !claim_class_is_known_full(claim->class) && find_one(request, spot);
    if (claim->pool->vacant_count < claim->gpus || !budget_can_wake(request))
        return FALSE;
    guint *gpus = spot ? spot->gpus : NULL;
    if (claim->pool->flat && host_share_is_nothing(&claim->host))
        return find_in_flat_pool(request, gpus);
    return claim->in_one_node ? find_in_one_node(request, gpus) : find_across_nodes(request, gpus);
}

gboolean siting_find(Engine *engine, const Task *task, Spot *spot)
{
    Request request = {engine, &spot->choice->claim, task, spot->choice};
    spot->gpu_count = request.claim->gpus;
    spot->space = SPACE_WHOLE;
    return find(&request, spot->gpus ? spot : NULL);
}

gboolean siting_exists(Engine *engine, const Claim *claim)
{
    return !claim_class_is_known_full(claim->class) &&
           find(&(Request){.engine = engine, .claim = claim}, NULL);
}

SpaceSet siting_openings(Engine *engine, const Task *task, const Choice *choice, const Gpu *gpu)
{
    return openings_for(&(Request){engine, &choice->claim, task, choice}, gpu);
}

static int compare_gpus(const void *left, const void *right)
{
    return (int)*(const guint *)left - (int)*(const guint *)right;
}

guint siting_list(Engine *engine, const Task *task, const Choice *choice, GpuOrder order,
                  guint *gpus, guint most)
{
    Request request = {engine, &choice->claim, task, choice};
    guint in_spot = 0;
    if (choice->claim.gpus > 1) {
        g_autofree guint *spot_gpus = g_new(guint, choice->claim.gpus);
        if (!find(&request, &(Spot){.gpus = spot_gpus}))
            return 0;
        in_spot = MIN(most, choice->claim.gpus);
        memcpy(gpus, spot_gpus, in_spot * sizeof *gpus);
    }
    GpuWalk walk = gpu_walk_start(&engine->cluster, choice->claim.class, order);
    guint count = in_spot;
    SpaceSet openings = 0;
    for (const Gpu *gpu = NULL; count < most && (gpu = next_open_gpu(&request, &walk, &openings));)
        if (in_spot == 0 || !bsearch(&gpu->id, gpus, in_spot, sizeof *gpus, compare_gpus))
            gpus[count++] = gpu->id;
    return count;
}

gboolean siting_check_gpus(const Engine *engine, Spot *spot, GError **error)
{
    const Claim *claim = &spot->choice->claim;
    if (spot->gpu_count != claim->gpus)
        return fail_run(error, "the job needs %u GPUs, not %u", claim->gpus, spot->gpu_count);
    if (spot->gpu_count > 1)
        qsort(spot->gpus, spot->gpu_count, sizeof *spot->gpus, compare_gpus);
    const Gpu *gpus = engine->cluster.gpus;
    for (guint i = 0; i < spot->gpu_count; i++) {
        guint id = spot->gpus[i];
        if (i > 0 && id == spot->gpus[i - 1])
            return fail_run(error, "GPU %u is named twice", id);
        if (gpus[id].pool != claim->pool)
            return fail_run(error,
                            "GPU %u is not of the type and MIG layout that the option is for", id);
        if (claim->in_one_node && gpus[id].node != gpus[spot->gpus[0]].node)
            return fail_run(error, "the job fits in one node, so its GPUs must be in one");
    }
    return TRUE;
}

/* What each GPU allows alone, they may not allow together. */
static gboolean check_together(const Request *request, const Spot *spot, GError **error)
{
    const Gpu *gpus = request->engine->cluster.gpus;
    Toll toll = {0};
    for (guint first = 0, end = 0; first < spot->gpu_count; first = end) {
        const Node *node = gpus[spot->gpus[first]].node;
        while (end < spot->gpu_count && gpus[spot->gpus[end]].node == node)
            end++;
        Intrusion part = {request->claim, spot->gpus + first, end - first, SPACE_WHOLE};
        if (host_room(node, request->claim, part.gpu_count) < part.gpu_count)
            return fail_run(error, "node %u lacks the CPUs or the host memory now", node->id);
        if (!is_unhindered(request) && !reservation_survives(request->engine, &part, 1, &toll))
            return fail_run(error, "those GPUs would delay the first waiting job");
    }
    return TRUE;
}

gboolean siting_complete(Engine *engine, const Task *task, Spot *spot, GError **error)
{
    Request request = {engine, &spot->choice->claim, task, spot->choice};
    if (spot->gpu_count == 0)
        return siting_find(engine, task, spot) || fail_run(error, "it fits nowhere now");
    if (!siting_check_gpus(engine, spot, error))
        return FALSE;

    for (guint i = 0; i < spot->gpu_count; i++) {
        const Gpu *gpu = &engine->cluster.gpus[spot->gpus[i]];
        SpaceSet openings = openings_for(&request, gpu);
        if (!openings)
            return fail_run(error, "GPU %u has no room for it now%s", gpu->id,
                            engine->reservation.stands ? ", or is kept for the first waiting job"
                                                       : "");
        if (spot->space == SPACE_ANY)
            spot->space = occupancy_best_space(&gpu->occupancy, request.claim, openings);
        else if (!(openings >> spot->space & 1))
            return fail_run(error, "it cannot start at slice %u of GPU %u now", spot->space,
                            gpu->id);
    }
    return spot->gpu_count == 1 || check_together(&request, spot, error);
}
