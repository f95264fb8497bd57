/* A node's offer is how many GPUs it could give a claim at some time, if the jobs expected to end
 * by then have left. A claim fits when the offers add up to its GPUs. Each class keeps its nodes in
 * a heap by the time of their first offer, so only the few soonest are ever looked at.
 *
 * In a flat pool the heap leaves out vacant GPUs, which are simply counted, and those that follow a
 * lead, which offers for them. */
#include "engine/reservation.h"

#include "engine/state.h"

void reservation_init(Reservation *reservation, const Cluster *cluster)
{
    *reservation = (Reservation){.counted = g_new(guint, cluster->node_count)};
    heap_init(&reservation->frontier, cluster->node_count);
}

void reservation_clear(Reservation *reservation)
{
    heap_clear(&reservation->frontier);
    g_free(reservation->counted);
}

static gboolean intrudes_on(const Intrusion *intrusion, const Gpu *gpu)
{
    for (guint i = 0; i < intrusion->gpu_count; i++)
        if (intrusion->gpus[i] == gpu->id)
            return TRUE;
    return FALSE;
}

static gboolean has_room_at(const Gpu *gpu, const Claim *claim, Micros time,
                            const Intrusion *intrusion)
{
    const Gpu *lead = gpu->lead;
    gboolean intruded = intrusion && intrudes_on(intrusion, gpu);
    if (lead->expected_empty <= time && !intruded)
        return TRUE;
    if (claim->kind == PLACEMENT_FULL)
        return FALSE;

    Occupancy then = lead->occupancy;
    for (const Task *task = lead->tenants; task; task = task->next)
        if (task->expected_end <= time)
            occupancy_remove(&then, &task->spot.choice->claim, task->spot.space);
    if (intruded)
        occupancy_add(&then, intrusion->claim, intrusion->space);
    return occupancy_openings(&then, claim) != 0;
}

static HostShare host_free_at(const Node *node, Micros time, const Intrusion *intrusion)
{
    HostShare free = node->free;
    for (guint i = 0; i < node->gpu_count; i++)
        for (const Task *task = node->gpus[i].lead->tenants; task; task = task->next)
            if (task->expected_end <= time)
                host_share_add(&free, &task->spot.choice->claim.host, 1);
    if (intrusion)
        host_share_add(&free, &intrusion->claim->host, -(int)intrusion->gpu_count);
    return free;
}

static guint offer_at(const Node *node, const Claim *claim, Micros time, const Intrusion *intrusion)
{
    guint gpus = 0;
    for (guint i = 0; i < node->gpu_count; i++)
        gpus += has_room_at(&node->gpus[i], claim, time, intrusion);
    if (gpus > 0 && !host_share_is_nothing(&claim->host)) {
        HostShare free = host_free_at(node, time, intrusion);
        gpus = host_share_room(&free, &claim->host, gpus);
    }
    if (claim->in_one_node)
        return gpus >= claim->gpus ? claim->gpus : 0;
    return claim->pool->flat ? gpus * node->gpus->width : gpus;
}

static Micros next_end_after(const Node *node, Micros time)
{
    Micros next = MICROS_NEVER;
    for (guint i = 0; i < node->gpu_count; i++)
        for (const Task *task = node->gpus[i].lead->tenants; task; task = task->next)
            if (task->expected_end > time)
                next = MIN(next, task->expected_end);
    return next;
}

static Micros first_offer_time(const Node *node, const Claim *claim)
{
    if (claim->kind == PLACEMENT_FULL && claim->gpus == 1 && node->gpu_count == 1)
        return node->gpus->lead->expected_empty;
    Micros time = MICROS_NONE;
    while (time != MICROS_NEVER && offer_at(node, claim, time, NULL) == 0)
        time = next_end_after(node, time);
    return time;
}

static const Heap *ready_nodes(const Cluster *cluster, ClaimClass *class)
{
    const Pool *pool = class->weakest.pool;
    if (class->ready_seen == 0)
        heap_init(&class->ready_nodes, cluster->node_count);
    for (const Gpu *gpu = pool->last_changed; gpu_changed_since(gpu, class->ready_seen);
         gpu = gpu->changed_before) {
        const Node *node = gpu->node;
        if (pool->flat && (bitset_has(&pool->vacant, gpu->id) || gpu->lead != gpu))
            heap_remove(&class->ready_nodes, node->id);
        else if (gpu == node->last_changed)
            heap_set(&class->ready_nodes, node->id, first_offer_time(node, &class->weakest));
    }
    class->ready_seen = pool->changes;
    return &class->ready_nodes;
}

