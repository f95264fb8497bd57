#include "base/number.h"

#include <math.h>

static void test_parse_real(void)
{
    const struct {
        const char *text;
        double value;
    } numbers[] = {{"0", 0}, {"-1.5", -1.5}, {"+2", 2}, {".5", 0.5}, {"5.", 5}, {"1E3", 1000}};
    const char *others[] = {"", " 1", "1 ", "1,5", "0x10", "nan", "inf", "1e999", "1e", "-", "."};
    double value = 0;
    for (gsize i = 0; i < G_N_ELEMENTS(numbers); i++) {
        g_assert_true(parse_real(numbers[i].text, &value));
        g_assert_cmpfloat(value, ==, numbers[i].value);
    }
    for (gsize i = 0; i < G_N_ELEMENTS(others); i++)
        g_assert_false(parse_real(others[i], &value));
}

static void test_parse_count(void)
{
    guint64 value = 0;
    g_assert_true(parse_count("18446744073709551615", &value));
    g_assert_cmpuint(value, ==, G_MAXUINT64);
    const char *others[] = {"", "-1", "1.0", " 1", "18446744073709551616"};
    for (gsize i = 0; i < G_N_ELEMENTS(others); i++)
        g_assert_false(parse_count(others[i], &value));
}

static void test_parse_time(void)
{
    const struct {
        const char *text;
        Micros time;
    } times[] = {
        {"90", 90000000},
        {"90s", 90000000},
        {"1.5m", 90000000},
        {"2h", 7200000000},
        {"115d", 9936000000000},
        {"1e-6", 1},
        {"-0.25", -250000},
        {"0.0000004999", 0},
        {"0.9999995", 1000000},
        {"99999999999.999999", 99999999999999999}, /* more digits than a double holds */
        {"100000000000", MICROS_INPUT_MAX},
    };
    const char *others[] = {"", "s", "d", "1w", "1 h", "1hh", "100000000001", "1e300", "2000000d"};
    Micros time = 0;
    for (gsize i = 0; i < G_N_ELEMENTS(times); i++) {
        g_assert_true(parse_time(times[i].text, &time));
        g_assert_cmpint(time, ==, times[i].time);
    }
    for (gsize i = 0; i < G_N_ELEMENTS(others); i++)
        g_assert_false(parse_time(others[i], &time));
    g_assert_false(parse_seconds("2h", &time));
}

static void test_append(void)
{
    g_autoptr(GString) text = g_string_new(NULL);
    const Micros times[] = {0, 1, -1500000, 100000000, MICROS_NONE, MICROS_NEVER};
    for (gsize i = 0; i < G_N_ELEMENTS(times); i++)
        append_seconds(g_string_append_c(text, '|'), times[i]);
    g_assert_cmpstr(text->str, ==, "|0|0.000001|-1.5|100||9223372036854.775807");

    g_string_truncate(text, 0);
    const double reals[] = {0.1, 0.1 + 0.2, 1e21, NAN, -INFINITY, 42};
    for (gsize i = 0; i < G_N_ELEMENTS(reals); i++)
        append_real(g_string_append_c(text, '|'), reals[i]);
    g_assert_cmpstr(text->str, ==, "|0.1|0.30000000000000004|1e+21|||42");
}

static void test_round_trips(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < 20000; i++) {
        double real = pow(10, g_rand_double_range(random, -6, 11)), real_read = 0;
        append_real(g_string_truncate(text, 0), real);
        g_assert_true(parse_real(text->str, &real_read));
        g_assert_cmpfloat(real_read, ==, real);

        Micros time = (Micros)(real * 1e6) | 1, time_read = 0;
        append_seconds(g_string_truncate(text, 0), time);
        g_assert_true(parse_seconds(text->str, &time_read));
        g_assert_cmpint(time_read, ==, time);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/number/parse-real", test_parse_real);
    g_test_add_func("/number/parse-count", test_parse_count);
    g_test_add_func("/number/parse-time", test_parse_time);
    g_test_add_func("/number/append", test_append);
    g_test_add_func("/number/round-trips", test_round_trips);
    return g_test_run();
}
