#include "support/scene.h"

#include "support/files.h"

const char *scene_path(const char *name)
{
    return path_within(g_getenv("STAND_IN"), name);
}

void scene_set(const char *name, const char *line)
{
    g_autofree char *text = g_strconcat(line, "\n", NULL);
    g_assert_true(g_file_set_contents(scene_path(name), text, -1, NULL));
}

const char *scene_new(void)
{
    g_autofree char *name = g_strdup_printf("scene-%08x", g_random_int());
    g_setenv("STAND_IN", scratch_path(name), TRUE);
    for (const char *const *folder = (const char *[]){"gi", "process", "daemon", NULL}; *folder;
         folder++)
        g_assert_cmpint(g_mkdir_with_parents(scene_path(*folder), 0777), ==, 0);
    scene_set("mig", "Disabled");
    scene_set("cap", "700");

    g_autofree char *stand_ins = g_canonicalize_filename("tests/measure/stand-in", NULL);
    g_autofree char *search_path = g_strconcat(stand_ins, ":/usr/bin:/bin", NULL);
    g_setenv("PATH", search_path, TRUE);
    g_unsetenv("CUDA_VISIBLE_DEVICES");
    g_unsetenv("CUDA_MPS_PIPE_DIRECTORY");
    return scene_path("out.csv");
}

const char *scene_new_cut(void)
{
    const char *out = scene_new();
    scene_set("mig", "Enabled");
    scene_set("gi/2", "9 4 3g.40gb");
    scene_set("gi/3", "14 0 2g.20gb");
    scene_set("gi/7", "19 2 1g.10gb");
    scene_set("gi/8", "19 3 1g.10gb");
    return out;
}

char *scene_ask(const char *script)
{
    char *output = NULL;
    const char *arguments[] = {"/bin/sh", "-c", script, NULL};
    g_assert_true(g_spawn_sync(g_getenv("STAND_IN"), (char **)arguments, NULL,
                               G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &output, NULL, NULL, NULL));
    return g_strdelimit(g_strchomp(output), "\n", '|');
}

void assert_scene(const char *script, const char *expected)
{
    g_autofree char *answer = scene_ask(script);
    g_assert_cmpstr(answer, ==, expected);
}
