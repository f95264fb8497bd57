/* Shell scripts, for what a plain command line cannot do: redirections, limits and signals. */
#pragma once

#include <gio/gio.h>

#include "support/program.h"

/* Starts bash in `folder`, with -e and pipefail. The built program is on its PATH as slicesim, and
 * $ROOT is the project's root. */
GSubprocess *shell_start(const char *folder, const char *script);
/* Waits for it to end, and frees it. */
ProgramRun *shell_finish(GSubprocess *shell);

/* Both in one; asserts success, and returns standard output. */
char *shell_output(const char *folder, const char *script);
