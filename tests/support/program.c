#include "support/program.h"

#include <stdlib.h>
#include <sys/wait.h>

void program_run_free(ProgramRun *run)
{
    g_free(run->out);
    g_free(run->err);
    g_free(run);
}

G_GNUC_PRINTF(1, 0) static ProgramRun *run_formatted(const char *format, va_list values)
{
    const char *program = g_getenv("SLICESIM");
    g_autofree char *quoted = g_shell_quote(program ? program : "build/slicesim");
    g_autofree char *arguments = g_strdup_vprintf(format, values);
    g_autofree char *line = g_strjoin(" ", quoted, arguments, NULL);
    g_test_message("slicesim %s", arguments);

    ProgramRun *run = g_new0(ProgramRun, 1);
    g_autoptr(GError) error = NULL;
    int wait_status = 0;
    g_spawn_command_line_sync(line, &run->out, &run->err, &wait_status, &error);
    g_assert_no_error(error);
    run->status = WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : 128 + WTERMSIG(wait_status);
    return run;
}

ProgramRun *program_run(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    ProgramRun *run = run_formatted(format, values);
    va_end(values);
    return run;
}

static void assert_success(const ProgramRun *run)
{
    if (run->status != 0)
        g_error("exit status %d: %s", run->status, run->err);
}

void program_succeeds(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autoptr(ProgramRun) run = run_formatted(format, values);
    va_end(values);
    assert_success(run);
}

cJSON *program_json(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autoptr(ProgramRun) run = run_formatted(format, values);
    va_end(values);
    assert_success(run);
    g_autoptr(GError) error = NULL;
    cJSON *result = json_parse(run->out, "standard output", &error);
    g_assert_no_error(error);
    return result;
}

void program_refuses(int status, const char *message, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autoptr(ProgramRun) run = run_formatted(format, values);
    va_end(values);
    g_autofree char *pattern = g_strconcat("*", message, "*", NULL);
    if (run->status != status || !g_pattern_match_simple(pattern, run->err))
        g_error("expected status %d and '%s'; got %d and '%s'", status, message, run->status,
                run->err);
    g_assert_cmpstr(run->out, ==, "");
}

const cJSON *json_at(const cJSON *root, const char *path)
{
    g_auto(GStrv) steps = g_strsplit(path, ".", -1);
    for (char **step = steps; *step && root; step++)
        root = cJSON_IsArray(root) ? cJSON_GetArrayItem(root, (int)strtol(*step, NULL, 10))
                                   : cJSON_GetObjectItemCaseSensitive(root, *step);
    if (!root)
        g_error("the JSON has no %s", path);
    return root;
}

double json_real_at(const cJSON *root, const char *path)
{
    const cJSON *value = json_at(root, path);
    if (!cJSON_IsNumber(value))
        g_error("%s is not a number", path);
    return value->valuedouble;
}

const char *json_text_at(const cJSON *root, const char *path)
{
    return cJSON_GetStringValue(json_at(root, path));
}
