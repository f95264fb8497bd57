/* Ctrl-C, a full disk, a closed pipe and a bad path, for each command that writes. The tests of
 * `measure` and `sweep` cover what those two keep and resume. */
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/files.h"
#include "support/shell.h"

#define TRACE "$ROOT/tests/trace/samples/native.csv"

typedef struct {
    const char *line;  /* reads $in and writes $out */
    const char *input; /* a sound $in; NULL where it reads nothing */
    gboolean reads_at_length;
} Writer;

static const Writer writers[] = {
    {"run $in --jobs-out $out", TRACE, TRUE},
    {"run $in --timeline-out $out", TRACE, TRUE},
    {"run $in --report $out", TRACE, TRUE},
    {"run $in --gpus 8 --snapshot-at 0 --snapshot-out $out", TRACE, TRUE},
    {"compare $in --jobs-out $out", TRACE, TRUE},
    {"trace convert $in --out $out", TRACE, TRUE},
    {"trace generate --out $out"},
    {"trace telemetry $in --out $out", "$ROOT/tests/trace/samples/smi.csv", TRUE},
    {"calibrate $in --out $out", "$ROOT/models/measurements/nos.csv", TRUE},
    {"calibrate $in --out other.json --report $out", "$ROOT/models/measurements/nos.csv"},
    {"pack $in --mig-parted $out", "$ROOT/experiments/packing/example.json"},
    {"add-gpu new --like v100-32gb --out $out"},
};

/* Starts `writer` after `setup`, in a folder that holds only an earlier output. */
static GSubprocess *start(const Writer *writer, const char *setup)
{
    g_autofree char *script =
        g_strdup_printf("rm -rf ./*; echo earlier > result; in=%s out=result; %s\nexec slicesim %s",
                        writer->input ? writer->input : "", setup, writer->line);
    return shell_start(scratch_path("work"), script);
}

static void assert_ends(GSubprocess *shell, int status, const char *message)
{
    g_autoptr(ProgramRun) run = shell_finish(shell);
    assert_matches(run->err, message);
    g_assert_cmpint(run->status, ==, status);
}

static void assert_nothing_changed(void)
{
    g_autofree char *contents = shell_output(scratch_path("work"), "ls -A; cat result");
    g_assert_cmpstr(contents, ==, "result\nearlier\n");
}

/* A limit on the size of files fails a write as a full disk does. */
static void test_full_disk(void)
{
    for (guint i = 0; i < G_N_ELEMENTS(writers); i++) {
        assert_ends(start(&writers[i], "ulimit -f 0"), 1, "*: cannot write: File too large\n");
        assert_nothing_changed();
        assert_ends(start(&writers[i], "out=/dev/full"), 1, "*/dev/full: cannot write: No space*");
        assert_nothing_changed();
    }
}

static void test_one_failure_replaces_no_file(void)
{
    const Writer both = {"run $in --jobs-out $out --timeline-out /dev/full", TRACE};
    assert_ends(start(&both, ""), 1, "/dev/full: cannot write: No space*");
    assert_nothing_changed();
}

/* With the input missing too, a message about the output shows that it was looked at first. */
static void test_bad_path(void)
{
    for (guint i = 0; i < G_N_ELEMENTS(writers); i++) {
        Writer writer = writers[i];
        writer.input = writer.reads_at_length ? "missing.csv" : writer.input;
        assert_ends(start(&writer, "out=missing/new"), 2, "*missing/new: cannot write: No such*");
        assert_ends(start(&writer, "out=."), 2, "*.: cannot write: Is a directory\n");
        assert_nothing_changed();
    }
}

static void test_bad_chart_folder(void)
{
    const Writer reports[] = {
        {"run $in --report $out", "missing.csv"},
        {"calibrate $in --out other.json --report $out", "$ROOT/models/measurements/nos.csv"}};
    for (guint i = 0; i < G_N_ELEMENTS(reports); i++)
        assert_ends(start(&reports[i], "touch result-charts"), 2, "result-charts: cannot write*");
}

