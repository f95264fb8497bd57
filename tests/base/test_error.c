#include "base/error.h"

static void expect_unknown(const char *name, const char *message)
{
    const char *known[] = {"exclusive", "mig", "mig-offload", NULL};
    g_autoptr(GError) error = NULL;
    g_assert_false(fail_unknown(&error, "policy", name, known));
    g_assert_error(error, SIM_ERROR, SIM_ERROR_INPUT);
    g_assert_cmpstr(error->message, ==, message);
}

static void test_unknown_names(void)
{
    expect_unknown("exclusve", "unknown policy 'exclusve'; did you mean 'exclusive'?");
    expect_unknown("MIG_offload", "unknown policy 'MIG_offload'; did you mean 'mig-offload'?");
    expect_unknown("fgd", "unknown policy 'fgd'; known: exclusive, mig, mig-offload");
}

static void test_excerpts(void)
{
    g_autofree char *cleaned = error_excerpt("a\x1b[2J\n\xff é");
    g_assert_cmpstr(cleaned, ==, "a?[2J?\uFFFD é");

    g_autoptr(GString) long_text = g_string_new(NULL);
    for (guint i = 0; i < 1000; i++)
        g_string_append(long_text, "語");
    g_autofree char *cut = error_excerpt(long_text->str);
    g_assert_cmpint(g_utf8_strlen(cut, -1), <, 100);
    g_assert_true(g_str_has_suffix(cut, "語..."));
}

static void test_context_keeps_the_status(void)
{
    g_autoptr(GError) error = NULL;
    g_assert_false(fail_run(&error, "%d went wrong", 7));
    g_assert_false(fail_within(&error, "%s: ", "file"));
    g_assert_error(error, SIM_ERROR, 1);
    g_assert_cmpstr(error->message, ==, "file: 7 went wrong");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/error/unknown-names", test_unknown_names);
    g_test_add_func("/error/excerpts", test_excerpts);
    g_test_add_func("/error/context-keeps-the-status", test_context_keeps_the_status);
    return g_test_run();
}
