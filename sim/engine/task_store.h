/* Where tasks live. Their memory is reused but never freed during a replay, so whoever holds a
 * stale pointer can tell by the job's index. */
#pragma once

#include "engine/task.h"

typedef struct {
    GPtrArray *all; /* every task that has been handed out, in use or not */
    GPtrArray *slabs;
    Task *unused, *unused_end; /* the rest of the newest slab */
    Task *spare;
} TaskStore;

void task_store_init(TaskStore *store);
void task_store_clear(TaskStore *store);

Task *task_store_take(TaskStore *store, const Job *job);
/* Gives the task a copy of `spot`. */
void task_store_set_spot(Task *task, const Spot *spot);
void task_store_give_back(TaskStore *store, Task *task);
