/* The edge phase for one message type. edge_phase.c includes this once for each, having defined
 * MESSAGE, its FIELD in any_message, its LOWEST and HIGHEST values, BITWISE_OR and
 * EACH_REDUCTION. `combine` and `reduce` are constants wherever these functions are used. */

TEMPLATE MESSAGE TYPED(identity)(weir_reduce reduce) {
    const MESSAGE identities[REDUCTIONS] = {[WEIR_MIN] = HIGHEST, [WEIR_MAX] = LOWEST};
    return identities[reduce];
}

TEMPLATE MESSAGE TYPED(fold)(weir_reduce reduce, MESSAGE held, MESSAGE next) {
    switch (reduce) {
    case WEIR_SUM:
        return held + next;
    case WEIR_MIN:
        return next < held ? next : held;
    case WEIR_MAX:
        return next > held ? next : held;
    case WEIR_BYTEWISE_MAX:
        return (MESSAGE)greater_bytes((two_words){(uint64_t)held}, (two_words){(uint64_t)next})[0];
    default:
        return BITWISE_OR(held, next);
    }
}

TEMPLATE MESSAGE TYPED(carry)(weir_combine combine, weir_reduce reduce, MESSAGE sent,
                              const double *weights, size_t arc) {
    if (combine == WEIR_WEIGHT_IGNORE)
        return sent;
    MESSAGE weight = (MESSAGE)weights[arc];
    MESSAGE carried = combine == WEIR_WEIGHT_ADD        ? sent + weight
                      : combine == WEIR_WEIGHT_MULTIPLY ? sent * weight
                                                        : MIN(sent, weight);
    return sent == TYPED(identity)(reduce) ? sent : carried;
}

TEMPLATE void TYPED(deliver)(weir_reduce reduce, const edge_job *job, uint32_t vertex,
                             MESSAGE value) {
    MESSAGE *slot = (MESSAGE *)job->inbox + vertex;
    MESSAGE held = *slot;
    *slot = TYPED(fold)(reduce, held, value);
    if (job->changed && *slot != held)
        vertex_set_add(job->changed, vertex, job->shared);
}

/* Whether every lane's row has a message, from before or from this slice. */
TEMPLATE bool TYPED(settled)(weir_reduce reduce, const MESSAGE *inbox, const uint16_t *rows,
                             const MESSAGE *totals, uint32_t lanes) {
    MESSAGE none = TYPED(identity)(reduce);
    for (uint32_t lane = 0; lane < lanes; lane++)
        if (totals[lane] == none && inbox[rows[lane]] == none)
            return false;
    return true;
}

typedef MESSAGE TYPED(pair) __attribute__((vector_size(2 * sizeof(MESSAGE))));

TEMPLATE TYPED(pair) TYPED(fold_pair)(weir_reduce reduce, TYPED(pair) held, TYPED(pair) next) {
    if (reduce == WEIR_BYTEWISE_MAX)
        return __builtin_convertvector(greater_bytes(__builtin_convertvector(held, two_words),
                                                     __builtin_convertvector(next, two_words)),
                                       TYPED(pair));
    return reduce == WEIR_SUM ? held + next
                              : (TYPED(pair)){TYPED(fold)(reduce, held[0], next[0]),
                                              TYPED(fold)(reduce, held[1], next[1])};
}

/* A step at a time: its lanes have come about as far through the range, so they share cache lines.
 * Loads are what limit this loop. So one fetches two sources, and totals are kept in pairs, which
 * fit the registers of any processor. The processor's own prefetching loses track of the tile among
 * so many misses, so each step asks for a line of the words `ahead`. */
TEMPLATE void TYPED(gather)(weir_combine combine, weir_reduce reduce, const MESSAGE *messages,
                            const uint32_t *sources, const double *weights, size_t steps,
                            const uint8_t *ahead, MESSAGE *totals) {
    TYPED(pair) pairs[LANES / 2];
    memcpy(pairs, totals, sizeof pairs);
    for (size_t first = 0; first < steps * LANES; first += LANES, ahead += 64) {
        __builtin_prefetch(ahead, 0, 2);
#pragma GCC unroll 16
        for (size_t i = 0; i < LANES / 2; i++) {
            size_t arc = first + 2 * i;
            uint64_t two = 0;
            memcpy(&two, sources + arc, sizeof two);
            MESSAGE a = TYPED(carry)(combine, reduce, messages[(uint32_t)two], weights, arc);
            MESSAGE b = TYPED(carry)(combine, reduce, messages[two >> 32], weights, arc + 1);
            pairs[i] = TYPED(fold_pair)(reduce, pairs[i], (TYPED(pair)){a, b});
        }
    }
    memcpy(totals, pairs, sizeof pairs);
}