static guint unlisted_gpus(const Claim *claim)
{
    return claim->pool->flat ? claim->pool->vacant_count : 0;
}

static void reach(Reservation *reservation, const Heap *ready, guint position)
{
    if (position >= ready->count)
        return;
    const HeapEntry *entry = &ready->entries[position];
    reservation->counted[entry->id] = G_MAXUINT;
    heap_set(&reservation->frontier, entry->id, entry->key);
}

/* Takes the nodes' offers in order of time until they suffice. Gives up at `deadline`. */
static Micros soonest_fit(Engine *engine, const Claim *claim, Micros deadline)
{
    Reservation *reservation = &engine->reservation;
    Heap *frontier = &reservation->frontier;
    const Heap *ready = ready_nodes(&engine->cluster, claim->class);
    heap_remove_all(frontier);
    reach(reservation, ready, 0);

    Micros time = engine->now;
    for (guint gpus = unlisted_gpus(claim); gpus < claim->gpus;) {
        time = MAX(time, heap_least_key(frontier));
        if (time >= deadline)
            return deadline;
        guint id = frontier->entries[0].id;
        const Node *node = &engine->cluster.nodes[id];
        gboolean is_first_visit = reservation->counted[id] == G_MAXUINT;
        guint offer = offer_at(node, claim, time, NULL);
        gpus += offer - (is_first_visit ? 0 : reservation->counted[id]);
        reservation->counted[id] = offer;

        heap_set(frontier, id, next_end_after(node, time));
        if (is_first_visit) {
            reach(reservation, ready, 2 * ready->place[id] - 1);
            reach(reservation, ready, 2 * ready->place[id]);
        }
    }
    return time;
}

static Claim claim_for(Engine *engine, const Choice *choice, Wish wish)
{
    Claim claim = choice->claim;
    if (wish.empty_gpu && claim.kind != PLACEMENT_FULL) {
        claim = (Claim){.pool = claim.pool,
                        .gpus = 1,
                        .max_jobs = 1,
                        .kind = PLACEMENT_FULL,
                        .host = claim.host};
        claim_classify(&claim, engine->claim_classes);
    }
    return claim;
}

static Change count_changes(const Cluster *cluster)
{
    Change changes = 0;
    for (guint i = 0; i < cluster->pools->len; i++)
        changes += ((const Pool *)cluster->pools->pdata[i])->changes;
    return changes;
}

static void search(Engine *engine, const Task *first, Wish wish)
{
    Reservation *reservation = &engine->reservation;
    reservation->time = MICROS_NEVER;
    reservation->claim_count = wish.choice ? 1 : first->menu->count;
    for (guint i = 0; i < reservation->claim_count; i++) {
        Claim *claim = &reservation->claims[i].claim;
        *claim = claim_for(engine, wish.choice ? wish.choice : &first->menu->choices[i], wish);
        reservation->time = soonest_fit(engine, claim, reservation->time);
    }
}

void reservation_make(Engine *engine, const Task *first, Wish wish)
{
    Reservation *reservation = &engine->reservation;
    Change changes = count_changes(&engine->cluster);
    reservation->stands = TRUE;
    if (reservation->first == first && reservation->changes == changes &&
        reservation->wish.choice == wish.choice && reservation->wish.empty_gpu == wish.empty_gpu &&
        reservation->time >= engine->now)
        return;
    reservation->first = first;
    reservation->wish = wish;
    reservation->changes = changes;
    search(engine, first, wish);
    reservation_recount(reservation);
}

void reservation_recount(Reservation *reservation)
{
    for (guint i = 0; i < reservation->claim_count; i++) {
        reservation->claims[i].found_gpus = 0;
        reservation->claims[i].found_all = FALSE;
    }
}

/* Adds the offers at and below `position` in the heap to `gpus`, until there are `enough`. */
static guint add_offers(const Engine *engine, const Claim *claim, guint position, guint gpus,
                        guint enough)
{
    const Heap *ready = &claim->class->ready_nodes;
    Micros time = engine->reservation.time;
    if (gpus >= enough || position >= ready->count || ready->entries[position].key > time)
        return gpus;
    gpus += offer_at(&engine->cluster.nodes[ready->entries[position].id], claim, time, NULL);
    gpus = add_offers(engine, claim, 2 * position + 1, gpus, enough);
    return add_offers(engine, claim, 2 * position + 2, gpus, enough);
}

