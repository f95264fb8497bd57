/* What a file, an option or a policy can get wrong is a GError that says where, what, and the
 * remedy where one is known: "jobs.csv:7: gpus is -1; it must be above 0". What only our own bug
 * can cause is an assertion. */
#pragma once

#include <glib.h>

#define SIM_ERROR (sim_error_quark())
GQuark sim_error_quark(void);

/* Each code is also the program's exit status. */
typedef enum { SIM_ERROR_RUN = 1, SIM_ERROR_INPUT = 2 } SimError;

void error_set(GError **error, SimError code, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Each sets or amends `error` and gives FALSE, for `return fail_input(error, ...)`. They are macros
 * so that static analysis sees the FALSE. */
#define fail_input(error, ...) (error_set(error, SIM_ERROR_INPUT, __VA_ARGS__), failed())
#define fail_run(error, ...) (error_set(error, SIM_ERROR_RUN, __VA_ARGS__), failed())
#define fail_within(error, ...) (g_prefix_error(error, __VA_ARGS__), failed())
#define fail_unknown(error, what, name, known)                                                     \
    (error_set_unknown(error, what, name, known), failed())

static inline gboolean failed(void)
{
    return FALSE;
}

/* "unknown policy 'mgi'; did you mean 'mig'?", or a list where none of `known` is close.
 * `known` ends with NULL. */
void error_set_unknown(GError **error, const char *what, const char *name,
                       const char *const *known);

/* A user's text made fit for a message: short, valid UTF-8 and free of control characters. */
char *error_excerpt(const char *text);
/* The same, up to the end of the line. */
char *error_line_excerpt(const char *text);
