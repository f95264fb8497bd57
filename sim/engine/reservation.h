/* EASY backfilling's promise to the first waiting job: the soonest time at which it is expected to
 * fit. Nothing is set aside for it. Instead each later job must end by then, or leave it room then.
 */
#pragma once

#include "base/heap.h"
#include "engine/cluster.h"
#include "engine/policy.h"

typedef struct {
    const Task *holder; /* NULL while there is no reservation */
    Micros time;

    /* By the holder's choice: the GPUs found so far that it could have at `time`. */
    struct {
        guint gpus;
        gboolean is_all;
    } found[MENU_MAX_CHOICES];

    Heap frontier;  /* room for the search */
    guint *counted; /* by node, for the search */
} Reservation;

/* A later job's part on one node. */
typedef struct {
    const Claim *claim;
    const guint *gpus;
    guint gpu_count;
    guint space;
} Intrusion;

/* By the holder's choice: the GPUs that it would lose to a later job. */
typedef struct {
    guint gpus[MENU_MAX_CHOICES];
} Toll;

void reservation_init(Reservation *reservation, const Cluster *cluster);
void reservation_clear(Reservation *reservation);

void reservation_make(Engine *engine, const Task *holder);
/* Call after each start while the reservation stands. Its time stays. */
void reservation_recount(Reservation *reservation);

/* Whether the holder would still fit at its time, with `intrusion` on `times` nodes like its own.
 * For a job over unlike nodes, `toll` starts at zero, carries what its other parts cost, and grows
 * where the answer is yes; otherwise it is NULL. */
gboolean reservation_survives(Engine *engine, const Intrusion *intrusion, guint times, Toll *toll);
