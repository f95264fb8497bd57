/* The machines of a run, and the order in which jobs get them. */
#pragma once

#include "base/number.h"
#include "model/gpu.h"

enum { CLUSTER_MAX_GPUS = 1000000 };

typedef enum { QUEUE_EASY, QUEUE_FIFO } QueueRule;

typedef struct ClusterSpec ClusterSpec;

/* A flat pool. */
ClusterSpec *cluster_spec_new_pool(const GpuModel *gpu, guint count, double power_cap_w);
void cluster_spec_free(ClusterSpec *spec);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClusterSpec, cluster_spec_free)

guint cluster_spec_gpu_count(const ClusterSpec *spec);
/* GPU 0 is of the type to which durations refer. */
const GpuModel *cluster_spec_gpu(const ClusterSpec *spec, guint gpu);
