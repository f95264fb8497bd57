/* What `validate` prints, as JSON or as text. */
#pragma once

#include "calibrate/accuracy.h"
#include "calibrate/published.h"

/* The figures beside what `apps`, in the order of published->starts, predict. */
cJSON *figures_to_json(const Published *published, const App *const *apps);
void figures_append_text(const Published *published, const App *const *apps, GString *text);

/* The errors in all, by application and by kind of placement. `basis` says what was predicted from
 * what. */
cJSON *checks_to_json(const GArray *checks, const char *basis);
void checks_append_text(const GArray *checks, const char *basis, GString *text);
