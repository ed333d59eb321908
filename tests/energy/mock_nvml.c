/* Stands in for libnvidia-ml.so.1, with three GPUs: one that counts energy, one that gives only
 * power, and one that this user may not see. The test sets what they show. */
#include "mock_nvml.h"

#include <stdio.h>
#include <string.h>

#pragma GCC visibility push(default)

mock_nvml mock;
static char gpus[2];

int nvmlInit_v2(void) {
    mock.users += mock.refusal == NVML_SUCCESS;
    return mock.refusal;
}

int nvmlShutdown(void) {
    mock.users--;
    return NVML_SUCCESS;
}

int nvmlDeviceGetCount_v2(unsigned *count) {
    *count = 3;
    return mock.users > 0 ? NVML_SUCCESS : UNINITIALIZED;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned number, void **device) {
    *device = number < 2 ? &gpus[number] : NULL;
    return *device ? NVML_SUCCESS : NO_PERMISSION;
}

int nvmlDeviceGetHandleByPciBusId_v2(const char *bus, void **device) {
    *device = strcmp(bus, MOCK_BUS) == 0 ? gpus : NULL;
    return *device ? NVML_SUCCESS : NO_PERMISSION;
}

int nvmlDeviceGetMemoryInfo(void *device, unsigned long long bytes[3]) {
    bytes[0] = 1ULL << 33;
    bytes[1] = mock.free_bytes;
    bytes[2] = bytes[0] - bytes[1];
    return device == gpus && mock.users > 0 ? NVML_SUCCESS : UNINITIALIZED;
}

int nvmlDeviceGetName(void *device, char *name, unsigned size) {
    snprintf(name, size, "%s", device == gpus ? "New" : "Old");
    return NVML_SUCCESS;
}

int nvmlDeviceGetTotalEnergyConsumption(void *device, unsigned long long *millijoules) {
    *millijoules = mock.millijoules;
    return mock.lost ? GPU_IS_LOST : device == gpus ? NVML_SUCCESS : NOT_SUPPORTED;
}

int nvmlDeviceGetPowerUsage(void *device, unsigned *milliwatts) {
    *milliwatts = device == gpus ? 1 : 60000;
    return mock.lost ? GPU_IS_LOST : NVML_SUCCESS;
}
