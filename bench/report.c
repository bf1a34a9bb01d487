// `bench report`: the answers, charts and page of result files.
#include "bench/command.h"
#include "harness/render/output.h"

static bool print_report(const ResultSet *set, const Options *options, Problem *problem) {
    Report *report = LASTING(Report);
    if (!report_prepare(report, set, problem)) {
        return false;
    }
    if (!options->file_count) {
        fputs("These answers were recorded on other machines. To measure yours, run `bench`.\n",
              options->as_json ? stderr : stdout);
    }
    if (options->as_json) {
        summary_write_json(stdout, set->runs);
    } else if (options->as_text) {
        summary_print_report(stdout, report);
    } else {
        summary_print_answers(stdout, report->rows);
        print_lines(stdout, "! ", &report->warnings);
        puts("\nFor more, add --experiment NAME, --text for all figures, or --out DIR for a page "
             "with charts.");
    }
    return true;
}

// Leaves the set with the chosen rows, and the runs that have any.
static bool narrow(ResultSet *set, Choice *choice, Problem *problem) {
    if (!check_choice(choice, set->rows, problem)) {
        return false;
    }
    size_t kept = 0;
    for (size_t i = 0; i < set->runs.count; i++) {
        set->runs.at[kept] = chosen_rows(choice, set->runs.at[i]);
        set->run_paths[kept] = set->run_paths[i];
        set->run_labels[kept] = set->run_labels[i];
        kept += set->runs.at[kept].count > 0;
    }
    set->runs.count = kept;
    set->rows = chosen_rows(choice, set->rows);
    return true;
}

// The page is made to be shared. What is printed is for the user alone, and comes before this.
static ExitStatus write_report(ResultSet *set, const Options *options, Problem *problem) {
    ReportOptions page = options->report;
    page.title = text_or(
        page.title, options->file_count ? "" : "GPU memory: the recorded runs of cuda-membench");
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
    ResultSet *set = options->file_count ? load_files(options, problem) : load_recorded(problem);
    bool prints = options->as_text || options->as_json || !options->report.folder;
    if (!set || !narrow(set, &options->choice, problem) ||
        (prints && !print_report(set, options, problem))) {
        return EXIT_USAGE;
    }
    return options->report.folder ? write_report(set, options, problem) : EXIT_DONE;
}

static bool check_options(const Options *options, Problem *problem) {
    const char *folder = options->report.folder;
    if (folder ? same_text(folder, "-") : options->report.png || options->report.title) {
        return problem_set(problem, "a page and its charts need --out DIR");
    }
    return !options->as_text || !options->as_json ||
           problem_set(problem, "--text and --json both take standard output: choose one");
}

const Command report_command = {
    .bit = REPORT,
    .usage =
        "Usage: bench report [OPTION]... [FILE]...\n"
        "Gives the answers of result files in short, or with no file those of the recorded runs.\n"
        "With --out, it draws a chart of every experiment with gnuplot, and writes "
        "DIR/index.html.\n",
    .takes_files = true,
    .check = check_options,
    .run = make_report,
};
