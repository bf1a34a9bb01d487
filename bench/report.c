// `bench report`: the answers, charts and page of result files.
#include "bench/command.h"
#include "harness/render/output.h"

static bool print_report(const ResultSet *set, bool as_json, Problem *problem) {
    Report *report = LASTING(Report);
    bool fits = report_prepare(report, set, problem);
    if (fits && as_json) {
        summary_write_json(stdout, set->runs);
    } else if (fits) {
        summary_print_report(stdout, report);
    }
    return fits;
}

// The page is made to be shared. What is printed is for the user alone, and comes before this.
static ExitStatus write_report(ResultSet *set, const Options *options, Problem *problem) {
    ReportOptions page = options->report;
    page.title = text_or(page.title, "");
    if (!options->identifies) {
        page.title = anonymize(set, page.title);
    }
    Report *report = LASTING(Report);
    ReportEnd end = report_prepare(report, set, problem) ? report_write(report, &page, problem)
                                                         : REPORT_REFUSED;
    if (end == REPORT_WRITTEN) {
        fprintf(stderr, "Wrote %s/index.html\n", page.folder);
    }
    return end == REPORT_WRITTEN ? EXIT_DONE : end == REPORT_FAILED ? EXIT_FAILED : EXIT_USAGE;
}

static ExitStatus make_report(Options *options, Problem *problem) {
    ResultSet *set = load_files(options, problem);
    bool prints = options->as_text || options->as_json;
    if (!set || (prints && !print_report(set, options->as_json, problem))) {
        return EXIT_USAGE;
    }
    return options->report.folder ? write_report(set, options, problem) : EXIT_DONE;
}

static bool check_options(const Options *options, Problem *problem) {
    const char *folder = options->report.folder;
    if (folder ? same_text(folder, "-") : !options->as_text && !options->as_json) {
        return problem_set(problem,
                           "report needs --out DIR, or --json or --text for standard output");
    }
    return !options->as_text || !options->as_json ||
           problem_set(problem, "--text and --json both take standard output: choose one");
}

const Command report_command = {
    .bit = REPORT,
    .usage = "Usage: bench report [OPTION]... FILE... --out DIR\n"
             "Draws a chart of every experiment with gnuplot, and writes DIR/index.html.\n",
    .takes_files = true,
    .check = check_options,
    .run = make_report,
};