TEMPLATE void TYPED(pull)(weir_combine combine, weir_reduce reduce, const edge_job *shared_job,
                          const tile *tile, uint32_t first_row) {
    const edge_job job = *shared_job;
    MESSAGE *inbox = (MESSAGE *)job.inbox + first_row;
    const TYPED(pair) none = {TYPED(identity)(reduce), TYPED(identity)(reduce)};
    size_t step_weight_bytes = LANES * weight_bytes(tile->weight_type);
    uint32_t stride = job.first_only ? FIRST_ONLY_STEPS : STRIDE_STEPS;
    for (uint32_t slice = 0; slice < tile->slice_count; slice++) {
        const uint16_t *rows = tile->rows + (size_t)slice * LANES;
        uint32_t lanes = tile_lanes(tile, slice, 0);
        MESSAGE totals[LANES];
#pragma GCC unroll 16
        for (size_t lane = 0; lane < LANES; lane += 2) /* a plain loop would become a slow memset */
            memcpy(totals + lane, &none, sizeof none);
        for (size_t lane = 0; lane < LANES && !job.near; lane++)
            __builtin_prefetch(inbox + rows[lane]);
        __builtin_prefetch(rows + PULL_AHEAD / sizeof *rows);
        slice_reader reader;
        slice_start(&reader, tile, slice, job.origin);
        while (reader.step < reader.steps &&
               !(job.first_only && TYPED(settled)(reduce, inbox, rows, totals, lanes))) {
            _Alignas(64) uint32_t sources[STRIDE_STEPS][LANES];
            double weights[STRIDE_STEPS * LANES];
            size_t first_step = reader.first_step + reader.step;
            size_t steps = slice_read(&reader, tile, job.decode, stride, job.vertices, sources);
            for (uint32_t *source = *sources; job.skipped && source < sources[steps]; source++)
                *source += *source == job.vertices ? job.skipped : 0;
            if (combine != WEIR_WEIGHT_IGNORE)
                weights_unpack(tile->weight_type, tile->weights + first_step * step_weight_bytes,
                               steps * LANES, weights);
            TYPED(gather)
            (combine, reduce, job.messages, (const uint32_t *)sources, weights, steps,
             reader.words + PULL_AHEAD, totals);
        }
        if (lanes == LANES && !job.changed) {
#pragma GCC unroll 8
            for (size_t lane = 0; lane < LANES; lane++)
                inbox[rows[lane]] = TYPED(fold)(reduce, inbox[rows[lane]], totals[lane]);
            continue;
        }
        for (uint32_t lane = 0; lane < lanes && reader.step > 0; lane++)
            TYPED(deliver)(reduce, &job, first_row + rows[lane], totals[lane]);
    }
}

/* In a push in place, other workers may be changing it. */
TEMPLATE MESSAGE TYPED(sent)(const edge_job *job, uint32_t source) {
    MESSAGE sent;
    __atomic_load((const MESSAGE *)job->messages + (source & job->source_mask), &sent,
                  __ATOMIC_RELAXED);
    return job->sends_index ? (MESSAGE)source : sent;
}

/* Indexes are not sent in any order, so the least must be told from one of an earlier step. A
 * vertex joins `changed` before it takes its first, so that no other worker takes it for settled.
 */
TEMPLATE bool TYPED(is_open)(weir_reduce reduce, const edge_job *job, uint32_t target,
                             MESSAGE held) {
    if (!job->sends_index || !job->first_only)
        return true;
    if (held == TYPED(identity)(reduce))
        vertex_set_add(job->changed, target, job->shared);
    return vertex_set_has(job->changed, target);
}

TEMPLATE void TYPED(fold_in)(weir_reduce reduce, const edge_job *job, uint32_t target,
                             MESSAGE value, bool races) {
    MESSAGE *slot = (MESSAGE *)job->inbox + target, held;
    __atomic_load(slot, &held, __ATOMIC_ACQUIRE);
    for (MESSAGE next; (next = TYPED(fold)(reduce, held, value)) != held &&
                       TYPED(is_open)(reduce, job, target, held);) {
        if (!races)
            __atomic_store(slot, &next, __ATOMIC_RELAXED);
        else if (!__atomic_compare_exchange(slot, &held, &next, true, __ATOMIC_ACQ_REL,
                                            __ATOMIC_ACQUIRE))
            continue;
        if (job->changed)
            vertex_set_add(job->changed, target, job->shared);
        break;
    }
}

TEMPLATE uint8_t *TYPED(record)(uint8_t *record, uint32_t target, MESSAGE value) {
    memcpy(record, &target, sizeof target);
    memcpy(record + sizeof target, &value, sizeof value);
    return record + sizeof target + sizeof value;
}

/* Whether a message will change its inbox is hard to predict, so a loop with no branch first picks
 * those of up to 64 that may. Its loads then overlap, too. */
