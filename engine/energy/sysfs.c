/* The sensors that Linux shows as files: RAPL under class/powercap, and AMD GPUs under class/hwmon.
 * Both count in millionths. */
#include "sensors.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MICRO 1e-6
#define LINE_BYTES 32

/* A path that is too long becomes one that names nothing. */
static const char *join(char path[PATH_MAX], const char *folder, const char *name) {
    if (snprintf(path, PATH_MAX, "%s/%s", folder, name) >= PATH_MAX)
        *path = '\0';
    return path;
}

static bool read_line(const char *path, char line[LINE_BYTES]) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    ssize_t length = read(file, line, LINE_BYTES - 1);
    close(file);
    line[length > 0 ? length : 0] = '\0';
    line[strcspn(line, "\n")] = '\0';
    return length > 0;
}

static bool read_number(const char *path, uint64_t *number) {
    char line[LINE_BYTES];
    if (!read_line(path, line) || !*line || line[strspn(line, "0123456789")])
        return false;
    *number = strtoull(line, NULL, 10);
    return true;
}

static bool read_sensor(const sensor *sensor, uint64_t *reading) {
    return read_number(sensor->path, reading);
}

/* A device's folder, and what its file `name` says. */
typedef bool device_visitor(sensor_list *list, const char *folder, const char *name);

/* Visits the devices of a class whose folders begin with `prefix`, in order. False if a visit was.
 */
static bool visit_class(sensor_list *list, const char *class, const char *prefix,
                        device_visitor *visit) {
    char top[PATH_MAX], folder[PATH_MAX], path[PATH_MAX], name[LINE_BYTES];
    struct dirent **entries = NULL;
    int count = scandir(join(top, list->sysfs, class), &entries, NULL, versionsort);
    bool all = true;
    for (int i = 0; i < count; i++) {
        if (strncmp(entries[i]->d_name, prefix, strlen(prefix)) == 0 &&
            read_line(join(path, join(folder, top, entries[i]->d_name), "name"), name))
            all &= visit(list, folder, name);
        free(entries[i]);
    }
    free(entries);
    return all;
}

static bool add_zone(sensor_list *list, const char *folder, const char *name) {
    sensor zone = {.host = true, .unit = MICRO, .read = read_sensor};
    snprintf(zone.name, sizeof zone.name, "%s (%.24s)", name, strrchr(folder, '/') + 1);
    if (!read_number(join(zone.path, folder, "max_energy_range_uj"), &zone.range))
        return false;
    join(zone.path, folder, "energy_uj");
    errno = 0;
    bool added = sensor_add(list, &zone);
    list->host_denied |= !added && (errno == EACCES || errno == EPERM);
    return added;
}

/* A package includes its `core` and `uncore`, but not its `dram`. */
static bool visit_package(sensor_list *list, const char *folder, const char *name) {
    bool wanted = strncmp(name, "package", strlen("package")) == 0 || strcmp(name, "dram") == 0;
    return !wanted || add_zone(list, folder, name);
}

/* The platform includes the packages. */
static bool visit_platform(sensor_list *list, const char *folder, const char *name) {
    return strncmp(name, "psys", strlen("psys")) != 0 || add_zone(list, folder, name);
}

/* AMD's processors are under this prefix too. `intel-rapl-mmio` shows the same packages again. */
void rapl_find(sensor_list *list) {
    device_visitor *const visitors[] = {visit_package, visit_platform};
    unsigned before = list->count;
    for (size_t i = 0; i < sizeof visitors / sizeof *visitors && list->count == before; i++)
        if (!visit_class(list, "class/powercap", "intel-rapl:", visitors[i]))
            list->count = before; /* some zones would pass for the whole machine */
}

static bool visit_gpu(sensor_list *list, const char *folder, const char *name) {
    if (strcmp(name, "amdgpu") != 0)
        return true;
    sensor gpu = {.power = true, .unit = MICRO, .read = read_sensor};
    /* Only an APU has this voltage. Its power includes the processor's, as RAPL's includes its. */
    gpu.host = access(join(gpu.path, folder, "in1_input"), F_OK) == 0;
    list->host_has_gpu |= gpu.host;
    if (gpu.host && list->count > 0 && list->sensors->host)
        return true;
    snprintf(gpu.name, sizeof gpu.name, "%s (%.24s)", name, strrchr(folder, '/') + 1);
    join(gpu.path, folder, "power1_average");
    if (sensor_add(list, &gpu))
        return true;
    join(gpu.path, folder, "power1_input");
    return sensor_add(list, &gpu);
}

void amdgpu_find(sensor_list *list) {
    visit_class(list, "class/hwmon", "hwmon", visit_gpu);
}
