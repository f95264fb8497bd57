#include "measure/metric.h"

#include "base/error.h"
#include "measure/printed_unit.h"

GRegex *metric_compile(const char *pattern, GError **error)
{
    g_autoptr(GError) cause = NULL;
    GRegex *metric = g_utf8_validate(pattern, -1, NULL) ? g_regex_new(pattern, 0, 0, &cause) : NULL;
    if (!metric)
        error_set(error, SIM_ERROR_INPUT, "--metric: %s", cause ? cause->message : "not UTF-8");
    return metric;
}

static char *last_matching_line(const GRegex *metric, GDataInputStream *output)
{
    char *last = NULL;
    gsize length = 0;
    for (char *bytes; (bytes = g_data_input_stream_read_line(output, &length, NULL, NULL));) {
        g_autofree char *line = g_utf8_make_valid(bytes, (gssize)length);
        g_free(bytes);
        if (g_regex_match(metric, line, 0, NULL)) {
            g_free(last);
            last = g_steal_pointer(&line);
        }
    }
    return last;
}

gboolean metric_read(const GRegex *metric, MetricUnit unit, GDataInputStream *output,
                     Timing *timing, GError **error)
{
    g_autofree char *line = last_matching_line(metric, output);
    if (!line)
        return fail_run(error, "--metric matches no line of the command's output");

    int group = MIN(g_regex_get_capture_count(metric), 1);
    int start = 0, end = 0, match_start = 0, match_end = 0;
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(metric, line, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_match_info_fetch_pos(match, 0, &match_start, &match_end);
        if (!g_match_info_fetch_pos(match, group, &start, &end) || start < 0)
            start = end = 0;
    }
    g_autofree char *number = g_strstrip(g_strndup(line + start, end - start));
    double value = 0;
    if (!parse_real(number, &value) || value <= 0) {
        g_autofree char *shown = error_excerpt(number);
        return fail_run(error, "--metric found '%s', which is not a number above 0", shown);
    }

    g_autofree char *before = g_strndup(line, start);
    g_autofree char *matched = g_strndup(line + match_start, match_end - match_start);
    Timing one = unit_timing(unit);
    if (unit == METRIC_AS_PRINTED && !printed_unit_read(before, line + end, matched, &one, error))
        return FALSE;
    *timing = (Timing){value * one.value, one.is_rate};
    return TRUE;
}
