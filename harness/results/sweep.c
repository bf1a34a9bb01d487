#include "harness/results/sweep.h"

#include "harness/results/meaning.h"
#include "harness/support/memory.h"

#include <string.h>

bool sweeps_fit(Rows rows, Problem *problem) {
    Groups experiments = group_rows(rows, BY_EXPERIMENT);
    bool fit = experiments.count <= MAX_EXPERIMENTS ||
               problem_set(problem, "the files hold %zu experiments, and the limit is %d",
                           experiments.count, MAX_EXPERIMENTS);
    for (size_t i = 0; fit && i < experiments.count; i++) {
        size_t variants = count_groups(experiments.at[i], BY_VARIANT);
        size_t panels = count_groups(experiments.at[i], BY_PARAMS);
        if (variants > MAX_VARIANTS || panels > MAX_PANELS) {
            fit = problem_set(
                problem, "%s has %zu variants and %zu sets of params, and the limits are %d and %d",
                experiments.at[i].at[0]->experiment, variants, panels, MAX_VARIANTS, MAX_PANELS);
        }
    }
    return fit;
}

// A file's numbers join the params as a hash, which people know better by the file's name.
static const char *name_setting(const Row *row, const char *word) {
    bool is_hash = has_word(row->input_axes, phrase("%.*s", (int)strcspn(word, "="), word).text);
    return is_hash && *row->input ? row->input : word;
}

static Phrase distinctive_params(const Row *row, Groups panels) {
    Phrase heading = {""};
    List words = row_settings(row);
    list_sort(&words);
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        size_t sharing = 0;
        while (sharing < panels.count &&
               (has_word(panels.at[sharing].at[0]->params, word) ||
                has_word(panels.at[sharing].at[0]->default_params, word))) {
            sharing++;
        }
        if (sharing < panels.count) {
            heading =
                phrase("%s%s%s", heading.text, *heading.text ? " " : "", name_setting(row, word));
        }
    }
    return *heading.text || panels.count == 1 ? heading : phrase("default");
}

static void add_point(Sweep *sweep, Rows rows) {
    Rows cases = {pool_zeroed(sweep->variants.count, sizeof(const Row *)), sweep->variants.count};
    for (size_t i = 0; i < rows.count; i++) {
        cases.at[sweep_find_variant(sweep, rows.at[i]->variant)] = rows.at[i];
    }
    sweep->points = pool_grow(sweep->points, sweep->point_count, sizeof(Point));
    sweep->points[sweep->point_count++] = (Point){rows.at[0], sweep->panel_count, cases};
}

Sweep sweep_of(Rows rows) {
    Sweep sweep = {.rows = rows, .any = rows.at[0]};
    Groups variants = group_rows(rows, BY_VARIANT);
    for (size_t i = 0; i < variants.count; i++) {
        rows_append(&sweep.variants, variants.at[i].at[0]);
    }

    Groups panels = group_rows(rows, BY_PARAMS);
    sweep.panels = pool_zeroed(panels.count, sizeof(Panel));
    for (; sweep.panel_count < panels.count; sweep.panel_count++) {
        Rows members = panels.at[sweep.panel_count];
        Panel *panel = &sweep.panels[sweep.panel_count];
        panel->heading = distinctive_params(members.at[0], panels);
        panel->first = sweep.point_count;
        rows_sort_by_x(members);
        Groups points = group_rows(members, BY_X);
        for (size_t i = 0; i < points.count; i++) {
            add_point(&sweep, points.at[i]);
        }
        panel->end = sweep.point_count;
    }
    return sweep;
}

size_t sweep_find_variant(const Sweep *sweep, const char *name) {
    size_t i = 0;
    while (i < sweep->variants.count && !same_text(sweep->variants.at[i]->variant, name)) {
        i++;
    }
    return i;
}

