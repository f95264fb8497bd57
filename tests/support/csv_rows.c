#include "support/csv_rows.h"

#include <math.h>
#include <string.h>

#include "support/files.h"

/* Leaves `cursor` at the comma or newline after the cell. */
static char *read_cell(const char **cursor)
{
    const char *at = *cursor;
    if (*at != '"') {
        *cursor = at + strcspn(at, ",\n\"");
        return g_strndup(at, *cursor - at);
    }
    GString *cell = g_string_new(NULL);
    for (at++; at[0] != '"' || at[1] == '"'; at += 1 + (*at == '"')) {
        g_assert_cmpint(*at, !=, '\0');
        g_string_append_c(cell, *at);
    }
    *cursor = at + 1;
    return g_string_free(cell, FALSE);
}

static GPtrArray *read_row(const char **cursor)
{
    GPtrArray *cells = g_ptr_array_new_with_free_func(g_free);
    char separator = ',';
    while (separator == ',') {
        g_ptr_array_add(cells, read_cell(cursor));
        separator = *(*cursor)++;
    }
    g_assert_cmpint(separator, ==, '\n');
    return cells;
}

cJSON *csv_rows_read(const char *path)
{
    g_autofree char *text = file_text(path);
    const char *cursor = text;
    g_autoptr(GPtrArray) header = read_row(&cursor);
    cJSON *rows = cJSON_CreateArray();
    while (*cursor) {
        g_autoptr(GPtrArray) cells = read_row(&cursor);
        g_assert_cmpuint(cells->len, ==, header->len);
        cJSON *row = cJSON_CreateObject();
        for (guint i = 0; i < cells->len; i++)
            cJSON_AddStringToObject(row, header->pdata[i], cells->pdata[i]);
        cJSON_AddItemToArray(rows, row);
    }
    return rows;
}

static gboolean row_matches(const cJSON *row, char *const *conditions)
{
    for (; *conditions; conditions++) {
        g_auto(GStrv) sides = g_strsplit(*conditions, "=", 2);
        if (!g_str_equal(csv_text_at(row, sides[0]), sides[1]))
            return FALSE;
    }
    return TRUE;
}

const cJSON *csv_rows_find(const cJSON *rows, const char *wanted)
{
    g_auto(GStrv) conditions = g_strsplit(wanted, " ", -1);
    for (const cJSON *row = rows->child; row; row = row->next)
        if (row_matches(row, conditions))
            return row;
    g_error("no row has %s", wanted);
}

const char *csv_text_at(const cJSON *row, const char *column)
{
    const char *text = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(row, column));
    if (!text)
        g_error("there is no column %s", column);
    return text;
}

double csv_real_at(const cJSON *row, const char *column)
{
    const char *text = csv_text_at(row, column);
    char *end = NULL;
    double value = *text ? g_ascii_strtod(text, &end) : NAN;
    if (end && (*end || !isfinite(value)))
        g_error("%s is '%s', not a number", column, text);
    return value;
}
