#include "engine/claim.h"

#include "engine/cluster.h"

static gboolean can_join(const Space *space, const Claim *claim)
{
    return space->kind == claim->kind && space->compute_slices == claim->compute_slices &&
           space->jobs < claim->max_jobs && space->memory + claim->memory <= claim->usable_memory;
}

SpaceSet occupancy_openings(const Occupancy *occupancy, const Claim *claim)
{
    const MigLayout *layout = occupancy->layout;
    const Space *whole = &occupancy->spaces[SPACE_WHOLE];
    if (!claim->profile)
        return (whole->jobs ? can_join(whole, claim) : layout->instance_count == 0) << SPACE_WHOLE;
    if (whole->jobs)
        return 0;

    guint profile = claim->profile->index;
    SpaceSet openings = layout->open_starts[profile] & claim->pool->allowed_starts[profile];
    if (claim->max_jobs > 1)
        for (guint start = 0; start < MIG_MAX_POSITIONS; start++)
            if (layout->profile_at[start] == claim->profile &&
                can_join(&occupancy->spaces[start], claim))
                openings |= 1U << start;
    return openings;
}

guint occupancy_best_space(const Occupancy *occupancy, const Claim *claim, SpaceSet openings)
{
    if (!claim->profile)
        return SPACE_WHOLE;
    SpaceSet existing = openings & occupancy->layout->positions_used;
    return existing ? (guint)__builtin_ctz(existing)
                    : mig_best_start(occupancy->layout, claim->profile, openings);
}

void occupancy_add(Occupancy *occupancy, const Claim *claim, guint space)
{
    Space *taken = &occupancy->spaces[space];
    if (taken->jobs++ == 0 && claim->profile)
        occupancy->layout = occupancy->layout->with[claim->profile->index][space];
    taken->kind = claim->kind;
    taken->compute_slices = claim->compute_slices;
    taken->memory += claim->memory;
}

void occupancy_remove(Occupancy *occupancy, const Claim *claim, guint space)
{
    Space *taken = &occupancy->spaces[space];
    if (--taken->jobs == 0 && claim->profile)
        occupancy->layout = occupancy->layout->without[space];
    taken->memory -= claim->memory;
}

static guint room_for(Amount free, Amount share, guint most)
{
    return share > 0 ? (guint)CLAMP(free / share, 0, (Amount)most) : most;
}

guint host_share_room(const HostShare *free, const HostShare *share, guint most)
{
    most = room_for(free->cpus, share->cpus, most);
    most = room_for(free->memory, share->memory, most);
    return room_for(free->offload, share->offload, most);
}
