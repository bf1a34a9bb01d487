#include "harness/render/pattern_output.h"

#include "harness/results/meaning.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

// A launch that does nothing takes about a quarter of this.
static const double LAUNCH_BOUND_US = 10;

// An index that alone takes this share of the time may be what limits the kernel.
static const double INDEX_BOUND_SHARE = 0.7;

const Row *find_variant(Rows rows, const char *name) {
    for (size_t i = 0; i < rows.count; i++) {
        if (same_text(rows.at[i]->variant, name)) {
            return rows.at[i];
        }
    }
    return NULL;
}

double measured_cost(const Pattern *pattern, const Row *row) {
    return is_measured(row) ? row_figure(row, is_on_chip(pattern->access) ? "timed" : "counted")
                            : NAN;
}

bool prediction_holds(const Pattern *pattern, const Row *row) {
    return !(fabs(measured_cost(pattern, row) / pattern->cost.actual - 1) >
             cost_tolerance(pattern));
}

ShortText format_cost(double cost) {
    ShortText text;
    snprintf(text.text, sizeof text.text, "%g", round(cost * 100) / 100);
    return text;
}

Phrase describe_source(Rows rows) {
    return rows.count ? phrase("measured on %s", rows.at[0]->gpu)
                      : phrase("a prediction, by rules confirmed on " CONFIRMED_ON);
}

void json_source(Json *json, Rows rows) {
    json_text(json, "gpu", rows.count ? rows.at[0]->gpu : NULL);
    json_text(json, "confirmed_on", CONFIRMED_ON);
}

// What is known of one pattern.
typedef struct {
    const Pattern *pattern;
    const Row *row;       // NULL if it was not run
    const Row *reference; // likewise
    double cost;          // measured where it is, and else predicted
} Finding;

static Finding finding_of(const Patterns *patterns, const Pattern *pattern, Rows rows) {
    const Pattern *last = &patterns->at[patterns->count - 1];
    const Row *row = find_variant(rows, pattern->name);
    double measured = measured_cost(pattern, row);
    return (Finding){pattern, row, last->is_reference ? find_variant(rows, last->name) : NULL,
                     isnan(measured) || prediction_holds(pattern, row) ? pattern->cost.actual
                                                                       : measured};
}

// NOLINTBEGIN(clang-analyzer-core.NullDereference): is_measured is false of NULL
static double share_of_reference(Finding finding) {
    return is_measured(finding.row) && is_measured(finding.reference)
               ? finding.row->value / finding.reference->value
               : NAN;
}

static bool is_launch_bound(Finding finding) {
    return !is_on_chip(finding.pattern->access) && is_measured(finding.row) &&
           finding.row->time_us < LAUNCH_BOUND_US;
}

static double index_share(const Row *row) {
    return row_figure(row, "index_us") / row->time_us;
}

// The sentences.

// For lanes that are equally far apart, the next stride that has no conflict.
static Phrase suggest_stride(const Pattern *pattern) {
    Request request = pattern->worst;
    int64_t stride = (int64_t)(request.addresses[1] - request.addresses[0]);
    for (unsigned lane = 1; lane < MB_WARP_THREADS; lane++) {
        if (stride <= 0 ||
            request.addresses[lane] - request.addresses[lane - 1] != (uint64_t)stride) {
            return no_phrase;
        }
    }
    for (int64_t padded = stride; padded <= stride + LINE_BYTES; padded += request.access.bytes) {
        for (unsigned lane = 0; lane < MB_WARP_THREADS; lane++) {
            request.addresses[lane] = lane * (uint64_t)padded;
        }
        Cost cost = request_cost(&request);
        if (cost.actual == cost.ideal) {
            return phrase("a stride of %" PRId64 " would have no conflict",
                          padded / pattern->element_bytes);
        }
    }
    return no_phrase;
}

static Phrase explain_conflict(const Pattern *pattern) {
    Picture picture = request_picture(&pattern->worst);
    unsigned worst = 0, most = 0, waiting[BANKS] = {0};
    for (const PictureRow *row = picture.rows; row < picture.rows + picture.count; row++) {
        for (unsigned bank = 0; bank < BANKS; bank++) {
            waiting[bank] = waiting[bank] * row->is_waiting + (row->lanes[bank] != 0);
            worst = waiting[bank] > most ? bank : worst;
            most = waiting[bank] > most ? waiting[bank] : most;
        }
    }
    Phrase remedy = suggest_stride(pattern);
    const char *otherwise = pattern->access.op == ATOMIC && has_equal_lanes(&pattern->worst)
                                ? "atomics do so even for the same word"
                                : "`bench tile` looks for a layout with no conflict";
    return phrase("%s%u lanes take turns in bank %u; %s.",
                  request_cost(&pattern->worst).actual > pattern->cost.actual ? "At worst, " : "",
                  most, worst, text_or(remedy.text, otherwise));
}