static gboolean can_lose(Engine *engine, guint index, guint lost_gpus)
{
    Reservation *reservation = &engine->reservation;
    const Claim *claim = &reservation->claims[index].claim;
    guint enough = claim->gpus + lost_gpus;
    if (reservation->claims[index].found_gpus < enough && !reservation->claims[index].found_all) {
        ready_nodes(&engine->cluster, claim->class);
        guint gpus = add_offers(engine, claim, 0, unlisted_gpus(claim), enough);
        reservation->claims[index].found_gpus = gpus;
        reservation->claims[index].found_all = gpus < enough;
    }
    return reservation->claims[index].found_gpus >= enough;
}

static guint loss_to(const Engine *engine, const Claim *claim, const Intrusion *intrusion)
{
    if (claim->pool != intrusion->claim->pool)
        return 0;
    const Node *node = engine->cluster.gpus[intrusion->gpus[0]].node;
    Micros time = engine->reservation.time;
    guint offer = offer_at(node, claim, time, NULL);
    return offer > 0 ? offer - offer_at(node, claim, time, intrusion) : 0;
}

gboolean reservation_survives(Engine *engine, const Intrusion *intrusion, guint times, Toll *toll)
{
    const Reservation *reservation = &engine->reservation;
    gboolean survives = FALSE;
    guint lost_gpus[MENU_MAX_CHOICES];
    for (guint i = 0; i < reservation->claim_count && (toll || !survives); i++) {
        lost_gpus[i] = times * loss_to(engine, &reservation->claims[i].claim, intrusion);
        lost_gpus[i] += toll ? toll->gpus[i] : 0;
        survives = survives || can_lose(engine, i, lost_gpus[i]);
    }
    for (guint i = 0; toll && survives && i < reservation->claim_count; i++)
        toll->gpus[i] = lost_gpus[i];
    return survives;
}

/* Exchanges each task's expected end with the one in `ends`. */
static void swap_expected_ends(const Cluster *cluster, Task *const *tasks, Micros *ends,
                               guint count)
{
    for (guint i = 0; i < count; i++) {
        Micros end = tasks[i]->expected_end;
        tasks[i]->expected_end = ends[i];
        ends[i] = end;
        Gpu *lead = cluster_lead_of(cluster, tasks[i]);
        lead->expected_empty = MICROS_NONE;
        for (const Task *tenant = lead->tenants; tenant; tenant = tenant->next)
            lead->expected_empty = MAX(lead->expected_empty, tenant->expected_end);
    }
}

/* At the beginning of time, by which only the tasks that are marked so have left. */
static gboolean fits_at_once(const Cluster *cluster, const Claim *claim)
{
    guint gpus = 0;
    Amount headroom = cluster->power_headroom;
    for (const Node *node = cluster->nodes; node < cluster->nodes + cluster->node_count; node++) {
        const Gpu *first = node->gpus;
        if (first->pool == claim->pool && (!first->pool->flat || first->lead == first))
            gpus += offer_at(node, claim, MICROS_NONE, NULL);
        for (const Gpu *gpu = first; gpu < first + node->gpu_count; gpu++)
            if (gpu_is_busy(gpu) && gpu->lead->expected_empty == MICROS_NONE)
                headroom += pool_wake_power(gpu->pool);
    }
    return gpus >= claim->gpus && (claim->kind != PLACEMENT_FULL ||
                                   claim->gpus * pool_wake_power(claim->pool) <= headroom);
}

gboolean reservation_fits_without(Engine *engine, const Task *task, Task *const *leaving,
                                  guint count)
{
    g_autofree Micros *ends = g_new(Micros, count);
    for (guint i = 0; i < count; i++)
        ends[i] = MICROS_NONE;
    swap_expected_ends(&engine->cluster, leaving, ends, count);
    gboolean fits = FALSE;
    for (guint i = 0; i < task->menu->count && !fits; i++)
        fits = fits_at_once(&engine->cluster, &task->menu->choices[i].claim);
    swap_expected_ends(&engine->cluster, leaving, ends, count);
    return fits;
}
