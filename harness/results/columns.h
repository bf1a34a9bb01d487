// The result file's columns, in the order written. Each is also a field of Row.
// docs/results.md says what they mean. Add freely; never rename or remove one.
#pragma once

#define RESULT_FORMAT 1

// Every metric costs a share of a profiler pass, and each pass repeats every launch. So only these
// columns are collected for all experiments.
#define USUAL_COUNTERS                                                                             \
    "dram_read_bytes,dram_write_bytes,l2_sectors,l1_sectors,l1_hit_pct,l2_hit_pct,l2_far_hit_"     \
    "sectors,load_requests,load_sectors"

// Figures of experiments that have a column of their own. The others share `figures`.
#define FIGURE_COLUMNS "max_error,index_bytes,build_us"

// Hardware counters for one launch, as plain sums.
#define COUNTER_COLUMNS(NUMBER)                                                                    \
    NUMBER(dram_read_bytes)                                                                        \
    NUMBER(dram_write_bytes)                                                                       \
    NUMBER(l2_sectors)                                                                             \
    NUMBER(l1_sectors)                                                                             \
    NUMBER(load_requests)                                                                          \
    NUMBER(load_sectors)                                                                           \
    NUMBER(store_requests)                                                                         \
    NUMBER(store_sectors)                                                                          \
    NUMBER(texture_sectors)                                                                        \
    NUMBER(surface_sectors)                                                                        \
    NUMBER(local_sectors)                                                                          \
    NUMBER(shared_requests)                                                                        \
    NUMBER(shared_wavefronts)                                                                      \
    NUMBER(shared_conflicts)                                                                       \
    NUMBER(constant_requests)                                                                      \
    NUMBER(constant_misses)                                                                        \
    NUMBER(atomic_sectors)                                                                         \
    NUMBER(cluster_sectors)                                                                        \
    NUMBER(async_copies)                                                                           \
    NUMBER(bulk_sectors)                                                                           \
    NUMBER(l2_far_hit_sectors)                                                                     \
    NUMBER(instructions)                                                                           \
    NUMBER(special_instructions)                                                                   \
    NUMBER(blocks)                                                                                 \
    NUMBER(evict_first_sectors)                                                                    \
    NUMBER(evict_last_sectors)

// What NVML has reported so far in the run.
#define STATUS_COLUMNS(NUMBER)                                                                     \
    NUMBER(ecc_corrected_before)                                                                   \
    NUMBER(ecc_uncorrected_before)                                                                 \
    NUMBER(ecc_corrected)                                                                          \
    NUMBER(ecc_uncorrected)                                                                        \
    NUMBER(remap_pending)                                                                          \
    NUMBER(remap_failed)                                                                           \
    NUMBER(temperature_c)                                                                          \
    NUMBER(slowdown_temperature_c)                                                                 \
    NUMBER(power_limit_w)                                                                          \
    NUMBER(default_power_limit_w)                                                                  \
    NUMBER(pcie_max_generation)                                                                    \
    NUMBER(pcie_max_width)                                                                         \
    NUMBER(other_processes)                                                                        \
    NUMBER(reset_needed)                                                                           \
    NUMBER(repair_pending)                                                                         \
    NUMBER(repair_failed)

#define RESULT_COLUMNS(TEXT, NUMBER)                                                               \
    NUMBER(format)                                                                                 \
    TEXT(run)                                                                                      \
    TEXT(label)                                                                                    \
    TEXT(gpu)                                                                                      \
    TEXT(suite)                                                                                    \
    TEXT(experiment)                                                                               \
    TEXT(variant)                                                                                  \
    TEXT(x_name)                                                                                   \
    NUMBER(x)                                                                                      \
    TEXT(params)                                                                                   \
    NUMBER(value)                                                                                  \
    NUMBER(low)                                                                                    \
    NUMBER(high)                                                                                   \
    TEXT(unit)                                                                                     \
    TEXT(status)                                                                                   \
    TEXT(flags)                                                                                    \
    TEXT(note)                                                                                     \
    NUMBER(samples)                                                                                \
    NUMBER(time_us)                                                                                \
    NUMBER(work)                                                                                   \
    TEXT(space)                                                                                    \
    TEXT(level)                                                                                    \
    NUMBER(peak_pct)                                                                               \
    TEXT(evidence)                                                                                 \
    TEXT(expected)                                                                                 \
    TEXT(why_name)                                                                                 \
    NUMBER(why)                                                                                    \
    NUMBER(registers)                                                                              \
    NUMBER(local_bytes)                                                                            \
    NUMBER(max_error)                                                                              \
    NUMBER(index_bytes)                                                                            \
    NUMBER(build_us)                                                                               \
    NUMBER(l1_hit_pct)                                                                             \
    NUMBER(l2_hit_pct)                                                                             \
    COUNTER_COLUMNS(NUMBER)                                                                        \
    TEXT(question)                                                                                 \
    NUMBER(revision)                                                                               \
    TEXT(role)                                                                                     \
    TEXT(about)                                                                                    \
    TEXT(versus)                                                                                   \
    TEXT(work_name)                                                                                \
    TEXT(uuid)                                                                                     \
    TEXT(host)                                                                                     \
    TEXT(compute_capability)                                                                       \
    NUMBER(sm_count)                                                                               \
    NUMBER(l2_bytes)                                                                               \
    NUMBER(memory_bytes)                                                                           \
    NUMBER(dram_peak_gbs)                                                                          \
    NUMBER(clock_mhz)                                                                              \
    TEXT(ecc)                                                                                      \
    TEXT(mig)                                                                                      \
    TEXT(pci_address)                                                                              \
    NUMBER(pcie_generation)                                                                        \
    NUMBER(pcie_width)                                                                             \
    TEXT(driver)                                                                                   \
    TEXT(toolkit)                                                                                  \
    TEXT(version)                                                                                  \
    NUMBER(seed)                                                                                   \
    TEXT(started)                                                                                  \
    TEXT(x_text)                                                                                   \
    TEXT(shape)                                                                                    \
    TEXT(figures)                                                                                  \
    TEXT(quantity)                                                                                 \
    TEXT(better)                                                                                   \
    TEXT(value_label)                                                                              \
    TEXT(x_label)                                                                                  \
    TEXT(x_unit)                                                                                   \
    TEXT(analysis)                                                                                 \
    TEXT(advice)                                                                                   \
    TEXT(chart)                                                                                    \
    TEXT(default_params)                                                                           \
    TEXT(input)                                                                                    \
    NUMBER(threads_per_sm)                                                                         \
    NUMBER(registers_per_sm)                                                                       \
    NUMBER(shared_bytes_per_sm)                                                                    \
    NUMBER(shared_bytes_per_block)                                                                 \
    TEXT(alike)                                                                                    \
    NUMBER(health_rows)                                                                            \
    TEXT(driver_version)                                                                           \
    STATUS_COLUMNS(NUMBER)                                                                         \
    NUMBER(peak_clock_mhz)                                                                         \
    TEXT(throttle)                                                                                 \
    NUMBER(position)                                                                               \
    NUMBER(planned_rows)                                                                           \
    TEXT(input_axes)                                                                               \
    TEXT(input_findings)                                                                           \
    TEXT(request)                                                                                  \
    TEXT(kernel)