// A cause is named if the request would be ideal without it.
static Phrase explain_waste(Finding finding) {
    const Request *worst = &finding.pattern->worst;
    if (worst->access.op == ATOMIC && has_equal_lanes(worst)) {
        return phrase(
            "Lanes that update one element take turns; add their values up in the warp first.");
    }
    Request aligned = *worst;
    unsigned apart = 0;
    for (unsigned lane = 0; lane < worst->lanes; lane++) {
        aligned.addresses[lane] += LINE_BYTES - worst->addresses[0] % MB_SECTOR_BYTES;
        apart += lane && worst->addresses[lane] - worst->addresses[lane - 1] != worst->access.bytes;
    }
    Cost cost = request_cost(&aligned);
    if (cost.actual == cost.ideal) {
        return phrase(
            "A request starts inside a sector, and so takes more of them; caches often hide that.");
    }
    return phrase("It moves %s times the sectors that it needs%s.",
                  format_ratio(finding.cost / finding.pattern->cost.ideal).text,
                  apart > worst->lanes / 4 ? "; give neighbouring lanes neighbouring elements"
                                           : "");
}

static Phrase explain(Finding finding) {
    const Pattern *pattern = finding.pattern;
    bool is_ideal = finding.cost <= pattern->cost.ideal;
    if (!prediction_holds(pattern, finding.row)) {
        return phrase(
            "The measurement differs from the prediction of %s, and the measurement stands.%s",
            format_cost(pattern->cost.actual).text,
            finding.row->constant_misses > 0.01 * finding.row->constant_requests
                ? " Its reads miss the constant cache."
                : "");
    }
    if (pattern->access.space == IN_SHARED) {
        return is_ideal ? phrase("It is free of bank conflicts.") : explain_conflict(pattern);
    }
    if (pattern->access.space == IN_CONSTANT) {
        return is_ideal ? phrase("All lanes read one address, which constant memory broadcasts.")
                        : phrase("Constant memory serves one address at a time; global or shared "
                                 "memory suits lanes that differ.");
    }
    return is_ideal ? phrase("It moves no more sectors than it needs.") : explain_waste(finding);
}

static Phrase with_unit(double cost, const char *units) {
    ShortText number = format_cost(cost);
    int ending = !same_text(number.text, "1") ? 0 : ends_with(units, "sses") ? 2 : 1;
    return phrase("%s %.*s", number.text, (int)strlen(units) - ending, units);
}

static Phrase describe_cost(Finding finding) {
    const Pattern *pattern = finding.pattern;
    bool is_predicted = finding.row && isnan(measured_cost(pattern, finding.row));
    return phrase("%s%s%s%s per request%s; the ideal is %s",
                  pattern->cost_error > 0.002 * finding.cost ? "about " : "",
                  with_unit(finding.cost, cost_units(pattern->access.space)).text,
                  pattern->cost.lines ? " in " : "",
                  pattern->cost.lines ? with_unit(pattern->cost.lines, "lines").text : "",
                  is_predicted ? " (predicted)" : "", format_cost(pattern->cost.ideal).text);
}

static void add_rate(List *lines, Finding finding) {
    const Row *row = finding.row;
    if (is_launch_bound(finding)) {
        list_add(lines, "It takes %s us, so it is too small: this times only the launch.",
                 format_figure(row->time_us).text);
        return;
    }
    double share = share_of_reference(finding);
    list_add(lines, "%s GB/s of useful bytes%s, served by %s%s.", format_figure(row->value).text,
             isnan(share) ? ""
                          : phrase(": %s of a %s access", format_percent(share).text,
                                   finding.reference->variant)
                                .text,
             row->level, has_word(row->flags, "inferred") ? " (by its size)" : "");
    if (!isnan(index_share(row))) {
        list_add(lines, "%s alone takes %s of that time%s.",
                 finding.pattern->list_sectors > 0 ? "Reading the list" : "The index's arithmetic",
                 format_percent(index_share(row)).text,
                 index_share(row) > INDEX_BOUND_SHARE ? ", and may be what was measured" : "");
    }
}

