/* Waiting tasks in queue order: a treap in which each task knows the shortest stay below it, so
 * that backfilling finds the next short job without looking at the long ones. A tree is its root.
 */
#pragma once

#include "engine/task.h"

/* Each returns the new root. */
Task *task_tree_insert(Task *root, Task *task);
Task *task_tree_remove(Task *root, const Task *task);

/* The first task that follows `after`, which may be NULL or in another tree, and whose shortest
 * stay is at most `longest_stay`; or NULL. */
Task *task_tree_next(Task *root, const Task *after, Micros longest_stay);
