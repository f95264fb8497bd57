/* Huge pages for large arrays, whose page faults and TLB misses are a tenth of a long replay. */
#pragma once

#include <glib.h>

/* Asks for them where `bytes` is large enough to gain, and returns `memory`. It is only advice. */
gpointer prefer_huge_pages(gpointer memory, gsize bytes);
