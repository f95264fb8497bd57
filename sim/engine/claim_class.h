/* Claims that need the same of a GPU, give or take memory, share one class, and the class keeps the
 * indexes that spare the engine any scan of the GPUs. An index is built when first asked, and
 * brought up to date only when asked again. */
#pragma once

#include "base/heap.h"
#include "engine/cluster.h"

typedef enum {
    GPU_ORDER_TIGHTEST, /* fewest free SMs */
    GPU_ORDER_EMPTIEST, /* most free SMs, then fewest jobs */
    GPU_ORDER_LOWEST,
    GPU_ORDER_COUNT,
} GpuOrder;

/* GPUs in order of a small rank, then of their number. */
typedef struct {
    Change seen; /* 0 until it is first asked */
    guint rank_count;
    Bitset ranks;   /* those that have members */
    Bitset **gpus;  /* by rank, made when first needed */
    guint *rank_of; /* by GPU: one more than its rank; 0 while it is absent */
} GpuRanking;

struct ClaimClass {
    /* Wherever a claim of this class fits, this one does. It takes nothing from the host, and it is
     * for one GPU unless the claims need several in one node. */
    Claim weakest;

    Change full_at; /* the last at which a walk found no GPU at all */
    GpuRanking busy_with_room[GPU_ORDER_COUNT];

    /* Nodes by when they are first expected to have room; see reservation.c. */
    Heap ready_nodes;
    Change ready_seen;
};

/* A list for claim_classify(), which owns its classes. */
GPtrArray *claim_classes_new(void);
/* Sets claim->class, adding one to `classes` if need be. */
void claim_classify(Claim *claim, GPtrArray *classes);

/* A quick no, for the many lanes of a long queue that ask the same of a full cluster. */
static inline gboolean claim_class_is_known_full(const ClaimClass *class)
{
    return class->full_at == class->weakest.pool->changes;
}

/* A walk over the GPUs that have room for a class's weakest claim, busy or vacant. Ties go to the
 * lowest number. The cluster must not change while it lasts. */
typedef struct {
    const Cluster *cluster;
    const Pool *pool;
    const GpuRanking *ranking; /* NULL where only vacant GPUs will do */
    guint busy_rank, next_busy;
    guint vacant_rank, next_vacant;
} GpuWalk;

GpuWalk gpu_walk_start(const Cluster *cluster, ClaimClass *class, GpuOrder order);
/* NULL at the end. */
Gpu *gpu_walk_next(GpuWalk *walk);
/* Leaves out the vacant GPUs that remain. */
void gpu_walk_skip_vacant(GpuWalk *walk);
