// <membench/measure.h>, on launches whose times are known.
#include "harness/core/fingerprint.h"
#include "tests/measure/fake.h"
#include "tests/unit.h"

#include <stdlib.h>

static MbMeter *meter;

typedef struct {
    double warm_us, cold_us;
    bool waits, is_unjoined, stops, stops_in_capture;
    int launches, preparations;
    MbStream first_stream;
} Work;

static void launch(void *user, MbStream stream) {
    Work *work = user;
    work->first_stream = work->launches++ ? work->first_stream : stream;
    fake.elapsed_us += fake.is_cold && work->cold_us ? work->cold_us : work->warm_us;
    fake.dram_bytes = fake.is_cold ? 4096 : 0;
    fake.l2_sectors = work->warm_us;
    fake.is_cold = false;
    fake.has_waited |= work->waits;
    fake.is_unjoined |= work->is_unjoined;
    if (work->stops || (work->stops_in_capture && stream != work->first_stream)) {
        mb_stop(meter);
    }
}

static void prepare(void *user, MbStream stream) {
    (void)stream;
    ((Work *)user)->preparations++;
    fake.elapsed_us += 500;
}

static MbTiming timing_of(MbLaunch one) {
    MbTiming timing;
    assert_int_equal(mb_time(meter, &one, 1, &timing), MB_OK);
    return timing;
}

static int open_meter(void **state) {
    (void)state;
    fake = (Fake){0};
    clearenv();
    return (int)mb_open(NULL, &meter);
}

static int close_meter(void **state) {
    (void)state;
    mb_close(meter);
    return 0;
}

UNIT_TEST(short_launches_are_timed_as_graphs_in_the_order_given) {
    MbLaunch launches[] = {{launch, .user = &(Work){10}, .bytes = 2e7},
                           {launch, .user = &(Work){30}}};
    MbTiming timings[2];
    assert_int_equal(mb_time(meter, launches, 2, timings), MB_OK);
    assert_near(timings[0].us, 10, 0);
    assert_near(timings[0].gbs, 2000, 0);
    assert_near(timings[1].low_us + timings[1].high_us, 60, 0);
    assert_true(isnan(timings[1].gbs));
    assert_true(timings[0].is_graph && timings[1].is_graph);
    assert_int_equal(timings[0].flags, 0);
}

UNIT_TEST(launches_get_the_stream_that_was_set) {
    Work work = {10};
    mb_set_stream(meter, (MbStream)&work);
    timing_of((MbLaunch){launch, .user = &work});
    assert_ptr_equal(work.first_stream, &work);
}

UNIT_TEST(l2_is_flushed_only_where_that_matters) {
    MbTiming cold =
        timing_of((MbLaunch){launch, .user = &(Work){10, 25}, .caches = MB_CACHES_COLD});
    assert_near(cold.us, 25, 0);
    assert_true(cold.is_flushed);
    assert_near(timing_of((MbLaunch){launch, .user = &(Work){10, 25}}).us, 10, 0);
    assert_false(
        timing_of((MbLaunch){launch, .user = &(Work){10}, .caches = MB_CACHES_COLD}).is_flushed);
}

UNIT_TEST(a_rotation_takes_every_copy_and_needs_a_flush_only_if_it_is_small) {
    enum { COPIES = 8, FOOTPRINT = 16 << 20 };
    assert_int_equal(mb_rotation_count(meter, FOOTPRINT), COPIES);
    assert_int_equal(mb_rotation_count(meter, 0), MB_MOST_COPIES);
    assert_int_equal(mb_rotation_count(meter, SIZE_MAX), 1);
    Work works[COPIES];
    void *rotation[COPIES];
    for (int i = 0; i < COPIES; i++) {
        works[i] = (Work){10 + i};
        rotation[i] = &works[i];
    }
    MbLaunch rotating = {launch, .bytes = FOOTPRINT, .caches = MB_CACHES_COLD, rotation, COPIES};
    MbTiming timing = timing_of(rotating);
    assert_near(timing.us, 13.5, 0);
    assert_true(timing.is_rotated && !timing.is_flushed);
    rotating.footprint_bytes = FOOTPRINT / 2;
    assert_true(timing_of(rotating).is_flushed);
}

