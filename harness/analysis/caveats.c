#include "harness/analysis/caveats.h"

#include "harness/analysis/analyses.h"
#include "harness/analysis/matching.h"
#include "harness/data/extent.h"
#include "harness/data/meaning.h"
#include "harness/support/memory.h"

#include <stdlib.h>

// The cases of one variant to which something applies.
typedef struct {
    const char *reason; // the first one's; NULL if there are none
    bool reasons_differ, is_everywhere;
    Phrase places;
} Occurrence;

static Occurrence find_cases(const Sweep *sweep, size_t variant, bool (*applies)(const Row *)) {
    bool *chosen = allocate_zeroed(sweep->point_count, sizeof *chosen);
    Occurrence found = {.is_everywhere = true};
    for (size_t i = 0; i < sweep->point_count; i++) {
        const Row *row = sweep->points[i].cases.at[variant];
        chosen[i] = applies(row);
        found.is_everywhere &= chosen[i];
        if (chosen[i]) {
            const char *own = applies == is_refuted ? row->expected : row->note;
            found.reasons_differ |= found.reason && !same_text(found.reason, own);
            found.reason = found.reason ? found.reason : own;
        }
    }
    found.places = found.reason ? sweep_name_points(sweep, chosen) : no_phrase;
    free(chosen);
    return found;
}

// A line for each variant with such cases, with the first one's reason.
static void describe_cases(List *caveats, const Sweep *sweep, const char *opening,
                           bool (*applies)(const Row *)) {
    for (size_t variant = 0; variant < sweep->variants.count; variant++) {
        Occurrence found = find_cases(sweep, variant, applies);
        if (found.reason) {
            list_add(caveats, "%s %s %s%s%s%s", opening, sweep->variants.at[variant]->variant,
                     found.places.text, found.reasons_differ ? "; the first" : "",
                     *found.reason ? ": " : "", found.reason);
        }
    }
}

typedef struct {
    bool (*applies)(const Row *);
    const char *of_one, *of_several;
} Exclusion;

// Moves the variants from `first` on that have its places and its reason into one phrase.
static Phrase take_alike(const Sweep *sweep, Occurrence *found, size_t first, size_t *count) {
    enum { MOST_NAMED = 4 };
    Occurrence model = found[first];
    Rows alike = {0};
    for (size_t i = first; i < sweep->variants.count; i++) {
        if (found[i].reason && same_text(found[i].reason, model.reason) &&
            same_text(found[i].places.text, model.places.text)) {
            rows_append(&alike, sweep->variants.at[i]);
            found[i].reason = NULL;
        }
    }
    *count = alike.count;
    size_t shown = alike.count < MOST_NAMED ? alike.count : MOST_NAMED;
    Phrase names = no_phrase;
    for (size_t i = 0; i < shown; i++) {
        bool is_rest = i + 1 == shown && shown < alike.count;
        names = phrase("%s%s%s", names.text, joiner(i, shown),
                       is_rest ? phrase("%zu others", alike.count - i).text : alike.at[i]->variant);
    }
    free(alike.at);
    return names;
}

static void describe_exclusion(List *sentences, const Sweep *sweep, const Exclusion *kind) {
    enum { MOST_SENTENCES = 3 };
    Occurrence *found = allocate_zeroed(sweep->variants.count, sizeof *found);
    for (size_t i = 0; i < sweep->variants.count; i++) {
        found[i] = find_cases(sweep, i, kind->applies);
    }
    size_t said = 0, unsaid = 0;
    for (size_t i = 0; i < sweep->variants.count; i++) {
        const char *reason = found[i].reason;
        if (reason && said++ < MOST_SENTENCES) {
            size_t count;
            Phrase names = take_alike(sweep, found, i, &count);
            list_add(sentences, "%s %s%s%s%s%s", names.text,
                     count > 1 ? kind->of_several : kind->of_one,
                     found[i].is_everywhere ? "" : phrase(" %s", found[i].places.text).text,
                     *reason ? ": " : "", reason, ends_with(reason, ".") ? "" : ".");
        } else if (reason) {
            unsaid++;
        }
    }
    if (unsaid) {
        list_add(sentences, "%zu more %s.", unsaid, unsaid > 1 ? kind->of_several : kind->of_one);
    }
    free(found);
}

List list_exclusions(const Sweep *sweep) {
    static const Exclusion kinds[] = {
        {is_failed, "FAILED", "FAILED"},
        {is_over_limit, "is faster than the hardware allows",
         "are faster than the hardware allows"},
        {is_unverified, "is unverified", "are unverified"},
    };
    List sentences = {0};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        describe_exclusion(&sentences, sweep, &kinds[i]);
    }
    return sentences;
}

static void describe_flags(List *caveats, const Sweep *sweep) {
    static const char *const flags[] = {"contended", "throttled",  "noisy",
                                        "placement", "host-bound", "single"};
    char line[1024] = "";
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        Rows flagged = {0};
        for (size_t j = 0; j < sweep->rows.count; j++) {
            if (has_word(sweep->rows.at[j]->flags, flags[i])) {
                rows_append(&flagged, sweep->rows.at[j]);
            }
        }
        Groups variants = group_rows(flagged, BY_VARIANT);
        if (flagged.count) {
            append_text(line, sizeof line, "%s%zu %s",
                        *line ? ", " : "Flagged cases: ", flagged.count, flags[i]);
        }
        for (size_t j = 0; variants.count < sweep->variants.count && j < variants.count; j++) {
            append_text(line, sizeof line, "%s%s%s", j ? ", " : " (", variants.at[j].at[0]->variant,
                        j + 1 == variants.count ? ")" : "");
        }
        free(variants.at);
        free(flagged.at);
    }
    if (*line) {
        list_add(caveats, "%s", make_printable(line));
    }
}

List list_caveats(const Sweep *sweep) {
    List caveats = {0};
    describe_cases(&caveats, sweep, "FAILED:", is_failed);
    describe_cases(&caveats, sweep, "Warning: the counters refute", is_refuted);
    describe_cases(&caveats, sweep, "Warning: the hardware does not allow the rate of",
                   is_over_limit);
    describe_cases(&caveats, sweep, "Unverified:", is_unverified);
    describe_cases(&caveats, sweep, "Skipped", is_skipped);
    describe_flags(&caveats, sweep);
    if (sweep->any->extent.is_unfinished) {
        list_add(&caveats, "Warning: %s", describe_extent(sweep->any).text);
    }
    return caveats;
}

Phrase name_doubt(Rows rows) {
    static const struct {
        bool (*applies)(const Row *);
        const char *what;
    } kinds[] = {{is_failed, "FAILED"},
                 {is_refuted, "refuted by the counters"},
                 {is_over_limit, "over a hardware limit"},
                 {is_unverified, "unverified"},
                 {is_contended, "contended"}};
    Phrase doubt = rows.at[0]->extent.is_unfinished ? phrase("the run is unfinished") : no_phrase;
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        Rows found = rows_where(rows, kinds[i].applies);
        if (found.count) {
            doubt = phrase("%s%s%zu case%s %s", doubt.text, *doubt.text ? ", " : "", found.count,
                           plural(found.count), kinds[i].what);
        }
        free(found.at);
    }
    return doubt;
}
