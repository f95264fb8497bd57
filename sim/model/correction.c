#include "model/correction.h"

#include <math.h>

#include "model/point.h"
#include "model/surface.h"

/* Each is the logarithm of what was measured over what the formulas give. */
struct Correction {
    Surface *time, *power, *occupancy;
    double time_alone;
};

enum {
    AXIS_SMS,
    AXIS_BANDWIDTH,
    AXIS_SIDE_BY_SIDE,
    AXIS_IN_TURNS,
    AXIS_NEIGHBOURS,
    AXIS_CAP,
    AXIS_OFFLOAD, /* one for each mechanism */
};
G_STATIC_ASSERT(AXIS_OFFLOAD + OFFLOAD_SSD_ASYNC - OFFLOAD_DIRECT + 1 == SITUATION_AXES);

static guint spelling_of(const Placement *placement)
{
    guint profile = placement->profile ? placement->profile->index + 1 : 0;
    return placement->kind | profile << 4 | placement->compute_slices << 12 |
           placement->mps_percent << 16;
}

static Situation situation_of(const GpuModel *gpu, const GpuSupply *supply, const Tenant *tenant,
                              guint count, guint sharers)
{
    const Placement *placement = tenant->placement;
    Situation situation = {.spelling = spelling_of(placement)};
    double *at = situation.at;
    at[AXIS_SMS] = 0.75 * log(placement_sms(gpu, placement));
    at[AXIS_BANDWIDTH] =
        0.25 * log(placement->profile ? placement->profile->hbm_gib_s : gpu->hbm_gib_s);
    at[placement->kind == PLACEMENT_TIMESLICE ? AXIS_IN_TURNS : AXIS_SIDE_BY_SIDE] = log(sharers);
    at[AXIS_NEIGHBOURS] = 0.05 * (count - sharers);
    at[AXIS_CAP] = 2 * log(MIN(supply->power_cap_w, gpu->default_cap_w));
    if (tenant->offload_gib > 0) {
        const AppModel *model = tenant->workload->app->responses[gpu->index].model;
        OffloadMechanism mechanism = app_mechanism(model, placement->offload);
        at[AXIS_OFFLOAD + mechanism - OFFLOAD_DIRECT] = 4 * tenant_offloaded_share(tenant);
    }
    return situation;
}

static Situation situation_of_point(const Point *point, const App *app, const GpuModel *gpu,
                                    GHashTable *apps)
{
    Scene scene;
    scene_init(&scene, point, app, apps);
    guint sharers = placement_is_shared(&point->placement) ? scene.count : 1;
    Situation situation = situation_of(gpu, &scene.supply, scene.tenants, scene.count, sharers);
    situation.partner = point->partner;
    return situation;
}

/* `offset` picks a field of Outcome. */
static Surface *find_residuals(const App *app, const AppModel *model, GHashTable *apps,
                               gsize offset)
{
    g_autofree Sample *samples = g_new(Sample, model->points->len);
    guint count = 0;
    for (guint i = 0; i < model->points->len; i++) {
        const Point *point = &g_array_index(model->points, Point, i);
        double measured = G_STRUCT_MEMBER(double, &point->outcome, offset);
        if (isnan(measured))
            continue;
        Outcome predicted = point_predict(point, app, model->gpu, apps);
        samples[count++] = (Sample){situation_of_point(point, app, model->gpu, apps),
                                    log(measured / G_STRUCT_MEMBER(double, &predicted, offset))};
    }
    return surface_new(samples, count);
}

static void correct_response(App *app, const AppModel *model, GHashTable *apps)
{
    const GpuModel *gpu = model->gpu;
    Response *response = &app->responses[gpu->index];
    const Point alone = {.copies = 1, .power_cap_w = gpu->default_cap_w};
    Situation baseline = situation_of_point(&alone, app, gpu, apps);

    Surface *time = find_residuals(app, model, apps, offsetof(Outcome, runtime_s));
    Correction *correction = g_new(Correction, 1);
    *correction = (Correction){time, .time_alone = surface_at(time, &baseline)};
    response->traits.runtime_s *= exp(correction->time_alone);
    response->correction = correction;
    /* Occupancy follows from the speed, so the time comes first. */
    correction->occupancy = find_residuals(app, model, apps, offsetof(Outcome, occupancy));
    correction->power = find_residuals(app, model, apps, offsetof(Outcome, power_w));
}

void app_correct(App *app, GHashTable *apps)
{
    for (guint i = 0; i < app->models->len; i++) {
        const AppModel *model = &g_array_index(app->models, AppModel, i);
        if (model->points)
            correct_response(app, model, apps);
    }
}

void correction_free(Correction *correction)
{
    if (!correction)
        return;
    surface_free(correction->time);
    surface_free(correction->power);
    surface_free(correction->occupancy);
    g_free(correction);
}

Factors correction_factors(const GpuModel *gpu, const GpuSupply *supply, const Tenant *tenants,
                           guint count, guint index, guint sharers)
{
    const Workload *workload = tenants[index].workload;
    const Response *response = &workload->app->responses[gpu->index];
    const Correction *correction = response->correction;
    Situation situation = situation_of(gpu, supply, &tenants[index], count, sharers);
    for (guint i = 0; i < count && !situation.partner; i++)
        if (i != index && surface_knows_partner(correction->time, tenants[i].workload->app->name))
            situation.partner = tenants[i].workload->app->name;

    /* A job that uses the GPU less than the measured one departs less from the formulas. */
    gboolean rescaled = !isnan(workload->sm_activity);
    double weight = rescaled ? MIN(workload->sm_activity / response->traits.occupancy, 1) : 1;
    return (Factors){
        .time = exp(weight * (surface_at(correction->time, &situation) - correction->time_alone)),
        .power = exp(weight * surface_at(correction->power, &situation)),
        .occupancy = rescaled ? 1 : exp(surface_at(correction->occupancy, &situation)),
    };
}
