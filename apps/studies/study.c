/* The table of studies, and running one: a trial and a row for each workload and variant. */
#include "trial.h"

#include <stdio.h>
#include <string.h>

const study *const study_table[] = {
    &taskpool_study, &spmv_study,   &match_study, &qr_study,     &eabp_study,
    &dams_study,     &stream_study, &buddy_study, &states_study, NULL,
};

weir_status study_check_built(weir_error *error) {
    (void)error;
    return WEIR_OK;
}

const study *study_find(const char *name) {
    const study *const *row = study_table;
    while (*row && strcmp((*row)->name, name) != 0)
        row++;
    return *row;
}

typedef struct pairing {
    const workload *workload;
    const variant *variant;
} pairing;

typedef struct plan {
    pairing pairings[MOST_WORKLOADS * (MOST_VARIANTS + sizeof study_table / sizeof(study *))];
    size_t count;
} plan;

static unsigned way_of(pairing pairing) {
    return pairing.variant->way ? pairing.variant->way : pairing.workload->way;
}

static const char *name_of(pairing pairing, bool of_variant) {
    return of_variant ? pairing.variant->name : pairing.workload->name;
}

static bool plan_has(const plan *plan, const char *name, bool of_variant) {
    for (size_t i = 0; i < plan->count; i++)
        if (strcmp(name_of(plan->pairings[i], of_variant), name) == 0)
            return true;
    return false;
}

static void add_pairings(plan *plan, const study_request *request, const study *study) {
    bool own = study == request->study;
    bool has_input = request->graph || request->text.name;
    bool takes_graph = study->input == INPUT_GRAPH || study->input == INPUT_MATRIX;
    const variant *variants = request->study->variants;
    for (size_t w = 0; w < MOST_WORKLOADS && study->workloads[w].name; w++)
        for (size_t v = 0; v < MOST_VARIANTS && variants[v].name; v++) {
            pairing next = {&study->workloads[w], &variants[v]};
            bool fits = !has_input || (!next.workload->built_in && (own || takes_graph));
            if (fits && (own || !plan_has(plan, next.workload->name, false)))
                plan->pairings[plan->count++] = next;
        }
}

/* Names of variants leave the workloads alone, and the other way round. */
static bool is_chosen(const study_request *request, const plan *all, const char *name,
                      bool of_variant) {
    bool narrowed = false;
    for (size_t i = 0; i < request->only_count; i++) {
        if (strcmp(request->only[i], name) == 0)
            return true;
        narrowed |= plan_has(all, request->only[i], of_variant);
    }
    return !narrowed;
}

static weir_status make_plan(const study_request *request, plan *chosen, weir_error *error) {
    plan all = {0};
    add_pairings(&all, request, request->study);
    for (const study *const *other = study_table; request->study->surveys && *other; other++)
        if (*other != request->study)
            add_pairings(&all, request, *other);
    for (size_t i = 0; i < request->only_count; i++)
        if (!plan_has(&all, request->only[i], true) && !plan_has(&all, request->only[i], false))
            return weir_fail(error, WEIR_BAD_ARGUMENT,
                             "%s has no variant or workload \"%s\" for this input",
                             request->study->name, request->only[i]);
    for (const pairing *next = all.pairings; next < all.pairings + all.count; next++)
        if (is_chosen(request, &all, next->variant->name, true) &&
            is_chosen(request, &all, next->workload->name, false))
            chosen->pairings[chosen->count++] = *next;
    return WEIR_OK;
}

/* Copying the input would swamp the kernels' energy, so only theirs is kept. Kernels that overlap
 * each count the static power, which therefore comes from the run. */
static void keep_energy_of_kernels(trial *trial) {
    const json_t *kernels = json_object_get(trial->row, "kernels");
    double seconds = number_at(trial->row, "seconds"), total = 0;
    double busy = seconds > 0 ? number_at(trial->row, "kernel_seconds") / seconds : 0;
    const char *key;
    json_t *part;
    json_object_foreach(json_object_get(trial->row, "energy"), key, part) {
        double joules = 0;
        for (size_t i = 0; i < json_array_size(kernels); i++)
            joules += number_at(json_object_get(json_array_get(kernels, i), "energy"), key);
        joules = strcmp(key, "static") == 0 ? json_number_value(part) * busy : joules;
        json_real_set(part, joules);
        total += joules;
    }
    trial_note(trial, "joules", total);
}

