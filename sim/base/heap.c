#include "base/heap.h"

void heap_init(Heap *heap, guint size)
{
    *heap = (Heap){.entries = g_new(HeapEntry, size), .place = g_new0(guint, size)};
}

void heap_clear(Heap *heap)
{
    g_free(heap->entries);
    g_free(heap->place);
    *heap = (Heap){0};
}

static void put(Heap *heap, guint at, HeapEntry entry)
{
    heap->entries[at] = entry;
    heap->place[entry.id] = at + 1;
}

/* Moves the hole at `at` up or down to where `entry` belongs, and fills it. */
static void sift(Heap *heap, guint at, HeapEntry entry)
{
    const HeapEntry *entries = heap->entries;
    for (; at > 0 && entries[(at - 1) / 2].key > entry.key; at = (at - 1) / 2)
        put(heap, at, entries[(at - 1) / 2]);
    for (guint child = 2 * at + 1; child < heap->count; at = child, child = 2 * at + 1) {
        if (child + 1 < heap->count)
            child += entries[child + 1].key < entries[child].key;
        if (entry.key <= entries[child].key)
            break;
        put(heap, at, entries[child]);
    }
    put(heap, at, entry);
}

void heap_set(Heap *heap, guint id, gint64 key)
{
    guint place = heap->place[id];
    sift(heap, place ? place - 1 : heap->count++, (HeapEntry){key, id});
}

void heap_remove(Heap *heap, guint id)
{
    guint place = heap->place[id];
    if (!place)
        return;
    heap->place[id] = 0;
    if (place <= --heap->count)
        sift(heap, place - 1, heap->entries[heap->count]);
}

void heap_remove_all(Heap *heap)
{
    while (heap->count > 0)
        heap->place[heap->entries[--heap->count].id] = 0;
}
