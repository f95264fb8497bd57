#include "experiment/runner.h"

#include <sched.h>

#include "report/progress.h"

/* The pool gets one task for each thread, and they take trials from here, so that there is no queue
 * to grow with the sweep. */
typedef struct {
    const Experiment *experiment;
    guint step;

    GMutex lock; /* over all below */
    Journal *journal;
    Progress *progress;
    guint next_trial;
    GError *error;
} Crew;

guint shard_count_in_state(Shard shard, const Experiment *experiment, const Journal *journal,
                           TrialState state)
{
    guint count = 0;
    for (guint trial = shard.index; trial < experiment->grid->trial_count; trial += shard.count)
        count += journal_state(journal, trial) == state;
    return count;
}

static gboolean take_trial(Crew *crew, guint *trial)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&crew->lock);
    while (!crew->error && crew->next_trial < crew->experiment->grid->trial_count) {
        *trial = crew->next_trial;
        crew->next_trial += crew->step;
        if (journal_state(crew->journal, *trial) != TRIAL_DONE)
            return TRUE;
    }
    return FALSE;
}

static void work(gpointer data, G_GNUC_UNUSED gpointer pool_data)
{
    Crew *crew = data;
    for (guint trial = 0; take_trial(crew, &trial);) {
        g_autoptr(GError) failure = NULL;
        g_autoptr(Result) result = experiment_run_trial(crew->experiment, trial, &failure);
        g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&crew->lock);
        if (!crew->error)
            journal_append(crew->journal, trial, result, failure, &crew->error);
        progress_advance(crew->progress, 1);
    }
}

/* GLib counts the machine's cores, even those that a batch system has given to someone else. */
static guint usable_cores(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (guint)CPU_COUNT(&allowed)
                                                               : g_get_num_processors();
}

gboolean shard_run(Shard shard, const Experiment *experiment, Journal *journal, guint threads,
                   GError **error)
{
    guint to_run = shard_count_in_state(shard, experiment, journal, TRIAL_MISSING) +
                   shard_count_in_state(shard, experiment, journal, TRIAL_FAILED);
    if (to_run == 0)
        return TRUE;
    threads = MIN(threads ? threads : usable_cores(), to_run);
    GThreadPool *pool = g_thread_pool_new(work, NULL, (int)threads, TRUE, error);
    if (!pool)
        return FALSE;

    g_autoptr(Progress) progress = progress_new("trials", to_run);
    Crew crew = {experiment, shard.count, .journal = journal, progress, shard.index};
    g_mutex_init(&crew.lock);
    for (guint i = 0; i < threads; i++)
        g_thread_pool_push(pool, &crew, NULL);
    g_thread_pool_free(pool, FALSE, TRUE);
    g_mutex_clear(&crew.lock);

    if (!crew.error)
        return TRUE;
    g_propagate_error(error, crew.error);
    return FALSE;
}
