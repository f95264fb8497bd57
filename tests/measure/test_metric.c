/* How --metric reads a time or a rate from what the command prints. */
#include "support/program.h"
#include "support/scene.h"

static void reads_units_as_printed(void)
{
    static const struct {
        const char *options, *output, *cells;
    } cases[] = {
        {"'took (\\S+)'", "took 9 s\\ntook 2.5 s", "2.5,"},
        {"'took (\\d+)'", "took 5 took 250ms", "0.25,"},
        {"'([0-9.]+) ?img'", "3 img/s\\r\\377 400 img/s\\r", ",400"},
        {"'throughput=(\\S+)'", "throughput=1e3", ",1000"},
        {"'FPS: (\\S+)'", "FPS: 60", ",60"},
        {"'[0-9]+'", "fps=60", ",60"},
        {"'[0-9.]+'", "600 img/min", ",10"},
        {"'[0-9.]+'", "7200 jobs per hour", ",2"},
        {"'[0-9.]+'", "5.1 GFLOPS", ",5.1"},
        {"'[0-9.]+'", "900 MFLOP/s", ",0.9"},
        {"'[0-9.]+'", "1000 MiB/s", ",1.04858"},
        {"'[0-9.]+'", "1.20kit/s", ",1200"},
        {"'[0-9.]+'", "0.5 M/s", ",500000"},
        {"'[0-9.]+'", "3 keys/s", ",3"},
        {"'[0-9.]+'", "Speed: 25", ",25"},
        {"'[0-9.]+'", "Training (img/s) 25", ",25"},
        {"'[0-9.]+'", "\\033[1m400\\033[0m img/s", ",400"},
        {"'^[0-9]+,(.*),'", "3,1.25,400", "1.25,"},
        {"'epoch 3(.*)s'", "epoch 3 25 s", "25,"},
        {"'[0-9.]+'", "2.5 min", "150,"},
        {"'[0-9.]+'", "1.5 h", "5400,"},
        {"'[0-9.]+'", "900 ns", "9e-07,"},
        {"'[0-9.]+'", "20 ms/step", "0.02,"},
        {"'[0-9.]+'", "time (min): 2", "120,"},
        {"'min: (.*)'", "min: 2", "2,"},
        {"'time_us=(.*)'", "time_us=40", "4e-05,"},
        {"'img_per_min (.*)'", "img_per_min 600", ",10"},
        {"'[0-9]+' --metric-unit min", "2 m", "120,"},
        {"'[0-9]+' --metric-unit us", "40", "4e-05,"},
        {"'score (.*)' --metric-unit rate", "score 7", ",7"},
    };
    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        program_succeeds(MEASURE "--placements full --metric %s -- printf '%s'", scene_new(),
                         cases[i].options, cases[i].output);
        assert_scene(CELLS("7,8"), cases[i].cells);
    }
}

static void refuses_a_metric_that_is_no_time(void)
{
    const char *out = scene_new();
    program_refuses(1, "matches no line*hello", MEASURE ELAPSED "--placements full -- echo hello",
                    out);
    program_refuses(1, "found '0'", MEASURE ELAPSED "--placements full -- echo elapsed: 0", out);
    const char *const unclear[][2] = {{"3 days", "from 'days'; give --metric-unit"},
                                      {"3m", "from 'm'"},
                                      {"time_min=3", "from 'time_min'"},
                                      {"3 min 20 s", "several units"}};
    for (guint i = 0; i < G_N_ELEMENTS(unclear); i++)
        program_refuses(1, unclear[i][1], MEASURE "--metric 3 --placements full -- echo %s", out,
                        unclear[i][0]);
    program_refuses(2, "--metric: ", MEASURE "--metric '(' --placements full -- true", out);
    assert_scene("ls out.csv", "");
}

static void refuses_part_of_a_figure(void)
{
    static const char *const cases[][3] = {
        {"([0-9.]+) img/s", "1,234.5 img/s", "'234.5'*longer number"},
        {"took ([0-9]+)", "took 12.7 ms", "'12'*longer number"},
        {"took ([0-9.]+)", "took 1:30", "'1'*longer number"},
        {"([0-9.]+) s", "1.2e-05 s", "'05'*longer number"},
        {"took.*([0-9]+) ms", "took 125 ms", "'5'*longer number"},
        {"([0-9.]+)s", "real 1m30.5s", "several units"},
        {"([0-9.]+) s", "3 min 20 s", "several units"},
    };
    const char *out = scene_new();
    for (guint i = 0; i < G_N_ELEMENTS(cases); i++)
        program_refuses(1, cases[i][2], MEASURE "--metric '%s' --placements full -- echo %s", out,
                        cases[i][0], cases[i][1]);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/measure/reads-units-as-printed", reads_units_as_printed);
    g_test_add_func("/measure/refuses-a-metric-that-is-no-time", refuses_a_metric_that_is_no_time);
    g_test_add_func("/measure/refuses-part-of-a-figure", refuses_part_of_a_figure);
    return g_test_run();
}
