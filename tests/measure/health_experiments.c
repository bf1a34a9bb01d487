// What `bench health` measures on the fake GPU beside kernels/health/: DRAM and the host link.
#include "tests/measure/fake.h"

#include <unistd.h>

static void set_up_read(MbCase *c) {
    mb_allocate(c, mb_axis(c, 0));
    mb_set_work(c, (double)mb_axis(c, 0));
    mb_set_footprint(c, mb_axis(c, 0));
}

static void set_up_transfer(MbCase *c) {
    mb_set_work(c, (double)mb_axis(c, 0));
    mb_set_level(c, mb_device(c)->host_link);
}

static MbKernel launch_read(MbCase *c, MbStream stream) {
    (void)stream;
    fake_event("read %zu", mb_axis(c, 0));
    return fake_move(mb_work(c), 3600);
}

// Real time passes, so that cards that did not take turns would be seen to overlap.
static MbKernel launch_transfer(MbCase *c, MbStream stream) {
    (void)stream;
    fake_event("%s transfer %zu on %d", fake.is_timing ? "timed" : "untimed", mb_axis(c, 1),
               fake.card);
    usleep(1000);
    return fake_move(mb_work(c), 50);
}

static void verify(MbCase *c) {
    fake_event("verify %zu", mb_axis(c, 0));
}

static const MbAxis read_axes[] = {{"bytes", "1Mi,256Mi,1Gi", .unit = MB_BYTES}};
static const MbVariant read_variants[] = {{"plain", .space = "global"},
                                          {"wide", .space = "global"}};
static const MbExperiment reads = {
    .version = MB_INTERFACE_VERSION,
    .name = "global/read",
    .question = "How fast is DRAM?",
    .axes = MB_LIST(read_axes),
    .variants = MB_LIST(read_variants),
    .set_up_point = set_up_read,
    .launch = launch_read,
    .verify = verify,
    .health_cases = "wide bytes=256Mi,1Gi",
};
MB_REGISTER(reads)

static const MbAxis transfer_axes[] = {
    {"bytes", "16Mi,1Gi", .unit = MB_BYTES},
    {"direction", .quick = "to-device,to-host", .categories = "to-device,to-host"},
};
static const MbVariant transfer_variants[] = {{"pinned"}};
static const MbExperiment transfers = {
    .version = MB_INTERFACE_VERSION,
    .name = "transfer/copy",
    .question = "How fast is the host link?",
    .axes = MB_LIST(transfer_axes),
    .variants = MB_LIST(transfer_variants),
    .set_up_point = set_up_transfer,
    .launch = launch_transfer,
    .verify = verify,
    .health_cases = "pinned",
};
MB_REGISTER(transfers)
