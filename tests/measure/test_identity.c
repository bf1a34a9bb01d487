#include "harness/suite/recorder.h"
#include "harness/support/memory.h"
#include "tests/unit.h"

UNIT_TEST(short_names_keep_sibling_models_apart) {
    const char *const names[][2] = {
        {"NVIDIA H100 80GB HBM3", "H100"},
        {"NVIDIA H100 PCIe", "H100 PCIe"},
        {"NVIDIA H200 NVL", "H200 NVL"},
        {"NVIDIA A100-SXM4-40GB MIG 1g.5gb", "A100 MIG 1g.5gb"},
        {"Tesla T4", "T4"},
        {"Quadro RTX 6000", "RTX 6000"},
        {"NVIDIA RTX 6000 Ada Generation", "RTX 6000 Ada"},
        {"NVIDIA RTX PRO 6000 Blackwell Server Edition", "RTX PRO 6000"},
        {"NVIDIA GeForce RTX 4070 Ti SUPER", "RTX 4070 Ti SUPER"},
        {"NVIDIA GeForce RTX 4090 Laptop GPU", "RTX 4090 Laptop"},
        {"NVIDIA TITAN RTX", "TITAN RTX"},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        char short_name[64];
        shorten_gpu_name(names[i][0], short_name, sizeof short_name);
        assert_string_equal(short_name, names[i][1]);
    }
}

UNIT_TEST(a_long_name_is_cut_to_fit) {
    char short_name[6];
    shorten_gpu_name("NVIDIA GeForce RTX 4090", short_name, sizeof short_name);
    assert_string_equal(short_name, "RTX 4");
}

UNIT_TEST(runs_with_one_seed_have_different_ids) {
    const SharedState shared = {.device = {.name = "Tesla T4", .driver_version = 12060}};
    RunIdentity first, second;
    identity_begin(&first, &shared, NULL, 1, false);
    identity_begin(&second, &shared, "mine", 1, false);
    assert_string_not_equal(first.run.text, second.run.text);
    assert_string_equal(first.label, "T4");
    assert_string_equal(second.label, "mine");
    assert_string_equal(first.driver.text, "v12.6");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(short_names_keep_sibling_models_apart),
        cmocka_unit_test(a_long_name_is_cut_to_fit),
        cmocka_unit_test(runs_with_one_seed_have_different_ids),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
