/* What a whole command costs, as the kernel counts it. */
#pragma once

#include <glib.h>

typedef struct {
    double cpu_s; /* user and system; NAN where the command failed or ran out of time */
    double peak_mib;
    gboolean timed_out;
} Cost;

/* Splits `line` as a shell would, runs it with its standard output discarded, and ends it after
 * `limit_s` of CPU time. */
Cost stopwatch_run(const char *line, guint limit_s);

/* Runs the two in turn `repeats` times, so that both meet the same state of the machine, and gives
 * the least CPU time and the most memory of each. Stops at the first failure. */
void stopwatch_race(char *const lines[2], guint repeats, guint limit_s, Cost costs[2]);