static List details_of(Finding finding) {
    List lines = {0};
    const Row *row = finding.row;
    if (row && !is_measured(row)) {
        list_add(&lines, "It was not measured (%s): %s.", row->status, row->note);
    } else if (row) {
        double counted = row_figure(row, "counted");
        if (!isnan(counted)) {
            list_add(&lines, "The counters give %s per request.",
                     with_unit(counted, cost_units(finding.pattern->access.space)).text);
        }
        if (finding.pattern->access.space != IN_SHARED) {
            add_rate(&lines, finding);
        }
        if (*row->note) {
            list_add(&lines, "Caution: %s.", row->note);
        }
    }
    return lines;
}

// The two patterns of a list are that list, and the same sorted.
static Phrase describe_sorting(const Patterns *patterns, Rows rows) {
    if (!same_text(patterns->kind, "indices")) {
        return no_phrase;
    }
    Finding given = finding_of(patterns, &patterns->at[0], rows);
    Finding sorted = finding_of(patterns, &patterns->at[1], rows);
    bool is_timed = is_measured(given.row) && is_measured(sorted.row) && !is_launch_bound(given) &&
                    !is_on_chip(given.pattern->access);
    if (!is_timed && fabs(given.cost / sorted.cost - 1) < TIE_FRACTION) {
        return phrase("Sorting the list would leave a request's cost as it is%s.",
                      is_on_chip(given.pattern->access) ? ""
                                                        : ", and could gain only from the caches");
    }
    if (!is_timed) {
        return phrase("Sorting the list would take a request from %s to %s %s.",
                      format_cost(given.cost).text, format_cost(sorted.cost).text,
                      cost_units(given.pattern->access.space));
    }
    double gain = speedup(sorted.row, given.row);
    return is_tie(sorted.row, given.row, TIE_FRACTION) ? phrase("Sorting the list gains nothing.")
           : gain < 1 ? phrase("Sorting the list makes its accesses %s times slower.",
                               format_ratio(1 / gain).text)
                      : phrase("Sorting the list makes its accesses %s times as fast, and saves %s "
                               "us per pass.",
                               format_ratio(gain).text,
                               format_figure(given.row->time_us - sorted.row->time_us).text);
}

// As text.

static void print_finding(FILE *out, Finding finding) {
    List details = details_of(finding);
    fputc('\n', out);
    print_wrapped(out, "", pool_text("%s: %s", finding.pattern->text, describe_cost(finding).text));
    print_wrapped(out, "  ", explain(finding).text);
    print_lines(out, "  ", &details);
    request_print(out, &finding.pattern->worst);
}

static const char *remark_on(Finding finding) {
    const Row *row = finding.row;
    return !is_measured(row)                      ? row->note
           : is_launch_bound(finding)             ? "times only the launch"
           : index_share(row) > INDEX_BOUND_SHARE ? "may time its arithmetic"
                                                  : row->level;
}

// A suite has many cases, so each gets one line.
static void print_suite(FILE *out, const Patterns *patterns, Rows rows) {
    const char *const headings[] = {"case",     "sectors per request", "ideal", "GB/s", "us",
                                    "served by"};
    size_t columns = rows.count ? COUNT_OF(headings) : 3;
    Table table = {.key_columns = 1};
    for (size_t i = 0; i < columns; i++) {
        table_add_column(&table, "", headings[i], i == 0 || i == 5 ? ALIGN_LEFT : ALIGN_RIGHT);
    }
    for (const Pattern *pattern = patterns->at; pattern < patterns->at + patterns->count;
         pattern++) {
        Finding finding = finding_of(patterns, pattern, rows);
        const Row *row = finding.row;
        table_add_cell(&table, 0, pattern->text);
        // Of a copy, the side that is read comes first.
        bool copies = pattern->work > (double)pattern->grid.count * pattern->access.bytes;
        const double costs[][2] = {{pattern->source_cost.actual, finding.cost},
                                   {pattern->source_cost.ideal, pattern->cost.ideal}};
        for (size_t i = 0; i < COUNT_OF(costs); i++) {
            table_add_cell(&table, i + 1,
                           phrase("%s%s%s", copies ? format_cost(costs[i][0]).text : "",
                                  copies ? " + " : "", format_cost(costs[i][1]).text)
                               .text);
        }
        if (rows.count) {
            table_add_cell(&table, 3, format_if_known(row ? row->value : NAN, format_figure).text);
            table_add_cell(&table, 4,
                           format_if_known(row ? row->time_us : NAN, format_figure).text);
            table_add_cell(&table, 5, row ? remark_on(finding) : "not run");
        }
    }
    fputc('\n', out);
    table_print(out, &table);
}

