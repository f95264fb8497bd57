/* `exclusive` against schedules on which two other simulators agree. */
#include "support/csv_rows.h"
#include "support/files.h"
#include "support/program.h"

static void assert_schedule(const char *trace_name, const char *options, const char *schedule_name,
                            guint job_count)
{
    const char *trace = outside_data(trace_name);
    if (!trace)
        return;
    const char *jobs_path = scratch_path("jobs.csv");
    g_autoptr(cJSON) result =
        program_json("run %s %s --json --jobs-out %s", trace, options, jobs_path);
    g_assert_cmpfloat(json_real_at(result, "jobs.completed"), ==, job_count);

    g_autoptr(cJSON) jobs = csv_rows_read(jobs_path);
    g_autoptr(cJSON) schedule = csv_rows_read(outside_data(schedule_name));
    g_assert_cmpint(cJSON_GetArraySize(jobs), ==, job_count);
    g_assert_cmpint(cJSON_GetArraySize(schedule), ==, job_count);
    for (const cJSON *job = jobs->child, *known = schedule->child; job;
         job = job->next, known = known->next) {
        g_assert_cmpstr(csv_text_at(job, "job_id"), ==, csv_text_at(known, "job_id"));
        g_assert_cmpfloat(csv_real_at(job, "start_s"), ==, csv_real_at(known, "start_s"));
    }
}

static void test_philly_fifo(void)
{
    assert_schedule("schedules/philly-80k.csv", "--gpus 640 --queue fifo",
                    "schedules/philly-80k.fifo-640.csv", 80000);
}

static void test_sdsc_easy(void)
{
    assert_schedule("schedules/sdsc-sp2.csv", "--gpus 128 --queue easy",
                    "schedules/sdsc-sp2.easy-128.csv", 4606);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/schedules/philly-fifo", test_philly_fifo);
    g_test_add_func("/schedules/sdsc-easy", test_sdsc_easy);
    return g_test_run();
}
