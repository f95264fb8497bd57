#include "engine/engine.h"

#include "base/error.h"
#include "engine/check.h"
#include "engine/moves.h"
#include "engine/progress.h"
#include "engine/scheduler.h"
#include "engine/tenancy.h"

/* Past these, a policy that acts on running jobs is going round in circles. */
enum { MOST_ROUNDS_IN_AN_INSTANT = 1000, MOST_INSTANTS_WITHOUT_WORK = 100000 };

typedef struct {
    guint next_index;
    Job next_job; /* valid while next_index is below the count */
    Micros last_finish;
    guint instants_without_work;
} Clock;

static void engine_init(Engine *engine, const Replay *replay, Micros first_submit)
{
    *engine = (Engine){
        .replay = replay,
        .policy = replay->policy,
        .now = first_submit,
        .claim_classes = claim_classes_new(),
        .predictions = prediction_cache_new(),
        .finished = g_ptr_array_new(),
        .candidates = g_array_new(FALSE, FALSE, sizeof(Waiter)),
        .stopped = g_ptr_array_new(),
        .power = amount_of(cluster_spec_idle_w(replay->cluster)),
        .totals = {.from = MAX(first_submit, replay->score_from), .to = replay->score_to},
    };
    cluster_init(&engine->cluster, replay->cluster, replay->policy->placements);
    engine->budget = (Budget){.idle_w = amount_value(engine->power),
                              .above_idle = engine->cluster.power_headroom,
                              .ceiling_w = INFINITY};
    engine->chosen_gpus = g_new(guint, engine->cluster.gpu_count);
    task_store_init(&engine->tasks);
    shapes_init(&engine->shapes);
    wait_queue_init(&engine->queue);
    reservation_init(&engine->reservation, &engine->cluster);
    heap_init(&engine->phase_ends, engine->cluster.gpu_count);
    timers_init(&engine->timers, first_submit, replay->policy->timer_period);
    for (guint i = 0; i < replay->observer_count; i++) {
        engine->watches_segments |= replay->observers[i].segment_ended != NULL;
        engine->watches_gpus |= replay->observers[i].gpu_changed != NULL;
    }
    replay->policy->engine = engine;
}

static void engine_clear(Engine *engine)
{
    engine->policy->engine = NULL;
    for (guint i = 0; i < engine->tasks.all->len; i++) {
        Task *task = engine->tasks.all->pdata[i];
        moves_forget_destination(engine, task);
        if (task->shape)
            shapes_release(&engine->shapes, task);
    }
    timers_clear(&engine->timers);
    heap_clear(&engine->phase_ends);
    reservation_clear(&engine->reservation);
    wait_queue_clear(&engine->queue);
    task_store_clear(&engine->tasks);
    shapes_clear(&engine->shapes);
    cluster_clear(&engine->cluster);
    prediction_cache_free(engine->predictions);
    g_ptr_array_unref(engine->claim_classes);
    g_ptr_array_unref(engine->finished);
    g_array_unref(engine->candidates);
    g_ptr_array_unref(engine->stopped);
    g_free(engine->chosen_gpus);
}

static void retire_task(Engine *engine, Task *task)
{
    shapes_release(&engine->shapes, task);
    task_store_give_back(&engine->tasks, task);
}

static gboolean admit(Engine *engine, const Job *job, GError **error)
{
    Task *task = task_store_take(&engine->tasks, job);
    if (!shapes_assign(engine, task, error))
        return FALSE;
    if (task->menu->count > 0)
        return wait_queue_add(engine, task, error);
    JobOutcome outcome = {.rejection = task->menu->rejection};
    NOTIFY(engine, job_ended, job, &outcome);
    retire_task(engine, task);
    return TRUE;
}

static Micros next_arrival(const Engine *engine, const Clock *clock)
{
    return clock->next_index < engine->replay->jobs.count ? clock->next_job.submit : MICROS_NEVER;
}

static gboolean admit_arrivals(Engine *engine, Clock *clock, GError **error)
{
    const JobSource *jobs = &engine->replay->jobs;
    while (next_arrival(engine, clock) == engine->now) {
        if (!admit(engine, &clock->next_job, error))
            return FALSE;
        if (++clock->next_index < jobs->count)
            jobs->get(jobs->self, clock->next_index, &clock->next_job);
    }
    return TRUE;
}

static gint compare_arrivals(gconstpointer left, gconstpointer right)
{
    return (*(Task *const *)left)->job.index < (*(Task *const *)right)->job.index ? -1 : 1;
}

static gboolean announce_finishes(Engine *engine, GError **error)
{
    Policy *policy = engine->policy;
    GPtrArray *finished = engine->finished;
    if (policy->on_finish)
        g_ptr_array_sort(finished, compare_arrivals);
    for (guint i = 0; i < finished->len; i++) {
        Task *task = finished->pdata[i];
        if (engine->replay->check && !check_finished(engine, task, error))
            return FALSE;
        if (policy->on_finish && !policy->on_finish(policy, task, error))
            return FALSE;
        retire_task(engine, task);
    }
    finished->len = 0;
    return TRUE;
}

