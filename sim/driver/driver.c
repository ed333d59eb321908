/* The simulator as an installable client driver, for any OpenCL program. It has one simulator for
 * the process, set up from the environment, and writes the report when the process exits. Since
 * the program knows nothing of weir, failures go to standard error, and a kernel's printf to
 * standard output. */
#include "opencl/objects.h"

#include "arithmetic.h"
#include "fail.h"
#include "simulation.h"

#include <limits.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))
#define MOST_ITEMS 256

static weir_sim *simulator;
static char *report_path; /* absolute, since the program may change its folder */
static pid_t owner;       /* a forked child does not write the report */

static void say(void *data, const char *message) {
    (void)data;
    fprintf(stderr, "weir simulator: %s\n", message);
}

static void print(void *data, const char *text, size_t size) {
    (void)data;
    fwrite(text, 1, size, stdout);
    fflush(stdout);
}

static const char *variable(const char *name) {
    const char *value = secure_getenv(name);
    return value && *value ? value : NULL;
}

/* Through Jansson, which reads a point whatever the program's locale. */
static weir_status read_number(const char *name, double *number, weir_error *error) {
    json_t *read = json_loads(variable(name) ? variable(name) : "0", JSON_DECODE_ANY, NULL);
    *number = json_is_number(read) ? json_number_value(read) : -1;
    json_decref(read);
    return *number >= 0 && *number < 0x1p53
               ? WEIR_OK
               : weir_fail(error, WEIR_BAD_ARGUMENT, "%s=%s is not a number, or is out of range",
                           name, variable(name));
}

typedef struct item_list {
    char *text; /* which the items are parts of */
    const char *items[MOST_ITEMS];
    size_t count;
} item_list;

static weir_status read_list(const char *name, const char *separator, item_list *list,
                             weir_error *error) {
    if (variable(name) && !(list->text = strdup(variable(name))))
        return fail_allocation(error);
    char *rest = list->text;
    while (rest && list->count < MOST_ITEMS)
        list->items[list->count++] = strsep(&rest, separator);
    return rest ? weir_fail(error, WEIR_BAD_ARGUMENT, "%s has too many items", name) : WEIR_OK;
}

static bool wants_page(void) {
    const char *extension = report_path ? strrchr(report_path, '.') : NULL;
    return extension && strcasecmp(extension, ".html") == 0;
}

/* A report that has nowhere to go is refused before the work. */
static weir_status find_report_path(weir_error *error) {
    const char *path = variable("WEIR_SIM_REPORT");
    char folder[PATH_MAX] = "";
    if (!path)
        return WEIR_OK;
    if ((*path != '/' && !getcwd(folder, sizeof folder)) ||
        asprintf(&report_path, "%s%s%s", folder, *folder ? "/" : "", path) < 0)
        return fail_system(error, errno, path, "write the report");
    snprintf(folder, sizeof folder, "%.*s/", (int)(strrchr(report_path, '/') - report_path),
             report_path);
    return access(report_path, W_OK) == 0 || (errno == ENOENT && access(folder, W_OK) == 0)
               ? WEIR_OK
               : fail_system(error, errno, path, "write the report");
}

static weir_status open_simulator(item_list *settings, item_list *sweeps, weir_error *error) {
    TRY(find_report_path(error));
    TRY(read_list("WEIR_SIM_SET", ",", settings, error));
    TRY(read_list("WEIR_SIM_SWEEP", " ", sweeps, error));
    weir_sim_options options = {.gpu = variable("WEIR_SIM_GPU"),
                                .settings = settings->items,
                                .setting_count = settings->count,
                                .model = variable("WEIR_SIM_MODEL"),
                                .curves = wants_page(),
                                .sweeps = sweeps->items,
                                .sweep_count = sweeps->count,
                                .on_failure = say,
                                .on_print = print};
    double seed = 0;
    TRY(read_number("WEIR_SIM_SAMPLE", &options.sample, error));
    TRY(read_number("WEIR_SIM_SEED", &seed, error));
    options.seed = (uint64_t)seed;
    return weir_sim_open(&options, &simulator, error);
}

static void start(void) {
    weir_error error;
    item_list settings = {0}, sweeps = {0};
    if (open_simulator(&settings, &sweeps, &error))
        say(NULL, error.message);
    free(settings.text);
    free(sweeps.text);
    owner = getpid();
}

/* A page's numbers need a decimal point, whatever the program's locale. The caller frees `*text`.
 */
static weir_status spell_report(const json_t *report, char **text, weir_error *error) {
    if (!wants_page())
        return (*text = json_dumps(report, JSON_INDENT(1))) ? WEIR_OK : fail_allocation(error);
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return fail_allocation(error);
    locale_t before = uselocale(plain);
    weir_status status =
        simulation_write(REPORT_PAGE, program_invocation_short_name, report, text, error);
    uselocale(before);
    freelocale(plain);
    return status;
}

static weir_status save_report(const char *text, weir_error *error) {
    FILE *file = fopen(report_path, "we");
    bool saved = file && fputs(text, file) >= 0;
    saved &= file && fclose(file) == 0;
    return saved ? WEIR_OK : fail_system(error, errno, report_path, "write the report");
}

__attribute__((destructor)) static void write_report(void) {
    json_t *report = NULL;
    char *text = NULL;
    weir_error error;
    if (!simulator || !report_path || owner != getpid())
        return;
    if (weir_sim_report(simulator, &report, &error))
        say(NULL, "there is no report of a run that failed");
    else if (spell_report(report, &text, &error) || save_report(text, &error))
        say(NULL, error.message);
    free(text);
    json_decref(report);
}

static cl_int list_platforms(cl_uint room, cl_platform_id *platforms, cl_uint *count) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    if (count)
        *count = simulator != NULL;
    if (simulator && platforms && room > 0)
        *platforms = &simulator->platform;
    return simulator ? CL_SUCCESS : CL_PLATFORM_NOT_FOUND_KHR;
}

EXPORTED void *clGetExtensionFunctionAddress(const char *func_name) {
    return !strcmp(func_name, "clIcdGetPlatformIDsKHR") ? (void *)list_platforms
           : !strcmp(func_name, "clGetPlatformInfo")    ? (void *)simGetPlatformInfo
                                                        : NULL;
}
