#include "policy/sandbox_heap.h"

#include <stdatomic.h>
#include <stdlib.h>

/* Precedes each block's memory. Two pointers keep malloc()'s alignment. */
struct HeapBlock {
    HeapBlock *older;
    HeapBlock **link; /* what points at this block */
};

static void add_block(SandboxHeap *heap, HeapBlock *block, gsize size)
{
    *block = (HeapBlock){.older = heap->newest, .link = &heap->newest};
    if (block->older)
        block->older->link = &block->older;
    heap->newest = block;
    heap->used_bytes += sizeof *block + size;
}

static void remove_block(SandboxHeap *heap, HeapBlock *block, gsize size)
{
    *block->link = block->older;
    if (block->older)
        block->older->link = block->link;
    heap->used_bytes -= sizeof *block + size;
}

static HeapBlock *resize_block(SandboxHeap *heap, HeapBlock *block, gsize old_size, gsize new_size)
{
    if (block)
        remove_block(heap, block, old_size);
    if (new_size == 0) {
        free(block);
        return NULL;
    }
    HeapBlock *resized = realloc(block, sizeof *block + new_size);
    if (resized)
        add_block(heap, resized, new_size);
    else if (block)
        add_block(heap, block, old_size);
    return resized;
}

void *sandbox_heap_resize(SandboxHeap *heap, void *memory, gsize old_size, gsize new_size)
{
    heap->busy = TRUE;
    atomic_signal_fence(memory_order_seq_cst);
    HeapBlock *block =
        resize_block(heap, memory ? (HeapBlock *)memory - 1 : NULL, old_size, new_size);
    atomic_signal_fence(memory_order_seq_cst);
    heap->busy = FALSE;
    return block ? block + 1 : NULL;
}

void sandbox_heap_clear(SandboxHeap *heap)
{
    while (heap->newest) {
        HeapBlock *block = heap->newest;
        heap->newest = block->older;
        free(block);
    }
    heap->used_bytes = 0;
}
