/* --model-noise changes what happens; --predict-noise only what policies are told. */
#include "support/files.h"
#include "support/program.h"

static const char TELLING_POLICY[] =
    "return { about = 'prints what it is told', placements = { '1g.12gb' },\n"
    "  score = function(job, option) print(option.speed) return 1 end }\n";

typedef struct {
    double told_speed, real_speed;
} Speeds;

static Speeds speeds_with(const char *options)
{
    const char *trace =
        scratch_file("one.csv", "job_id,submit_s,duration_s,gpus,app\nj,0,1000,1,nekrs\n");
    g_autoptr(ProgramRun) run = program_run("run %s --gpus 1 --policy %s --json %s", trace,
                                            scratch_file("telling.lua", TELLING_POLICY), options);
    g_assert_cmpint(run->status, ==, 0);
    g_autoptr(cJSON) result = json_parse(run->out, "output", NULL);
    return (Speeds){g_ascii_strtod(run->err, NULL), 1 / json_real_at(result, "dilation.mean")};
}

static void test_model_noise(void)
{
    Speeds plain = speeds_with("");
    Speeds noisy = speeds_with("--model-noise 0.2");
    g_assert_cmpfloat_with_epsilon(plain.told_speed, plain.real_speed, 1e-6);
    g_assert_cmpfloat_with_epsilon(noisy.told_speed, noisy.real_speed, 1e-6);
    g_assert_cmpfloat(noisy.real_speed, !=, plain.real_speed);
    g_assert_cmpfloat(speeds_with("--model-noise 0.2").real_speed, ==, noisy.real_speed);
    g_assert_cmpfloat(speeds_with("--model-noise 0.2 --seed 2").real_speed, !=, noisy.real_speed);
}

static void test_predict_noise(void)
{
    Speeds plain = speeds_with("");
    Speeds misled = speeds_with("--predict-noise 0.2");
    g_assert_cmpfloat(misled.real_speed, ==, plain.real_speed);
    g_assert_cmpfloat(misled.told_speed, !=, plain.told_speed);

    Speeds noisy = speeds_with("--model-noise 0.2");
    Speeds both = speeds_with("--model-noise 0.2 --predict-noise 0.2");
    g_assert_cmpfloat(both.real_speed, ==, noisy.real_speed);
    g_assert_cmpfloat(both.told_speed, !=, noisy.told_speed);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/noise/model", test_model_noise);
    g_test_add_func("/noise/predict", test_predict_noise);
    return g_test_run();
}