// As for weights that no copy has: only a flush makes them cold.
UNIT_TEST(data_that_all_copies_share_is_flushed_for_every_launch_of_the_contest) {
    void *sharing[] = {&(Work){10, 18}, &(Work){10, 18}}, *own[] = {&(Work){12}, &(Work){12}};
    MbLaunch launches[] = {{launch, .bytes = 1e8, .caches = MB_CACHES_COLD, sharing, 2},
                           {launch, .bytes = 1e8, .caches = MB_CACHES_COLD, own, 2}};
    MbTiming timings[2];
    assert_int_equal(mb_time(meter, launches, 2, timings), MB_OK);
    assert_near(timings[0].us, 18, 0);
    assert_true(timings[1].is_flushed && !timings[1].is_rotated);
    assert_false(timing_of(launches[1]).is_flushed);
}

UNIT_TEST(a_lap_that_needs_a_flush_brings_one_for_its_rivals) {
    void *quick[] = {&(Work){100}, &(Work){100}}, *slow[] = {&(Work){3000}, &(Work){3000}};
    MbLaunch launches[] = {{launch, .bytes = 1e8, .caches = MB_CACHES_COLD, quick, 2},
                           {launch, .bytes = 1e8, .caches = MB_CACHES_COLD, slow, 2}};
    MbTiming timings[2];
    assert_int_equal(mb_time(meter, launches, 2, timings), MB_OK);
    assert_true(timings[0].is_flushed && timings[1].is_flushed);
}

UNIT_TEST(each_launch_follows_a_prepare_that_is_not_timed) {
    for (MbCaches caches = MB_CACHES_WARM; caches <= MB_CACHES_PREPARED; caches++) {
        Work work = {10};
        assert_near(timing_of((MbLaunch){launch, prepare, &work, .caches = caches}).us, 10, 0);
        assert_int_equal(work.preparations, work.launches);
    }
}

UNIT_TEST(what_spoils_a_figure_is_flagged) {
    assert_int_equal(timing_of((MbLaunch){launch, .user = &(Work){10, .waits = true}}).flags,
                     MB_HOST_BOUND);
    assert_int_equal(timing_of((MbLaunch){launch, .user = &(Work){10, .is_unjoined = true}}).flags,
                     MB_UNJOINED);
    MbLaunch huge = {launch, .user = &(Work){10}, .bytes = 1e9, MB_CACHES_COLD};
    assert_int_equal(timing_of(huge).flags, MB_OVER_LIMIT);
    setenv("FAKE_BUSY", "probe *", 1);
    setenv("FAKE_CLOCK_MHZ", "1000", 1);
    assert_int_equal(timing_of((MbLaunch){launch, .user = &(Work){10}}).flags,
                     MB_CONTENDED | MB_THROTTLED);
}

UNIT_TEST(if_one_launch_cannot_be_captured_none_is) {
    MbLaunch others[] = {{launch, .user = &(Work){20, .stops_in_capture = true}},
                         {launch, .user = &(Work){20}, .is_never_captured = true}};
    for (int i = 0; i < 2; i++) {
        MbTiming timings[2];
        MbLaunch launches[] = {{launch, .user = &(Work){10}}, others[i]};
        assert_int_equal(mb_time(meter, launches, 2, timings), MB_OK);
        assert_false(timings[0].is_graph || timings[1].is_graph);
        assert_near(timings[1].us, 20, 0);
    }
}

UNIT_TEST(a_stop_or_an_error_ends_only_that_call) {
    MbTiming timing;
    MbLaunch stopping = {launch, .user = &(Work){10, .stops = true}};
    MbLaunch sound = {launch, .user = &(Work){10}};
    assert_int_equal(mb_time(meter, &stopping, 1, &timing), MB_STOPPED);
    setenv("FAKE_REFUSAL", "replay", 1);
    assert_int_equal(mb_time(meter, &sound, 1, &timing), MB_CUDA_ERROR);
    assert_contains(mb_error(meter), "invalid argument");
    unsetenv("FAKE_REFUSAL");
    assert_near(timing_of(sound).us, 10, 0);
}

static void assert_refused(MbLaunch bad) {
    Work work = {10};
    MbLaunch launches[] = {{launch, .user = &work}, bad};
    assert_int_equal(mb_time(meter, launches, 2, (MbTiming[2]){0}), MB_BAD_ARGUMENT);
    assert_int_equal(mb_count(meter, launches, 2, "l2_sectors", (double[2]){0}), MB_BAD_ARGUMENT);
    assert_int_equal(work.launches, 0);
}

