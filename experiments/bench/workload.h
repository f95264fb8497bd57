/* The benchmark's traces, each with the pool that it is meant for. */
#pragma once

#include <glib.h>

typedef enum {
    WORKLOAD_STANDARD,   /* jobs of 1 to 32 GPUs, on 128 */
    WORKLOAD_SHARING,    /* the same with one GPU a job, on 32 */
    WORKLOAD_FOOTPRINTS, /* sharing, where each job has a footprint of its own */
} WorkloadKind;

typedef struct {
    WorkloadKind kind;
    guint jobs;
    guint scale; /* multiplies the GPUs and the rate of arrivals */
} Workload;

guint workload_gpus(Workload workload);

/* The trace's path in `folder`, where `program` generates it unless it is there already. */
char *workload_trace(Workload workload, const char *program, const char *folder, GError **error);
