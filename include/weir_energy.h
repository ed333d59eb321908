/* Metering energy.
 *
 * A meter gives the joules between its start and a reading, around any work: a run, or a child
 * process. It reads RAPL for the CPUs and their memory, and NVML or hwmon for GPUs. Those see the
 * whole machine, other programs and idle power included. What has no readable sensor is estimated
 * from the work alone. Any thread may use a meter, which may run one of its own.
 *
 *     weir_meter_create(context, NULL, &meter, &error);
 *     weir_pagerank(graph, NULL, &ranks, NULL, &error);
 *     weir_energy energy = weir_meter_read(meter, NULL); */
#ifndef WEIR_ENERGY_H
#define WEIR_ENERGY_H

#ifndef WEIR_H
#error "include weir.h, which includes this"
#endif

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef enum weir_energy_source {
    WEIR_ESTIMATED,
    WEIR_MEASURED,
    WEIR_SIMULATED,
    WEIR_MIXED /* a total whose parts differ */
} weir_energy_source;

/* "estimated", "measured", "simulated" or "mixed". */
const char *weir_energy_source_name(weir_energy_source source);

#define WEIR_MAX_ENERGY_PARTS 64
#define WEIR_ENERGY_NAME 64

typedef struct weir_energy_part {
    char name[WEIR_ENERGY_NAME];
    double joules;
    weir_energy_source source;
} weir_energy_part;

typedef struct weir_energy {
    double joules; /* the sum of the parts, which do not overlap */
    weir_energy_source source;
    double seconds, window; /* since the start, and weir_meter_window */
    const char *note;       /* why a part is estimated and how to measure it, or NULL; a constant */
    uint32_t part_count;
    weir_energy_part parts[WEIR_MAX_ENERGY_PARTS];
    uint64_t reserved[8];
} weir_energy;

/* Adds a part to a total, which may start zeroed. With no room left it adds only to the total. */
void weir_energy_add(weir_energy *energy, const char *name, double joules,
                     weir_energy_source source);

typedef struct weir_meter weir_meter;

#define WEIR_DEFAULT_CPU_WATTS 10
#define WEIR_DEFAULT_GPU_WATTS 250
#define WEIR_DEFAULT_READ_JOULES_PER_GB 2

typedef struct weir_meter_options {
    /* These three are for the estimate, and may be WEIR_ZERO. */
    double cpu_watts;          /* of one busy thread, with its share of memory */
    double gpu_watts;          /* of one busy GPU */
    double read_joules_per_gb; /* to read 10^9 bytes */
    bool gpus;                 /* read the GPUs from the start, which loads NVML and is slow */
    const char *sysfs;         /* where that is mounted; by default "/sys" */
    uint64_t reserved[8];
} weir_meter_options;

/* Makes a meter, and starts it. With a context, which may be NULL, it reads the GPUs once that has
 * opened one. It is no failure that there are no sensors. */
weir_status weir_meter_create(weir_context *context, const weir_meter_options *options,
                              weir_meter **meter, weir_error *error);
void weir_meter_free(weir_meter *meter);

/* Starts again from 0. */
void weir_meter_start(weir_meter *meter);

/* What an estimate is made from. */
typedef struct weir_work {
    double cpu_seconds; /* user and system, of all threads; an integrated GPU counts as one */
    double gpu_seconds; /* in which a GPU with its own memory was busy, summed over those */
    uint64_t bytes_read;
} weir_work;

/* The energy since the start. `work` is what was done in that time. If NULL, it is this process's
 * CPU time, and the context's reads and time on GPUs. */
weir_energy weir_meter_read(weir_meter *meter, const weir_work *work);

/* The seconds that work must last for the slowest sensor to be trusted: repeat shorter work until
 * it does. It is 0 if there are none. */
double weir_meter_window(weir_meter *meter);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
