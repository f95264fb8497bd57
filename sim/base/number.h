/* Numbers and times: their rounding, and their text, which is the same in every locale. */
#pragma once

#include <glib.h>
#include <math.h>
#include <string.h>

/* Simulated time is whole microseconds, so that events tie exactly when a trace says they do. */
typedef gint64 Micros;

#define MICROS_PER_S G_GINT64_CONSTANT(1000000)
#define MICROS_NONE G_MININT64  /* not given */
#define MICROS_NEVER G_MAXINT64 /* later than any event */
/* The most that any input may say, about 3,170 years: sums of a few such times cannot overflow. */
#define MICROS_INPUT_MAX (G_GINT64_CONSTANT(100000000000) * MICROS_PER_S)

static inline double micros_to_s(Micros time)
{
    return (double)time / (double)MICROS_PER_S;
}

/* To the nearest microsecond. The caller sees to it that `seconds` is finite and fits. */
static inline Micros micros_from_s(double seconds)
{
    return llround(seconds * (double)MICROS_PER_S);
}

static inline guint64 real_bits(double value)
{
    guint64 bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

double round_significant(double value, int digits);

/* Where a percentile lies among `count` sorted values, counting from 0. */
guint nearest_rank(guint count, guint percent);

/* Each accepts the whole of `text` or nothing, and leaves the message to the caller, who knows the
 * place. Hexadecimal, "nan" and "inf" are not numbers here. */
gboolean parse_real(const char *text, double *value);
gboolean parse_count(const char *text, guint64 *value);
/* Decimal seconds, exact to the nearest microsecond and at most MICROS_INPUT_MAX in size. */
gboolean parse_seconds(const char *text, Micros *time);
/* The same, with an optional unit: "90", "90s", "1.5m", "2h", "115d". */
gboolean parse_time(const char *text, Micros *time);

/* Appends seconds exactly, with no trailing zeros; nothing for MICROS_NONE. */
void append_seconds(GString *text, Micros time);
/* Appends the shortest of 15 or 17 digits that reads back the same; nothing unless finite. */
void append_real(GString *text, double value);
