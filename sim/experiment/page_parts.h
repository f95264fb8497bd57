/* The sections of a sweep's page, and what they share. */
#pragma once

#include "experiment/summary.h"
#include "report/page_figures.h"

/* The best setting by each headline metric, and how sure that is. */
void sweep_page_add_answer(Page *page, const Summary *summary);
/* The rankings, the fewest GPUs, and every setting. */
void sweep_page_add_tables(Page *page, const Summary *summary);
/* Each metric against each axis. */
void sweep_page_add_curves(Page *page, const Summary *summary);

/* The `nth` of `picks` indexes spread evenly over `count`, from the first to the last. */
static inline guint spread_index(guint nth, guint picks, guint count)
{
    return picks > 1 ? (guint)((guint64)nth * (count - 1) / (picks - 1)) : 0;
}
