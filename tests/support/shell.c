#include "support/shell.h"

#include <sys/wait.h>

GSubprocess *shell_start(const char *folder, const char *script)
{
    const char *given = g_getenv("SLICESIM");
    g_autofree char *program = g_canonicalize_filename(given ? given : "build/slicesim", NULL);
    g_autofree char *program_folder = g_path_get_dirname(program);
    g_autofree char *search_path = g_strjoin(":", program_folder, g_getenv("PATH"), NULL);
    g_autofree char *root = g_get_current_dir();
    g_autoptr(GSubprocessLauncher) launcher =
        g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_PIPE);
    g_subprocess_launcher_setenv(launcher, "PATH", search_path, TRUE);
    g_subprocess_launcher_setenv(launcher, "ROOT", root, TRUE);
    g_assert_cmpint(g_mkdir_with_parents(folder, 0777), ==, 0);
    g_subprocess_launcher_set_cwd(launcher, folder);

    g_test_message("%s", script);
    g_autoptr(GError) error = NULL;
    GSubprocess *shell = g_subprocess_launcher_spawn(launcher, &error, "bash", "-e", "-o",
                                                     "pipefail", "-c", script, NULL);
    g_assert_no_error(error);
    return shell;
}

ProgramRun *shell_finish(GSubprocess *shell)
{
    ProgramRun *run = g_new0(ProgramRun, 1);
    g_autoptr(GError) error = NULL;
    g_subprocess_communicate_utf8(shell, NULL, NULL, &run->out, &run->err, &error);
    g_assert_no_error(error);
    int status = g_subprocess_get_status(shell);
    run->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    g_object_unref(shell);
    return run;
}

char *shell_output(const char *folder, const char *script)
{
    g_autoptr(ProgramRun) run = shell_finish(shell_start(folder, script));
    if (run->status != 0)
        g_error("exit status %d: %s", run->status, run->err);
    return g_steal_pointer(&run->out);
}
