#include "engine/budget.h"

#include "engine/progress.h"

static Gpu *busy_lead(const Engine *engine, guint position)
{
    return &engine->cluster.gpus[engine->phase_ends.entries[position].id];
}

/* The most that the cluster could draw under `ceiling_w`. */
static Amount draw_under(const Engine *engine, double ceiling_w)
{
    Budget trial = {.ceiling_w = ceiling_w};
    Amount draw = engine->power;
    for (guint i = 0; i < engine->phase_ends.count; i++) {
        const Gpu *lead = busy_lead(engine, i);
        double most_w = MIN(lead->demand_w, budget_limit_w(&trial, lead->pool));
        draw += lead->width * (amount_of(most_w) - amount_of(lead->rates.power_w));
    }
    return draw;
}

static double find_ceiling_w(const Engine *engine, Amount budget)
{
    if (draw_under(engine, INFINITY) <= budget)
        return INFINITY;
    guint within_w = 0;
    guint over_w = 0;
    for (guint i = 0; i < engine->phase_ends.count; i++)
        over_w = MAX(over_w, (guint)ceil(busy_lead(engine, i)->demand_w));
    while (within_w + 1 < over_w) {
        guint middle_w = (within_w + over_w) / 2;
        if (draw_under(engine, middle_w) <= budget)
            within_w = middle_w;
        else
            over_w = middle_w;
    }
    return within_w;
}

void budget_enforce(Engine *engine)
{
    Amount budget = amount_of(engine->cluster.spec->power_budget_w);
    double before_w = engine->budget.ceiling_w;
    if (isinf(before_w) && engine->power <= budget)
        return;
    double after_w = engine->budget.ceiling_w = find_ceiling_w(engine, budget);
    if (after_w == before_w)
        return;
    for (guint id = 0; id < engine->cluster.gpu_count; id++) {
        Gpu *gpu = &engine->cluster.gpus[id];
        if (gpu->tenants && gpu->demand_w > MIN(before_w, after_w))
            progress_refresh(engine, gpu);
    }
}

void budget_set_cap(Engine *engine, guint gpu, double cap_w)
{
    Gpu *capped = &engine->cluster.gpus[gpu];
    if (capped->power_cap_w == cap_w)
        return;
    capped->power_cap_w = cap_w;
    engine->budget.caps_differ = TRUE;
    progress_refresh(engine, capped->lead);
}
