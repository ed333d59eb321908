/* The energy meter: it sums what its sensors show, and estimates what none of them covers. A thread
 * keeps reading those that wrap around or give only power. */
#include "meter.h"

#include "context.h"
#include "fail.h"
#include "machine.h"
#include "sensors.h"
#include "team.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* RAPL takes minutes to wrap, so this is for the sensors of power. */
#define SAMPLE_NANOSECONDS 100000000L

/* Each window is long enough for fifty new readings or more. */
static const struct {
    void (*find)(sensor_list *list);
    bool for_gpus;
    double window;
} sources[] = {{rapl_find, false, 0.1}, {amdgpu_find, true, 5}, {nvml_find, true, 5}};

struct weir_meter {
    weir_context *context;
    weir_meter *next; /* of that context, under its `device_lock` */
    weir_meter_options options;

    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t closed;
    pthread_t sampler;
    bool sampling, closing, has_gpus;
    double window, start;
    weir_work work_at_start;
    sensor_list list;
    char sysfs[];
};

static bool needs_sampling(const sensor *sensor) {
    return sensor->power || sensor->range > 0;
}

static void start_sensor(sensor *sensor) {
    sensor->working = sensor->read(sensor, &sensor->reading);
    sensor->time = machine_seconds();
    sensor->joules = 0;
}

/* False if it has no reading now. The next one makes up for that. */
static bool advance(sensor *sensor) {
    uint64_t reading = 0, last = sensor->reading;
    if (!sensor->working || !sensor->read(sensor, &reading))
        return false;
    double now = machine_seconds();
    if (sensor->power)
        sensor->joules +=
            sensor->unit * ((double)last + (double)reading) / 2 * (now - sensor->time);
    else if (reading >= last)
        sensor->joules += sensor->unit * (double)(reading - last);
    else if (last <= sensor->range)
        sensor->joules += sensor->unit * (double)(sensor->range - last + reading);
    else
        sensor->working = false; /* it was reset */
    sensor->reading = reading;
    sensor->time = now;
    return sensor->working;
}

static void *keep_sampling(void *argument) {
    const long second = 1000000000;
    weir_meter *meter = argument;
    pthread_mutex_lock(&meter->lock);
    while (!meter->closing) {
        struct timespec until;
        clock_gettime(CLOCK_MONOTONIC, &until);
        until.tv_sec += (until.tv_nsec + SAMPLE_NANOSECONDS) / second;
        until.tv_nsec = (until.tv_nsec + SAMPLE_NANOSECONDS) % second;
        if (pthread_cond_timedwait(&meter->closed, &meter->lock, &until) != ETIMEDOUT)
            continue;
        for (unsigned i = 0; i < meter->list.count; i++)
            if (needs_sampling(&meter->list.sensors[i]))
                advance(&meter->list.sensors[i]);
    }
    pthread_mutex_unlock(&meter->lock);
    return NULL;
}

static weir_status add_sensors(weir_meter *meter, bool for_gpus, weir_error *error) {
    sensor_list *list = &meter->list;
    bool sampled = false;
    for (size_t i = 0; i < LENGTH(sources); i++) {
        unsigned added = list->count;
        if (sources[i].for_gpus == for_gpus)
            sources[i].find(list);
        for (; added < list->count; added++) {
            start_sensor(&list->sensors[added]);
            sampled |= needs_sampling(&list->sensors[added]);
            meter->window = MAX(meter->window, sources[i].window);
        }
    }
    if (sampled && !meter->sampling)
        TRY(team_start_thread(&meter->sampler, keep_sampling, meter, error));
    meter->sampling |= sampled;
    return WEIR_OK;
}

static weir_status include_gpus(weir_meter *meter, weir_error *error) {
    pthread_mutex_lock(&meter->lock);
    weir_status status = meter->has_gpus ? WEIR_OK : add_sensors(meter, true, error);
    meter->has_gpus = true;
    pthread_mutex_unlock(&meter->lock);
    return status;
}

