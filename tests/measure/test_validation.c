#include "harness/suite/descriptor.h"
#include "harness/support/memory.h"
#include "tests/unit.h"

static void hook(MbCase *c) {
    (void)c;
}

static MbKernel launch(MbCase *c, MbStream stream) {
    (void)c;
    return stream;
}

static MbAxis axes[2];
static MbVariant variants[2];
static MbInput inputs[1];
static MbExperiment e;

static void make_sound(void) {
    axes[0] = (MbAxis){"bytes", "1Ki,2Ki", .min = 4};
    axes[1] = (MbAxis){"layout", .categories = "1d,2d"};
    variants[0] = (MbVariant){"old"};
    variants[1] = (MbVariant){"new", .shapes = "threads=64,128 words=1; threads=1 words=2"};
    inputs[0] = (MbInput){"data", "numbers", 10};
    e = (MbExperiment){MB_INTERFACE_VERSION,
                       "own/test",
                       "Is it?",
                       .axes = MB_LIST(axes),
                       .inputs = MB_LIST(inputs),
                       .variants = MB_LIST(variants),
                       .analysis = "duel new old margin 5% where layout=1d\n better,tie: {ratio} "
                                   "[{new:spent_us}]\ndetail onset of lts__t_requests.sum",
                       .figures = "spent_us,build_us",
                       .counters = "store_sectors, lts__t_requests.sum",
                       .set_up_case = hook,
                       .launch = launch,
                       .verify = hook};
}

static const char *verdict(const MbExperiment *second) {
    static Problem problem;
    problem.text[0] = '\0';
    bool is_valid = validate_experiments((const MbExperiment *[]){&e, second, NULL}, &problem);
    assert_int_equal(is_valid, !*problem.text);
    return problem.text;
}

#define assert_refused(change, message)                                                            \
    do {                                                                                           \
        make_sound();                                                                              \
        change;                                                                                    \
        assert_contains(verdict(NULL), message);                                                   \
    } while (0)

UNIT_TEST(a_sound_descriptor_passes_but_not_twice) {
    make_sound();
    assert_string_equal(verdict(NULL), "");
    assert_string_equal(verdict(&e),
                        "the descriptor of own/test is wrong: another experiment has this name");
    Problem problem;
    assert_false(validate_experiments((const MbExperiment *[]){NULL}, &problem));
    assert_contains(problem.text, "MB_REGISTER");
}

UNIT_TEST(missing_and_contradictory_fields_are_named) {
    assert_refused(e.version = 0, "Set it to MB_INTERFACE_VERSION");
    assert_refused(e.version++, "this library's own header");
    assert_refused(e.name = NULL, "has no .name");
    assert_refused(e.name = "test", "SUITE/EXPERIMENT");
    assert_refused(e.name = "own/my test", "SUITE/EXPERIMENT");
    assert_refused(e.question = NULL, ".question");
    assert_refused(e.question = "caf\xe9?", ".question must be UTF-8");
    assert_refused(e.axes.count = 0, ".axes");
    assert_refused(e.variants.count = 0, ".variants");
    assert_refused(e.launch = NULL, ".launch");
    assert_refused(e.verify = NULL, ".verify hook or .match_baseline");
    assert_refused(e.set_up_case = NULL, "mb_set_work");
    assert_refused(e.match_baseline.relative = 0.1, "floating-point");
    assert_refused(e.quantity = MB_LATENCY, ".read_value");
    assert_refused(e.quantity = MB_SCORE, ".unit and .better");
    assert_refused(e.better = MB_LOWER, "only for MB_SCORE");
    assert_refused(e.caches = MB_CACHES_PREPARED, ".prepare");
}

UNIT_TEST(axes_variants_and_inputs_are_checked) {
    assert_refused(axes[0].values = "2", "bytes cannot be '2'");
    assert_refused(axes[0].values = "1d", "needs .categories");
    assert_refused(axes[0].values = NULL, "bytes is given no value");
    assert_refused(axes[0].quick = "3Ki", "among its .values");
    assert_refused(axes[1].name = "bytes", "'bytes' is used twice");
    assert_refused(axes[1].categories = "1d,a=b", "category name 'a=b'");
    assert_refused(e.awkward_points = "byte=8", "Did you mean 'bytes'?");
    assert_refused(e.health_cases = "nwe", "in .health_cases, unknown variant 'nwe'");
    assert_refused(e.health_cases = "new bytes=2", "bytes cannot be '2'");
    assert_refused((e.runs_on_request = true, e.awkward_points = "bytes=2"), "cannot be '2'");
    assert_refused(e.alike = MB_ALIKE_VARIANTS + 1, ".alike");
    assert_refused(e.extra_points = "layout=3d", "unknown layout '3d'");
    assert_refused(variants[1].name = "old", "'old' is used twice");
    assert_refused(variants[1].name = NULL, "variant name ''");
    assert_refused(variants[1].versus = "odl", "Did you mean 'old'?");
    assert_refused(variants[1].shapes = "256", "is not NAME=N,N");
    assert_refused(variants[1].shapes = "a=1,2,3,4,5,6 b=1,2,3,4,5,6", "at most 32 shapes");
    assert_refused(inputs[0].count_axis = "keys", ".count_axis");
    assert_refused(inputs[0].needs = "data", ".needs");
    assert_refused(inputs[0].max_count = 0, ".max_count");
    assert_refused(e.figures = "value", "the name of a column");
    assert_refused(e.counters = "store_sektors", "Did you mean 'store_sectors'?");
    assert_refused(e.counters = "lts__t_requests", "needs a roll-up");
}

UNIT_TEST(an_analysis_may_name_only_what_there_is) {
    const char *const mistakes[][2] = {
        {"dual new old", "Did you mean 'duel'?"},
        {"duel new", "duel takes 2 variants"},
        {"duel new odl", "Did you mean 'old'?"},
        {"onset new", "needs 'of FIGURE'"},
        {"onset of spend_us", "Did you mean 'spent_us'?"},
        {"ranking margin 5", "written as 5%"},
        {"ranking where layuot=1d", "Did you mean 'layout'?"},
        {"better: Yes.", "comes before any analysis"},
        {"cost\nbetter: Yes.", "unknown outcome 'better'"},
        {"cost\ncosts: {gain}", "unknown blank 'gain'"},
        {"cost\ncosts: {nwe:value}", "Did you mean 'new'?"},
        {"cost\ncosts: {a:speed}", "unknown figure 'speed'"},
        {"cost\ncosts: [{ratio}", "lacks its ]"},
    };
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        assert_refused(e.analysis = mistakes[i][0], mistakes[i][1]);
    }
    assert_refused(e.chart = "bars odl", "in .chart, unknown variant 'odl'");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sound_descriptor_passes_but_not_twice),
        cmocka_unit_test(missing_and_contradictory_fields_are_named),
        cmocka_unit_test(axes_variants_and_inputs_are_checked),
        cmocka_unit_test(an_analysis_may_name_only_what_there_is),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
