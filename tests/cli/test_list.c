#include "support/program.h"

static void test_lists_have_a_format_number(void)
{
    for (const char *const *what = (const char *[]){"gpus", "apps", "policies", NULL}; *what;
         what++) {
        g_autoptr(cJSON) list = program_json("list %s --json", *what);
        g_assert_cmpfloat(json_real_at(list, "format"), ==, 1);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/list/format-number", test_lists_have_a_format_number);
    return g_test_run();
}