weir_status meters_include_gpus(weir_context *context, weir_error *error) {
    weir_status status = WEIR_OK;
    pthread_mutex_lock(&context->device_lock);
    context->uses_gpu = true;
    for (weir_meter *meter = context->meters; meter && status == WEIR_OK; meter = meter->next)
        status = include_gpus(meter, error);
    pthread_mutex_unlock(&context->device_lock);
    return status;
}

static weir_status connect_meter(weir_meter *meter, weir_context *context, weir_error *error) {
    pthread_mutex_lock(&meter->lock);
    weir_status status = add_sensors(meter, false, error);
    pthread_mutex_unlock(&meter->lock);
    TRY(status);
    bool gpus = meter->options.gpus;
    if (context) {
        pthread_mutex_lock(&context->device_lock);
        meter->context = context;
        meter->next = context->meters;
        context->meters = meter;
        gpus |= context->uses_gpu;
        pthread_mutex_unlock(&context->device_lock);
    }
    return gpus ? include_gpus(meter, error) : WEIR_OK;
}

static weir_status settle(double *coefficient, double usual, weir_error *error) {
    *coefficient = *coefficient == WEIR_ZERO ? 0 : *coefficient == 0 ? usual : *coefficient;
    if (!isfinite(*coefficient) || *coefficient < 0)
        return weir_fail(error, WEIR_BAD_ARGUMENT,
                         "the energy coefficient %g is not a finite number from 0 up",
                         *coefficient);
    return WEIR_OK;
}

weir_status weir_meter_create(weir_context *context, const weir_meter_options *options,
                              weir_meter **meter, weir_error *error) {
    weir_meter_options given = options ? *options : (weir_meter_options){0};
    *meter = NULL;
    TRY(weir_check_reserved(given.reserved, sizeof given.reserved, "weir_meter_options", error));
    TRY(settle(&given.cpu_watts, WEIR_DEFAULT_CPU_WATTS, error));
    TRY(settle(&given.gpu_watts, WEIR_DEFAULT_GPU_WATTS, error));
    TRY(settle(&given.read_joules_per_gb, WEIR_DEFAULT_READ_JOULES_PER_GB, error));
    const char *sysfs = given.sysfs ? given.sysfs : "/sys";
    weir_meter *made = calloc(1, sizeof *made + strlen(sysfs) + 1);
    if (!made)
        return fail_allocation(error);
    made->options = given;
    made->list.sysfs = memcpy(made->sysfs, sysfs, strlen(sysfs) + 1);
    pthread_condattr_t steady;
    pthread_condattr_init(&steady);
    pthread_condattr_setclock(&steady, CLOCK_MONOTONIC);
    pthread_cond_init(&made->closed, &steady);
    pthread_condattr_destroy(&steady);
    pthread_mutex_init(&made->lock, NULL);
    weir_status status = connect_meter(made, context, error);
    if (status == WEIR_OK)
        weir_meter_start(*meter = made);
    else
        weir_meter_free(made);
    return status;
}

void weir_meter_free(weir_meter *meter) {
    if (!meter)
        return;
    if (meter->context) {
        pthread_mutex_lock(&meter->context->device_lock);
        weir_meter **link = &meter->context->meters;
        while (*link != meter)
            link = &(*link)->next;
        *link = meter->next;
        pthread_mutex_unlock(&meter->context->device_lock);
    }
    pthread_mutex_lock(&meter->lock);
    meter->closing = true;
    pthread_cond_signal(&meter->closed);
    pthread_mutex_unlock(&meter->lock);
    if (meter->sampling)
        pthread_join(meter->sampler, NULL);
    nvml_close(meter->list.nvml);
    pthread_cond_destroy(&meter->closed);
    pthread_mutex_destroy(&meter->lock);
    free(meter);
}

static weir_work work_so_far(weir_context *context) {
    struct timespec used;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    weir_work work = {.cpu_seconds = (double)used.tv_sec + 1e-9 * (double)used.tv_nsec};
    if (!context)
        return work;
    weir_stats stats = weir_context_stats(context);
    work.bytes_read = stats.bytes_read;
    /* An integrated GPU is inside the processor's sensors, and is estimated as one more thread. */
    for (const weir_device_stats *one = stats.devices; one < stats.devices + WEIR_MAX_DEVICES;
         one++)
        if (one->accelerator && !one->simulated)
            *(one->shares_memory ? &work.cpu_seconds : &work.gpu_seconds) += one->seconds;
    return work;
}

