/* A job's life on the GPUs: it takes a spot, passes through set-up, running and perhaps a
 * checkpoint, and leaves. */
#pragma once

#include "engine/state.h"

/* Puts a task that is in no queue on a complete, open spot. */
void tenancy_begin(Engine *engine, Task *task, const Spot *spot);

/* Ends every phase that is due now. Tasks that finish are added to engine->finished; those that
 * have been stopped go to `stopped`, in transit. */
void tenancy_end_due_phases(Engine *engine, GPtrArray *stopped);

/* Has a placed task save its work and leave. It leaves at once, by the next call above, where it
 * has done no work since it was placed. */
void tenancy_stop(Engine *engine, Task *task);

/* How long `task` would stay on `choice` by its estimate, at `speed`, with any set-up. */
Micros tenancy_expected_stay(const Engine *engine, const Task *task, const Choice *choice,
                             double speed);
