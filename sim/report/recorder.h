/* A file that is written by watching the replays of one scenario, one after another. */
#pragma once

#include "base/output.h"
#include "engine/observer.h"
#include "trial/result.h"
#include "trial/scenario.h"

typedef struct {
    /* Borrows `output` and `scenario`. The caller commits the output. */
    void *(*open)(Output *output, const Scenario *scenario);
    /* Before each replay. `policy` lasts as long as the recorder. */
    Observer (*watch)(void *self, const char *policy);
    /* After the last, unless one failed. May be NULL. */
    void (*finish)(void *self, Result *const *results, guint count);
    void (*free)(void *self);
} RecorderType;

/* A row for each job, in queue order. */
extern const RecorderType jobs_csv_recorder;
/* The Chrome trace format, which Perfetto opens. */
extern const RecorderType timeline_recorder;
