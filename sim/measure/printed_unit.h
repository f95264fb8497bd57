/* The unit that a command prints beside its figure, as the Timing of a figure of 1. */
#pragma once

#include "measure/metric.h"

/* Seconds for METRIC_AS_PRINTED. */
Timing unit_timing(MetricUnit unit);

/* `before` and `after` are the line on each side of the number, and `matched` is all that the
 * user's pattern matched. Leaves `one` alone where they name no unit, and refuses a word that may
 * be one. */
gboolean printed_unit_read(const char *before, const char *after, const char *matched, Timing *one,
                           GError **error);
