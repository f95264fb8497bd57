/* A way to hold a GPU, and its one spelling in commands, files and Lua. */
#pragma once

#include "model/gpu.h"

typedef enum {
    PLACEMENT_FULL,
    PLACEMENT_MIG,
    PLACEMENT_COMPUTE_INSTANCE,
    PLACEMENT_MPS,
    PLACEMENT_TIMESLICE,
} PlacementKind;

typedef enum {
    OFFLOAD_NONE,
    OFFLOAD_OWN, /* "+offload": whichever mechanism the application uses */
    OFFLOAD_DIRECT,
    OFFLOAD_COPY,
} OffloadMechanism;

typedef struct {
    PlacementKind kind;
    const MigProfile *profile; /* the instance that it is, or is inside; NULL with MIG off */
    guint compute_slices;      /* of a compute instance; otherwise 0 */
    guint mps_percent;         /* 0 for no limit */
    OffloadMechanism offload;
} Placement;

enum { PLACEMENT_NAME_SIZE = 64 };

/* The profile is `gpu`'s own, so a Placement belongs to one type of GPU. */
gboolean placement_parse(const GpuModel *gpu, const char *text, Placement *placement,
                         GError **error);
void placement_name(const Placement *placement, char name[PLACEMENT_NAME_SIZE]);
/* "full", "mig", "compute-instance", "mps" or "timeslice". */
const char *placement_kind_name(PlacementKind kind);

/* The most SMs that one job can use there. */
guint placement_sms(const GpuModel *gpu, const Placement *placement);
/* The memory of the instance or GPU, whether or not it is shared. */
double placement_mem_gib(const GpuModel *gpu, const Placement *placement);
/* What its jobs may claim in all: the above, less any context that they share. */
double placement_usable_gib(const GpuModel *gpu, const Placement *placement);

enum { PLACEMENT_MAX_DEFAULTS = MIG_MAX_PROFILES + 3 };

/* What a job is offered unless its policy says otherwise: `full`, each ordinary MIG profile but the
 * largest, `mps` and `timeslice`, all with "+offload". Returns how many. */
guint placement_defaults(const GpuModel *gpu, Placement placements[PLACEMENT_MAX_DEFAULTS]);
