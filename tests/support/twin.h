/* Runs the naive replay of tests/engine/twin/. It shares only the models and the policy's file with
 * the engine. */
#pragma once

#include "support/replay.h"

/* Returns a Fate for each job, without its lost time or segments. */
GArray *twin_run(const Case *test, double *peak_power_w);
