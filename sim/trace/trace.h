/* A trace as it was read. Immutable, so threads may share it. */
#pragma once

#include "base/setting.h"

typedef struct Trace Trace;

/* How to read a file. All zeros is the default. */
typedef struct {
    gboolean unused;
} TraceReadOptions;
extern const Setting trace_read_settings[];

/* `path` may be "builtin:NAME", for traces/NAME.csv as compiled into the program. */
Trace *trace_read(const char *path, const TraceReadOptions *options, GError **error);
void trace_free(Trace *trace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trace, trace_free)

/* A hash of the content, in hexadecimal. */
const char *trace_hash(const Trace *trace);
/* One more than the highest Job.user_index. */
guint trace_user_count(const Trace *trace);
/* Sentences on what reading left out or took for granted, which results repeat. Ends with NULL. */
const char *const *trace_caveats(const Trace *trace);
