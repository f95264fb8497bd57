#include "report/comparison.h"

#include <math.h>

#include "base/error.h"

enum { MOST_REASONS_SHOWN = 5 };

double comparison_extreme(const Metric *metric, Better direction, Result *const *results,
                          guint count)
{
    double extreme = NAN;
    for (guint i = 0; i < count; i++)
        extreme = fmax(extreme, direction * metric_value(metric, &results[i]->figures));
    return direction * extreme;
}

gboolean comparison_shows(const Metric *metric, Result *const *results, guint count)
{
    return metric_is_shown(metric, comparison_extreme(metric, BETTER_HIGHER, results, count));
}

static gboolean is_real_wait(const Metric *metric)
{
    return metric >= METRIC_OF(recorded_wait_s.mean) && metric <= METRIC_OF(recorded_wait_s.max);
}

DisplayUnit comparison_unit(const Metric *metric, Result *const *results, guint count)
{
    if (is_real_wait(metric))
        metric = METRIC_OF(wait_s.mean) + (metric - METRIC_OF(recorded_wait_s.mean));
    return display_unit(metric->unit, comparison_extreme(metric, BETTER_HIGHER, results, count));
}

double comparison_ratio(const Metric *metric, const Result *result, const Result *baseline)
{
    if (metric->unit == UNIT_COUNT || is_real_wait(metric))
        return NAN;
    return metric_value(metric, &result->figures) / metric_value(metric, &baseline->figures);
}

static char *rejection_phrase(const Rejection *rejection)
{
    g_autofree char *id = error_excerpt(rejection->first_job);
    if (rejection->count == 1)
        return g_strdup_printf("job %s: %s.", id, rejection->reason);
    return g_strdup_printf("job %s and %u more: %s.", id, rejection->count - 1, rejection->reason);
}

GStrv rejection_phrases(const Result *result)
{
    GStrv phrases = g_new0(char *, MOST_REASONS_SHOWN + 2);
    guint others = 0;
    for (guint i = 0; i < result->rejections->len; i++) {
        const Rejection *rejection = &g_array_index(result->rejections, Rejection, i);
        if (i < MOST_REASONS_SHOWN)
            phrases[i] = rejection_phrase(rejection);
        else
            others += rejection->count;
    }
    if (others > 0)
        phrases[MOST_REASONS_SHOWN] =
            g_strdup_printf("%u more; --jobs-out gives every reason.", others);
    return phrases;
}