void patterns_print(FILE *out, const Patterns *patterns, Rows rows) {
    const Pattern *first = patterns->at;
    bool is_suite = same_text(patterns->kind, "spatter");
    Phrase count = is_suite || is_on_chip(first->access)
                       ? no_phrase
                       : phrase(", %s in all", format_count((double)first->grid.count).text);
    print_wrapped(out, "",
                  pool_text("%s%s: %s", patterns->heading, count.text, describe_source(rows).text));
    print_lines(out, "  ", &patterns->notes);
    if (is_suite) {
        print_suite(out, patterns, rows);
    }
    for (const Pattern *pattern = first; !is_suite && pattern < first + patterns->count;
         pattern++) {
        if (!pattern->is_reference) {
            print_finding(out, finding_of(patterns, pattern, rows));
        }
    }
    Phrase sorting = describe_sorting(patterns, rows);
    if (*sorting.text) {
        fputc('\n', out);
        print_wrapped(out, "", sorting.text);
    }
}

// As JSON.

static void write_cost(Json *json, Space space, Cost cost) {
    json_number(json, cost_units(space), cost.actual);
    json_number(json, phrase("ideal_%s", cost_units(space)).text, cost.ideal);
    json_number(json, "lines", cost.lines ? cost.lines : NAN);
}

static void write_measured(Json *json, Finding finding) {
    const Pattern *pattern = finding.pattern;
    const Row *row = finding.row;
    json_open(json, "measured", '{');
    write_cost(json, pattern->access.space,
               (Cost){measured_cost(pattern, row), pattern->cost.ideal, row_figure(row, "lines")});
    json_number(json, "counted", row_figure(row, "counted"));
    json_boolean(json, "agrees", prediction_holds(pattern, row));
    json_number(json, "gbs", row->value);
    json_number(json, "time_us", row->time_us);
    json_number(json, "share", share_of_reference(finding));
    json_text(json, "level", row->level);
    json_number(json, "index_us", row_figure(row, "index_us"));
    json_boolean(json, "launch_bound", is_launch_bound(finding));
    json_text(json, "flags", row->flags);
    json_close(json, '}');
}

static void write_finding(Json *json, Finding finding) {
    const Pattern *pattern = finding.pattern;
    List details = details_of(finding);
    json_open(json, NULL, '{');
    json_text(json, "index", pattern->text);
    json_text(json, "variant", pattern->name);
    json_text(json, "space", space_names[pattern->access.space]);
    json_text(json, "op", operation_names[pattern->access.op]);
    json_number(json, "bytes", pattern->element_bytes);
    json_number(json, "count", (double)pattern->grid.count);
    json_open(json, "predicted", '{');
    write_cost(json, pattern->access.space, pattern->cost);
    json_number(json, "source_sectors", pattern->source.count ? pattern->source_cost.actual : NAN);
    json_close(json, '}');
    if (is_measured(finding.row)) {
        write_measured(json, finding);
    }
    json_text(json, "answer",
              pool_text("%s. %s", describe_cost(finding).text, explain(finding).text));
    json_lines(json, "details", &details);
    json_close(json, '}');
}

void patterns_write_json(FILE *out, const Patterns *patterns, Rows rows) {
    Json json = json_begin(out);
    json_source(&json, rows);
    json_open(&json, "patterns", '[');
    for (const Pattern *pattern = patterns->at; pattern < patterns->at + patterns->count;
         pattern++) {
        if (!pattern->is_reference) {
            write_finding(&json, finding_of(patterns, pattern, rows));
        }
    }
    json_close(&json, ']');
    json_text(&json, "sorting", describe_sorting(patterns, rows).text);
    json_lines(&json, "notes", &patterns->notes);
    json_close(&json, '}');
}
// NOLINTEND(clang-analyzer-core.NullDereference)
