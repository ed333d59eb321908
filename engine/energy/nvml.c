/* NVIDIA's GPUs, through the management library that comes with their driver. Volta and later count
 * millijoules, and older ones give milliwatts. Each call returns 0 if it succeeds. */
#include "arithmetic.h"
#include "meter.h"
#include "sensors.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MILLI 1e-3

struct nvml {
    void *library;
    int (*start)(void);
    int (*stop)(void);
    int (*count)(unsigned *count);
    int (*handle)(unsigned number, void **device);
    int (*name)(void *device, char *name, unsigned size);
    int (*power)(void *device, unsigned *milliwatts);
    int (*energy)(void *device, unsigned long long *millijoules); /* NULL in an old driver */
    int (*handle_at)(const char *bus, void **device);
    int (*memory)(void *device, unsigned long long bytes[3]); /* in all, free and used */
};

static bool read_energy(const sensor *sensor, uint64_t *reading) {
    unsigned long long millijoules = 0;
    bool done = sensor->nvml->energy && sensor->nvml->energy(sensor->handle, &millijoules) == 0;
    *reading = millijoules;
    return done;
}

static bool read_power(const sensor *sensor, uint64_t *reading) {
    unsigned milliwatts = 0;
    bool done = sensor->nvml->power(sensor->handle, &milliwatts) == 0;
    *reading = milliwatts;
    return done;
}

static bool start(struct nvml *nvml) {
    const struct {
        const char *name;
        void *function;
    } calls[] = {{"nvmlInit_v2", &nvml->start},
                 {"nvmlShutdown", &nvml->stop},
                 {"nvmlDeviceGetCount_v2", &nvml->count},
                 {"nvmlDeviceGetHandleByIndex_v2", &nvml->handle},
                 {"nvmlDeviceGetHandleByPciBusId_v2", &nvml->handle_at},
                 {"nvmlDeviceGetMemoryInfo", &nvml->memory},
                 {"nvmlDeviceGetName", &nvml->name},
                 {"nvmlDeviceGetPowerUsage", &nvml->power},
                 {"nvmlDeviceGetTotalEnergyConsumption", &nvml->energy}};
    for (size_t i = 0; i < LENGTH(calls); i++) {
        void *address = dlsym(nvml->library, calls[i].name);
        memcpy(calls[i].function, &address, sizeof address);
        if (!address && calls[i].function != &nvml->energy)
            return false;
    }
    return nvml->start() == 0;
}

static struct nvml *nvml_open(void) {
    struct nvml *nvml = calloc(1, sizeof *nvml);
    if (!nvml)
        return NULL;
    nvml->library = dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_LOCAL);
    if (nvml->library && start(nvml))
        return nvml;
    if (nvml->library)
        dlclose(nvml->library);
    free(nvml);
    return NULL;
}

void nvml_find(sensor_list *list) {
    const struct nvml *nvml = list->nvml = nvml_open();
    unsigned count = 0;
    if (!nvml || nvml->count(&count) != 0)
        return;
    for (unsigned number = 0; number < count; number++) {
        sensor gpu = {.unit = MILLI, .read = read_energy, .nvml = nvml};
        char name[96] = ""; /* the size that NVML asks for */
        if (nvml->handle(number, &gpu.handle) != 0)
            continue;
        bool named = nvml->name(gpu.handle, name, sizeof name) == 0;
        snprintf(gpu.name, sizeof gpu.name, "%.44s (nvml:%u)", named ? name : "GPU", number);
        if (sensor_add(list, &gpu))
            continue;
        gpu.power = true;
        gpu.read = read_power;
        sensor_add(list, &gpu);
    }
}

uint64_t nvml_free_memory(const char *bus) {
    struct nvml *nvml = nvml_open();
    void *device = NULL;
    unsigned long long bytes[3];
    bool told = nvml && nvml->handle_at(bus, &device) == 0 && nvml->memory(device, bytes) == 0;
    nvml_close(nvml);
    return told ? bytes[1] : UINT64_MAX;
}

void nvml_close(struct nvml *nvml) {
    if (!nvml)
        return;
    nvml->stop();
    dlclose(nvml->library);
    free(nvml);
}
