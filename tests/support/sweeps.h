/* What the tests of `sweep` share. */
#pragma once

#include <glib.h>

/* 120 jobs over 100 minutes that name no application, and keep about five GPUs busy. */
const char *sweep_trace(void);

/* Asserts that two folders have the same trials.csv, summary.csv and rankings.csv. */
void assert_same_tables(const char *folder, const char *other_folder);

/* Runs `sweep` with these arguments, asserts that it succeeds with nothing on standard error, and
 * returns its standard output. */
char *sweep_output(const char *format, ...) G_GNUC_PRINTF(1, 2);
#define sweep_succeeds(...) g_free(sweep_output(__VA_ARGS__))
