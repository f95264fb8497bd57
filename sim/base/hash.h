/* Seeded draws that depend on what is drawn for, and not on the order of drawing. */
#pragma once

#include "base/number.h"

/* The SplitMix64 finaliser: a bijection in which every input bit moves every output bit. */
static inline guint64 hash_mix(guint64 bits)
{
    bits = (bits ^ (bits >> 30)) * G_GUINT64_CONSTANT(0xbf58476d1ce4e5b9);
    bits = (bits ^ (bits >> 27)) * G_GUINT64_CONSTANT(0x94d049bb133111eb);
    return bits ^ (bits >> 31);
}

static inline guint64 hash_integer(guint64 hash, guint64 value)
{
    return hash_mix(hash * G_GUINT64_CONSTANT(0x9e3779b97f4a7c15) + value + 1);
}

static inline guint64 hash_real(guint64 hash, double value)
{
    return hash_integer(hash, real_bits(value));
}

static inline guint64 hash_text(guint64 hash, const char *text)
{
    guint64 fnv = G_GUINT64_CONSTANT(0xcbf29ce484222325);
    for (; *text; text++)
        fnv = (fnv ^ (guchar)*text) * G_GUINT64_CONSTANT(0x100000001b3);
    return hash_integer(hash, fnv);
}

/* Uniform, strictly between 0 and 1. */
static inline double hash_to_unit(guint64 hash)
{
    return ((double)(hash >> 12) + 0.5) * 0x1p-52;
}
