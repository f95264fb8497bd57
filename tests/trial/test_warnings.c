#include <string.h>

#include "support/files.h"
#include "support/program.h"

/* 200 jobs of 100 s, `gap_s` apart from `start_s` on, and then `extra_rows`. */
static const char *steady_trace(guint start_s, guint gap_s, const char *extra_rows)
{
    g_autoptr(GString) text = g_string_new("job_id,submit_s,duration_s,gpus,gpu_mem_gib\n");
    for (guint i = 0; i < 200; i++)
        g_string_append_printf(text, "%u,%u,100,1,1\n", i, start_s + i * gap_s);
    return scratch_file("steady.csv", g_string_append(text, extra_rows)->str);
}

static void assert_warnings(const cJSON *result, const char *pattern)
{
    g_autofree char *warnings = cJSON_PrintUnformatted(json_at(result, "warnings"));
    assert_matches(warnings, pattern);
}

static void assert_run_warns(const char *trace, const char *options, const char *pattern)
{
    g_autoptr(cJSON) result = program_json("run %s %s --json", trace, options);
    assert_warnings(result, pattern);
}

static void test_none_without_cause(void)
{
    assert_run_warns(steady_trace(0, 100, ""), "--gpus 1", "[]");
    assert_run_warns(steady_trace(0, 100, ""), "--gpus 1 --load batch", "[]");
}

/* Job i arrives at 50 i and starts at 100 i. By the last submit 100 have started. */
static void test_growing_queue(void)
{
    assert_run_warns(steady_trace(0, 50, ""), "--gpus 1",
                     "[\"The queue only grows*100 jobs with 50% of all the work*\"]");
}

/* Five jobs count as a few of 201. The sixth from last ends at 19,600 s of 100,000. */
static void test_long_tail(void)
{
    const char *trace = steady_trace(0, 100, "long,0,100000,1,1\n");
    assert_run_warns(trace, "--gpus 2", "[\"A few long jobs set the makespan*last 80% of it*\"]");
    assert_run_warns(trace, "--gpus 2 --score-window 0%:100%", "[]");
}

static void test_slow_start(void)
{
    assert_run_warns(steady_trace(79600, 100, "early,0,100,1,1\n"), "--gpus 1",
                     "[\"A few early jobs*first 80% of it*\"]");
}

static void test_different_rejections(void)
{
    const char *trace = steady_trace(0, 100, "wide,0,100,8,1\nlarge,0,100,1,60\n");
    g_autoptr(cJSON) same =
        program_json("compare %s --gpus 4 --policies exclusive,mig --json", trace);
    assert_warnings(json_at(same, "results.1"), "[\"Rejected jobs*1 of 202 jobs, such as wide*\"]");
    g_autofree char *printed = cJSON_PrintUnformatted(same);
    g_assert_null(strstr(printed, "different jobs"));

    g_autoptr(cJSON) differing = program_json(
        "compare %s --gpus 4 --policies exclusive,fixed@placement=3g.48gb --json", trace);
    assert_warnings(json_at(differing, "results.0"), "*rejected different jobs*");
    assert_warnings(json_at(differing, "results.1"), "*2 of 202*rejected different jobs*");
}

/* Arrivals at twice what one GPU serves, of jobs that last as long on any slice. */
static void test_different_work(void)
{
    g_autoptr(GString) text = g_string_new("job_id,submit_s,duration_s,gpus,app,fixed_time\n");
    for (guint i = 0; i < 40; i++)
        g_string_append_printf(text, "%u,%u,100,1,hotspot,1\n", i, 50 * i);
    g_autoptr(cJSON) all =
        program_json("compare %s --gpus 1 --policies exclusive,fixed@placement=1g.12gb "
                     "--score-window :100%% --json",
                     scratch_file("fixed.csv", text->str));
    assert_warnings(json_at(all, "results.1"), "[\"The policies finished different numbers*\"]");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/warnings/none-without-cause", test_none_without_cause);
    g_test_add_func("/warnings/growing-queue", test_growing_queue);
    g_test_add_func("/warnings/long-tail", test_long_tail);
    g_test_add_func("/warnings/slow-start", test_slow_start);
    g_test_add_func("/warnings/different-rejections", test_different_rejections);
    g_test_add_func("/warnings/different-work", test_different_work);
    return g_test_run();
}
