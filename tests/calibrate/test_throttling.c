/* A calibrated model throttles by the power that was measured, whatever its formulas say. */
#include "support/files.h"
#include "support/program.h"

#define HEADER "app,gpu,placement,runtime_s,power_w"

/* The formulas put the smallest profile above its reading in the first, and below in the second. */
#define COOL                                                                                       \
    HEADER "\na,a100-80gb,full,10,300\na,a100-80gb,4g.40gb,15,190\na,a100-80gb,2g.20gb,27,120\n"   \
           "a,a100-80gb,1g.10gb,50,90\n"
#define HOT                                                                                        \
    HEADER "\na,a100-80gb,full,10,250\na,a100-80gb,3g.40gb,19,200\na,a100-80gb,1g.10gb,50,150\n"

static void calibrate(const char *csv)
{
    cJSON_Delete(program_json("calibrate %s --out %s --json", scratch_file("in.csv", csv),
                              scratch_path("models.json")));
}

static cJSON *predict(const char *placement, double cap_w)
{
    return program_json("predict --app a --models %s --json --placement %s --power-cap %g",
                        scratch_path("models.json"), placement, cap_w);
}

static void assert_unthrottled(const char *placement, double cap_w, double runtime_s,
                               double power_w)
{
    g_autoptr(cJSON) root = predict(placement, cap_w);
    g_assert_true(cJSON_IsFalse(json_at(root, "throttled")));
    g_assert_cmpfloat_with_epsilon(json_real_at(root, "runtime_s"), runtime_s, 1e-3);
    g_assert_cmpfloat_with_epsilon(json_real_at(root, "power_w"), power_w, 1e-3);
}

static void assert_throttled(const char *placement, double cap_w, double top_clock_s)
{
    g_autoptr(cJSON) root = predict(placement, cap_w);
    g_assert_true(cJSON_IsTrue(json_at(root, "throttled")));
    g_assert_cmpfloat(json_real_at(root, "runtime_s"), >, top_clock_s * 1.0001);
    g_assert_cmpfloat_with_epsilon(json_real_at(root, "power_w"), cap_w, 1e-3);
}

static void test_cooler_than_the_formulas(void)
{
    calibrate(COOL);
    assert_unthrottled("1g.10gb", 100, 50, 90);
    assert_unthrottled("2g.20gb", 121, 27, 120);
    assert_throttled("2g.20gb", 119, 27);

    const char *seven = "1g.10gb --copies 7";
    g_autoptr(cJSON) uncapped = predict(seven, 400);
    double runtime_s = json_real_at(uncapped, "runtime_s");
    double power_w = json_real_at(uncapped, "power_w");
    assert_unthrottled(seven, (int)power_w + 1, runtime_s, power_w);
    assert_throttled(seven, (int)power_w - 1, runtime_s);
}

static void test_hotter_than_the_formulas(void)
{
    calibrate(HOT);
    assert_unthrottled("1g.10gb", 151, 50, 150);
    assert_throttled("1g.10gb", 149, 50);
    assert_throttled("1g.10gb", 100, 50);
    assert_unthrottled("full", 251, 10, 250);
    assert_throttled("full", 249, 10);
}

/* Each throttles by the other's demand, whichever of them is corrected first. */
static void test_partners_under_a_cap(void)
{
    calibrate(HEADER ",partner,power_cap_w\n"
                     "a,a100-80gb,full,10,250,,\na,a100-80gb,1g.10gb,50,150,,\n"
                     "b,a100-80gb,full,10,280,,\nb,a100-80gb,1g.10gb,40,170,,\n"
                     "a,a100-80gb,1g.10gb,70,,b,140\nb,a100-80gb,1g.10gb,60,,a,140\n");
    g_autoptr(cJSON) root = program_json("validate %s --models %s --json", scratch_path("in.csv"),
                                         scratch_path("models.json"));
    g_assert_cmpfloat(json_real_at(root, "error_pct.max"), <, 1e-4);
}

/* b's reading under a cap gives it a factor on its power too, which a's must allow for. */
static void test_power_with_a_partner(void)
{
#define PAIR                                                                                       \
    HEADER ",partner,power_cap_w\n"                                                                \
           "a,a100-80gb,full,10,200,,\na,a100-80gb,3g.40gb,18,140,,\n"                             \
           "b,a100-80gb,full,10,200,,\nb,a100-80gb,3g.40gb,18,140,,\n"                             \
           "b,a100-80gb,full,13,135,,150\na,a100-80gb,3g.40gb,19,280,b,\n"
    const char *const files[] = {PAIR, PAIR "b,a100-80gb,3g.40gb,19,280,a,\n"};
    for (guint i = 0; i < G_N_ELEMENTS(files); i++) {
        calibrate(files[i]);
        g_autoptr(cJSON) root = program_json("validate %s --models %s --json",
                                             scratch_path("in.csv"), scratch_path("models.json"));
        g_assert_cmpfloat(json_real_at(root, "power_error_pct.max"), <, 1e-4);
    }
}

static void test_speed_without_a_run_on_full(void)
{
    calibrate(HEADER "\na,a100-80gb,2g.20gb,10,120\n");
    g_autoptr(cJSON) root = predict("2g.20gb", 400);
    g_assert_cmpstr(json_text_at(root, "provenance"), ==, "assumed");
    g_assert_cmpstr(json_text_at(root, "power_provenance"), ==, "measured");
}

static void assert_provenance(const char *placement, double cap_w, const char *provenance)
{
    g_autoptr(cJSON) root = predict(placement, cap_w);
    g_assert_cmpstr(json_text_at(root, "provenance"), ==, provenance);
}

/* One reading says that a cap will bind, but not how much of the time follows the clock. */
static void test_speed_under_a_cap_never_measured(void)
{
    calibrate(HEADER "\na,a100-80gb,full,10,300\n");
    assert_provenance("full", 150, "assumed");
    calibrate(HEADER ",power_cap_w\na,a100-80gb,full,10,300,400\na,a100-80gb,full,12,200,200\n");
    assert_provenance("full", 250, "fitted");
}

/* Two caps lead to the default one, but say nothing of another size. */
static void test_caps_on_one_size(void)
{
    calibrate(HEADER
              ",power_cap_w\na,a100-80gb,1g.10gb,10,130,400\na,a100-80gb,1g.10gb,12,100,100\n");
    assert_provenance("3g.40gb", 400, "assumed");
    calibrate(HEADER ",power_cap_w\na,a100-80gb,full,11,250,250\na,a100-80gb,full,12,200,200\n");
    assert_provenance("full", 250, "fitted");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/throttling/cooler-than-the-formulas", test_cooler_than_the_formulas);
    g_test_add_func("/throttling/hotter-than-the-formulas", test_hotter_than_the_formulas);
    g_test_add_func("/throttling/partners-under-a-cap", test_partners_under_a_cap);
    g_test_add_func("/throttling/power-with-a-partner", test_power_with_a_partner);
    g_test_add_func("/throttling/speed-without-a-run-on-full", test_speed_without_a_run_on_full);
    g_test_add_func("/throttling/speed-under-a-cap-never-measured",
                    test_speed_under_a_cap_never_measured);
    g_test_add_func("/throttling/caps-on-one-size", test_caps_on_one_size);
    return g_test_run();
}