/* Each chart in turn leads to a full device, so some failures come after others were written. */
static void test_one_failure_replaces_no_chart(void)
{
    g_autofree char *contents =
        shell_output(scratch_path("charts"),
                     "report() { slicesim run " TRACE " --report r.html >/dev/null; }; report\n"
                     "for chart in r-charts/*; do\n"
                     "  for each in r-charts/*; do rm $each; echo earlier > $each; done\n"
                     "  ln -sf /dev/full $chart; report && exit 1\n"
                     "  find r-charts -type f -exec cat {} +\n"
                     "done | sort -u");
    g_assert_cmpstr(contents, ==, "earlier\n");
}

static void test_closed_pipe(void)
{
    static const char *const lines[] = {
        "--help",
        "run --help",
        "run $in",
        "compare $in --json",
        "sweep $in --policies mig --out sweep",
        "trace stats $in",
        "trace convert $in",
        "trace generate",
        "list apps --json",
        "validate",
        "advise --app lammps",
    };
    for (guint i = 0; i < G_N_ELEMENTS(lines); i++)
        assert_ends(start(&(Writer){lines[i], TRACE}, "mkfifo pipe; exec 3<>pipe >pipe 3<&-"), 1,
                    "*: cannot write: Broken pipe\n");
}

/* Its input is a named pipe, so once that opens, the command is at work and can get no further. */
static GSubprocess *start_and_signal(const Writer *writer, const char *setup, int signal_number,
                                     int *input)
{
    const char *fifo = scratch_path("fifo");
    unlink(fifo);
    g_assert_cmpint(mkfifo(fifo, 0600), ==, 0);
    GSubprocess *shell = start(&(Writer){writer->line, "../fifo"}, setup);
    *input = open(fifo, O_WRONLY | O_CLOEXEC);
    g_assert_cmpint(
        kill((pid_t)g_ascii_strtoll(g_subprocess_get_identifier(shell), NULL, 10), signal_number),
        ==, 0);
    return shell;
}

static void assert_interrupted(const Writer *writer, const char *setup, int signal_number)
{
    int input = -1;
    assert_ends(start_and_signal(writer, setup, signal_number, &input), 128 + signal_number,
                "interrupted; *\n");
    close(input);
    assert_nothing_changed();
}

static void test_interrupted(void)
{
    for (guint i = 0; i < G_N_ELEMENTS(writers); i++)
        if (writers[i].input)
            assert_interrupted(&writers[i], "", SIGINT);
    assert_interrupted(&(Writer){"sweep $in --out sweep"}, "", SIGINT);
    assert_interrupted(&writers[0], "", SIGTERM);
    assert_interrupted(&writers[0], "", SIGHUP);
}

/* As on a file system that has no nameless files. */
static void test_named_drafts_are_discarded(void)
{
    assert_interrupted(&writers[0], "exec 7>.slicesim-a 120>.slicesim-b 8<result", SIGINT);
}

static void test_nohup(void)
{
    static const char trace[] = "job_id,submit_s,duration_s,gpus\na,0,1,1\n";
    int input = -1;
    GSubprocess *shell = start_and_signal(&writers[0], "trap '' HUP", SIGHUP, &input);
    g_assert_cmpint(write(input, trace, strlen(trace)), >, 0);
    close(input);
    assert_ends(shell, 0, "");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    /* These are ignored where the tests run in the background, and children would inherit that. */
    signal(SIGINT, SIG_DFL);
    signal(SIGHUP, SIG_DFL);
    g_test_add_func("/mishaps/full-disk", test_full_disk);
    g_test_add_func("/mishaps/one-failure-replaces-no-file", test_one_failure_replaces_no_file);
    g_test_add_func("/mishaps/bad-path", test_bad_path);
    g_test_add_func("/mishaps/bad-chart-folder", test_bad_chart_folder);
    g_test_add_func("/mishaps/one-failure-replaces-no-chart", test_one_failure_replaces_no_chart);
    g_test_add_func("/mishaps/closed-pipe", test_closed_pipe);
    g_test_add_func("/mishaps/interrupted", test_interrupted);
    g_test_add_func("/mishaps/named-drafts-are-discarded", test_named_drafts_are_discarded);
    g_test_add_func("/mishaps/nohup", test_nohup);
    return g_test_run();
}
