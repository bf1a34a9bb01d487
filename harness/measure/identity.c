#include "harness/measure/identity.h"

#include "harness/measure/descriptor.h"
#include "version.h"

#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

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

static ShortText cuda_version_text(int version) {
    ShortText result = {"v"};
    append_text(result.text, sizeof result.text, "%s", format_cuda_version(version).text);
    return result;
}

void identity_begin(RunIdentity *identity, const Device *device, const char *label, uint32_t seed,
                    bool anonymous) {
    *identity = (RunIdentity){
        .device = device,
        .seed = seed,
        .anonymous = anonymous,
        .label = label ? label : identity->short_name,
        .driver = cuda_version_text(device->driver_version),
        .toolkit = cuda_version_text(device->toolkit_version),
    };
    shorten_gpu_name(device->name, identity->short_name, sizeof identity->short_name);
    gethostname(identity->host, sizeof identity->host - 1);
    snprintf(identity->compute_capability.text, sizeof identity->compute_capability, "sm_%d",
             device->sm_version);

    // The leading letter keeps a spreadsheet from reading an id such as 123e45 as a number.
    unsigned long long id = 0;
    (void)!getrandom(&id, sizeof id, 0);
    snprintf(identity->run.text, sizeof identity->run, "r%012llx", id >> 16);

    time_t now = time(NULL);
    struct tm utc;
    strftime(identity->started.text, sizeof identity->started, "%FT%TZ", gmtime_r(&now, &utc));
}

static const char *or_empty(const char *text) {
    return text ? text : "";
}

static void stamp_case(const PlannedPoint *planned, int variant, Row *row) {
    const Experiment *experiment = planned->experiment;
    row->experiment = experiment->name;
    row->question = experiment->question;
    row->revision = experiment->revision;
    row->unit = unit_name(experiment->unit);
    row->work_name = experiment->work_name;
    row->x_name = experiment->axes[0].name;
    row->x = (double)planned->axis[0];
    row->params = planned->params;
    row->variant = experiment->variants[variant].name;
    row->role = role_name(experiment, variant);
    row->about = or_empty(experiment->variants[variant].about);
    row->versus = or_empty(experiment->variants[variant].versus);
    row->space = or_empty(experiment->variants[variant].space);
}

static void stamp_device(const Device *device, Row *row) {
    row->gpu = device->name;
    row->sm_count = device->sm_count;
    row->l2_bytes = (double)device->l2_bytes;
    row->memory_bytes = (double)device->memory_bytes;
    row->dram_peak_gbs = device->dram_peak_gbs;
    row->ecc = device->has_ecc ? "on" : "off";
    row->mig = device->is_mig_slice ? "on" : "off";
}

void identity_stamp(const RunIdentity *identity, const PlannedPoint *planned, int variant,
                    const char *suite, Row *row) {
    stamp_case(planned, variant, row);
    stamp_device(identity->device, row);
    row->suite = suite;
    row->format = RESULT_FORMAT;
    row->version = MEMBENCH_VERSION;
    row->run = identity->run.text;
    row->label = identity->label;
    row->started = identity->started.text;
    row->seed = identity->seed;
    row->compute_capability = identity->compute_capability.text;
    row->driver = identity->driver.text;
    row->toolkit = identity->toolkit.text;
    if (!identity->anonymous) {
        row->uuid = identity->device->uuid;
        row->pci_address = identity->device->pci_address;
        row->host = identity->host;
    }
}
