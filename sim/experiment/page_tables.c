/* What a sweep's page says in words and tables. */
#include "experiment/page_parts.h"

#include <math.h>

enum { MOST_WINNERS_NAMED = 3, MOST_OPEN_RANKINGS = 6, MOST_ROWS = 400 };

static const Ranking *ranking_at(const Summary *summary, guint index)
{
    return &g_array_index(summary->rankings, Ranking, index);
}

static char *label_of(const Summary *summary, const CellSummary *cell, LabelParts parts)
{
    return grid_label(summary->grid, cell->cell, parts);
}

static gboolean has_bounds(Interval interval)
{
    return isfinite(interval.low) && isfinite(interval.high);
}

/* "2.90 to 3.50", in the unit that page_quantity() gives its value; or NULL. */
static char *bounds_text(const Metric *metric, Interval interval)
{
    DisplayUnit unit = display_unit(metric->unit, fabs(interval.value));
    if (!has_bounds(interval))
        return NULL;
    return g_strdup_printf("%s to %s", quantity_text(metric, interval.low, unit).text,
                           quantity_text(metric, interval.high, unit).text);
}

static char *ratio_bounds_text(Interval ratio)
{
    if (!has_bounds(ratio))
        return NULL;
    return g_strdup_printf("%s to %s", ratio_text(ratio.low).text, ratio_text(ratio.high).text);
}

static gboolean has_ratio(const CellSummary *cell, const Metric *metric)
{
    return cell->baseline != cell && isfinite(estimate_of(cell, metric)->ratio.value);
}

static void append_estimate(GString *text, const Summary *summary, const CellSummary *cell,
                            const Metric *metric)
{
    const Estimate *estimate = estimate_of(cell, metric);
    g_autofree char *bounds = bounds_text(metric, estimate->mean);
    g_string_append(text, page_quantity(metric, estimate->mean.value).text);
    if (bounds)
        g_string_append_printf(text, " (%s)", bounds);
    if (!has_ratio(cell, metric))
        return;
    g_autofree char *baseline = label_of(summary, cell->baseline, LABEL_CHOICE);
    g_autofree char *ratio_bounds = ratio_bounds_text(estimate->ratio);
    g_string_append_printf(text, ", or %s that of %s", ratio_text(estimate->ratio.value).text,
                           baseline);
    if (ratio_bounds)
        g_string_append_printf(text, " (%s)", ratio_bounds);
}

static void append_winner(GString *text, const Summary *summary, const Ranking *ranking)
{
    const CellSummary *best = ranking->order[0];
    g_autofree char *label = label_of(summary, best, LABEL_CHOICE);
    if (ranking->equal == ranking->rivals)
        g_string_append(text, "all settings are equal");
    else if (ranking->equal > 0)
        g_string_append_printf(text, "%s and %u more", label, ranking->equal);
    else
        g_string_append(text, label);
    append_estimate(g_string_append(text, ", at "), summary, best, ranking->metric);
    g_string_append_c(text, '.');
    if (ranking->equal == ranking->rivals || !has_bounds(estimate_of(best, ranking->metric)->mean))
        return;
    g_string_append_printf(text,
                           " It is best at %u of %u seeds, and its interval overlaps %u of "
                           "the %u others.",
                           ranking->best_holds, ranking->seeds,
                           ranking->overlapping + ranking->equal, ranking->rivals);
}

typedef struct {
    char *label;
    guint wins;
} Winner;

static void clear_winner(gpointer winner)
{
    g_free(((Winner *)winner)->label);
}

static int most_wins_first(gconstpointer left, gconstpointer right)
{
    return (int)((const Winner *)right)->wins - (int)((const Winner *)left)->wins;
}

/* Takes `label`. */
static void count_win(GArray *winners, char *label)
{
    for (guint i = 0; i < winners->len; i++) {
        Winner *winner = &g_array_index(winners, Winner, i);
        if (g_str_equal(winner->label, label)) {
            winner->wins++;
            g_free(label);
            return;
        }
    }
    g_array_append_vals(winners, &(Winner){label, 1}, 1);
}

