/* From a replay to the planner. */
#include "support/files.h"
#include "support/program.h"

#define RUN "run %s --gpu a100-80gb --mix hotspot=1 --snapshot-out %s "
#define HEADER "job_id,submit_s,duration_s,gpus,gpu_mem_gib,fixed_time\n"

/* First-fit puts seven jobs on GPU 0 and the eighth on GPU 1; all but two end at 10 s. */
static void shows_gpus_held_against_the_fewest(void)
{
    const char *trace = scratch_file("eight.csv", HEADER "a,0,100,1,1,1\nb,0,10,1,1,1\n"
                                                         "c,0,10,1,1,1\nd,0,10,1,1,1\n"
                                                         "e,0,10,1,1,1\nf,0,10,1,1,1\n"
                                                         "g,0,10,1,1,1\nh,0,100,1,1,1\n");
    const char *path = scratch_path("eight.json");
    for (guint at_s = 9; at_s <= 10; at_s++) {
        g_autoptr(cJSON) result = program_json(
            RUN "--gpus 3 --policy fixed --set placement=1g.10gb --snapshot-at %u --json", trace,
            path, at_s);
        g_autoptr(cJSON) plan = program_json("pack %s --goal compact --method mip --json", path);
        g_assert_cmpint(cJSON_GetArraySize(json_at(plan, "placements")), ==, at_s < 10 ? 8 : 2);
        g_assert_cmpfloat(json_real_at(plan, "gpus_before"), ==, 2);
        g_assert_cmpfloat(json_real_at(plan, "gpus_used"), ==, at_s < 10 ? 2 : 1);
    }
}

static cJSON *snapshot_under(const char *placement)
{
    const char *trace =
        scratch_file("mixed.csv", HEADER "wide,0,50,2,1,1\nx,0,60,1,1,1\ny,0,70,1,1,1\n");
    const char *path = scratch_path("mixed.json");
    g_autoptr(cJSON) result =
        program_json(RUN "--gpus 3 --policy fixed --set placement=%s --snapshot-at 5 --json", trace,
                     path, placement);
    g_autoptr(cJSON) plan = program_json("pack %s --json", path);
    g_assert_cmpfloat(json_real_at(plan, "gpus_used"), ==, 3);
    return json_read_file(path, NULL);
}

static void shared_and_whole_gpus_become_one_workload(void)
{
    g_autoptr(cJSON) shared = snapshot_under("mps");
    g_assert_cmpstr(json_text_at(shared, "running.0.id"), ==, "wide");
    g_assert_cmpstr(json_text_at(shared, "running.1.id"), ==, "wide#2");
    g_assert_cmpstr(json_text_at(shared, "running.1.profile"), ==, "7g.80gb");
    g_assert_cmpstr(json_text_at(shared, "running.2.id"), ==, "x+y");
    g_assert_cmpstr(json_text_at(shared, "running.2.profile"), ==, "7g.80gb");

    g_autoptr(cJSON) divided = snapshot_under("1c.3g.40gb");
    g_assert_cmpstr(json_text_at(divided, "running.2.id"), ==, "x+y");
    g_assert_cmpstr(json_text_at(divided, "running.2.profile"), ==, "3g.40gb");
}

static void refuses_what_cannot_be_planned(void)
{
    const char *trace = scratch_file("one.csv", HEADER "a,20,10,1,1,1\n");
    const char *path = scratch_path("never.json");
    program_refuses(2, "go together", RUN, trace, path);
    program_refuses(2, "only from 20 s to 30 s", RUN "--snapshot-at 1h", trace, path);
    program_refuses(2, "0 GPUs with MIG", RUN "--snapshot-at 25 --gpu v100-32gb", trace, path);
    program_refuses(2, "--snapshot-out would overwrite", RUN "--snapshot-at 25", trace, trace);
    g_assert_false(g_file_test(path, G_FILE_TEST_EXISTS));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/plan/shows-gpus-held-against-the-fewest", shows_gpus_held_against_the_fewest);
    g_test_add_func("/plan/shared-and-whole-gpus-become-one-workload",
                    shared_and_whole_gpus_become_one_workload);
    g_test_add_func("/plan/refuses-what-cannot-be-planned", refuses_what_cannot_be_planned);
    return g_test_run();
}
