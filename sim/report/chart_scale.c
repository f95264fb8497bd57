#include "report/chart_scale.h"

#include <math.h>
#include <string.h>

enum { MOST_TICKS = 7, FEWEST_TICKS = 3 };

/* A narrower range would blow differences of no account up to fill the chart. */
#define LEAST_RELATIVE_SPAN 0.02
#define LARGEST_SHOWN 1e100
#define ROUNDING 1e-9

typedef struct {
    const char *name;
    double size;
} Unit;

static gboolean is_time(const char *unit)
{
    return g_strcmp0(unit, "s") == 0;
}

/* The largest unit of time in which `value` is at least `least`. Other units stay as they are. */
static Unit unit_for(const char *unit, double value, double least)
{
    static const Unit times[] = {{"d", 86400}, {"h", 3600}, {"min", 60}};
    for (gsize i = 0; is_time(unit) && i < G_N_ELEMENTS(times); i++)
        if (fabs(value) >= least * times[i].size)
            return times[i];
    return (Unit){unit, 1};
}

static char *format_number(double value, int decimals)
{
    if (fabs(value) >= 1e10 || decimals > 6)
        return g_strdup_printf("%.4g", value);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%.*f", MAX(decimals, 0), fabs(value));
    for (gssize at = (gssize)strcspn(text->str, ".") - 3; at > 0; at -= 3)
        g_string_insert_c(text, at, ',');
    return g_string_free(value < 0 ? g_string_prepend(text, "−") : text, FALSE);
}

static int magnitude(double value)
{
    return value == 0 ? 0 : (int)floor(log10(fabs(value)) + ROUNDING);
}

char *chart_format_value(double value, const char *unit)
{
    if (!isfinite(value))
        return g_strdup("–");
    Unit shown = unit_for(unit, value, 2);
    value /= shown.size;
    gboolean is_whole = value == round(value);
    g_autofree char *number = format_number(value, is_whole ? 0 : 2 - magnitude(value));
    gboolean spaced = shown.name && *shown.name && !g_str_equal(shown.name, "%");
    return g_strconcat(number, spaced ? " " : "", shown.name, NULL);
}

static void clear_tick(gpointer tick)
{
    g_free(((ChartTick *)tick)->text);
}

void chart_scale_init(ChartScale *scale, const ChartAxis *axis)
{
    *scale = (ChartScale){.axis = axis, .low = INFINITY, .high = -INFINITY};
    scale->ticks = g_array_new(FALSE, FALSE, sizeof(ChartTick));
    g_array_set_clear_func(scale->ticks, clear_tick);
    if (axis->from_zero)
        chart_scale_include(scale, 0);
}

void chart_scale_clear(ChartScale *scale)
{
    g_array_unref(scale->ticks);
    g_free(scale->label);
}

gboolean chart_scale_can_show(const ChartScale *scale, double value)
{
    return fabs(value) < LARGEST_SHOWN && (!scale->axis->log || value > 1 / LARGEST_SHOWN);
}

void chart_scale_include(ChartScale *scale, double value)
{
    if (!chart_scale_can_show(scale, value))
        return;
    scale->low = MIN(scale->low, value);
    scale->high = MAX(scale->high, value);
    scale->has_fractions |= value != round(value);
}

static double stretched(const ChartScale *scale, double value)
{
    return scale->axis->log ? log10(value) : value;
}

double chart_scale_px(const ChartScale *scale, double value)
{
    double low = stretched(scale, scale->low), high = stretched(scale, scale->high);
    double share = (stretched(scale, CLAMP(value, scale->low, scale->high)) - low) / (high - low);
    return scale->low_px + share * (scale->high_px - scale->low_px);
}

/* Takes `text`. */
static void add_tick(ChartScale *scale, double value, char *text)
{
    g_array_append_vals(scale->ticks, &(ChartTick){value, text}, 1);
}

