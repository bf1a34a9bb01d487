// The columns that say which run, machine and case a row belongs to.
#include "harness/suite/recorder.h"

#include "harness/answers/script.h"
#include "harness/results/meaning.h"
#include "harness/suite/descriptor.h"
#include "harness/support/memory.h"
#include "harness/support/text.h"
#include "version.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

// Of a worker that stopped before it had described its card.
static const char UNKNOWN_GPU[] = "unknown GPU";

// Keeps the words up to the model number, what marks a sibling model, and a MIG profile.
void shorten_gpu_name(const char *name, char *short_name, size_t short_name_bytes) {
    List words = list_split(name, " -");
    List brands = list_split("NVIDIA GeForce Tesla Quadro", " ");
    List siblings = list_split("Ti SUPER Ada NVL PCIe PCIE Laptop MIG", " ");
    bool past_number = false;
    short_name[0] = '\0';
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        bool is_profile = i > 0 && strcmp(words.items[i - 1], "MIG") == 0;
        if (past_number ? list_has(&siblings, word) || is_profile : !list_has(&brands, word)) {
            append_text(short_name, short_name_bytes, "%s%s", short_name[0] ? " " : "", word);
        }
        past_number |= strpbrk(word, "0123456789") != NULL;
    }
    list_free(&words);
    list_free(&brands);
    list_free(&siblings);
}

// The letter keeps a spreadsheet from reading it as a number.
static ShortText version_text(ShortText version) {
    ShortText result = {""};
    append_text(result.text, sizeof result.text, "%s%s", *version.text ? "v" : "", version.text);
    return result;
}

void identity_begin(RunIdentity *identity, const SharedState *shared, const char *label,
                    uint32_t seed, bool anonymous) {
    const MbDevice *device = &shared->device;
    *identity = (RunIdentity){
        .shared = shared,
        .seed = seed,
        .anonymous = anonymous,
        .label = label ? label : identity->short_name,
        .driver = version_text(format_cuda_version(device->driver_version)),
        .driver_version = version_text(shared->driver_version),
        .toolkit = version_text(format_cuda_version(device->toolkit_version)),
    };
    shorten_gpu_name(text_or(device->name, UNKNOWN_GPU), identity->short_name,
                     sizeof identity->short_name);
    gethostname(identity->host, sizeof identity->host - 1);
    snprintf(identity->compute_capability.text, sizeof identity->compute_capability, "sm_%d",
             device->sm_version);

    // The leading letter keeps a spreadsheet from reading an id such as 123e45 as a number.
    unsigned long long id = 0;
    (void)!getrandom(&id, sizeof id, 0);
    snprintf(identity->run.text, sizeof identity->run, "r%012llx", id >> 16);

    struct tm utc;
    strftime(identity->started.text, sizeof identity->started, "%FT%TZ",
             gmtime_r(&shared->created, &utc));
}

static const char *keep(List *texts, const char *text) {
    list_add_once(texts, text);
    return texts->items[list_find(texts, text)];
}

// A descriptor's text on one line. `separator` stands in for its line ends.
static const char *keep_declared(List *texts, const char *text, char separator) {
    char *line = must_have(strdup(text_or(text, "")));
    for (char *end = line; (end = strchr(end, '\n'));) {
        *end = separator;
    }
    const char *kept = keep(texts, make_printable(line));
    free(line);
    return kept;
}

static Phrase omitted_params(const PlannedPoint *planned) {
    Phrase words = no_phrase;
    for (size_t i = 1; i < planned->experiment->axes.count; i++) {
        const MbAxis *axis = &planned->experiment->axes.items[i];
        if (axis->omit_default && planned->axis[i] == axis_default(axis)) {
            append_text(words.text, sizeof words.text, "%s%s=%s", *words.text ? " " : "",
                        axis->name, axis_format(axis, planned->axis[i]).text);
        }
    }
    return words;
}

static Phrase input_names(const Inputs *inputs, const MbExperiment *experiment) {
    Phrase names = no_phrase;
    for (size_t i = 0; i < inputs->count; i++) {
        if (experiment_input(experiment, inputs->at[i].name)) {
            names = phrase("%s%s%s", names.text, *names.text ? " and " : "",
                           basename(inputs->at[i].path));
        }
    }
    return names;
}

