/* Where measured energy comes from. A source finds *sensors*, which the meter then reads. */
#ifndef WEIR_SENSORS_H
#define WEIR_SENSORS_H

#include "weir.h"

#include <limits.h>

typedef struct sensor {
    char name[WEIR_ENERGY_NAME];
    bool host;      /* it measures processors or their memory, and not a GPU alone */
    bool power;     /* it gives the present power, where a counter gives the energy so far */
    double unit;    /* the watts or joules of a reading of 1 */
    uint64_t range; /* at which a counter starts again from 0, or 0 if it never does */
    bool (*read)(const struct sensor *sensor, uint64_t *reading);
    char path[PATH_MAX]; /* these are for `read` */
    const struct nvml *nvml;
    void *handle;

    bool working; /* the rest is the meter's, since its last start */
    uint64_t reading;
    double time, joules;
} sensor;

typedef struct sensor_list {
    const char *sysfs;
    bool host_denied;  /* there are counters, but not for this user */
    bool host_has_gpu; /* its sensors include one */
    struct nvml *nvml;
    unsigned count;
    sensor sensors[WEIR_MAX_ENERGY_PARTS];
} sensor_list;

/* Keeps the sensor if it can be read now, and says so. */
static inline bool sensor_add(sensor_list *list, const sensor *found) {
    uint64_t reading = 0;
    bool kept = list->count < WEIR_MAX_ENERGY_PARTS && found->read(found, &reading);
    if (kept)
        list->sensors[list->count++] = *found;
    return kept;
}

void rapl_find(sensor_list *list);
void amdgpu_find(sensor_list *list);
void nvml_find(sensor_list *list);
void nvml_close(struct nvml *nvml);

#endif
