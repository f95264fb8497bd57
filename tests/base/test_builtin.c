#include "base/builtin.h"

#include "support/files.h"

static void test_matches_the_source_tree(void)
{
    g_auto(GStrv) names = builtin_names("models", ".json");
    g_assert_true(g_strv_contains((const char *const *)names, "gpus"));
    for (char **name = names; *name; name++) {
        g_autofree char *path = g_strdup_printf("models/%s.json", *name);
        g_autofree char *text = file_text(path);
        g_autoptr(GBytes) bytes = builtin_read(path);
        g_assert_cmpstr(g_bytes_get_data(bytes, NULL), ==, text);
        g_assert_true(name == names || g_strcmp0(name[-1], *name) < 0);
    }
}

static void test_absent(void)
{
    g_auto(GStrv) names = builtin_names("nowhere", ".json");
    g_assert_null(names[0]);
    g_assert_null(builtin_read("models/nothing.json"));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/builtin/matches-the-source-tree", test_matches_the_source_tree);
    g_test_add_func("/builtin/absent", test_absent);
    return g_test_run();
}
