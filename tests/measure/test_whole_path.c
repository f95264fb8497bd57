/* measure, then calibrate, then run. The stand-in job takes 2 + 8 * 132 / SMs seconds. */
#include "support/files.h"
#include "support/program.h"
#include "support/scene.h"

static void replays_with_what_it_measured(void)
{
    const char *out = scene_new();
    const char *models = scratch_path("job.json");
    program_succeeds(MEASURE ELAPSED "--placements full,1g.10gb,3g.40gb "
                                     "--reconfigure -- gpu-job await-samples",
                     out);
    program_succeeds("calibrate %s --out %s", out, models);

    const char *trace =
        scratch_file("one.csv", "job_id,submit_s,duration_s,gpus,app\na,0,100,1,job\n");
    static const struct {
        const char *placement;
        double dilation, tolerance;
    } cases[] = {{"1g.10gb", 6.8, 1e-3}, {"3g.40gb", 1.96, 1e-3}, {"2g.20gb", 3.5, 0.05}};
    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(cJSON) result =
            program_json("run %s --models %s --gpus 1 --policy fixed --set placement=%s --json",
                         trace, models, cases[i].placement);
        g_assert_cmpfloat_with_epsilon(json_real_at(result, "makespan_s") / 100 / cases[i].dilation,
                                       1, cases[i].tolerance);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/measure/replays-with-what-it-measured", replays_with_what_it_measured);
    return g_test_run();
}
