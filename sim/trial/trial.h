/* One run, from a scenario and a policy to a result. Any number may run at once on threads. */
#pragma once

#include "engine/observer.h"
#include "trial/contender.h"
#include "trial/result.h"
#include "trial/scenario.h"

/* The observers see the whole replay, scored or not. */
Result *trial_run(const Scenario *scenario, const Contender *contender, const Observer *observers,
                  guint observer_count, GError **error);