static const json_t *find_within(const json_t *row, const char *name) {
    const json_t *kernels = json_object_get(row, "kernels");
    for (size_t i = 0; i < json_array_size(kernels); i++) {
        const json_t *kernel = json_array_get(kernels, i);
        if (strcmp(json_string_value(json_object_get(kernel, "name")), name) == 0)
            return kernel;
    }
    return json_object_get(row, name);
}

static void note_simulation(trial *trial) {
    json_t *report = NULL, *value;
    const char *key;
    if (!TRIAL_CALL(trial, weir_sim_report, trial->sim, &report))
        return;
    json_object_foreach(report, key, value) {
        if (strcmp(key, "per_sm") != 0 && strcmp(key, "timeline") != 0 &&
            !json_object_get(trial->row, key))
            trial_note_json(trial, key, json_incref(value));
    }
    json_decref(report);
    keep_energy_of_kernels(trial);
    const study_column *columns = trial->request->study->columns;
    for (const study_column *column = columns; column < columns + MOST_COLUMNS; column++)
        if (column->within &&
            (value = json_object_get(find_within(trial->row, column->within), column->member)))
            trial_note_json(trial, column->field.key, json_incref(value));
}

static double engine_seconds(weir_context *context) {
    weir_stats stats = weir_context_stats(context);
    double seconds = 0;
    for (size_t number = 0; number < WEIR_MAX_DEVICES; number++)
        seconds += stats.devices[number].seconds;
    return seconds;
}

static void measure(trial *trial) {
    weir_context *context = trial->request->context;
    double before = engine_seconds(context);
    trial_note_json(trial, "correct", json_boolean(trial->workload->run(trial)));
    if (trial->sim) {
        note_simulation(trial);
        return;
    }
    trial_note_json(trial, "cycles", json_null());
    trial_note_json(trial, "joules", json_null());
    trial_note(trial, "kernel_seconds",
               trial_kernel_seconds(trial) + engine_seconds(context) - before);
}

/* Against the first row of the same workload. */
static void note_speedup(trial *trial, const json_t *rows) {
    const json_t *baseline = trial->row;
    for (size_t i = json_array_size(rows); i-- > 0;)
        if (json_equal(json_object_get(json_array_get(rows, i), "workload"),
                       json_object_get(trial->row, "workload")))
            baseline = json_array_get(rows, i);
    trial_note(trial, "speedup",
               number_at(baseline, "kernel_seconds") / number_at(trial->row, "kernel_seconds"));
}

static weir_status add_row(const study_request *request, pairing pairing, json_t *result,
                           weir_error *error) {
    json_t *rows = json_object_get(result, "rows");
    trial trial = {request, pairing.workload,    way_of(pairing), WEIR_OK,
                   error,   .row = json_object()};
    char device[256] = "";
    trial_note_json(&trial, "variant", json_string(pairing.variant->name));
    trial_note_json(&trial, "workload", json_string(pairing.workload->name));
    trial_open(&trial, pairing.variant);
    if (trial.status == WEIR_OK) {
        clGetDeviceInfo(trial.device, CL_DEVICE_NAME, sizeof device - 1, device, NULL);
        json_object_set_new(result, "device", json_string(device));
        measure(&trial);
        note_speedup(&trial, rows);
    }
    trial_close(&trial);
    if (trial.status == WEIR_OK && !trial.skipped && json_array_append(rows, trial.row) != 0)
        trial.status = weir_fail(error, WEIR_SYSTEM, "out of memory in a study");
    json_decref(trial.row);
    return trial.status;
}

weir_status study_run(const study_request *request, json_t **result, weir_error *error) {
    plan plan = {0};
    *result = json_pack("{ss sn sb s[]}", "study", request->study->name, "device", "simulated",
                        request->sim != NULL, "rows");
    weir_status status = *result ? make_plan(request, &plan, error)
                                 : weir_fail(error, WEIR_SYSTEM, "out of memory in a study");
    for (size_t i = 0; i < plan.count && status == WEIR_OK; i++) {
        status = weir_report_progress(request->context, request->study->name,
                                      (double)i / (double)plan.count, error);
        if (status == WEIR_OK)
            status = add_row(request, plan.pairings[i], *result, error);
    }
    if (status == WEIR_OK && json_array_size(json_object_get(*result, "rows")) == 0)
        status = weir_fail(error, WEIR_BAD_INPUT, "no chosen workload has a meaning on this input");
    if (status != WEIR_OK) {
        json_decref(*result);
        *result = NULL;
    }
    return status;
}