static void append_winners(GString *text, const Summary *summary, const GPtrArray *rankings)
{
    g_autoptr(GArray) winners = g_array_new(FALSE, FALSE, sizeof(Winner));
    g_array_set_clear_func(winners, clear_winner);
    guint with_intervals = 0, clear = 0;
    for (guint i = 0; i < rankings->len; i++) {
        const Ranking *ranking = rankings->pdata[i];
        count_win(winners, ranking->equal > 0 ? g_strdup("a tie")
                                              : label_of(summary, ranking->order[0], LABEL_CHOICE));
        if (has_bounds(estimate_of(ranking->order[0], ranking->metric)->mean)) {
            with_intervals++;
            clear += ranking->equal + ranking->overlapping == 0;
        }
    }
    g_array_sort(winners, most_wins_first);
    for (guint i = 0; i < MIN(winners->len, MOST_WINNERS_NAMED); i++) {
        const Winner *winner = &g_array_index(winners, Winner, i);
        g_string_append_printf(text, "%s%s in %u", i ? ", " : "", winner->label, winner->wins);
        if (i == 0)
            g_string_append_printf(text, " of %u conditions", rankings->len);
    }
    g_string_append(text, winners->len > MOST_WINNERS_NAMED ? ", and others in the rest." : ".");
    if (with_intervals > 0 && clear == 0)
        g_string_append(text, " In each, the best interval overlaps another.");
    else if (with_intervals > 0)
        g_string_append_printf(text, " The best interval is clear of all others in %u.", clear);
}

/* With nothing to rank, the answer is the range of the metric. */
static void add_range(Page *page, const Summary *summary, const Metric *metric)
{
    const CellSummary *ends[2] = {NULL, NULL};
    for (guint i = 0; i < summary->grid->cell_count; i++) {
        const CellSummary *cell = &summary->cells[i];
        double value = estimate_of(cell, metric)->mean.value;
        if (isfinite(value) && (!ends[0] || value < estimate_of(ends[0], metric)->mean.value))
            ends[0] = cell;
        if (isfinite(value) && (!ends[1] || value > estimate_of(ends[1], metric)->mean.value))
            ends[1] = cell;
    }
    if (!ends[0] || !ends[1])
        return;
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint end = 0; end < (ends[0] == ends[1] ? 1 : 2); end++) {
        g_autofree char *label = label_of(summary, ends[end], LABEL_CONDITION);
        if (ends[0] != ends[1])
            g_string_append(text, end ? " up to " : "from ");
        append_estimate(text, summary, ends[end], metric);
        if (ends[0] != ends[1])
            g_string_append_printf(text, " at %s", label);
    }
    page_text(page, PAGE_ANSWER, "%s: %s.", metric->label, text->str);
}

void sweep_page_add_answer(Page *page, const Summary *summary)
{
    for (const Headline *headline = page_headlines; headline->metric; headline++) {
        g_autoptr(GPtrArray) rankings = g_ptr_array_new();
        for (guint i = 0; i < summary->rankings->len; i++)
            if (ranking_at(summary, i)->metric == headline->metric)
                g_ptr_array_add(rankings, (gpointer)ranking_at(summary, i));
        if (rankings->len == 0) {
            add_range(page, summary, headline->metric);
            continue;
        }
        g_autoptr(GString) text = g_string_new(NULL);
        if (summary->grid->condition_count == 1)
            append_winner(text, summary, rankings->pdata[0]);
        else
            append_winners(text, summary, rankings);
        page_text(page, PAGE_ANSWER, "%s: %s", headline->superlative, text->str);
    }
}

static void add_head(Page *page, const char *alignments, const char *const *titles)
{
    page_table(page, alignments);
    for (; *titles; titles++)
        page_cell(page, "%s", *titles);
    page_end_row(page);
}

static void add_mean_cell(Page *page, const CellSummary *cell, const Metric *metric)
{
    Interval mean = estimate_of(cell, metric)->mean;
    g_autofree char *bounds = bounds_text(metric, mean);
    page_value_cell(page, page_quantity(metric, mean.value).text, bounds, FALSE);
}

static void add_ratio_cell(Page *page, const CellSummary *cell, const Metric *metric)
{
    Interval ratio = estimate_of(cell, metric)->ratio;
    gboolean shown = has_ratio(cell, metric);
    g_autofree char *bounds = shown ? ratio_bounds_text(ratio) : NULL;
    page_value_cell(page, shown ? ratio_text(ratio.value).text : "-", bounds, FALSE);
}

static void add_share_cell(Page *page, gboolean applies, guint part, guint whole)
{
    if (applies)
        page_cell(page, "%u of %u", part, whole);
    else
        page_cell(page, "-");
}

static void add_ranking_row(Page *page, const Summary *summary, const Ranking *ranking)
{
    const CellSummary *best = ranking->order[0];
    gboolean varies = has_bounds(estimate_of(best, ranking->metric)->mean);
    g_autoptr(GString) rest = g_string_new(NULL);
    if (ranking->equal > 0)
        g_string_printf(rest, "equal to %u more; ", ranking->equal);
    for (guint i = 1; i < ranking->policy_count; i++) {
        const Contender *contender = grid_contender(summary->grid, ranking->order[i]->cell);
        g_string_append_printf(rest, "%s%s", i == 1 ? "then " : ", ", contender->label);
    }
    if (g_str_has_suffix(rest->str, "; "))
        g_string_truncate(rest, rest->len - 2);
    g_autofree char *label = label_of(summary, best, LABEL_CHOICE);

    page_cell(page, "%s", ranking->metric->label);
    page_value_cell(page, label, rest->str, FALSE);
    add_mean_cell(page, best, ranking->metric);
    add_ratio_cell(page, best, ranking->metric);
    add_share_cell(page, varies, ranking->overlapping + ranking->equal, ranking->rivals);
    add_share_cell(page, varies, ranking->best_holds, ranking->seeds);
    add_share_cell(page, varies && ranking->policy_count > 1, ranking->order_holds, ranking->seeds);
    page_end_row(page);
}

