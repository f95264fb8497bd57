/* Time passing on the GPUs. Between two changes to a GPU its rates are constant, so work, energy
 * and waste are integrated exactly: accrue up to now, make the change, settle. */
#pragma once

#include "engine/state.h"

/* Adds what a lead has done since the last call to the totals and its tenants' accounts. */
void progress_accrue(Engine *engine, Gpu *lead);
/* Predicts an accrued lead again, and moves its tenants' finishes and its event to match. */
void progress_settle(Engine *engine, Gpu *lead);
/* Both, after a change from outside, such as to its cap. */
void progress_refresh(Engine *engine, Gpu *lead);

/* The GPUs of one job keep in step, so they all run at the lowest cap among them. */
double progress_own_cap_w(const Engine *engine, const Gpu *lead);

/* Completes the totals with the time that GPUs stood empty. */
void progress_close_totals(Engine *engine, Micros last_finish);

static inline gboolean progress_is_due(const Engine *engine, const Gpu *lead)
{
    guint place = engine->phase_ends.place[lead->id];
    return place && engine->phase_ends.entries[place - 1].key <= engine->now;
}
