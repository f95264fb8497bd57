/* A scene for the stand-ins of tests/measure/stand-in/, whose nvidia-smi lists the files in it. */
#pragma once

#include <glib/gstdio.h>

#include "support/files.h"
#include "support/program.h"

#define MEASURE "measure --app job --warmup 0 --repeats 1 --out %s "

static inline char *scene_path(const char *name)
{
    return g_build_filename(g_getenv("STAND_IN"), name, NULL);
}

static inline void scene_set(const char *name, const char *line)
{
    g_autofree char *path = scene_path(name);
    g_autofree char *text = g_strconcat(line, "\n", NULL);
    g_assert_true(g_file_set_contents(path, text, -1, NULL));
}

/* An idle GPU with MIG off and a cap of 700 W. Gives a path for the measurements. */
static inline const char *scene_new(void)
{
    g_autofree char *name = g_strdup_printf("scene-%08x", g_random_int());
    g_setenv("STAND_IN", scratch_path(name), TRUE);
    for (const char *const *folder = (const char *[]){"gi", "process", "daemon", NULL}; *folder;
         folder++) {
        g_autofree char *path = scene_path(*folder);
        g_assert_cmpint(g_mkdir_with_parents(path, 0777), ==, 0);
    }
    scene_set("mig", "Disabled");
    scene_set("cap", "700");

    g_autofree char *stand_ins = g_canonicalize_filename("tests/measure/stand-in", NULL);
    g_autofree char *search_path = g_strconcat(stand_ins, ":/usr/bin:/bin", NULL);
    g_setenv("PATH", search_path, TRUE);
    g_unsetenv("CUDA_VISIBLE_DEVICES");
    g_unsetenv("CUDA_MPS_PIPE_DIRECTORY");
    g_autofree char *out = scene_path("out.csv");
    return g_intern_string(out);
}

/* The same, cut into 3g.40gb, 2g.20gb and two 1g.10gb. */
static inline const char *scene_new_cut(void)
{
    const char *out = scene_new();
    scene_set("mig", "Enabled");
    scene_set("gi/2", "9 4 3g.40gb");
    scene_set("gi/3", "14 0 2g.20gb");
    scene_set("gi/7", "19 2 1g.10gb");
    scene_set("gi/8", "19 3 1g.10gb");
    return out;
}

/* What a shell script prints when run in the scene's folder, its lines joined by '|'. */
static inline char *scene_ask(const char *script)
{
    char *output = NULL;
    const char *arguments[] = {"/bin/sh", "-c", script, NULL};
    g_assert_true(g_spawn_sync(g_getenv("STAND_IN"), (char **)arguments, NULL,
                               G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &output, NULL, NULL, NULL));
    return g_strdelimit(g_strchomp(output), "\n", '|');
}

static inline void assert_scene(const char *script, const char *expected)
{
    g_autofree char *answer = scene_ask(script);
    g_assert_cmpstr(answer, ==, expected);
}

/* All that `measure` must leave as it found it. */
#define SCENE_STATE                                                                                \
    "cat mig cap; cat gi/* | awk '{$1 = $1} 1' | sort; ls daemon process; ls -d pending"
#define SCENE_CHANGES "grep -c -E -e '-(mig|pl|cgi|cci|dgi|dci)\\b' calls"
/* The cells of the measurements, by their numbers for cut(1). */
#define CELLS(numbers) "tail -n +2 out.csv | cut -d, -f" numbers

#define assert_runs(...)                                                                           \
    G_STMT_START                                                                                   \
    {                                                                                              \
        g_autoptr(ProgramRun) run_ = program_run(__VA_ARGS__);                                     \
        if (run_->status != 0)                                                                     \
            g_error("exit status %d: %s", run_->status, run_->err);                                \
    }                                                                                              \
    G_STMT_END