TEMPLATE uint64_t TYPED(pick)(weir_combine combine, weir_reduce reduce, const edge_job *job,
                              const weir_arcs *arcs, size_t first, bool alike, MESSAGE *values) {
    const MESSAGE *inbox = job->inbox, constant = alike ? TYPED(sent)(job, 0) : 0;
    uint64_t picked = 0;
    for (size_t i = MIN(arcs->count - first, 64); i-- > 0;) {
        MESSAGE held, sent = alike ? constant : TYPED(sent)(job, arcs->sources[first + i]);
        MESSAGE value = values[i] = TYPED(carry)(combine, reduce, sent, arcs->weights, first + i);
        __atomic_load(&inbox[arcs->targets[first + i]], &held, __ATOMIC_RELAXED);
        picked += picked + (reduce == WEIR_MIN   ? value < held
                            : reduce == WEIR_MAX ? value > held
                                                 : TYPED(fold)(reduce, held, value) != held);
    }
    return picked;
}

TEMPLATE void TYPED(push)(weir_combine combine, weir_reduce reduce, const edge_job *shared_job,
                          const weir_arcs *shared_arcs) {
    const edge_job job = *shared_job;
    const weir_arcs arcs = *shared_arcs;
    MESSAGE *inbox = job.inbox, values[64], held;
    /* Workers that all bring the same value cannot undo each other's. */
    bool alike = combine == WEIR_WEIGHT_IGNORE && !job.source_mask && !job.sends_index;
    bool races = job.shared && (!alike || reduce == WEIR_SUM);
    bool plain = !job.shared && !job.sends_index && job.changed;
    uint32_t far = job.strays ? SPAN_VERTICES - 1 : UINT32_MAX;
    for (size_t first = 0; first < arcs.count; first += 64) {
        const uint32_t *targets = arcs.targets + first;
        for (size_t i = first + 64; !job.strays && i < MIN(arcs.count, first + 128); i++)
            __builtin_prefetch(&inbox[arcs.targets[i]]);
        uint64_t picked = alike ? TYPED(pick)(combine, reduce, &job, &arcs, first, true, values)
                                : TYPED(pick)(combine, reduce, &job, &arcs, first, false, values);
        for (; picked; picked &= picked - 1) {
            int i = __builtin_ctzll(picked);
            uint32_t target = targets[i];
            if ((target ^ arcs.sources[first + (size_t)i]) > far) {
                *job.strays = TYPED(record)(*job.strays, target, values[i]);
            } else if (plain) {
                held = TYPED(fold)(reduce, inbox[target], values[i]);
                __atomic_store(&inbox[target], &held, __ATOMIC_RELAXED);
                vertex_set_add(job.changed, target, false);
            } else {
                TYPED(fold_in)(reduce, &job, target, values[i], races);
            }
        }
    }
}

TEMPLATE size_t TYPED(post)(weir_combine combine, weir_reduce reduce, const edge_job *job,
                            const weir_arcs *shared_arcs, uint8_t *records) {
    const weir_arcs arcs = *shared_arcs;
    size_t count = 0;
    for (size_t arc = 0; arc < arcs.count; arc++) {
        MESSAGE value =
            TYPED(carry)(combine, reduce, TYPED(sent)(job, arcs.sources[arc]), arcs.weights, arc);
        TYPED(record)
        (records + count * (sizeof(uint32_t) + sizeof value), arcs.targets[arc], value);
        count += value != TYPED(identity)(reduce);
    }
    return count;
}

TEMPLATE void TYPED(receive)(weir_reduce reduce, const edge_job *shared_job, const uint8_t *records,
                             size_t count) {
    const edge_job job = *shared_job;
    uint32_t target = 0;
    MESSAGE value = 0;
    const size_t size = sizeof target + sizeof value;
    for (size_t i = 0; i < count; i++) {
        memcpy(&target, records + MIN(i + PUSH_AHEAD, count - 1) * size, sizeof target);
        __builtin_prefetch((MESSAGE *)job.inbox + target);
        memcpy(&target, records + i * size, sizeof target);
        memcpy(&value, records + i * size + sizeof target, sizeof value);
        TYPED(fold_in)(reduce, &job, target, value, job.shared);
    }
}

EACH_REDUCTION(DEFINE_REDUCTION)

static bool TYPED(find)(weir_combine combine, weir_reduce reduce, edge_kernels *kernels) {
    static const edge_kernels table[REDUCTIONS][WEIR_WEIGHT_MIN + 1] = {
        EACH_REDUCTION(LIST_REDUCTION)};
    *kernels = table[reduce][combine];
    kernels->identity.FIELD = TYPED(identity)(reduce);
    kernels->size = sizeof(MESSAGE);
    return kernels->pull != NULL;
}

#undef MESSAGE
#undef FIELD
#undef LOWEST
#undef HIGHEST
#undef EACH_REDUCTION
