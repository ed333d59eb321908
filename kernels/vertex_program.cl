/* A vertex program's kernel on a device, for any round but the first, as `apply` in run.c is for
 * the host. It follows the program's shared code, whose names its own must not hide. */
enum { WEIR_AT_OUT_WEIGHT, WEIR_AT_INPUT, WEIR_AT_INBOX, WEIR_AT_MESSAGE, WEIR_AT_STATE };

typedef char weir_sizes_differ_on_this_device[WEIR_SIZES_AGREE ? 1 : -1];

static inline bool weir_apply(weir_visit *weir_given) {
    void **weir_entries = weir_given->entries;
    const char *weir_run = weir_given->state;
    WEIR_MESSAGE *weir_inbox = weir_entries[WEIR_AT_INBOX], weir_received = *weir_inbox;
    WEIR_MESSAGE *weir_sent = weir_entries[WEIR_AT_MESSAGE];
    weir_vertex weir_it = {weir_given->index, *(const uint *)(weir_run + WEIR_ROUND_AT),
                           WEIR_OUT_WEIGHT == 1   ? *(uint *)weir_entries[WEIR_AT_OUT_WEIGHT]
                           : WEIR_OUT_WEIGHT == 2 ? *(double *)weir_entries[WEIR_AT_OUT_WEIGHT]
                                                  : 0,
                           WEIR_HAS_INPUTS ? *(double *)weir_entries[WEIR_AT_INPUT] : 0,
                           weir_run + WEIR_PARAMETERS_AT};
    WEIR_UNROLLED(weir_k, WEIR_SUMS) {
        weir_it.totals[weir_k] = ((const double *)(weir_run + WEIR_TOTALS_AT))[weir_k];
    }
    if (WEIR_TRIGGER == WEIR_ON_MESSAGE && weir_received == WEIR_IDENTITY)
        return false;
    if (WEIR_TRIGGER <= WEIR_ON_MESSAGE)
        *weir_inbox = *weir_sent = WEIR_IDENTITY;
    bool weir_active =
        WEIR_APPLY(&weir_it, (WEIR_STATE *)weir_entries[WEIR_AT_STATE], weir_received);
    if (weir_active)
        *weir_sent = (WEIR_MESSAGE)WEIR_SEND(&weir_it, (WEIR_STATE *)weir_entries[WEIR_AT_STATE]);
    WEIR_UNROLLED(weir_k, WEIR_SUMS) weir_given->sums[weir_k] = weir_it.sums[weir_k];
    return weir_active;
}
