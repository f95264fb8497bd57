#include "engine/query.h"

#include "engine/progress.h"
#include "engine/siting.h"

ClusterFacts query_cluster(const Engine *engine)
{
    const Cluster *cluster = &engine->cluster;
    return (ClusterFacts){
        .now = engine->now,
        .queue_length = engine->queue.length,
        .placed_jobs = cluster->placed_jobs,
        .gpus = cluster->gpu_count,
        .vacant_gpus = cluster->gpu_count - cluster->busy_gpus,
        .sms = cluster->sms,
        .free_sms = cluster->free_sms,
        .power_w = amount_value(engine->power),
        .idle_power_w = engine->budget.idle_w,
        .power_budget_w =
            isinf(cluster->spec->power_budget_w) ? NAN : cluster->spec->power_budget_w,
    };
}

static double free_mem_gib(const Gpu *lead, const Occupancy *occupancy, const Choice *newcomer)
{
    const Space *whole = &occupancy->spaces[SPACE_WHOLE];
    if (whole->jobs == 0)
        return lead->pool->gpu->mem_gib - occupancy->layout->held_mem_gib;
    const Claim *claim = newcomer ? &newcomer->claim : &lead->tenants->spot.choice->claim;
    return amount_value(claim->usable_memory - whole->memory);
}

static void describe_holdings(const Gpu *gpu, const Occupancy *occupancy, const Choice *newcomer,
                              GpuFacts *facts)
{
    gboolean is_held_whole = occupancy->spaces[SPACE_WHOLE].jobs > 0;
    facts->id = gpu->id;
    facts->node = gpu->node->id;
    facts->pool = gpu->pool->index;
    facts->type = gpu->pool->gpu;
    facts->max_cap_w = gpu->pool->first_group->power_cap_w;
    facts->is_fixed = gpu->pool->fixed_layout != NULL;
    facts->is_kept = gpu->incoming > 0;
    facts->width = newcomer ? newcomer->claim.gpus : gpu->lead->width;
    facts->layout = is_held_whole ? NULL : occupancy->layout;
    facts->free_sms = is_held_whole ? 0 : facts->type->sms - occupancy->layout->held_sms;
    facts->free_mem_gib = free_mem_gib(gpu->lead, occupancy, newcomer);
}

static void describe_pace(Engine *engine, const Situation *situation, GpuFacts *facts)
{
    Prediction prediction;
    prediction_make(engine->predictions, situation, &prediction);
    facts->jobs = prediction.count;
    facts->power_w = prediction.whole.power_w;
    facts->power_cap_w = situation->power_cap_w;
    facts->clock_mhz = prediction.whole.clock_mhz;
    facts->throttled = prediction.whole.throttled;
    facts->throughput = 0;
    facts->slowest_speed = NAN;
    for (guint i = 0; i < prediction.count; i++) {
        double speed = prediction.each[i].speed;
        facts->throughput += speed;
        if (speed > 0 && !(facts->slowest_speed < speed))
            facts->slowest_speed = speed;
    }
    facts->speed = situation->newcomer ? prediction.each[prediction.count - 1].speed : NAN;
}

static Situation present_situation(const Engine *engine, const Gpu *lead, double cap_w)
{
    if (isnan(cap_w))
        cap_w = MIN(progress_own_cap_w(engine, lead), budget_limit_w(&engine->budget, lead->pool));
    return (Situation){.gpu = lead,
                       .power_cap_w = cap_w,
                       .after_setup = TRUE,
                       .as_believed = engine->replay->believed_models != NULL};
}

GpuFacts query_gpu(Engine *engine, guint gpu, double power_cap_w)
{
    const Gpu *asked = &engine->cluster.gpus[gpu];
    GpuFacts facts = {.added_power_w = NAN, .added_throughput = NAN};
    Situation situation = present_situation(engine, asked->lead, power_cap_w);
    describe_holdings(asked, &asked->lead->occupancy, NULL, &facts);
    describe_pace(engine, &situation, &facts);
    return facts;
}

SpaceSet query_openings(Engine *engine, const Task *task, const Choice *choice, guint gpu)
{
    return siting_openings(engine, task, choice, &engine->cluster.gpus[gpu]);
}

