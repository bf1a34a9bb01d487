#include "harness/render/report.h"
#include "bench/options.h"
#include "harness/render/output.h"
#include "harness/results/result_set.h"
#include "harness/support/text.h"

#include <string.h>

static const char usage[] =
    "Usage: bench report [OPTION]... FILE... --out DIR\n"
    "Draws a chart of every experiment with gnuplot, and writes DIR/index.html.\n\n"
    "  --out DIR     where the report goes; it is created if missing\n"
    "  --title TEXT  heads the page, and is noted on each chart\n"
    "  --png         draw PNG files as well as SVG\n"
    "  --identify    keep host names, UUIDs, PCI addresses and paths in the page and charts\n"
    "  --text        print answers, tables and the memory map; needs no --out and no gnuplot\n"
    "  --json        print the answers and the memory map as JSON; needs no --out\n";

enum { OUT = 256, TITLE, PNG, IDENTIFY, TEXT, JSON };

static const struct option options[] = {
    {"out", required_argument, NULL, OUT},    {"title", required_argument, NULL, TITLE},
    {"png", no_argument, NULL, PNG},          {"identify", no_argument, NULL, IDENTIFY},
    {"text", no_argument, NULL, TEXT},        {"json", no_argument, NULL, JSON},
    {"help", no_argument, NULL, OPTION_HELP}, {0},
};

typedef struct {
    ReportOptions report;
    bool identifies, as_text, as_json;
} Request;

static bool print_report(const ResultSet *set, bool as_json, Problem *problem) {
    Report report = {0};
    bool fits = report_prepare(&report, set, problem);
    if (fits && as_json) {
        summary_write_json(stdout, set->runs);
    } else if (fits) {
        summary_print_report(stdout, &report);
    }
    report_free(&report);
    return fits;
}

// The page is made to be shared. What is printed is for the user alone, and comes before this.
static ExitStatus write_report(ResultSet *set, Request request, Problem *problem) {
    if (!request.identifies) {
        request.report.title = anonymize(set, request.report.title);
    }
    Report report = {0};
    ReportEnd end = report_prepare(&report, set, problem)
                        ? report_write(&report, &request.report, problem)
                        : REPORT_REFUSED;
    report_free(&report);
    if (end == REPORT_WRITTEN) {
        fprintf(stderr, "Wrote %s/index.html\n", request.report.folder);
    }
    return end == REPORT_WRITTEN ? EXIT_DONE : end == REPORT_FAILED ? EXIT_FAILED : EXIT_USAGE;
}

ExitStatus report_command(int argc, char **argv, Problem *problem) {
    Request request = {.report.title = ""};
    for (int option; (option = next_option(argc, argv, options, problem)) != OPTION_END;) {
        switch (option) {
        case OUT:
            request.report.folder = optarg;
            break;
        case TITLE:
            request.report.title = is_utf8(optarg) ? make_printable(optarg) : optarg;
            break;
        case PNG:
            request.report.png = true;
            break;
        case IDENTIFY:
            request.identifies = true;
            break;
        case TEXT:
            request.as_text = true;
            break;
        case JSON:
            request.as_json = true;
            break;
        case OPTION_HELP:
            fputs(usage, stdout);
            return EXIT_DONE;
        default:
            return EXIT_USAGE;
        }
    }
    const char *folder = request.report.folder;
    if (folder ? !*folder || strcmp(folder, "-") == 0 : !request.as_text && !request.as_json) {
        problem_set(problem, "report needs --out DIR, or --json or --text for standard output");
        return EXIT_USAGE;
    }
    if (request.as_text && request.as_json) {
        problem_set(problem, "--text and --json both take standard output: choose one");
        return EXIT_USAGE;
    }
    if (!is_utf8(request.report.title)) {
        problem_set(problem, "--title is not UTF-8 text");
        return EXIT_USAGE;
    }
    ResultSet set = {0};
    bool is_sound =
        load_operands(&set, argc, argv, problem) &&
        ((!request.as_text && !request.as_json) || print_report(&set, request.as_json, problem));
    ExitStatus status = !is_sound ? EXIT_USAGE
                        : folder  ? write_report(&set, request, problem)
                                  : EXIT_DONE;
    result_set_free(&set);
    return status;
}