static void note_rows_left_out(Page *page, guint rows)
{
    if (rows > MOST_ROWS)
        page_text(page, PAGE_PARAGRAPH, "These are the first %d of %u rows; see summary.csv.",
                  MOST_ROWS, rows);
}

static void add_rankings(Page *page, const Summary *summary)
{
    static const char *const titles[] = {"Metric",
                                         "Best setting",
                                         "Mean",
                                         "Ratio to baseline",
                                         "Others that overlap",
                                         "Seeds where it is best",
                                         "Seeds where the order holds",
                                         NULL};
    page_text(page, PAGE_HEADING, "Rankings");
    page_text(page, PAGE_PARAGRAPH,
              "Policies are ordered by their means, each at its best parameters. Ratios are paired "
              "by seed, so they can tell settings apart where the means' own intervals overlap.");
    gboolean folded = summary->grid->condition_count > MOST_OPEN_RANKINGS;
    if (folded)
        page_begin_fold(page, "Condition by condition");
    for (guint i = 0; i < MIN(summary->rankings->len, MOST_ROWS); i++) {
        const Ranking *ranking = ranking_at(summary, i);
        const Cell *cell = ranking->order[0]->cell;
        if (i == 0 || cell->condition != ranking[-1].order[0]->cell->condition) {
            g_autofree char *condition = grid_label(summary->grid, cell, LABEL_CONDITION);
            if (*condition)
                page_text(page, PAGE_SUBHEADING, "%s", condition);
            add_head(page, "llr", titles);
        }
        add_ranking_row(page, summary, ranking);
    }
    note_rows_left_out(page, summary->rankings->len);
    if (folded)
        page_end_fold(page);
}

static void add_fewest_gpus(Page *page, const Summary *summary)
{
    const Axis *axis = &summary->grid->spec->axes[summary->gpus_axis];
    guint rows = 0;
    for (guint i = 0; i < summary->grid->cell_count; i++) {
        const CellSummary *cell = &summary->cells[i];
        if (!cell->baseline || cell->baseline == cell || rows++ >= MOST_ROWS)
            continue;
        if (rows == 1) {
            page_text(page, PAGE_HEADING, "Fewest GPUs");
            page_text(page, PAGE_PARAGRAPH,
                      "The fewest of the sizes tried at which a setting's p95 completion time, "
                      "averaged over seeds, is no longer than the baseline's, with no more jobs "
                      "rejected.");
            add_head(page, "llr", (const char *[]){"Setting", "To match", "GPUs needed", NULL});
        }
        g_autofree char *setting = label_of(summary, cell, LABEL_CHOICE);
        g_autofree char *baseline = label_of(summary, cell->baseline, LABEL_WHOLE);
        page_cell(page, "%s", setting);
        page_cell(page, "%s", baseline);
        page_cell(page, "%s",
                  cell->fewest_gpus
                      ? axis->values[cell->fewest_gpus->cell->values[summary->gpus_axis]]
                      : "none tried is enough");
        page_end_row(page);
    }
    note_rows_left_out(page, rows);
}

static void add_settings(Page *page, const Summary *summary)
{
    page_begin_fold(page, "Every setting");
    page_table(page, "lr");
    page_cell(page, "Setting");
    for (const Headline *headline = page_headlines; headline->metric; headline++) {
        page_cell(page, "%s", headline->metric->label);
        page_cell(page, "Ratio");
    }
    page_end_row(page);
    for (guint i = 0; i < MIN(summary->grid->cell_count, MOST_ROWS); i++) {
        g_autofree char *label = label_of(summary, &summary->cells[i], LABEL_WHOLE);
        page_cell(page, "%s", label);
        for (const Headline *headline = page_headlines; headline->metric; headline++) {
            add_mean_cell(page, &summary->cells[i], headline->metric);
            add_ratio_cell(page, &summary->cells[i], headline->metric);
        }
        page_end_row(page);
    }
    note_rows_left_out(page, summary->grid->cell_count);
    page_end_fold(page);
}

void sweep_page_add_tables(Page *page, const Summary *summary)
{
    if (summary->gpus_axis >= 0)
        add_fewest_gpus(page, summary);
    if (summary->rankings->len > 0)
        add_rankings(page, summary);
    add_settings(page, summary);
}
