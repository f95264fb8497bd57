/* An application: how one program responds to SMs, bandwidth, clock and offload. Immutable once its
 * catalog is loaded, and usable on every GPU of that catalog. */
#pragma once

#include "model/gpu.h"
#include "model/provenance.h"

typedef struct {
    const char *name;
    guint index;    /* in its catalog */
    double mem_gib; /* its footprint where a job states none */
} App;

/* What the models know of a job: an application, and how this job differs from it. */
typedef struct {
    const App *app;
    double mem_gib;      /* the footprint on each GPU */
    double sm_activity;  /* the application is rescaled to match this; NAN to leave it alone */
    double offload_heat; /* NAN for the application's own */
    guint gpus;          /* rounded up */
    gboolean fixed_time; /* lasts equally long on any placement */
} Workload;

/* The application as it is, on one GPU. */
Workload workload_of_app(const App *app);