UNIT_TEST(bad_launches_are_refused_before_any_runs) {
    Work work = {10};
    void *rotation[] = {&work};
    assert_refused((MbLaunch){NULL});
    assert_refused((MbLaunch){launch, .user = &work, .bytes = -1});
    assert_refused((MbLaunch){launch, .user = &work, .bytes = NAN});
    assert_refused((MbLaunch){launch, .user = &work, .caches = MB_CACHES_PREPARED + 1});
    assert_refused((MbLaunch){launch, .caches = MB_CACHES_COLD, NULL, 1});
    assert_refused((MbLaunch){launch, .caches = MB_CACHES_WARM, rotation, 1});
    assert_refused((MbLaunch){launch, .caches = MB_CACHES_COLD, rotation, MB_MOST_COPIES + 1});
    assert_refused((MbLaunch){launch, prepare, .caches = MB_CACHES_COLD, rotation, 1});
}

UNIT_TEST(without_a_gpu_every_call_says_why) {
    mb_close(meter);
    setenv("FAKE_GPUS", "0", 1);
    assert_int_equal(mb_open(NULL, &meter), MB_NO_GPU);
    MbLaunch one = {launch, .user = &(Work){10}};
    assert_int_equal(mb_time(meter, &one, 1, &(MbTiming){0}), MB_NO_GPU);
    assert_int_equal(mb_time_floor(meter, 1, &(MbTiming){0}, &(double){0}), MB_NO_GPU);
    assert_int_equal(mb_count(meter, &one, 1, "l2_sectors", &(double){0}), MB_NO_GPU);
    assert_int_equal(mb_match(meter, &(MbResults){0}, &(MbMatch){0}), MB_NO_GPU);
    assert_contains(mb_error(meter), "no NVIDIA driver");
}

static double floor_of(double bytes, MbTiming like) {
    double us;
    assert_int_equal(mb_time_floor(meter, bytes, &like, &us), MB_OK);
    return us;
}

UNIT_TEST(the_floor_is_a_copy_or_for_a_faster_launch_a_read) {
    assert_near(floor_of(4.096e7, (MbTiming){20}), 10.24, 1e-9);
    assert_near(floor_of(4.096e7, (MbTiming){9.9}), 40960.0 / 4200, 1e-9);
    MbTiming rotated = {20, .caches = MB_CACHES_COLD, .is_graph = true, .is_rotated = true};
    assert_near(floor_of(4096, rotated), 4096 / 4e6, 1e-12);
}

UNIT_TEST(the_floor_of_a_huge_launch_takes_little_memory) {
    setenv("FAKE_FREE_MIB", "1024", 1);
    assert_near(floor_of(4e10, (MbTiming){2e4}), 1e4, 1e-6);
    setenv("FAKE_FREE_MIB", "1", 1);
    assert_int_equal(mb_time_floor(meter, 4e10, &(MbTiming){2e4}, &(double){0}), MB_NO_MEMORY);
    assert_int_equal(mb_time_floor(meter, 0, &(MbTiming){1}, &(double){0}), MB_BAD_ARGUMENT);
}

UNIT_TEST(counts_come_launch_by_launch_and_a_refused_one_is_nan) {
    setenv("FAKE_REFUSED_METRIC", "odd", 1);
    MbLaunch launches[] = {{launch, .user = &(Work){10}},
                           {launch, .user = &(Work){30}, .caches = MB_CACHES_COLD}};
    double values[6];
    assert_int_equal(mb_count(meter, launches, 2, "l2_sectors, odd,dram_read_bytes", values),
                     MB_OK);
    assert_near(values[0], 10, 0);
    assert_near(values[2], 0, 0);
    assert_near(values[3], 30, 0);
    assert_near(values[5], 4096, 0);
    assert_true(isnan(values[1]) && isnan(values[4]));
}

UNIT_TEST(counting_needs_permission_and_some_names) {
    MbLaunch one = {launch, .user = &(Work){10}};
    char too_many[2 * 257 + 1] = "";
    for (size_t i = 0; i + 1 < sizeof too_many; i++) {
        too_many[i] = i % 2 ? ',' : 'a';
    }
    assert_int_equal(mb_count(meter, &one, 1, too_many, &(double){0}), MB_BAD_ARGUMENT);
    assert_int_equal(mb_count(meter, &one, 1, NULL, &(double){0}), MB_BAD_ARGUMENT);
    setenv("FAKE_OBSTACLE", "1", 1);
    assert_int_equal(mb_count(meter, &one, 1, "l2_sectors", &(double){0}), MB_NO_COUNTERS);
    assert_contains(mb_error(meter), "only administrators");
}