gboolean query_forecast(Engine *engine, const Task *task, const Choice *choice, guint gpu,
                        guint space, double power_cap_w, GpuFacts *facts)
{
    const Gpu *target = &engine->cluster.gpus[gpu];
    SpaceSet openings = siting_openings(engine, task, choice, target);
    if (space != SPACE_ANY)
        openings &= 1U << space;
    if (!openings)
        return FALSE;

    Situation situation = present_situation(engine, target, power_cap_w);
    double power_before_w = target->tenants ? target->rates.power_w : target->pool->gpu->idle_w;
    double throughput_before = target->rates.work;
    if (target->tenants && (situation.as_believed || target->rates.has_setup ||
                            situation.power_cap_w != target->rates.cap_w)) {
        describe_pace(engine, &situation, facts);
        power_before_w = facts->power_w;
        throughput_before = facts->throughput;
    }
    situation.newcomer = task;
    situation.choice = choice;
    situation.space = occupancy_best_space(&target->occupancy, &choice->claim, openings);
    Occupancy after = target->occupancy;
    occupancy_add(&after, &choice->claim, situation.space);
    describe_holdings(target, &after, choice, facts);
    describe_pace(engine, &situation, facts);
    facts->added_power_w = facts->power_w - power_before_w;
    facts->added_throughput = facts->throughput - throughput_before;
    return TRUE;
}

guint query_room(const Engine *engine, const GpuFacts *facts, const MigProfile *profile)
{
    guint allowed = engine->cluster.gpus[facts->id].pool->allowed_starts[profile->index];
    guint room = 0;
    /* Instances of one profile are all one length, so from left to right is the most. */
    for (const MigLayout *layout = facts->layout; layout; room++) {
        guint starts = layout->open_starts[profile->index] & allowed;
        if (!starts)
            break;
        layout = layout->with[profile->index][__builtin_ctz(starts)];
    }
    return room;
}

/* Places the largest instance that is not in `placed` at each of its starts in turn. */
static gboolean arrange_rest(const MigLayout *layout, const Claim *const *claims, guint count,
                             guint placed, guint *starts)
{
    guint next = count;
    for (guint i = 0; i < count; i++)
        if (!(placed >> i & 1) && (next == count || claims[i]->profile > claims[next]->profile))
            next = i;
    if (next == count)
        return TRUE;

    const MigProfile *profile = claims[next]->profile;
    guint open =
        layout->open_starts[profile->index] & claims[next]->pool->allowed_starts[profile->index];
    for (; open; open &= ~(1U << starts[next])) {
        starts[next] = mig_best_start(layout, profile, open);
        if (arrange_rest(layout->with[profile->index][starts[next]], claims, count,
                         placed | 1U << next, starts))
            return TRUE;
    }
    return FALSE;
}

gboolean query_arrange(const Claim *const *claims, guint count, guint *starts)
{
    if (count == 0)
        return TRUE;
    /* The search would try every order of too many instances before giving up. */
    const Pool *pool = claims[0]->pool;
    guint compute_slices = 0;
    guint memory_slices = 0;
    for (guint i = 0; i < count; i++) {
        compute_slices += claims[i]->profile->compute_slices;
        memory_slices += claims[i]->profile->memory_slices;
    }
    return compute_slices <= pool->gpu->compute_slices &&
           memory_slices <= pool->gpu->memory_slices &&
           arrange_rest(pool->empty_layout, claims, count, 0, starts);
}

gboolean query_victims(Engine *engine, const Task *task, GPtrArray *candidates)
{
    Task **tasks = (Task **)candidates->pdata;
    if (!reservation_fits_without(engine, task, tasks, candidates->len))
        return FALSE;
    guint enough = 0;
    while (!reservation_fits_without(engine, task, tasks, enough))
        enough++;
    g_ptr_array_set_size(candidates, (gint)enough);
    for (guint i = enough; i-- > 0;) {
        Task *spared = g_ptr_array_steal_index(candidates, i);
        if (!reservation_fits_without(engine, task, (Task **)candidates->pdata, candidates->len))
            g_ptr_array_insert(candidates, (gint)i, spared);
    }
    return TRUE;
}

const NodeGroup *query_group(const Engine *engine, guint gpu)
{
    return engine->cluster.gpus[gpu].pool->first_group;
}

guint query_busy_gpus(const Engine *engine, guint *gpus)
{
    guint count = 0;
    for (guint id = 0; id < engine->cluster.gpu_count; id++)
        if (engine->cluster.gpus[id].tenants)
            gpus[count++] = id;
    return count;
}

Task *query_tenants(const Engine *engine, guint gpu)
{
    return engine->cluster.gpus[gpu].lead->tenants;
}

Task *query_waiting(const Engine *engine, const Task *after)
{
    return after ? wait_queue_next(&engine->queue, after) : engine->queue.first.task;
}
