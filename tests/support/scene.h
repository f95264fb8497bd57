/* A scene for the stand-ins of tests/measure/stand-in/, whose nvidia-smi lists the files in it. */
#pragma once

#include <glib.h>

#define MEASURE "measure --app job --warmup 0 --repeats 1 --out %s "
/* Reads the time that the stand-in gpu-job prints. */
#define ELAPSED "--metric 'elapsed: (\\d+)' "

/* An idle GPU with MIG off and a cap of 700 W, with the stand-ins first on PATH. Gives a path for
 * the measurements. */
const char *scene_new(void);
/* The same, cut into 3g.40gb, 2g.20gb and two 1g.10gb. */
const char *scene_new_cut(void);

const char *scene_path(const char *name);
void scene_set(const char *name, const char *line);

/* What a shell script prints when run in the scene's folder, its lines joined by '|'. */
char *scene_ask(const char *script);
void assert_scene(const char *script, const char *expected);

/* All that `measure` must leave as it found it. */
#define SCENE_STATE                                                                                \
    "cat mig cap; cat gi/* | awk '{$1 = $1} 1' | sort; ls daemon process; ls -d pending"
#define SCENE_CHANGES "grep -c -E -e '-(mig|pl|cgi|cci|dgi|dci)\\b' calls"
/* The cells of the measurements, by their numbers for cut(1). */
#define CELLS(numbers) "tail -n +2 out.csv | cut -d, -f" numbers
