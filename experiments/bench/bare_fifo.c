/* The floor that speeds are quoted against: first come, first served on a pool of whole GPUs, with
 * no models, no policy and no checks. It reads only the first four columns of a native trace, which
 * must be whole numbers in the order of submits, and prints the mean wait. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    long finish_s, gpus;
} Lease;

typedef struct {
    Lease *leases; /* the soonest to finish is last */
    long lease_count, free_gpus, clock_s;
} Pool;

static long next_cell(char **row)
{
    long value = strtol(*row, row, 10);
    ++*row;
    return value;
}

/* Ends the leases that are over, and moves the clock on until enough GPUs are free. */
static void wait_for_gpus(Pool *pool, long gpus)
{
    while (pool->lease_count > 0) {
        const Lease *soonest = &pool->leases[pool->lease_count - 1];
        if (soonest->finish_s > pool->clock_s) {
            if (pool->free_gpus >= gpus)
                return;
            pool->clock_s = soonest->finish_s;
        }
        pool->free_gpus += soonest->gpus;
        pool->lease_count--;
    }
}

static void start_lease(Pool *pool, Lease lease)
{
    Lease *place = &pool->leases[pool->lease_count++];
    for (; place > pool->leases && place[-1].finish_s < lease.finish_s; place--)
        *place = place[-1];
    *place = lease;
    pool->free_gpus -= lease.gpus;
}

static double mean_wait_s(FILE *trace, Pool *pool)
{
    char line[512];
    double job_count = 0, total_wait_s = 0;
    while (fgets(line, sizeof line, trace)) {
        char *row = strchr(line, ',');
        if (!row++ || line[0] > '9') /* the header */
            continue;
        long submit_s = next_cell(&row), duration_s = next_cell(&row), gpus = next_cell(&row);
        pool->clock_s = submit_s > pool->clock_s ? submit_s : pool->clock_s;
        wait_for_gpus(pool, gpus);
        start_lease(pool, (Lease){pool->clock_s + duration_s, gpus});
        total_wait_s += (double)(pool->clock_s - submit_s);
        job_count++;
    }
    return total_wait_s / job_count;
}

int main(int argc, char **argv)
{
    FILE *trace = argc == 3 ? fopen(argv[1], "r") : NULL;
    if (!trace) {
        fputs("Usage: bare-fifo TRACE.csv GPUS\n", stderr);
        return EXIT_FAILURE;
    }
    Pool pool = {.free_gpus = strtol(argv[2], NULL, 10)};
    pool.leases = calloc(pool.free_gpus, sizeof *pool.leases);
    printf("%.6f\n", mean_wait_s(trace, &pool));
    free(pool.leases);
    return fclose(trace);
}
