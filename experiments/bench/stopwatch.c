#include "stopwatch.h"

#include <math.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>

static void limit_cpu_time(gpointer limit_s)
{
    rlim_t limit = *(const guint *)limit_s;
    setrlimit(RLIMIT_CPU, &(struct rlimit){limit, limit + 1});
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
}

static double seconds_of(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / G_USEC_PER_SEC;
}

Cost stopwatch_run(const char *line, guint limit_s)
{
    g_auto(GStrv) words = NULL;
    g_autoptr(GError) error = NULL;
    GPid child = 0;
    if (!g_shell_parse_argv(line, NULL, &words, &error) ||
        !g_spawn_async(NULL, words, NULL, G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL,
                       limit_cpu_time, &limit_s, &child, &error)) {
        g_printerr("%s\n", error->message);
        return (Cost){NAN};
    }
    int status = 0;
    struct rusage usage;
    if (wait4(child, &status, 0, &usage) != child || status != 0)
        return (Cost){NAN, .timed_out = WIFSIGNALED(status) && WTERMSIG(status) == SIGXCPU};
    return (Cost){seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime),
                  (double)usage.ru_maxrss / 1024};
}

void stopwatch_race(char *const lines[2], guint repeats, guint limit_s, Cost costs[2])
{
    costs[0] = costs[1] = (Cost){NAN};
    for (guint turn = 0; turn < 2 * repeats; turn++) {
        Cost cost = stopwatch_run(lines[turn % 2], limit_s);
        Cost *best = &costs[turn % 2];
        if (isnan(cost.cpu_s)) {
            *best = cost;
            return;
        }
        *best = (Cost){fmin(best->cpu_s, cost.cpu_s), fmax(best->peak_mib, cost.peak_mib)};
    }
}