static void widen(ChartScale *scale, double margin)
{
    if (scale->low > scale->high)
        scale->low = scale->high = scale->axis->log ? 1 : 0;
    if (scale->axis->log) {
        double factor = scale->high > scale->low * (1 + LEAST_RELATIVE_SPAN)
                            ? pow(scale->high / scale->low, margin)
                            : 2;
        scale->low /= factor;
        scale->high *= factor;
        return;
    }
    double size = MAX(fabs(scale->low), fabs(scale->high)), span = scale->high - scale->low;
    if (size < 1 / LARGEST_SHOWN) {
        scale->high = 1;
        return;
    }
    double extra = MAX(margin * span, (LEAST_RELATIVE_SPAN * size - span) / 2);
    scale->low = scale->low >= 0 ? MAX(scale->low - extra, 0) : scale->low - extra;
    scale->high += extra;
}

/* The least of 1, 2 and 5 times a power of ten that is at least `least`. */
static double round_step(double least)
{
    double power = pow(10, magnitude(least)), digit = least / power - ROUNDING;
    return power * (digit <= 1 ? 1 : digit <= 2 ? 2 : digit <= 5 ? 5 : 10);
}

/* Gives the unit that they are in. */
static const char *add_even_ticks(ChartScale *scale)
{
    Unit unit = unit_for(scale->axis->unit, MAX(fabs(scale->low), fabs(scale->high)), 3);
    double low = scale->low / unit.size, high = scale->high / unit.size;
    double step = round_step((high - low) / MOST_TICKS);
    if (!scale->has_fractions && unit.size == 1)
        step = MAX(step, 1);
    for (int i = (int)ceil(low / step - ROUNDING); i <= high / step + ROUNDING; i++)
        add_tick(scale, i * step * unit.size, format_number(i * step, -magnitude(step)));
    return unit.name;
}

static gboolean is_in_range(const ChartScale *scale, double value)
{
    return value >= scale->low * (1 - ROUNDING) && value <= scale->high * (1 + ROUNDING);
}

static void add_log_ticks(ChartScale *scale)
{
    static const int digits[] = {1, 2, 5};
    int first = magnitude(scale->low), last = magnitude(scale->high);
    gsize digit_count = scale->high < 500 * scale->low ? G_N_ELEMENTS(digits) : 1;
    for (int power = first; power <= last; power += 1 + (last - first) / 10) {
        for (gsize i = 0; i < digit_count; i++) {
            double value = digits[i] * pow(10, power);
            if (is_in_range(scale, value))
                add_tick(scale, value, format_number(value, -power));
        }
    }
}

/* Each has its own unit. */
static void add_log_time_ticks(ChartScale *scale)
{
    static const double times_s[] = {1e-3, 1e-2,  0.1,   1,      10,     60,     600,
                                     3600, 21600, 86400, 864000, 8.64e6, 8.64e7, 8.64e8};
    for (gsize i = 0; i < G_N_ELEMENTS(times_s); i++) {
        Unit unit = unit_for("s", times_s[i], 1);
        if (is_in_range(scale, times_s[i]))
            add_tick(scale, times_s[i],
                     g_strdup_printf("%g %s", times_s[i] / unit.size, unit.name));
    }
}

/* Gives the unit that the label should name. */
static const char *add_number_ticks(ChartScale *scale)
{
    if (scale->axis->log && is_time(scale->axis->unit)) {
        add_log_time_ticks(scale);
        if (scale->ticks->len >= FEWEST_TICKS)
            return NULL;
        g_array_set_size(scale->ticks, 0);
    }
    if (scale->axis->log) {
        add_log_ticks(scale);
        if (scale->ticks->len >= FEWEST_TICKS)
            return scale->axis->unit;
        g_array_set_size(scale->ticks, 0);
    }
    return add_even_ticks(scale);
}

void chart_scale_settle(ChartScale *scale, double margin)
{
    const ChartAxis *axis = scale->axis;
    const char *unit = NULL;
    if (axis->names) {
        for (guint i = 0; axis->names[i]; i++)
            add_tick(scale, i, g_strdup(axis->names[i]));
        scale->low = -0.5;
        scale->high = MAX(scale->ticks->len, 1) - 0.5;
    } else {
        widen(scale, margin);
        unit = add_number_ticks(scale);
    }

    GString *label = g_string_new(axis->label);
    if (unit && *unit)
        g_string_append_printf(label, " (%s)", unit);
    scale->label = g_string_free(axis->log ? g_string_append(label, ", log scale") : label, FALSE);
}
