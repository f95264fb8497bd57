/* A type of GPU. Immutable once its catalog is loaded. */
#pragma once

#include <glib.h>

enum { MIG_MAX_PROFILES = 16, MIG_MAX_POSITIONS = 8, GPU_MAX_TENANTS = 64 };

typedef struct {
    const char *name; /* "2g.24gb" */
    guint index;      /* in its GPU's `profiles` */
    guint driver_id;
    guint max_instances;
    guint compute_slices, memory_slices;
    guint starts;       /* a bit for each memory position at which it may begin */
    gboolean has_media; /* a "+me" variant, which is never offered unasked */
    guint sms;
    double mem_gib;
} MigProfile;

typedef struct {
    const char *name; /* "gh200-96gb" */
    guint sms;
    double mem_gib;
    double default_cap_w, min_cap_w, idle_w;
    double max_clock_mhz;
    guint max_clients; /* of one MPS server, or time-sliced together */

    /* Smallest first, so the last one spans the GPU. None where the GPU has no MIG. */
    MigProfile profiles[MIG_MAX_PROFILES];
    guint profile_count;
    guint compute_slices, memory_slices;
} GpuModel;

const MigProfile *gpu_find_profile(const GpuModel *gpu, const char *name, GError **error);

/* Refuses a cap that this GPU cannot be set to. */
gboolean gpu_check_power_cap(const GpuModel *gpu, double cap_w, GError **error);
