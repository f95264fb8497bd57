/* The queue rules, on cases worked by hand and against queueing theory. */
#include <gsl/gsl_randist.h>

#include "support/files.h"
#include "support/replay.h"

#define APP "nekrs"

static void assert_starts(const Case *test, const double *expected_s)
{
    for (guint i = 0; i < test->jobs->len; i++)
        g_assert_cmpfloat_with_epsilon(case_start_s(test, i), expected_s[i], 1e-5);
}

/* On 4 GPUs: 0 holds three until 100, so 1, which needs all four, is promised 100. */
static void check_blocked_queue(QueueRule queue, const double *expected_s)
{
    g_autoptr(Case) test = case_new(4, "exclusive", NULL);
    test->queue = queue;
    case_add_job(test, APP, 0, 100, 3);
    case_add_job(test, APP, 1, 50, 4);
    case_add_job(test, APP, 2, 200, 1);
    case_add_job(test, APP, 2, 98, 1);
    case_run(test);
    assert_starts(test, expected_s);
}

static void test_each_rule(void)
{
    check_blocked_queue(QUEUE_FIFO, (double[]){0, 100, 150, 150});
    check_blocked_queue(QUEUE_EASY, (double[]){0, 100, 150, 2});
    check_blocked_queue(QUEUE_GREEDY, (double[]){0, 202, 2, 100});
    check_blocked_queue(QUEUE_SJF, (double[]){0, 100, 150, 2});
}

static void test_easy_lends_only_the_spare_gpus(void)
{
    g_autoptr(Case) test = case_new(5, "exclusive", NULL);
    case_add_job(test, APP, 0, 100, 3);
    case_add_job(test, APP, 1, 50, 4);
    case_add_job(test, APP, 2, 500, 1);
    case_add_job(test, APP, 2, 500, 1);
    case_run(test);
    assert_starts(test, (double[]){0, 100, 2, 150});
}

static void test_easy_takes_an_overdue_job_as_ending_now(void)
{
    g_autoptr(Case) test = case_new(2, "exclusive", NULL);
    case_add_job(test, APP, 0, 100, 1)->estimate = 10 * MICROS_PER_S;
    case_add_job(test, APP, 20, 50, 2);
    case_add_job(test, APP, 21, 1, 1);
    case_run(test);
    assert_starts(test, (double[]){0, 100, 150});
}

static Job *add_rigid_job(Case *test, double submit_s, double duration_s, double mem_gib)
{
    Job *job = case_add_job(test, APP, submit_s, duration_s, 1);
    job->workload.mem_gib = mem_gib;
    job->workload.fixed_time = TRUE;
    return job;
}

/* 0 takes the upper half and 1 a slice of the lower, where 2 is promised a half at 100. The long 3
 * would spoil that, and the short 4 would not. */
static void test_easy_keeps_a_slice_for_the_first_job(void)
{
    g_autoptr(Case) test = case_new(1, "mig-first-fit", NULL);
    add_rigid_job(test, 0, 1000, 40);
    add_rigid_job(test, 0, 100, 5);
    add_rigid_job(test, 1, 10, 40);
    add_rigid_job(test, 2, 500, 5);
    add_rigid_job(test, 2, 98, 5);
    case_run(test);
    assert_starts(test, (double[]){0, 0, 100, 110, 2});
}

/* The first two would slow each other too much, and a stream of lighter jobs could overlap for
 * ever. */
static void test_easy_protects_a_first_job_that_the_policy_holds_back(void)
{
    g_autoptr(Case) test = case_new(1, "mps", "max_dilation=1.5");
    case_add_job(test, "lammps", 0, 100, 1);
    case_add_job(test, "hotspot", 1, 100, 1);
    for (guint i = 0; i < 20; i++)
        case_add_job(test, "faiss-ivf4096", 2 + 50 * i, 200, 1);
    case_run(test);
    g_assert_cmpfloat(case_start_s(test, 1), ==, case_finish_s(test, 0));
    g_assert_cmpfloat(case_start_s(test, 2), >=, case_start_s(test, 1));
}

static void test_a_policy_may_order_the_queue(void)
{
    const char *latest_first = scratch_file(
        "latest.lua", "return { placements = { 'full' }, score = function() return 1 end,\n"
                      "  order = function(job) return -job.submit_s end }");
    g_autoptr(Case) test = case_new(1, latest_first, NULL);
    for (guint i = 0; i < 4; i++)
        case_add_job(test, APP, i, 10, 1);
    case_run(test);
    assert_starts(test, (double[]){0, 30, 20, 10});
}

static void test_a_rejected_job_blocks_nobody(void)
{
    g_autoptr(Case) test = case_new(2, "mig-offload", NULL);
    test->queue = QUEUE_FIFO;
    case_add_job(test, APP, 0, 10, 3);
    add_rigid_job(test, 0, 10, 5000);
    case_add_job(test, APP, 0, 10, 2);
    case_run(test);
    g_assert_true(case_fate(test, 0)->rejected);
    g_assert_true(case_fate(test, 1)->rejected);
    g_assert_cmpfloat(case_start_s(test, 2), ==, 0);
}

/* Erlang's C formula, for a mean service time of 1. */
static double expected_wait(guint servers, double load)
{
    double blocking = 1;
    for (guint n = 1; n <= servers; n++)
        blocking = load * blocking / (n + load * blocking);
    return blocking / (1 - load / servers * (1 - blocking)) / (servers - load);
}

static void check_mmc(const char *placement, guint gpus, guint servers)
{
    enum { JOBS = 200000, SERVICE_S = 100 };
    double load = 0.7 * servers;
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    g_autoptr(Case) test = case_new(gpus, "fixed", placement);
    test->skips_checks = TRUE;
    double submit_s = 0;
    for (guint i = 0; i < JOBS; i++) {
        submit_s += gsl_ran_exponential(random, SERVICE_S / load);
        add_rigid_job(test, submit_s, gsl_ran_exponential(random, SERVICE_S) + 1e-6, 1);
    }
    gsl_rng_free(random);
    case_run(test);

    double wait_s = 0;
    for (guint i = 0; i < JOBS; i++)
        wait_s += micros_to_s(case_fate(test, i)->start - g_array_index(test->jobs, Job, i).submit);
    g_assert_cmpfloat_with_epsilon(wait_s / JOBS / SERVICE_S / expected_wait(servers, load), 1,
                                   0.07);
}

static void test_waits_follow_queueing_theory(void)
{
    check_mmc("placement=full", 4, 4);
    check_mmc("placement=2g.24gb", 2, 6);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/queues/each-rule", test_each_rule);
    g_test_add_func("/queues/spare-gpus", test_easy_lends_only_the_spare_gpus);
    g_test_add_func("/queues/overdue", test_easy_takes_an_overdue_job_as_ending_now);
    g_test_add_func("/queues/slices", test_easy_keeps_a_slice_for_the_first_job);
    g_test_add_func("/queues/held-back", test_easy_protects_a_first_job_that_the_policy_holds_back);
    g_test_add_func("/queues/own-order", test_a_policy_may_order_the_queue);
    g_test_add_func("/queues/rejected", test_a_rejected_job_blocks_nobody);
    g_test_add_func("/queues/mmc", test_waits_follow_queueing_theory);
    return g_test_run();
}