void weir_meter_start(weir_meter *meter) {
    weir_work work = work_so_far(meter->context);
    pthread_mutex_lock(&meter->lock);
    for (unsigned i = 0; i < meter->list.count; i++)
        start_sensor(&meter->list.sensors[i]);
    meter->work_at_start = work;
    meter->start = machine_seconds();
    pthread_mutex_unlock(&meter->lock);
}

double weir_meter_window(weir_meter *meter) {
    pthread_mutex_lock(&meter->lock);
    double window = meter->window;
    pthread_mutex_unlock(&meter->lock);
    return window;
}

/* Adds the host's sensors or the GPUs', and says whether they cover those. The host needs all of
 * its own. Some virtual machines have counters that never move, where real RAPL moves every
 * millisecond. A GPU's may rest for longer. */
static bool add_measured(weir_meter *meter, bool host, weir_energy *energy) {
    weir_energy with = *energy;
    for (sensor *one = meter->list.sensors; one < meter->list.sensors + meter->list.count; one++) {
        if (one->host != host)
            continue;
        if (advance(one))
            weir_energy_add(&with, one->name, one->joules, WEIR_MEASURED);
        else if (host)
            return false;
    }
    if (with.part_count == energy->part_count ||
        (with.joules == energy->joules && (host || energy->seconds >= meter->window)))
        return false;
    *energy = with;
    return true;
}

weir_energy weir_meter_read(weir_meter *meter, const weir_work *work) {
    const weir_meter_options *options = &meter->options;
    weir_work own = work_so_far(meter->context);
    pthread_mutex_lock(&meter->lock);
    own.cpu_seconds -= meter->work_at_start.cpu_seconds;
    own.gpu_seconds -= meter->work_at_start.gpu_seconds;
    own.bytes_read -= meter->work_at_start.bytes_read;
    if (!work)
        work = &own;
    weir_energy energy = {.seconds = machine_seconds() - meter->start, .window = meter->window};
    bool host_measured = add_measured(meter, true, &energy);
    if (!host_measured) {
        weir_energy_add(&energy, "cpu", options->cpu_watts * work->cpu_seconds, WEIR_ESTIMATED);
        weir_energy_add(&energy, "disk",
                        options->read_joules_per_gb * 1e-9 * (double)work->bytes_read,
                        WEIR_ESTIMATED);
        energy.note =
            meter->list.host_denied
                ? "the CPU's energy is estimated, since this user may not read RAPL (sudo "
                  "chmod a+r /sys/class/powercap/intel-rapl:*/energy_uj allows it)"
                : "the CPU's energy is estimated, since /sys/class/powercap has no working "
                  "RAPL counter (on bare metal, sudo modprobe intel_rapl_msr adds them)";
    }
    if (!add_measured(meter, false, &energy) && work->gpu_seconds > 0 &&
        !(host_measured && meter->list.host_has_gpu)) {
        weir_energy_add(&energy, "gpu", options->gpu_watts * work->gpu_seconds, WEIR_ESTIMATED);
        if (!energy.note)
            energy.note = "the GPU's energy is estimated, since neither NVIDIA's libnvidia-ml.so.1 "
                          "nor amdgpu's hwmon gives it (install the driver's management library)";
    }
    pthread_mutex_unlock(&meter->lock);
    return energy;
}

void weir_energy_add(weir_energy *energy, const char *name, double joules,
                     weir_energy_source source) {
    energy->source = energy->part_count == 0 || energy->source == source ? source : WEIR_MIXED;
    energy->joules += joules;
    if (energy->part_count == WEIR_MAX_ENERGY_PARTS)
        return;
    weir_energy_part *part = &energy->parts[energy->part_count++];
    *part = (weir_energy_part){.joules = joules, .source = source};
    snprintf(part->name, sizeof part->name, "%s", name);
}

const char *weir_energy_source_name(weir_energy_source source) {
    static const char *const names[] = {"estimated", "measured", "simulated", "mixed"};
    return source <= WEIR_MIXED ? names[source] : NULL;
}
