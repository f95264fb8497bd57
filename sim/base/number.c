#include "base/number.h"

#include <math.h>
#include <string.h>

enum { MICROS_DIGITS = 6, MOST_WHOLE_SECOND_DIGITS = 12 };

double round_significant(double value, int digits)
{
    char format[8], text[G_ASCII_DTOSTR_BUF_SIZE];
    g_snprintf(format, sizeof format, "%%.%dg", digits);
    return g_ascii_strtod(g_ascii_formatd(text, sizeof text, format, value), NULL);
}

guint nearest_rank(guint count, guint percent)
{
    guint64 rank = ((guint64)count * percent + 99) / 100;
    return (guint)MAX(rank, 1) - 1;
}

gboolean parse_real(const char *text, double *value)
{
    if (text[strspn(text, "0123456789+-.eE")] != '\0')
        return FALSE;
    char *end = NULL;
    *value = g_ascii_strtod(text, &end);
    return end != text && *end == '\0' && isfinite(*value);
}

gboolean parse_count(const char *text, guint64 *value)
{
    return g_ascii_string_to_unsigned(text, 10, 0, G_MAXUINT64, value, NULL);
}

static gboolean is_digit(char character)
{
    return character >= '0' && character <= '9';
}

/* Plain unsigned decimals, which a double could not hold exactly and strtod is slow to read. */
static gboolean parse_fixed_point(const char *text, Micros *time)
{
    const char *at = text;
    Micros micros = 0;
    while (is_digit(*at) && at - text < MOST_WHOLE_SECOND_DIGITS)
        micros = 10 * micros + (*at++ - '0');
    if (at == text)
        return FALSE;
    micros *= MICROS_PER_S;
    if (*at == '.') {
        at++;
        for (Micros place = MICROS_PER_S / 10; place > 0 && is_digit(*at); place /= 10)
            micros += place * (*at++ - '0');
        micros += is_digit(*at) && *at >= '5';
        while (is_digit(*at))
            at++;
    }
    *time = micros;
    return *at == '\0' && micros <= MICROS_INPUT_MAX;
}

static gboolean parse_scaled(const char *text, double unit_s, Micros *time)
{
    double value = 0;
    if (!parse_real(text, &value) || fabs(value) * unit_s > micros_to_s(MICROS_INPUT_MAX))
        return FALSE;
    *time = micros_from_s(value * unit_s);
    return TRUE;
}

gboolean parse_seconds(const char *text, Micros *time)
{
    return parse_fixed_point(text, time) || parse_scaled(text, 1, time);
}

gboolean parse_time(const char *text, Micros *time)
{
    static const char units[] = "smhd";
    static const double unit_s[] = {1, 60, 3600, 86400};
    gsize length = strlen(text);
    const char *unit = length ? strchr(units, text[length - 1]) : NULL;
    if (!unit)
        return parse_seconds(text, time);
    g_autofree char *number = g_strndup(text, length - 1);
    return *unit == 's' ? parse_seconds(number, time)
                        : parse_scaled(number, unit_s[unit - units], time);
}

void append_seconds(GString *text, Micros time)
{
    if (time == MICROS_NONE)
        return;
    char digits[24];
    char *end = digits + sizeof digits;
    char *first = end;
    guint64 rest = (guint64)ABS(time);
    for (guint place = 0; place <= MICROS_DIGITS || rest > 0; place++, rest /= 10) {
        if (place == MICROS_DIGITS)
            *--first = '.';
        *--first = (char)('0' + rest % 10);
    }
    if (time < 0)
        *--first = '-';
    while (end[-1] == '0')
        end--;
    g_string_append_len(text, first, end - first - (end[-1] == '.'));
}

void append_real(GString *text, double value)
{
    if (!isfinite(value))
        return;
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(digits, sizeof digits, "%.15g", value);
    if (g_ascii_strtod(digits, NULL) != value)
        g_ascii_formatd(digits, sizeof digits, "%.17g", value);
    g_string_append(text, digits);
}
