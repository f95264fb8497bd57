#include "support/sweeps.h"

#include "support/files.h"
#include "support/program.h"

const char *sweep_trace(void)
{
    g_autoptr(GString) text = g_string_new("job_id,submit_s,duration_s,gpus,user\n");
    for (guint i = 0; i < 120; i++)
        g_string_append_printf(text, "j%u,%u,%u,1,u%u\n", i, 50 * i, 60 + i * i % 397, i % 2);
    return scratch_file("sweep.csv", text->str);
}

void assert_same_tables(const char *folder, const char *other_folder)
{
    const char *names[] = {"trials.csv", "summary.csv", "rankings.csv"};
    for (guint i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *text = file_text(path_within(folder, names[i]));
        assert_file_text(path_within(other_folder, names[i]), text);
    }
}

char *sweep_output(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *arguments = g_strdup_vprintf(format, values);
    va_end(values);
    g_autoptr(ProgramRun) run = program_run("sweep %s", arguments);
    g_assert_cmpstr(run->err, ==, "");
    g_assert_cmpint(run->status, ==, 0);
    return g_steal_pointer(&run->out);
}