// An input that goes with another has no axis of its own, since one hash covers both.
static Phrase input_axes(const Inputs *inputs, const MbExperiment *experiment) {
    Phrase names = no_phrase;
    for (size_t i = 0; i < inputs->count; i++) {
        const MbInput *input = experiment_input(experiment, inputs->at[i].name);
        if (input && !input->needs) {
            names = phrase("%s%s%s", names.text, *names.text ? " " : "", input->name);
        }
    }
    return names;
}

static void stamp_case(List *texts, const PlannedPoint *planned, size_t position, Row *row) {
    const MbExperiment *experiment = planned->experiment;
    const MbVariant *variant = &experiment->variants.items[position];
    const MbAxis *x = experiment->axes.items;
    row->suite = keep(texts, experiment_suite(experiment).text);
    row->wording = list_has(texts, experiment->name) ? WORDING_REPEATED : WORDING_OWN;
    row->experiment = keep(texts, experiment->name);
    row->question = keep_declared(texts, experiment->question, ' ');
    row->revision = experiment_revision(experiment);
    row->quantity = quantities[experiment->quantity].name;
    row->unit = experiment_unit(experiment);
    row->better = experiment_better(experiment);
    row->work_name =
        text_or(experiment->work_name, experiment->quantity == MB_BANDWIDTH ? "bytes" : "");
    row->value_label = text_or(experiment->value_label, "");
    // Never empty, so that a reader can tell when the row that had it is gone.
    row->analysis = keep_declared(texts, text_or(experiment->analysis, usual_analysis(row)), '|');
    row->advice = keep_declared(texts, experiment->advice, ' ');
    row->chart = text_or(experiment->chart, "");
    row->alike = (const char *[]){"", "x", "variant"}[experiment->alike];
    row->default_params = keep(texts, omitted_params(planned).text);
    row->x_name = x->name;
    row->x_label = text_or(x->label, "");
    row->x_unit = text_or(x->unit, "");
    row->x = (double)planned->axis[0];
    row->x_text = x->categories ? keep(texts, axis_format(x, planned->axis[0]).text) : "";
    row->params = planned->params;
    row->request = text_or(planned->request, "");
    row->variant = variant->name;
    row->role = role_name(experiment, position);
    row->about = text_or(variant->about, "");
    row->versus = text_or(variant->versus, "");
    row->space = text_or(variant->space, "");
}

static void stamp_device(const RunIdentity *identity, Row *row) {
    const MbDevice *device = &identity->shared->device;
    row->gpu = text_or(device->name, UNKNOWN_GPU);
    if (!*device->name) {
        return;
    }
    row->compute_capability = identity->compute_capability.text;
    row->driver = identity->driver.text;
    row->driver_version = identity->driver_version.text;
    row->toolkit = identity->toolkit.text;
    row->sm_count = device->sm_count;
    row->threads_per_sm = device->threads_per_sm;
    row->registers_per_sm = device->registers_per_sm;
    row->shared_bytes_per_sm = (double)device->shared_bytes_per_sm;
    row->shared_bytes_per_block = (double)device->shared_bytes_per_block;
    row->l2_bytes = (double)device->l2_bytes;
    row->memory_bytes = (double)device->memory_bytes;
    row->dram_peak_gbs = device->dram_peak_gbs;
    row->peak_clock_mhz = device->peak_clock_mhz;
    row->ecc = device->has_ecc ? "on" : "off";
    row->mig = device->is_mig_slice ? "on" : "off";
}

void identity_stamp(RunIdentity *identity, const PlannedPoint *planned, size_t variant, Row *row) {
    stamp_case(&identity->texts, planned, variant, row);
    char *findings = input_findings(&identity->inputs, planned->experiment);
    row->input_findings = keep(&identity->texts, findings);
    free(findings);
    row->input_axes =
        keep(&identity->texts, input_axes(&identity->inputs, planned->experiment).text);
    stamp_device(identity, row);
    row_raise_status(row, &identity->shared->status);
    drop_placeholder_link(row, identity->shared->device.host_link);

    row->format = RESULT_FORMAT;
    row->version = MEMBENCH_VERSION;
    row->run = identity->run.text;
    row->label = identity->label;
    row->started = identity->started.text;
    row->seed = identity->seed;
    row->position = (double)++identity->row_count;
    row->health_rows = (double)identity->health_rows;
    if (!identity->anonymous) {
        row->uuid = identity->shared->device.uuid;
        row->pci_address = identity->shared->device.pci_address;
        row->host = identity->host;
        row->input =
            keep(&identity->texts, input_names(&identity->inputs, planned->experiment).text);
    }
}
