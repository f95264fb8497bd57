/* Writing model files; catalog_load() reads them. */
#pragma once

#include "base/json.h"

enum { MODEL_FILE_FORMAT = 1 };

/* With no models yet. `source` may be NULL. */
cJSON *model_file_new(const char *source);

/* A line for each parameter, profile and point, so that files read and compare well. */
char *model_file_format(const cJSON *file);