/* Ends the phases that are due, and lands the jobs that are moving, until nothing more is due. */
static gboolean catch_up(Engine *engine, Clock *clock, GError **error)
{
    guint64 stops = 0;
    do {
        stops = engine->stops;
        tenancy_end_due_phases(engine, engine->stopped);
        if ((engine->stopped->len > 0 || engine->moving.length > 0) &&
            !moves_land(engine, engine->stopped, error))
            return FALSE;
        if (engine->finished->len > 0)
            clock->last_finish = engine->now;
        if (!announce_finishes(engine, error))
            return FALSE;
    } while (engine->stops != stops);
    return TRUE;
}

static gboolean schedule(Engine *engine, Clock *clock, GError **error)
{
    Policy *policy = engine->policy;
    for (guint round = 0; round < MOST_ROUNDS_IN_AN_INSTANT; round++) {
        guint64 stops = engine->stops;
        if (!scheduler_pass(engine, error) || (policy->on_pass && !policy->on_pass(policy, error)))
            return FALSE;
        if (engine->stops == stops)
            return TRUE;
        if (!catch_up(engine, clock, error))
            return FALSE;
    }
    return fail_run(error, "%s: on_pass keeps stopping jobs at %.6f s, so time cannot move on",
                    policy->name, micros_to_s(engine->now));
}

static gboolean play_instant(Engine *engine, Clock *clock, GError **error)
{
    Policy *policy = engine->policy;
    if (!catch_up(engine, clock, error) || !admit_arrivals(engine, clock, error))
        return FALSE;
    if (timers_next(&engine->timers) <= engine->now &&
        timers_take_due(&engine->timers, engine->now) && policy->on_timer &&
        (!policy->on_timer(policy, error) || !catch_up(engine, clock, error)))
        return FALSE;
    if (!schedule(engine, clock, error))
        return FALSE;
    budget_enforce(engine);
    NOTIFY(engine, instant_ended, engine->now, amount_value(engine->power), engine->queue.length);
    return !engine->replay->check || check_state(engine, error);
}

static Micros next_instant(const Engine *engine, const Clock *clock)
{
    Micros next = MIN(heap_least_key(&engine->phase_ends), next_arrival(engine, clock));
    if (engine->queue.length > 0 || engine->cluster.placed_jobs > 0)
        next = MIN(next, timers_next(&engine->timers));
    return next;
}

static gboolean fail_stuck(const Engine *engine, GError **error)
{
    const Task *task = engine->queue.first.task;
    if (!task)
        task = engine->cluster.gpus[engine->phase_ends.entries[0].id].tenants;
    g_autofree char *id = error_excerpt(task->job.id);
    return fail_run(error,
                    engine->cluster.placed_jobs > 0
                        ? "%s: the policy keeps stopping jobs before they do any work, so job '%s' "
                          "would never finish"
                        : "%s: the policy leaves job '%s' waiting on an empty cluster, and nothing "
                          "more can happen",
                    engine->policy->name, id);
}

static gboolean check_progress(const Engine *engine, Clock *clock, Micros next, GError **error)
{
    if (next == MICROS_NEVER)
        return engine->queue.length == 0 || fail_stuck(engine, error);
    gboolean is_stalled = engine->running_jobs == 0 && next_arrival(engine, clock) == MICROS_NEVER;
    clock->instants_without_work = is_stalled ? clock->instants_without_work + 1 : 0;
    if (clock->instants_without_work > MOST_INSTANTS_WITHOUT_WORK)
        return fail_stuck(engine, error);
    return next < MICROS_HORIZON ||
           fail_run(error, "the replay runs past the limit of 70,000 years");
}

static gboolean play(Engine *engine, Clock *clock, GError **error)
{
    Totals *totals = &engine->totals;
    for (;;) {
        if (!play_instant(engine, clock, error))
            return FALSE;
        Micros next = next_instant(engine, clock);
        if (!check_progress(engine, clock, next, error))
            return FALSE;
        if (next == MICROS_NEVER)
            return TRUE;
        if (next > totals->from && engine->now < totals->to)
            totals->peak_power_w = MAX(totals->peak_power_w, amount_value(engine->power));
        engine->now = next;
    }
}

gboolean engine_run(const Replay *replay, Totals *totals, GError **error)
{
    g_assert(replay->jobs.count > 0);
    Clock clock = {0};
    replay->jobs.get(replay->jobs.self, 0, &clock.next_job);
    clock.last_finish = clock.next_job.submit;

    Engine engine;
    engine_init(&engine, replay, clock.next_job.submit);
    gboolean ok = play(&engine, &clock, error);
    progress_close_totals(&engine, clock.last_finish);
    *totals = engine.totals;
    engine_clear(&engine);
    return ok;
}