Phrase sweep_name_point(const Sweep *sweep, const Row *row) {
    const Point *point = sweep->points;
    while (!same_text(point->any->params, row->params)) {
        point = &sweep->points[sweep->panels[point->panel].end];
    }
    const char *heading = sweep->panels[point->panel].heading.text;
    return phrase("%s%s%s", name_x(row).text, *heading ? " with " : "", heading);
}

enum { MOST_LISTED = 4, LONGEST_PLACES = 100 };

// Where in a panel the chosen points lie: "" if they are all of it. False if that takes too long.
static bool name_within_panel(const Sweep *sweep, const Panel *panel, const bool *chosen,
                              size_t count, Phrase *place) {
    size_t first = panel->first;
    size_t last = panel->end - 1;
    while (!chosen[first]) {
        first++;
    }
    while (!chosen[last]) {
        last--;
    }
    const Row *from = sweep->points[first].any;
    const Row *to = sweep->points[last].any;
    bool unbroken = last - first + 1 == count && !*from->x_text; // categories have no order
    if (count == panel->end - panel->first) {
        *place = no_phrase;
    } else if (unbroken && count > 1) {
        *place =
            first == panel->first ? phrase("up to %s", name_x(to).text)
            : last == panel->end - 1
                ? phrase("from %s up", name_x(from).text)
                : phrase(
                      "from %s",
                      name_xs(from, phrase("%s to %s", format_x(from).text, format_x(to).text).text)
                          .text);
    } else if (count <= MOST_LISTED) {
        *place = phrase("%s", format_x(from).text);
        for (size_t i = first + 1; i <= last; i++) {
            if (chosen[i]) {
                *place = phrase("%s%s%s", place->text, i == last ? " and " : ", ",
                                format_x(sweep->points[i].any).text);
            }
        }
        *place = phrase("at %s", name_xs(from, place->text).text);
    } else {
        return false;
    }
    return true;
}

static size_t count_chosen(const bool *chosen, size_t first, size_t end) {
    size_t count = 0;
    for (size_t i = first; i < end; i++) {
        count += chosen[i];
    }
    return count;
}

// Whether every panel has the same choice as the first wherever they share an x, and no other x.
static bool depends_on_x_alone(const Sweep *sweep, const bool *chosen) {
    for (const Panel *panel = sweep->panels; panel < sweep->panels + sweep->panel_count; panel++) {
        for (size_t i = panel->first, twin = 0; i < panel->end; i++) {
            double x = sweep->points[i].any->x;
            while (twin + 1 < sweep->panels[0].end && sweep->points[twin].any->x < x) {
                twin++;
            }
            if (sweep->points[twin].any->x != x || chosen[twin] != chosen[i]) {
                return false;
            }
        }
    }
    return true;
}

Phrase sweep_name_points(const Sweep *sweep, const bool *chosen) {
    size_t total = count_chosen(chosen, 0, sweep->point_count);
    if (total == sweep->point_count) {
        return total == 1 ? phrase("at %s", sweep_name_point(sweep, sweep->any).text)
                          : phrase("everywhere");
    }
    bool by_x = depends_on_x_alone(sweep, chosen);
    Phrase places = no_phrase;
    Phrase previous = no_phrase;
    for (size_t i = 0; i < (by_x ? 1 : sweep->panel_count); i++) {
        const Panel *panel = &sweep->panels[i];
        size_t count = count_chosen(chosen, panel->first, panel->end);
        if (count == 0) {
            continue;
        }
        Phrase place = no_phrase;
        bool named = name_within_panel(sweep, panel, chosen, count, &place);
        if (*places.text && same_text(place.text, previous.text)) {
            places = phrase("%s or %s", places.text, panel->heading.text);
        } else {
            places = phrase("%s%s%s%s%s", places.text, *places.text ? ", and " : "", place.text,
                            by_x          ? ""
                            : *place.text ? " with "
                                          : "with ",
                            by_x ? "" : panel->heading.text);
        }
        previous = place;
        if (!named || strlen(places.text) > LONGEST_PLACES) {
            return phrase("at %zu of %zu points", total, sweep->point_count);
        }
    }
    return places;
}
