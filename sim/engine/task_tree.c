#include "engine/task_tree.h"

#include "base/hash.h"

/* Random, so the tree is about 2 ln n deep and recursion is safe. */
static guint64 weight_of(const Task *task)
{
    return hash_mix(task->index);
}

static Task *recount(Task *task)
{
    Micros least = task->shortest_stay;
    if (task->left)
        least = MIN(least, task->left->least_of_stays);
    if (task->right)
        least = MIN(least, task->right->least_of_stays);
    task->least_of_stays = least;
    return task;
}

static void split(Task *root, const Task *pivot, Task **before, Task **after)
{
    if (!root) {
        *before = *after = NULL;
    } else if (task_precedes(root, pivot)) {
        split(root->right, pivot, &root->right, after);
        *before = recount(root);
    } else {
        split(root->left, pivot, before, &root->left);
        *after = recount(root);
    }
}

static Task *join(Task *before, Task *after)
{
    if (!before || !after)
        return before ? before : after;
    if (weight_of(before) > weight_of(after)) {
        before->right = join(before->right, after);
        return recount(before);
    }
    after->left = join(before, after->left);
    return recount(after);
}

Task *task_tree_insert(Task *root, Task *task)
{
    Task **link = &root;
    for (Task *above = root; above && weight_of(above) > weight_of(task); above = *link) {
        above->least_of_stays = MIN(above->least_of_stays, task->shortest_stay);
        link = task_precedes(task, above) ? &above->left : &above->right;
    }
    split(*link, task, &task->left, &task->right);
    *link = recount(task);
    return root;
}

Task *task_tree_remove(Task *root, const Task *task)
{
    if (root == task)
        return join(task->left, task->right);
    Task **link = task_precedes(task, root) ? &root->left : &root->right;
    *link = task_tree_remove(*link, task);
    return root->least_of_stays == task->shortest_stay ? recount(root) : root;
}

Task *task_tree_next(Task *root, const Task *after, Micros longest_stay)
{
    for (; root && root->least_of_stays <= longest_stay; root = root->right) {
        if (after && !task_precedes(after, root))
            continue;
        Task *earlier = task_tree_next(root->left, after, longest_stay);
        if (earlier || root->shortest_stay <= longest_stay)
            return earlier ? earlier : root;
        after = NULL;
    }
    return NULL;
}
