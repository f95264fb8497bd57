#include "base/error.h"

#include <string.h>

enum { EXCERPT_CHARACTERS = 60, MOST_NAMES_LISTED = 24 };

G_DEFINE_QUARK(slicesim, sim_error)

void error_set(GError **error, SimError code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(SIM_ERROR, (int)code, format, arguments));
    va_end(arguments);
}

char *error_excerpt(const char *text)
{
    g_autofree char *valid =
        g_utf8_make_valid(text, (gssize)strnlen(text, 4 * EXCERPT_CHARACTERS + 4));
    GString *excerpt = g_string_new(NULL);
    const char *at = valid;
    for (guint kept = 0; *at && kept < EXCERPT_CHARACTERS; kept++, at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        g_string_append_unichar(excerpt, g_unichar_iscntrl(character) ? '?' : character);
    }
    if (*at)
        g_string_append(excerpt, "...");
    return g_string_free(excerpt, FALSE);
}

char *error_line_excerpt(const char *text)
{
    g_autofree char *line = g_strndup(text, strcspn(text, "\r\n"));
    return error_excerpt(line);
}

/* Levenshtein's distance, ignoring case. */
static guint edit_distance(const char *from, const char *to)
{
    gsize length = strlen(to);
    g_autofree guint *row = g_new(guint, length + 1);
    for (guint j = 0; j <= length; j++)
        row[j] = j;
    for (; *from; from++) {
        guint diagonal = row[0]++;
        for (guint j = 1; j <= length; j++) {
            guint replaced = diagonal + (g_ascii_tolower(*from) != g_ascii_tolower(to[j - 1]));
            diagonal = row[j];
            row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

static const char *closest_name(const char *name, const char *const *known)
{
    const char *closest = NULL;
    guint least_edits = strlen(name) > 4 ? 3 : 2;
    for (; *known; known++) {
        guint edits = edit_distance(name, *known);
        if (edits < least_edits) {
            least_edits = edits;
            closest = *known;
        }
    }
    return closest;
}

void error_set_unknown(GError **error, const char *what, const char *name, const char *const *known)
{
    g_autofree char *shown = error_excerpt(name);
    g_autoptr(GString) remedy = g_string_new(NULL);
    const char *closest = closest_name(shown, known);
    if (closest) {
        g_string_printf(remedy, "; did you mean '%s'?", closest);
    } else {
        guint listed = 0;
        for (; known[listed] && listed < MOST_NAMES_LISTED; listed++)
            g_string_append_printf(remedy, "%s%s", listed ? ", " : "; known: ", known[listed]);
        if (known[listed])
            g_string_append(remedy, ", ...");
    }
    error_set(error, SIM_ERROR_INPUT, "unknown %s '%s'%s", what, shown, remedy->str);
}
