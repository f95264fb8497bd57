#include "base/bitset.h"

void bitset_init(Bitset *set, guint size)
{
    *set = (Bitset){0};
    /* Each level has room for one past its last member, where a search may begin. */
    do {
        g_assert(set->levels < BITSET_MAX_LEVELS);
        size = size / 64 + 1;
        set->words[set->levels++] = g_new0(guint64, size);
    } while (size > 1);
}

void bitset_clear(Bitset *set)
{
    for (guint level = 0; level < set->levels; level++)
        g_free(set->words[level]);
    *set = (Bitset){0};
}