static MbMatch match_of(const float actual[4], const float expected[4], MbTolerance tolerance) {
    MbMatch match;
    MbResults results = {actual, expected, 4 * sizeof(float), tolerance};
    assert_int_equal(mb_match(meter, &results, &match), MB_OK);
    return match;
}

UNIT_TEST(a_match_names_the_first_element_beyond_the_tolerance) {
    const float expected[] = {1, 2, 3, 4}, actual[] = {1, 2.001F, 5, NAN};
    MbMatch match = match_of(actual, expected, (MbTolerance){MB_FLOAT, 1e-3});
    assert_int_equal(match.different, 2);
    assert_int_equal(match.first, 2);
    assert_near(match.actual, 5, 0);
    assert_near(match.expected, 3, 0);
    assert_int_equal(match.doubt, MB_NO_DOUBT);
    assert_int_equal(match_of(actual, expected, (MbTolerance){MB_FLOAT, 1e-4}).first, 1);
    assert_int_equal(match_of(expected, expected, (MbTolerance){MB_EXACT}).different, 0);
}

UNIT_TEST(a_match_that_an_idle_kernel_would_pass_is_doubted_or_refused) {
    const float zeros[4] = {0}, nans[] = {NAN, NAN, NAN, NAN},
                small[] = {1e-6F, 2e-6F, 3e-6F, 4e-6F};
    MbTolerance lax = {MB_FLOAT, 1e-4, 1};
    assert_int_equal(match_of(zeros, zeros, lax).doubt, MB_ALL_ZERO);
    assert_int_equal(match_of(nans, nans, lax).doubt, MB_NOT_FINITE);
    assert_int_equal(match_of(zeros, small, lax).different, 4);
    MbResults broken = {zeros, zeros, sizeof zeros - 1, lax};
    assert_int_equal(mb_match(meter, &broken, &(MbMatch){0}), MB_BAD_ARGUMENT);
}

#define WITH_METER(test) cmocka_unit_test_setup_teardown(test, open_meter, close_meter)

UNIT_TEST(a_fingerprint_sees_every_byte_of_any_span_and_no_other) {
    _Alignas(8) uint8_t memory[48] = {0};
    for (size_t first = 0; first < 10; first++) {
        for (size_t bytes = 1; bytes < 36; bytes++) {
            const uint8_t *span = memory + first;
            uint64_t whole = fingerprint_of(span, bytes, 0, 1);
            assert_int_equal(whole,
                             fingerprint_of(span, bytes, 0, 2) + fingerprint_of(span, bytes, 1, 2));
            for (size_t i = 0; i < sizeof memory; i++) {
                memory[i] ^= 0x80;
                assert_int_equal(fingerprint_of(span, bytes, 0, 1) != whole,
                                 i >= first && i < first + bytes);
                memory[i] ^= 0x80;
            }
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WITH_METER(short_launches_are_timed_as_graphs_in_the_order_given),
        WITH_METER(launches_get_the_stream_that_was_set),
        WITH_METER(l2_is_flushed_only_where_that_matters),
        WITH_METER(a_rotation_takes_every_copy_and_needs_a_flush_only_if_it_is_small),
        WITH_METER(each_launch_follows_a_prepare_that_is_not_timed),
        WITH_METER(data_that_all_copies_share_is_flushed_for_every_launch_of_the_contest),
        WITH_METER(a_lap_that_needs_a_flush_brings_one_for_its_rivals),
        WITH_METER(what_spoils_a_figure_is_flagged),
        WITH_METER(if_one_launch_cannot_be_captured_none_is),
        WITH_METER(a_stop_or_an_error_ends_only_that_call),
        WITH_METER(bad_launches_are_refused_before_any_runs),
        WITH_METER(without_a_gpu_every_call_says_why),
        WITH_METER(the_floor_is_a_copy_or_for_a_faster_launch_a_read),
        WITH_METER(the_floor_of_a_huge_launch_takes_little_memory),
        WITH_METER(counts_come_launch_by_launch_and_a_refused_one_is_nan),
        WITH_METER(counting_needs_permission_and_some_names),
        WITH_METER(a_match_names_the_first_element_beyond_the_tolerance),
        WITH_METER(a_match_that_an_idle_kernel_would_pass_is_doubted_or_refused),
        cmocka_unit_test(a_fingerprint_sees_every_byte_of_any_span_and_no_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
