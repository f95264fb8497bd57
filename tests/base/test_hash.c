#include "base/hash.h"

#include <gsl/gsl_cdf.h>

/* SplitMix64's first output from the seed 0. */
static void test_mix_is_splitmix(void)
{
    g_assert_cmphex(hash_mix(0x9e3779b97f4a7c15), ==, 0xe220a8397b1dcdaf);
}

static void test_unit_is_open(void)
{
    g_assert_cmpfloat(hash_to_unit(0), >, 0);
    g_assert_cmpfloat(hash_to_unit(G_MAXUINT64), <, 1);
}

/* Neighbouring seeds must not give related draws: each pair of deciles is equally likely. */
static void test_seeds_are_independent(void)
{
    enum { SIDE = 10, EXPECTED = 1000 };
    guint counts[SIDE * SIDE] = {0};
    for (guint job = 0; job < SIDE * SIDE * EXPECTED; job++) {
        guint first = (guint)(SIDE * hash_to_unit(hash_integer(hash_text(1, "app"), job)));
        guint second = (guint)(SIDE * hash_to_unit(hash_integer(hash_text(2, "app"), job)));
        counts[first * SIDE + second]++;
    }
    double chi_squared = 0;
    for (guint i = 0; i < SIDE * SIDE; i++)
        chi_squared += (counts[i] - (double)EXPECTED) * (counts[i] - (double)EXPECTED) / EXPECTED;
    g_assert_cmpfloat(chi_squared, <, gsl_cdf_chisq_Pinv(0.999, SIDE * SIDE - 1));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/hash/mix-is-splitmix", test_mix_is_splitmix);
    g_test_add_func("/hash/unit-is-open", test_unit_is_open);
    g_test_add_func("/hash/seeds-are-independent", test_seeds_are_independent);
    return g_test_run();
}
