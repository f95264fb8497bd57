/* How well models predict measured points, above all those that they were not fitted to. */
#pragma once

#include "calibrate/measurements.h"

typedef struct {
    const Series *series;
    const Point *point;
    Outcome predicted;
    double proportional_s; /* the run time, were speed in proportion to the SMs held */
} Check;

/* Appends a Check for each of the series' points. `app` must have a time scale. */
void check_app(GArray *checks, const Series *series, const App *app, GHashTable *partners);

typedef enum {
    LEAVE_OUT_EACH,    /* each point in turn; past 32 points, each 32nd part of them */
    LEAVE_OUT_PROFILE, /* each inner MIG profile in turn, from the runs with one copy */
    LEAVE_OUT_PERCENT, /* each inner MPS percentage in turn */
    LEAVE_OUT_CAP,     /* each inner power cap in turn */
    LEAVE_OUT_COPIES,  /* these inner numbers of copies, all at once */
    LEAVE_OUT_SHARING, /* every run but those on `full` or a MIG instance, all at once */
} LeaveOutKind;

typedef struct {
    LeaveOutKind kind;
    guint64 copies; /* bit 0 for one copy, and so on */
} LeaveOut;

/* "each", "profile", "percent", "cap", "copies:2,4" or "sharing". */
gboolean leave_out_parse(const char *text, LeaveOut *leave_out, GError **error);

/* Appends a Check for each point that can be left out, by a model fitted to the rest. */
void check_left_out(GArray *checks, const Series *series, const LeaveOut *leave_out,
                    GHashTable *partners);

/* Absolute errors in percent; NAN for no checks. */
typedef struct {
    double mean, median, p90, max;
} ErrorSummary;

typedef struct {
    guint count;
    ErrorSummary runtime, proportional, power;
} Accuracy;

Accuracy accuracy_of(const Check *checks, guint count);
/* Adds "points", "error_pct", "proportional_error_pct" and "power_error_pct". */
void accuracy_add_to_json(cJSON *object, const Accuracy *accuracy);
